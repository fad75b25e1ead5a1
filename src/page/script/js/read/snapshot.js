// One walk over the drawn page, giving the snapshot's lines.

/** @typedef {{role: string, name: string, el: Element, id: number, states: string, children: Item[]}} Item */
/** @typedef {{items: Item[], text: string, holder: Element}} Sink gathers inline text until something ends the line */
/** @typedef {{muted: boolean, inControl: boolean, cursor: string, depth: number}} Context */

const MAX_DEPTH = 1000;
const MAX_NAME = 300;
const MAX_TEXT_LINE = 2000;
const MAX_OPTIONS = 300;
const ACTING_CURSORS = words("pointer grab move col-resize row-resize ew-resize ns-resize");
const UNDRAWN_TAGS = words("script style noscript template head option optgroup datalist area");
const KEPT_UNNAMED = words(
  "alert alertdialog banner complementary contentinfo dialog grid iframe main menu navigation search status table tablist tree",
);

/** Elements with pointer listeners, as the browser reported them. @type {WeakSet<Node>} */
const pointerListeners = new WeakSet();
/** Of those, the ones that hear only the pointer's coming. @type {WeakSet<Node>} */
const hoverListeners = new WeakSet();
/** Fields that listen for keys as a mask does. @type {WeakSet<Node>} */
const keyListeners = new WeakSet();
/** @type {Item[]} */ let walkedItems = [];
/** @type {Set<Element>} */ let hoverTriggers = new Set();
/** @type {Map<Element, Element>} */ let drawnEditors = new Map();
let pageHasFileInputs = false;
/** Kept until the DOM changes, which only a walk can vouch for: it observes every root that it enters. @type {typeof structure | null} */
let walkedStructure = null;

/** @param {string} role @param {string} name @param {Element} el @returns {Item} */
const newItem = (role, name, el, states = "") => ({ role, name, el, id: 0, states, children: [] });

/** @param {Sink} sink */
function endLine(sink) {
  if (!sink.text) return;
  const text = squeeze(sink.text);
  sink.text = "";
  for (let start = 0, end; start < text.length; start = end) {
    end = start + MAX_TEXT_LINE;
    const space = end < text.length ? text.lastIndexOf(" ", end) : -1;
    if (space > start + MAX_TEXT_LINE / 2) end = space + 1;
    else if (/[\udc00-\udfff]/.test(text[end] ?? "")) end++;
    sink.items.push(newItem("text", text.slice(start, end).trim(), sink.holder));
  }
}

/** @param {Sink} sink @param {Item} item @param {boolean} withRef */
function emit(sink, item, withRef) {
  endLine(sink);
  if (withRef) item.id = remember(item.el, item.role, item.name);
  walkedItems.push(item);
  sink.items.push(item);
}

/** @param {Element} el */
const hasVisibleLabel = (el) => labelsOf(el).some((label) => label.checkVisibility({ visibilityProperty: true }));

/** Of hidden content, only what a person still uses is told. @param {Element} el @param {Sink} sink */
function visitHidden(el, sink) {
  if (isToggleInput(el) && hasVisibleLabel(el)) {
    const role = roleOf(el);
    emit(sink, newItem(role, nameOf(el, role), el, statesOf(el, role)), true);
  } else if (pageHasFileInputs || isFileInput(el)) {
    for (const input of isFileInput(el) ? [el] : el.querySelectorAll("input[type=file]")) {
      emit(sink, newItem("file", nameOf(input, "file"), input, `${statesOf(input, "file")} hidden`), true);
    }
  }
}

/** @param {Element} el @param {Sink} sink @param {Context} context @param {boolean} textShown */
function visitChildren(el, sink, context, textShown) {
  const shadow = shadowOf(el);
  if (shadow) {
    observe(shadow);
    for (const [box, catcher] of drawnEditorsIn(shadow)) drawnEditors.set(box, catcher);
  }
  if (context.depth > MAX_DEPTH) {
    sink.text += ` ${shorten(el.textContent ?? "", MAX_TEXT_LINE)} (nested too deeply to list) `;
    return;
  }
  const showsText = textShown && !context.muted && !(el instanceof HTMLDetailsElement && !el.open);
  const own = leafText(el);
  if (own !== null) return void (showsText && (sink.text += own));
  for (const child of childrenOf(el)) {
    if (child instanceof Element) visit(child, sink, context);
    else if (showsText && child instanceof Text) sink.text += child.data;
  }
}

/** Whether an element without a control's role reacts to the pointer. @param {Element} el @param {string} cursor @param {Context} context */
function reactsToPointer(el, cursor, context) {
  const tag = el.localName;
  if (tag === "body" || tag === "html" || (el instanceof HTMLLabelElement && el.control)) return false;
  if (pointerListeners.has(el) || el.hasAttribute("onclick")) return true;
  if (context.inControl) return false;
  if (
    (cursor !== context.cursor && ACTING_CURSORS.has(cursor)) ||
    el.getAttribute("draggable") === "true" ||
    hoverTriggers.has(el)
  )
    return true;
  const list = tag === "li" || tag === "tr" ? el.closest("ul,ol,tbody,table") : null;
  return (
    !!list && (pointerListeners.has(list) || (list.localName === "tbody" && pointerListeners.has(parentNodeOf(list))))
  );
}

/** @param {HTMLSelectElement} select */
function optionItems(select) {
  const options = [...select.options].filter((option) => !option.hidden);
  const items = options
    .slice(0, MAX_OPTIONS)
    .map((option) =>
      newItem(
        "option",
        squeeze(option.label),
        option,
        (option.selected ? " selected" : "") + (option.disabled ? " disabled" : ""),
      ),
    );
  if (options.length > MAX_OPTIONS) items.push(newItem("text", `${options.length - MAX_OPTIONS} more options`, select));
  return items;
}

/** @param {HTMLImageElement} image @param {Sink} sink */
function emitAreas(image, sink) {
  for (const area of document.querySelectorAll("area")) {
    if (area.href && imageOf(area) === image) emit(sink, newItem("link", nameOf(area, "link"), area), true);
  }
}

/** Rows and role-less controls are named by their text, which then needs no lines of its own. @param {Item} item @param {boolean} clickable */
function nameByText(item, clickable) {
  const isText = (/** @type {Item} */ child) =>
    child.role === "text" || (clickable && child.role === "img" && !child.id);
  const texts =
    item.role === "listitem" && !clickable ? item.children.slice(0, 1).filter(isText) : item.children.filter(isText);
  const name = texts.map((child) => child.name).join(" ");
  if (name.length > MAX_NAME) return;
  item.name = name;
  item.children = item.children.filter((child) => !texts.includes(child));
}

/** @param {string} name @param {Item} child */
const isSaidBy = (name, child) =>
  (child.role === "text" || child.role === "img") &&
  !child.id &&
  !child.children.length &&
  name.toLowerCase().includes(child.name.toLowerCase());

/** @param {Item} item */
function dropRepeatedText(item) {
  item.children = item.children.filter((child, i, all) => {
    const repeats = (/** @type {Item | undefined} */ other) =>
      other && other.role !== "text" && other.name === child.name;
    return child.role !== "text" || !(repeats(item) || repeats(all[i - 1]) || repeats(all[i + 1]));
  });
}

/** @param {Element} el @param {Sink} sink @param {Context} outer */
function visit(el, sink, outer) {
  const tag = el.localName;
  if (UNDRAWN_TAGS.has(tag)) return;
  if (tag === "br") return void (sink.text += " ");
  const style = styleOf(el);
  const { display } = style;
  if (
    (display !== "contents" && !el.checkVisibility()) ||
    el.getAttribute("aria-hidden") === "true" ||
    el.hasAttribute("inert")
  )
    return visitHidden(el, sink);
  const inline = display === "inline" || display === "contents";
  const overflow = inline ? "visible" : style.overflowY;
  const clips = overflow !== "visible" && tag !== "body" && tag !== "html" && tag !== "input";
  if (clips && (!el.clientHeight || !el.clientWidth)) return visitHidden(el, sink);
  const shown = style.visibility === "visible";
  if (!shown && tag === "input") return visitHidden(el, sink);

  const catcher = shown && drawnEditors.get(el);
  if (catcher) return visitDrawnEditor(el, catcher, sink, outer);

  const role = shown ? roleOf(el) : "";
  const { cursor } = style;
  const control = CONTROL_ROLES.has(role);
  const clickable = shown && !control && role !== "iframe" && reactsToPointer(el, cursor, outer);
  const scrollable =
    shown &&
    clips &&
    !control &&
    (overflow === "auto" || overflow === "scroll") &&
    el.scrollHeight > el.clientHeight + 1;
  const labelled = el instanceof HTMLLabelElement ? el.control : null;
  const givesName =
    !!labelled &&
    !labelled.matches("[aria-label],[aria-labelledby]") &&
    (labelled.checkVisibility() || isToggleInput(labelled));
  const context = {
    muted: outer.muted || givesName,
    inControl: outer.inControl || (control && role !== "listbox"),
    cursor,
    depth: outer.depth + 1,
  };

  if (control || clickable || scrollable || STRUCTURE_ROLES.has(role)) {
    visitNode(el, role, sink, context, { control, clickable, scrollable });
    return;
  }
  // Cells and inline blocks stay on their line, but are still words apart.
  const endsLine = !inline && display !== "table-cell" && !display.startsWith("inline");
  if (endsLine) endLine(sink);
  else if (!inline) sink.text += " ";
  visitChildren(el, sink, context, shown);
  if (endsLine) endLine(sink);
  else if (!inline) sink.text += " ";
}

/** One line for the whole editor, with the controls that it has open below it. @param {Element} box @param {Element} catcher @param {Sink} sink @param {Context} context */
function visitDrawnEditor(box, catcher, sink, context) {
  const text = drawnText(box);
  const states = valueState(text) + (text && scrollsItsText(box) ? " partial" : "");
  const item = newItem("textbox", nameOf(catcher, "textbox"), box, states);
  for (const popup of box.querySelectorAll("[role=listbox],[role=menu],[role=dialog]"))
    if (isVisible(popup)) visit(popup, { items: item.children, text: "", holder: box }, context);
  emit(sink, item, true);
}

/** @param {Element} el @param {string} role @param {Sink} sink @param {Context} context @param {{control: boolean, clickable: boolean, scrollable: boolean}} is */
function visitNode(el, role, sink, context, is) {
  const item = newItem(role && !TEXT_ROLES.has(role) ? role : "generic", "", el);
  item.name = nameOf(el, item.role);
  item.states = statesOf(el, item.role) + (is.scrollable ? " scrollable" : "");
  if (role === "textbox" && isEditable(el) && hidesLines(el)) item.states += " partial";
  const muted = context.muted;
  const namedByContent =
    NAMED_BY_CONTENT.has(item.role) && item.name.length <= MAX_NAME && !el.matches("[aria-label],[aria-labelledby]");
  if (item.name.length > MAX_NAME && NAMED_BY_CONTENT.has(item.role)) item.name = shorten(item.name, 80);
  if (el instanceof HTMLSelectElement) item.children = optionItems(el);
  else if (el instanceof HTMLImageElement && el.useMap) emitAreas(el, { items: item.children, text: "", holder: el });
  else if (
    role !== "iframe" &&
    !el.matches("input,textarea,img,progress,meter") &&
    !(role === "textbox" && isEditable(el))
  ) {
    /** @type {Sink} */ const inner = { items: item.children, text: "", holder: el };
    visitChildren(el, inner, { ...context, muted: namedByContent || (muted && !is.clickable) }, true);
    endLine(inner);
  }
  if (!item.name && !is.control && (is.clickable || role === "row" || role === "listitem"))
    nameByText(item, is.clickable);
  dropRepeatedText(item);
  if (is.control || is.clickable) item.children = item.children.filter((child) => !isSaidBy(item.name, child));

  const [first] = item.children;
  const wrapsOneControl = !item.name && item.children.length === 1 && first.id > 0;
  const withRef =
    is.control ||
    is.scrollable ||
    (is.clickable && !wrapsOneControl && (item.name !== "" || boxesOf(el).length > 0)) ||
    (role === "row" && !!item.name && item.children.some((child) => child.id));
  if (withRef && !item.name && !item.children.length && !el.matches("input,select,textarea")) item.states += hintOf(el);
  if (role === "iframe") item.id = remember(el, role, item.name);

  if (withRef || role === "iframe" || (item.name && !(muted && role === "img")) || item.states.includes("value="))
    emit(sink, item, withRef);
  else if (item.children.length && (KEPT_UNNAMED.has(role) || (item.children.length > 1 && role !== "img")))
    emit(sink, item, false);
  else if (item.children.length) {
    endLine(sink);
    for (const child of item.children) sink.items.push(child);
  }
}

/** An unnamed icon is told apart by what its author called it. @param {Element} el */
function hintOf(el) {
  const hint =
    el.getAttribute("id") ||
    el.getAttribute("href") ||
    (el.firstElementChild ?? el).getAttribute("class") ||
    el.getAttribute("class");
  return hint ? ` hint=${quote(shorten(squeeze(hint), 40))}` : "";
}

/** @returns {Item[]} */
function walkPage() {
  takeMutations();
  lookAfresh((walkedStructure ??= noStructure()));
  walkNumber++;
  walkedItems = [];
  pageHasFileInputs = !!document.querySelector("input[type=file]");
  hoverTriggers = findHoverTriggers();
  drawnEditors = drawnEditorsIn(document);
  const top = document.documentElement;
  if (!top) return [];
  const root = newItem("", "", top);
  /** @type {Sink} */ const sink = { items: root.children, text: "", holder: top };
  visit(top, sink, { muted: false, inControl: false, cursor: "auto", depth: 0 });
  endLine(sink);
  dropRepeatedText(root);
  forgetOldRefs(walkedItems.length);
  return root.children;
}
