// The text that a person reads. Waits, targets, table cells and the `text` tool all read it here.

import { childrenOf, leafText, styleOf } from "./dom.js";
import { UNDRAWN_TAGS } from "./kinds.js";
import { squeeze, words } from "./strings.js";
import { isOutOfSight, isRendered } from "./visible.js";

/**
 * @typedef {object} Reading
 * @property {boolean} [asStyled] in the capitals that a style draws it in
 * @property {(el: Element) => string | null} [instead] the text that stands for an element, such as a field's value
 */

/** The walk recurses, and must stay well within the stack. */
const MAX_TEXT_DEPTH = 500;
/** What these hold is not drawn as text. */
const TEXTLESS_TAGS = words("input textarea iframe frame canvas video audio object title desc");
/** Stand-ins for where a line, a paragraph and a cell end, and for white space that is kept as it is. */
const MARKS = { line: "\ufdd3", paragraph: "\ufdd4", cell: "\ufdd5", space: "\ufdd6", newline: "\ufdd7" };

/** @param {string} text @param {string} transform the value of `text-transform` */
function capitalised(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (first) => first.toUpperCase()) : text;
}

/** @param {string} text @param {CSSStyleDeclaration} style @param {Reading} reading */
function markedRun(text, style, { asStyled }) {
  if (!text || style.visibility !== "visible") return "";
  const collapse = /[\n\t]| {2}/.test(text) ? style.whiteSpaceCollapse : "collapse";
  if (collapse !== "collapse") text = text.replaceAll("\n", MARKS.newline);
  text = /^(collapse|preserve-breaks)$/.test(collapse)
    ? text.replace(/[ \t\r\n]+/g, " ")
    : text.replaceAll(" ", MARKS.space);
  return asStyled ? capitalised(text, style.textTransform) : text;
}

/** What stands on either side of an element's text. @param {Element} el @returns {[string, string]} */
function marksAround(el) {
  const { display } = styleOf(el);
  if (display === "inline" || display === "contents") return ["", ""];
  if (display === "table-cell") return ["", el.nextElementSibling ? MARKS.cell : ""];
  if (display.startsWith("inline")) return el.matches("button,a,select,input") ? [" ", " "] : ["", ""];
  return el.localName === "p" ? [MARKS.paragraph, MARKS.paragraph] : [MARKS.line, MARKS.line];
}

/** An invisible box may still have visible children. @param {Element} el */
const isPassedOver = (el) =>
  UNDRAWN_TAGS.has(el.localName) ||
  !isRendered(el) ||
  (styleOf(el).visibility === "visible" && isOutOfSight(el) && hasOwnBox(el));

/** @param {Element} el */
const hasOwnBox = (el) => styleOf(el).display !== "contents";

/** @param {Element} el @param {Reading} reading @param {number} depth @returns {string} */
function markedText(el, reading, depth) {
  const replacement = reading.instead?.(el) ?? null;
  if (replacement !== null) return replacement;
  if (el.localName === "br") return MARKS.newline;
  if (TEXTLESS_TAGS.has(el.localName)) return "";
  if (el instanceof HTMLSelectElement) {
    const onShow = el.multiple || el.size > 1 ? el.options : el.selectedOptions;
    return [...onShow].map((option) => option.label).join(MARKS.line);
  }
  const style = styleOf(el);
  const isFolded = el instanceof HTMLDetailsElement && !el.open;
  const whole = depth > MAX_TEXT_DEPTH ? el.textContent : leafText(el);
  if (whole !== null) return isFolded ? "" : markedRun(whole, style, reading);
  let text = "";
  for (const child of childrenOf(el)) {
    if (child instanceof Text && !isFolded) text += markedRun(child.data, style, reading);
    if (!(child instanceof Element) || isPassedOver(child)) continue;
    const [before, after] = marksAround(child);
    text += before + markedText(child, reading, depth + 1) + after;
  }
  return text;
}

/** Turns the marks into white space: none at the ends, and one line break or two where several blocks end together. @param {string} marked */
function laidOut(marked) {
  return marked
    .replace(/ +/g, " ")
    .replace(/^[ \ufdd3\ufdd4]+/, "")
    .replace(/ ?[\ufdd3-\ufdd5][ \ufdd3-\ufdd5]*/g, (marks, at, all) => {
      const cells = marks.split(MARKS.cell).length - 1;
      if (at + marks.length === all.length) return "";
      if (cells && !new RegExp(`${MARKS.cell} ?[${MARKS.line}${MARKS.paragraph}]`).test(marks))
        return "\t".repeat(cells);
      return marks.includes(MARKS.paragraph) ? "\n\n" : "\n";
    })
    .replace(/ ?\ufdd7 ?/g, "\n")
    .replace(/ $/, "")
    .replaceAll(MARKS.space, " ");
}

/**
 * A line for each block, and a tab between cells. What is hidden inside the element is left out. Whether the element
 * itself can be seen is the caller's question.
 * @param {Element} el @param {Reading} reading
 */
export const textOf = (el, reading = {}) => laidOut(markedText(el, reading, 0));

/** The same on one line. @param {Element} el @param {Reading} [reading] */
export const lineOf = (el, reading) => squeeze(textOf(el, reading));
