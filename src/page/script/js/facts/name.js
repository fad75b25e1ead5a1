// Accessible names, as the browser would compute them.

import { look } from "../watch/look.js";
import { childrenOf, leafText, rootOf, styleOf } from "./dom.js";
import { INPUT_ROLES, NAMED_BY_CONTENT } from "./role.js";
import { squeeze, withoutGlyphs } from "./strings.js";
import { shownValue } from "./value.js";

const MAX_NAME_DEPTH = 100;
/** Text that a style sheet adds is looked for only this far down, because asking for it is slow. */
const GENERATED_TEXT_DEPTH = 2;

/**
 * The control that `label` labels; null where it is no label. A page may give two fields one id. A label then means
 * the one beside it, where the browser takes the first.
 * @param {Element | null} label
 */
export function controlOf(label) {
  if (!(label instanceof HTMLLabelElement)) return null;
  const { control, htmlFor, parentElement: item } = label;
  if (!control || !htmlFor || !item || item.contains(control)) return control;
  return (
    item.querySelector(`:is(input,select,textarea)#${CSS.escape(htmlFor)}`) ?? fieldMeantBy(label, control) ?? control
  );
}

/** A label that was copied with its `for` means the one field beside it, where the other has a label beside it too. @param {HTMLLabelElement} label @param {HTMLElement} named */
function fieldMeantBy(label, named) {
  const fields = label.parentElement?.querySelectorAll("input:not([type=hidden]),select,textarea") ?? [];
  const isCopy =
    fields.length === 1 && !!named.parentElement?.querySelector(`label[for="${CSS.escape(label.htmlFor)}"]`);
  return isCopy && !(/** @type {HTMLInputElement} */ (fields[0]).labels?.length) ? fields[0] : null;
}

/** Indexed, because `input.labels` scans the whole document every time. @param {Element} el */
export function labelsOf(el) {
  const root = rootOf(el);
  let index = look.structure.labels.get(root);
  if (!index) {
    look.structure.labels.set(root, (index = new Map()));
    for (const label of root.querySelectorAll("label")) {
      const control = controlOf(label);
      if (control) index.set(control, [...(index.get(control) ?? []), label]);
    }
  }
  return index.get(el) ?? [];
}

/** @param {Element} el @param {"::before" | "::after"} pseudo */
export function generatedText(el, pseudo) {
  const { content } = styleOf(el, pseudo);
  const text = content.endsWith('"') ? /"((?:[^"\\]|\\.)*)"$/.exec(content)?.[1] : "";
  return withoutGlyphs(text?.replace(/\\(.)/g, "$1") ?? "");
}

/** @param {Element} el @param {Element} named the element whose name is wanted @param {boolean} evenHidden @returns {string} */
export function contentText(el, named, evenHidden = false, depth = 0) {
  const whole = leafText(el);
  let text = whole ?? "";
  for (const child of whole === null ? childrenOf(el) : []) {
    if (child instanceof Text) text += child.data;
    if (
      !(child instanceof Element) ||
      child === named ||
      depth > MAX_NAME_DEPTH ||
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
  return depth > GENERATED_TEXT_DEPTH ? text : generatedText(el, "::before") + text + generatedText(el, "::after");
}

/** @type {Record<string, string>} */
const CAPTIONS = { fieldset: "legend", figure: "figcaption", svg: "title", table: "caption" };

/** @param {Element} el */
function labelledByText(el) {
  const root = rootOf(el);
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
export function ownNameOf(el, role) {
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
