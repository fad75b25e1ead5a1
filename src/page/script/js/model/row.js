// An element's surroundings: the rows, items and dialogs that say which "Delete" this is.

import { ancestorsOf, neighboursOf, parentOf, shadowOf } from "../facts/dom.js";
import { isEditable } from "../facts/kinds.js";
import { withoutNumbers } from "../facts/strings.js";
import { look } from "../watch/look.js";

/** @typedef {{el: Element, texts: string[], outer: Row | null, surroundings?: string[][]}} Row */

export const ROW_SELECTOR =
  "tr,li,article,dialog,[role=row],[role=listitem],[role=option],[role=treeitem],[role=article],[role=dialog],[role=alertdialog]";

/** A row is known by this many pieces of its text, sought among this many nodes. */
const ROW_TEXTS = 6;
const ROW_TEXT_NODES = 60;
/** Its shape is the tags of this many of its children. */
const SHAPE_CHILDREN = 8;
/** Fewer buttons side by side are a toolbar, whose labels may toggle. */
const MIN_BUTTON_ROWS = 8;
const MAX_HOLDERS = 12;

/** @param {Element} el */
export function shapeOf(el) {
  let shape = `${el.localName}.${el.classList[0] ?? ""}`;
  for (let child = el.firstElementChild, n = 0; child && n < SHAPE_CHILDREN; child = child.nextElementSibling, n++)
    shape += ` ${child.localName}`;
  return shape;
}

/** Many lists are plain `div`s, known only by looking like their neighbours. @param {Element} el */
export function isRow(el) {
  if (el.matches(ROW_SELECTOR)) return true;
  if (el.matches("td,th,input,select,textarea,form") || isEditable(el)) return false;
  if (el.matches("a,button,[role]") && !el.parentElement?.children[MIN_BUTTON_ROWS - 1]) return false;
  const neighbours = neighboursOf(el);
  if (!neighbours.length) return false;
  const shape = shapeOf(el);
  return neighbours.some((other) => shapeOf(other) === shape);
}

/** The first pieces of text in a row. Buttons count only where nothing else is said. @param {Element} row */
function textsOf(row) {
  /** @type {string[]} */ const plain = [];
  /** @type {string[]} */ const buttons = [];
  const walker = document.createTreeWalker(shadowOf(row) ?? row, NodeFilter.SHOW_TEXT);
  for (let node, seen = 0; plain.length < ROW_TEXTS && seen < ROW_TEXT_NODES && (node = walker.nextNode()); seen++) {
    const text = node.nodeValue?.trim();
    const holder = text ? node.parentElement?.closest("button,style,script,select,textarea,[contenteditable]") : null;
    if (text && (!holder || !row.contains(holder))) plain.push(text);
    else if (text && holder?.localName === "button") buttons.push(text);
  }
  return plain.length ? plain : buttons;
}

/** @param {Element | null} el @returns {Row | null} */
export function rowOf(el) {
  if (!el || el === document.body) return null;
  let row = look.structure.rows.get(el);
  if (row === undefined) {
    const outer = rowOf(parentOf(el));
    row = isRow(el) ? { el, texts: textsOf(el), outer } : outer;
    look.structure.rows.set(el, row);
  }
  return row;
}

/** The texts of the enclosing rows, innermost first. @param {Element} el */
export function surroundingsOf(el) {
  const row = rowOf(el);
  return row
    ? (row.surroundings ??= [row, row.outer, row.outer?.outer].flatMap((each) => (each ? [each.texts] : [])))
    : [];
}

/** A number that names a record, where a count or an amount would have a unit or decimals. @param {string} text */
const isIdentifier = (text) =>
  /^(?:[\p{L}#. _-]*[\p{L}#][ _-]?\d+|\d{4,})(?:-\d+)*$/u.test(text) && !/^\d{4}-\d\d-\d\d$/.test(text);

/**
 * Whether a row still stands for the same thing. Its key is its first text that its neighbours do not share, and its
 * first identifier; a status or a quantity further on may change.
 * @param {string[]} before @param {Row} row @param {boolean} strict forbids a changed count inside the key
 */
function isSameRow(before, row, strict) {
  const now = row.texts;
  if (before.length === now.length && before.every((text, i) => text === now[i])) return true;
  const others = neighboursOf(row.el).flatMap(textsOf);
  const keys = before.filter((text) => !(now.includes(text) && others.includes(text)));
  // A short number may be no more than the row's position.
  const isPosition = /^#?\d{1,3}\.?$/.test(keys[0] ?? "");
  const needed = [...keys.slice(0, isPosition ? 2 : 1), ...keys.filter(isIdentifier).slice(0, 1)];
  return needed.every((key) => {
    if (now.includes(key)) return true;
    const stem = withoutNumbers(key);
    const sharesStem = (/** @type {string} */ text) => withoutNumbers(text) === stem;
    return !strict && stem !== "" && !isIdentifier(key) && now.some(sharesStem) && !others.some(sharesStem);
  });
}

/** @param {string[][]} before @param {Element} el @param {boolean} strict true for a stand-in, false for the very same element */
export function hasSameSurroundings(before, el, strict) {
  if (before === surroundingsOf(el)) return true;
  /** @type {Row[]} */
  const rows = [];
  for (let row = rowOf(el); row; row = row.outer) rows.push(row);
  if (rows.length >= before.length && before.every((texts, i) => isSameRow(texts, rows[i], strict))) {
    const hasMovedIntoRow = before.length === 0 && rows.length > 0;
    return !(strict && hasMovedIntoRow);
  }
  if (strict || rows.length === before.length) return false;
  // A plain row stops looking like one when its last neighbour goes, and starts when it gains one.
  const holders = [el, ...ancestorsOf(el, MAX_HOLDERS - 1)]
    .filter((at) => !at.matches("body,html"))
    .map((at) => ({ el: at, texts: textsOf(at), outer: null }));
  return before.every((texts) => holders.some((holder) => isSameRow(texts, holder, false)));
}
