// Roles, accessible names, values and states.

/** @param {string} list */
const words = (list) => new Set(list.split(" "));

const CONTROL_ROLES = words(
  "button checkbox combobox file link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider spinbutton switch tab textbox treeitem",
);
const STRUCTURE_ROLES = words(
  "alert alertdialog application article banner complementary contentinfo dialog feed figure form grid group heading iframe img list listitem log main menu menubar meter navigation progressbar radiogroup region row search status table tablist tabpanel timer toolbar tooltip tree treegrid",
);
const TEXT_ROLES = words("cell columnheader gridcell rowheader rowgroup paragraph");
const NAMED_BY_CONTENT = words(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio rowheader switch tab tooltip treeitem",
);
const CHECKABLE_ROLES = words("checkbox radio switch menuitemcheckbox menuitemradio");
const MASK = "••••";

/** @type {Map<string, string>} */
const TAG_ROLES = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    button: "button",
    details: "group",
    dialog: "dialog",
    fieldset: "group",
    figure: "figure",
    form: "form",
    frame: "iframe",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    iframe: "iframe",
    li: "listitem",
    main: "main",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    option: "option",
    output: "status",
    p: "paragraph",
    progress: "progressbar",
    search: "search",
    summary: "button",
    table: "table",
    td: "cell",
    textarea: "textbox",
    th: "columnheader",
    tr: "row",
    ul: "list",
  }),
);

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button",
  checkbox: "checkbox",
  file: "file",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

/** @param {Element} el @returns {string} the role, or "" for none worth telling */
function roleOf(el) {
  const tag = el.localName;
  const declared = el.getAttribute("role");
  if (declared && tag !== "iframe" && !isFileInput(el)) {
    for (const role of declared.toLowerCase().split(/\s+/)) {
      if (role === "image") return "img";
      if ((role === "none" || role === "presentation") && !el.matches("a[href],button,input,select,textarea"))
        return "";
      if (
        role !== "file" &&
        role !== "iframe" &&
        (CONTROL_ROLES.has(role) || STRUCTURE_ROLES.has(role) || TEXT_ROLES.has(role))
      )
        return role;
    }
  }
  if (el instanceof HTMLInputElement)
    return el.list && el.type !== "range" ? "combobox" : (INPUT_ROLES[el.type] ?? "textbox");
  if (el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? "listbox" : "combobox";
  if ((tag === "body" || el.hasAttribute("contenteditable")) && isEditable(el)) return "textbox";
  switch (tag) {
    case "a":
    case "area":
      return el.hasAttribute("href") ? "link" : "";
    case "img":
    case "svg":
      return el.getAttribute("alt") === "" ? "" : "img";
    case "header":
    case "footer":
      if (el.closest("article,aside,main,nav,section")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    case "section":
      return el.matches("[aria-label],[aria-labelledby]") ? "region" : "";
    default:
      return TAG_ROLES.get(tag) ?? "";
  }
}

/** Indexed, because `input.labels` scans the whole document every time. @param {Element} el */
function labelsOf(el) {
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode());
  let index = structure.labels.get(root);
  if (!index) {
    structure.labels.set(root, (index = new Map()));
    for (const label of root.querySelectorAll("label")) {
      const { control } = label;
      if (control) index.set(control, [...(index.get(control) ?? []), label]);
    }
  }
  return index.get(el) ?? [];
}

/** @param {Element} el @param {"::before" | "::after"} pseudo */
function generatedText(el, pseudo) {
  const { content } = styleOf(el, pseudo);
  const text = content.endsWith('"') ? /"((?:[^"\\]|\\.)*)"$/.exec(content)?.[1] : "";
  // Icon fonts draw private-use characters, which say nothing.
  return text?.replace(/\\(.)/g, "$1").replace(/[\ue000-\uf8ff]/g, "") ?? "";
}

/** @param {Element} el @param {Element} named the element whose name is wanted @param {boolean} evenHidden @returns {string} */
function contentText(el, named, evenHidden = false, depth = 0) {
  const whole = leafText(el);
  let text = whole ?? "";
  for (const child of whole === null ? childrenOf(el) : []) {
    if (child instanceof Text) text += child.data;
    if (
      !(child instanceof Element) ||
      child === named ||
      depth > 100 ||
      /^(script|style|template|noscript)$/.test(child.localName)
    )
      continue;
    const style = styleOf(child);
    if (
      !evenHidden &&
      (style.display === "none" || style.visibility !== "visible" || child.getAttribute("aria-hidden") === "true")
    )
      continue;
    if (child.getAttribute("role") === "group" && named.getAttribute("role") === "treeitem") continue;
    const own = child.matches("input,select,textarea")
      ? (shownValue(child) ?? "")
      : (child.getAttribute("aria-label") ?? child.getAttribute("alt"));
    const inline =
      own === null && child.localName !== "br" && (style.display === "inline" || style.display === "contents");
    const inner = own ?? contentText(child, named, evenHidden, depth + 1);
    text += inline ? inner : ` ${inner} `;
  }
  return depth > 2 ? text : generatedText(el, "::before") + text + generatedText(el, "::after");
}

/** @type {Record<string, string>} */
const CAPTIONS = { fieldset: "legend", figure: "figcaption", svg: "title", table: "caption" };

/** @param {Element} el */
function labelledByText(el) {
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode());
  const sources =
    el
      .getAttribute("aria-labelledby")
      ?.split(/\s+/)
      .flatMap((id) => root.getElementById(id) ?? []) ?? [];
  return sources
    .map((source) => source.getAttribute("aria-label") ?? contentText(source, el, !source.checkVisibility()))
    .join(" ");
}

/** @param {Element} el */
function markupName(el) {
  if (el instanceof HTMLInputElement && INPUT_ROLES[el.type] === "button") {
    return el.alt || el.value || { submit: "Submit", image: "Submit", reset: "Reset" }[el.type];
  }
  if (el.matches("input,select,textarea,button,meter,progress,output")) {
    return labelsOf(el)
      .map((label) => contentText(label, el))
      .join(" ");
  }
  const caption = CAPTIONS[el.localName];
  return caption ? el.querySelector(`:scope>${caption}`)?.textContent : el.getAttribute("alt");
}

/** The accessible name, as the browser would compute it. @param {Element} el @param {string} role */
function ownNameOf(el, role) {
  const tidy = (/** @type {string | null | undefined | false} */ text) => (text ? squeeze(text) : "");
  return (
    tidy(el.hasAttribute("aria-labelledby") && labelledByText(el)) ||
    tidy(el.getAttribute("aria-label")) ||
    tidy(markupName(el)) ||
    tidy(NAMED_BY_CONTENT.has(role) && contentText(el, el)) ||
    tidy(el.getAttribute("title")) ||
    tidy(el.getAttribute("placeholder") ?? el.getAttribute("aria-placeholder"))
  );
}

/** The value as it may be shown. @param {Element} el @returns {string | null} */
function shownValue(el) {
  if (el instanceof HTMLInputElement) {
    if (el.type === "file") return [...(el.files ?? [])].map((file) => file.name).join(", ") || null;
    if (isToggleInput(el) || INPUT_ROLES[/** @type {HTMLInputElement} */ (el).type] === "button") return null;
  }
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)
    return isPassword(el) && el.value ? MASK : el.value;
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => option.label).join(", ");
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return String(el.value);
  if (isEditable(el)) return editorText(el);
  return el.getAttribute("aria-valuetext") ?? el.getAttribute("aria-valuenow");
}

/** How messages name an element. @param {Element} el */
function describe(el) {
  const role = shellAround(el)?.control === el ? "combobox" : roleOf(el);
  const name = shorten(
    nameOf(el, role) || (el.matches("input,textarea,html,body") || isEditable(el) ? "" : squeeze(contentText(el, el))),
    60,
  );
  const id = el.getAttribute("id");
  const mark = id ? `#${id}` : el.classList[0] ? `.${el.classList[0]}` : "";
  const kind =
    CONTROL_ROLES.has(role) && name ? role : `${role ? `${role} ` : ""}<${el.localName}${shorten(mark, 40)}>`;
  return name ? `${kind} ${quote(name)}` : kind;
}
