// Roles, as the browser would compute them.

import { closest } from "./dom.js";
import { isEditable, isFileInput } from "./kinds.js";
import { words } from "./strings.js";

export const CONTROL_ROLES = words(
  "button checkbox combobox file link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider spinbutton switch tab textbox treeitem",
);

export const STRUCTURE_ROLES = words(
  "alert alertdialog application article banner complementary contentinfo dialog feed figure form grid group heading iframe img list listitem log main menu menubar meter navigation progressbar radiogroup region row search status table tablist tabpanel timer toolbar tooltip tree treegrid",
);

export const TEXT_ROLES = words("cell columnheader gridcell rowheader rowgroup paragraph");

export const CELL_ROLES = words("cell gridcell columnheader rowheader");

export const NAMED_BY_CONTENT = words(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio rowheader switch tab tooltip treeitem",
);

export const CHECKABLE_ROLES = words("checkbox radio switch menuitemcheckbox menuitemradio");

export const LABELLED_ROLES = words("textbox searchbox spinbutton combobox listbox slider checkbox radio switch file");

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
export const INPUT_ROLES = {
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

/** An `<embed>` does not tell what it holds, so all but a picture or a film counts. @param {Element} el */
const embedsPage = (el) =>
  el instanceof HTMLObjectElement
    ? !!el.contentWindow
    : !/^(image\/(?!svg)|video|audio)|\.(png|jpe?g|gif|webp)$/i.test(
        el.getAttribute("type") ?? el.getAttribute("src") ?? "",
      );

/** @param {Element} el @returns {string} the role, or "" for none worth telling */
export function roleOf(el) {
  const tag = el.localName;
  if ((tag === "object" || tag === "embed") && embedsPage(el)) return "iframe";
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

/** The control that `el` is, or is a part of. @param {Element} el */
export const controlHolding = (el) => closest(el, (at) => CONTROL_ROLES.has(roleOf(at)));
