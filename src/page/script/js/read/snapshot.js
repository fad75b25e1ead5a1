// One walk over the drawn page, giving the snapshot's lines.

/**
 * @typedef {object} Item
 * @property {string} role
 * @property {string} name
 * @property {Element} el
 * @property {number} id 0 for a line without a ref
 * @property {string} states
 * @property {Item[]} children
 * @property {string[]} [aliases] other names by which a target finds it
 * @property {boolean} [isUrgent] it is drawn as an error or a notice
 * @property {boolean} [isInCell]
 */
/**
 * What the elements around have settled.
 * @typedef {object} Context
 * @property {boolean} muted a name already says this text
 * @property {boolean} inControl
 * @property {string} cursor
 * @property {number} depth
 * @property {Element | null} list its children take the presses that a wrapper listens for
 * @property {TableRow[] | null} rows gathers those of a table of data
 * @property {Cell[] | null} cells gathers those of its row
 */
/** @typedef {{control: boolean, clickable: boolean, scrollable: boolean}} Traits */

/** The walk recurses, and must stay well within the stack. */
const MAX_DEPTH = 500;
const MAX_NAME = 300;
const MAX_OPTIONS = 300;
const UNDRAWN_TAGS = words("script style noscript template head option optgroup datalist area");
const KEPT_UNNAMED = words(
  "alert alertdialog banner complementary contentinfo dialog grid iframe main menu navigation search status table tablist tree treegrid",
);

/** Elements with pointer listeners, as the browser reported them. @type {WeakSet<Node>} */
const pointerListeners = new WeakSet();
/** Of those, the ones that hear only the pointer's coming. @type {WeakSet<Node>} */
const hoverListeners = new WeakSet();
/** Fields that listen for keys as a mask does. @type {WeakSet<Node>} */
const keyListeners = new WeakSet();
/** The latest walk's lines, other than text. @type {Item[]} */
let walkedItems = [];
let walkedElements = 0;
let hoverRules = {
  triggers: /** @type {Set<Element>} */ (new Set()),
  revealed: /** @type {Set<Element>} */ (new Set()),
};
/** @type {Map<Element, Element>} */ let drawnEditors = new Map();
/** @type {Map<Element, Shell>} */ let walkedShells = new Map();
let pageHasFileInputs = false;
/** Kept until the DOM changes, which only a walk can vouch for: it observes every root that it enters. @type {typeof structure | null} */
let walkedStructure = null;

/** @param {string} role @param {string} name @param {Element} el @returns {Item} */
const newItem = (role, name, el, states = "") => ({ role, name, el, id: 0, states, children: [] });

/** @param {Item} item @returns {Sink} */
const sinkInto = (item) => ({ items: item.children, text: "", holder: item.el });

/** @param {Sink} sink @param {Item} item @param {boolean} withRef */
function emit(sink, item, withRef) {
  endLine(sink);
  if (withRef) item.id = remember(item.el, item.role, item.name);
  sink.items.push(item);
}

/** @param {Element} el @param {string} role */
const controlItem = (el, role, states = "") => newItem(role, nameOf(el, role), el, statesOf(el, role, true) + states);

/** @param {Element} el */
const hasVisibleLabel = (el) => labelsOf(el).some((label) => label.checkVisibility({ visibilityProperty: true }));

/** Of hidden content, only what a person still uses is told. @param {Element} el @param {Sink} sink */
function visitHidden(el, sink) {
  if (isToggleInput(el) && (hasVisibleLabel(el) || drawingOf(el))) return emit(sink, controlItem(el, roleOf(el)), true);
  for (const action of actionsOnHover(el)) {
    const item = controlItem(action, roleOf(action) || "generic", " on-hover");
    item.name ||= shorten(squeeze(action.textContent ?? ""), 60) || iconNameOf(action);
    emit(sink, item, true);
  }
  if (!pageHasFileInputs && !isFileInput(el)) return;
  for (const input of isFileInput(el) ? [el] : el.querySelectorAll("input[type=file]"))
    emit(sink, controlItem(input, "file", " hidden"), true);
}

/** @param {Element} el @param {Sink} sink @param {Context} context @param {boolean} textShown */
function visitChildren(el, sink, context, textShown) {
  const shadow = shadowOf(el);
  if (shadow) {
    observe(shadow);
    shadowRootsMet++;
    for (const [box, catcher] of drawnEditorsIn(shadow)) drawnEditors.set(box, catcher);
    for (const [part, shell] of shellsIn(shadow)) walkedShells.set(part, shell);
  }
  if (context.depth > MAX_DEPTH) {
    sink.text += ` ${shorten(el.textContent ?? "", MAX_TEXT_LINE)} (nested too deeply to list) `;
    return;
  }
  const showsText = textShown && !context.muted && !(el instanceof HTMLDetailsElement && !el.open);
  const drawn = (/** @type {string} */ text) =>
    /\n|\s\s/.test(text) ? asDrawn(text, styleOf(el).whiteSpaceCollapse) : text;
  const own = leafText(el);
  if (own !== null) return void (showsText && (sink.text += drawn(own)));
  for (const child of childrenOf(el)) {
    if (child instanceof Element) visit(child, sink, context);
    else if (showsText && child instanceof Text) sink.text += drawn(child.data);
  }
}

/** Pages mark icons, copies and what lies behind a dialog so, and also forget the mark on what is in plain view. @param {Element} el @param {Context} context */
function isRightlyAriaHidden(el, context) {
  if (context.inControl || context.muted || isOutOfSight(el) || /icon|symbol/i.test(styleOf(el).fontFamily))
    return true;
  if (!/[\p{L}\p{N}]/u.test(el.textContent ?? "") && !el.querySelector(`${NESTED_CONTROLS},iframe,canvas`)) return true;
  const box = el.getBoundingClientRect();
  const clipper = clippersOf(el).find((at) => /hidden|clip/.test(styleOf(at).overflowX));
  if (box.left >= innerWidth + scrollX || (clipper && !overlap(box, clipper.getBoundingClientRect()))) return true;
  const modal = topModal();
  const twin = [el.previousElementSibling, el.nextElementSibling].some(
    (other) => other && isOutOfSight(other) && other.checkVisibility() && other.textContent?.trim(),
  );
  return twin || (!!modal && !within(modal, el) && !within(el, modal));
}

/** A widget may keep the field that it replaces, or a helper, where nobody sees or reaches it. @param {Element} el */
const isLeftover = (el) =>
  el instanceof HTMLSelectElement
    ? !!walkedShells.get(el)
    : isNativeField(el) && el.tabIndex < 0 && (isOutOfSight(el) || el.ariaHidden === "true");

/** @param {Element} el @param {Sink} sink @param {Context} outer */
function visitAnew(el, sink, outer) {
  const tag = el.localName;
  if (UNDRAWN_TAGS.has(tag)) return;
  if (tag === "br") return void (sink.text += styleOf(el).whiteSpaceCollapse === "collapse" ? " " : KEPT_SPACES["\n"]);
  walkedElements++;
  const style = styleOf(el);
  const { display } = style;
  if ((display !== "contents" && !el.checkVisibility()) || el.hasAttribute("inert")) return visitHidden(el, sink);
  if (el.getAttribute("aria-hidden") === "true" && isRightlyAriaHidden(el, outer)) return visitHidden(el, sink);
  const inline = display === "inline" || display === "contents";
  const overflow = inline ? "visible" : style.overflowY;
  const clips = overflow !== "visible" && tag !== "body" && tag !== "html" && tag !== "input";
  if (clips && (!el.clientHeight || !el.clientWidth)) return visitHidden(el, sink);
  const shown = style.visibility === "visible";
  if (!shown && (tag === "input" || hoverRules.revealed.has(el))) return visitHidden(el, sink);

  const [catcher, shell] = [drawnEditors.get(el), walkedShells.get(el)];
  if (shown && catcher) return visitDrawnEditor(el, catcher, sink, outer);
  if (shown && shell?.box === el) return visitCustomSelect(shell, sink, outer);
  if (shown && tag === "canvas") return visitCanvas(el, sink, outer);
  if (((tag === "input" || tag === "select" || tag === "textarea") && isLeftover(el)) || inputDrawnAs(el)) return;

  const role = shown || outer.cells ? roleOf(el) : "";
  const { cursor } = style;
  const control = shown && CONTROL_ROLES.has(role);
  const reacts = shown && !control && role !== "iframe" && reactsToPointer(el, cursor, outer);
  const list = reacts && !CELL_ROLES.has(role) && role !== "row" ? listDelegatedBy(el) : null;
  const scrollable =
    shown &&
    clips &&
    !control &&
    (overflow === "auto" || overflow === "scroll") &&
    el.scrollHeight > el.clientHeight + 1;
  const is = { control, clickable: reacts && !list, scrollable };
  const labelled = el instanceof HTMLLabelElement ? el.control : null;
  const givesName =
    !!labelled &&
    !labelled.matches("[aria-label],[aria-labelledby]") &&
    (labelled.checkVisibility() || isToggleInput(labelled));
  const context = {
    ...outer,
    muted: outer.muted || givesName,
    inControl: outer.inControl || (control && role !== "listbox"),
    cursor,
    depth: outer.depth + 1,
    list: list && !hoverListeners.has(el) ? list : outer.list,
  };
  if (outer.cells && CELL_ROLES.has(role)) return visitCell(el, outer.cells, context, is.clickable, shown);
  if (outer.rows && role === "row") return visitDataRow(el, outer.rows, context, is.clickable);

  const first = sink.items.length;
  const classes = classOf(el);
  const isUrgent =
    role === "alert" ||
    (classes !== "" &&
      URGENT_CLASS.test(classes) &&
      !control &&
      el.childElementCount < 8 &&
      (el.textContent ?? "").length < 600);
  // The page that a pager is on is often no link.
  const isCurrentPage =
    !control &&
    !reacts &&
    !outer.inControl &&
    (classes !== "" || el.hasAttribute("aria-current")) &&
    isCurrent(el, "generic") &&
    /^\s*\d+\s*$/.test(el.textContent ?? "");
  if (isCurrentPage && !el.querySelector("a,button"))
    emit(sink, newItem("text", squeeze(el.textContent ?? ""), el, " current"), false);
  else if (shown && (control || is.clickable || scrollable || STRUCTURE_ROLES.has(role)))
    visitNode(el, role, sink, context, is);
  else {
    // Cells and inline blocks stay on their line, but are still words apart.
    const endsLine = !inline && display !== "table-cell" && !display.startsWith("inline");
    if (endsLine) endLine(sink);
    else if (!inline) sink.text += " ";
    const own = sink.items.length;
    visitChildren(el, sink, context, shown);
    if (endsLine || (isUrgent && !inline)) endLine(sink);
    else if (!inline) sink.text += " ";
    if (!inline && style.position !== "static" && sink.items.length > own && isParked(el) && rowThatReveals(el))
      for (const item of sink.items.slice(own)) item.states += " on-hover";
  }
  if (isUrgent)
    for (const item of sink.items.slice(first)) item.isUrgent ||= item.el === sink.holder || el.contains(item.el);
}

/** @param {Element} el @param {TableRow[]} rows @param {Context} context @param {boolean} isClickable */
function visitDataRow(el, rows, context, isClickable) {
  /** @type {TableRow} */ const row = {
    item: newItem("row", "", el, statesOf(el, "row", true)),
    cells: [],
    isClickable,
  };
  rows.push(row);
  const sink = sinkInto(row.item);
  visitChildren(el, sink, { ...context, cells: row.cells }, true);
  endLine(sink);
  row.item.children = row.item.children.filter((child) => !isBareIcon(child));
}

/** @param {Element} el @param {Cell[]} cells @param {Context} context @param {boolean} isClickable @param {boolean} shown */
function visitCell(el, cells, context, isClickable, shown) {
  const holder = newItem("cell", "", el);
  const sink = sinkInto(holder);
  visitChildren(el, sink, { ...context, rows: null, cells: null }, shown);
  endLine(sink);
  const items = holder.children.filter((item) => item.role !== "text" || !item.states.includes(" on-hover"));
  cells.push({ el, items, isActionable: shown && isActionableCell(el, isClickable && !hoverListeners.has(el)) });
}

/** @param {Element} el @param {string} role @param {Sink} sink @param {Context} context @param {Traits} is */
function visitNode(el, role, sink, context, is) {
  const item = newItem(role && !TEXT_ROLES.has(role) ? role : "generic", "", el);
  item.name = nameOf(el, item.role);
  item.states = statesOf(el, item.role, is.clickable) + (is.scrollable ? " scrollable" : "");
  if (role === "textbox" && isEditable(el) && hidesLines(el)) item.states += " partial";
  const isLabelled = el.matches("[aria-label],[aria-labelledby]");
  // A popup that holds controls is not named after them.
  if (role === "tooltip" && !isLabelled) item.name = "";
  const namedByContent = NAMED_BY_CONTENT.has(item.role) && !!item.name && item.name.length <= MAX_NAME && !isLabelled;
  if (item.name.length > MAX_NAME && NAMED_BY_CONTENT.has(item.role)) item.name = shorten(item.name, 80);
  if (el instanceof HTMLSelectElement) item.children = optionItems(el);
  else if (el instanceof HTMLImageElement && el.useMap) emitAreas(el, sinkInto(item));
  else if (
    role !== "iframe" &&
    !el.matches("input,textarea,img,progress,meter") &&
    !(role === "textbox" && isEditable(el))
  ) {
    const isTable = /^(table|grid|treegrid)$/.test(role);
    // A grid may be drawn as several tables, whose rows are all its own.
    const isPart = role === "table" && !!context.rows && !!parentOf(el)?.closest("[role=grid],[role=treegrid]");
    const rows = isTable && !isPart && isDataTable(el) ? [] : null;
    const inner = sinkInto(item);
    const muted = namedByContent || (context.muted && !is.clickable);
    visitChildren(el, inner, { ...context, muted, rows: isTable && !isPart ? rows : context.rows }, true);
    endLine(inner);
    if (rows) layOutTable(item, rows);
  }
  finishNode(item, role, sink, context, is);
}

/** Names a node by its text, and decides whether it gets a ref, a line, or neither. @param {Item} item @param {string} role @param {Sink} sink @param {Context} context @param {Traits} is */
function finishNode(item, role, sink, context, is) {
  const { el } = item;
  const wraps = is.clickable && isWrapper(item);
  const clickable = is.clickable && !wraps;
  if (wraps && !is.scrollable) item.states = "";
  if (
    !item.name &&
    !is.control &&
    (clickable || role === "row" || role === "listitem" || (role === "tooltip" && !refsAmong(item.children).length))
  )
    nameByText(item, clickable);
  // An icon font's glyph is no name.
  if (/^\p{Co}+$/u.test(item.name)) item.name = "";
  dropRepeatedText(item);
  if (is.control || clickable) item.children = item.children.filter((child) => !isSaidBy(item.name, child));
  const isOneControl = is.control
    ? role !== "listbox"
    : clickable ||
      (wraps && refsAmong(item.children).some((inner) => LABELLED_ROLES.has(inner.role)) && el.clientHeight < 80);
  if (isOneControl)
    item.children = item.children.filter((child) => !isBareIcon(child) || OWN_ACTION.test(child.states));
  // A part that only repeats its control's name is the same control.
  if (is.control || clickable)
    item.children = item.children.flatMap((child) =>
      (child.role === "generic" || child.role === item.role) && child.name === item.name && item.name
        ? child.children
        : [child],
    );
  numberLookalikes(item.children);

  const withRef =
    is.control ||
    is.scrollable ||
    (clickable &&
      (item.name !== "" || (boxesOf(el).length > 0 && (item.children.length > 0 || !el.querySelector("tr"))))) ||
    (role === "row" && !!item.name && item.children.some((child) => child.id));
  if (withRef && !item.name && !item.children.length && !LABELLED_ROLES.has(role)) {
    // What is hidden from screen readers alone is still what a person reads.
    if (is.control && el instanceof HTMLElement && /[\p{L}\p{N}]/u.test(el.innerText))
      item.name = shorten(squeeze(el.innerText), 80);
    const hint = item.name ? "" : hintOf(el, item.role);
    if (hint) [item.states, item.aliases] = [`${item.states} hint=${quote(hint)}`, [hint]];
  }
  if (role === "iframe") item.id = remember(el, role, item.name);
  // A box with a tooltip, around the control that has the same name.
  if (!withRef && item.role === "generic" && item.children.length === 1 && item.children[0].name === item.name)
    item.name = "";

  const isStructure = item.role !== "generic" && role !== "img";
  if (
    withRef ||
    role === "iframe" ||
    (item.name && !(context.muted && role === "img")) ||
    item.states.includes("value=")
  )
    emit(sink, item, withRef);
  else if (item.children.length && (KEPT_UNNAMED.has(role) || (item.children.length > 1 && isStructure)))
    emit(sink, item, false);
  else if (item.children.length) {
    endLine(sink);
    for (const child of item.children) sink.items.push(child);
  }
}

/** @param {Item[]} items @param {Item[]} flat */
function flatten(items, flat = []) {
  for (const item of items) {
    if (item.role !== "text") flat.push(item);
    flatten(item.children, flat);
  }
  return flat;
}

/** @returns {Item[]} */
function walkPage(mayReuse = true) {
  takeMutations();
  lookAfresh((walkedStructure ??= noStructure()));
  // These follow from styles too, which change without a mutation.
  structure.shells.clear();
  structure.labelsBeside.clear();
  walkNumber++;
  if (!beginReuse(mayReuse && walkedElements >= SMALL_PAGE)) [coveredCells, rowParts] = [new WeakSet(), new WeakMap()];
  [walkedElements, walkedTables, insideRestyled] = [0, [], 0];
  pageHasFileInputs = !!document.querySelector("input[type=file]");
  hoverRules = findHoverRules();
  drawnEditors = drawnEditorsIn(document);
  walkedShells = new Map(shellsIn(document));
  const top = document.documentElement;
  if (!top) return (walkedItems = []);
  const root = newItem("", "", top);
  const sink = sinkInto(root);
  visit(top, sink, { muted: false, inControl: false, cursor: "auto", depth: 0, list: null, rows: null, cells: null });
  restyled.clear();
  endLine(sink);
  dropRepeatedText(root);
  numberLookalikes(root.children);
  walkedItems = flatten(root.children);
  forgetOldRefs(walkedItems.length);
  return root.children;
}
