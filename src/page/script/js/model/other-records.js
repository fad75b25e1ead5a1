// Which boxes near a text are about another record, so that `within` never takes their controls.

import { ancestorsOf, closest, isInside, styleOf } from "../facts/dom.js";
import { FIELDS, TEXT_FIELDS } from "../facts/kinds.js";
import { holdsAsWords } from "../facts/matching.js";
import { squeeze, withoutNumbers } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { isRow, ROW_SELECTOR, shapeOf, surroundingsOf } from "./row.js";

/** Each begins a record that reaches to the next of its kind. */
const OPENERS = "h1,h2,h3,h4,h5,h6,dt";
/** Boxes that agree in fewer children may be two lines of one record. */
const MIN_SHARED_CHILDREN = 2;
const COMPARED_CHARS = 100;
/** A record is at most this many boxes above its control, and its source has no more text than this. */
const MAX_RECORD_DEPTH = 8;
const MAX_RECORD_CHARS = 2000;
/** In pixels. */
const MAX_RECORD_HEIGHT = 200;
/** Rows that hold other records of their own kind. */
const NESTING_ROWS = "article,[role=article],[role=treeitem]";

/** @param {Element} el */
const kindOf = (el) => `${el.localName}.${el.classList[0] ?? ""}`;

/** Whether `other` has all of `row`'s parts, in their order. It may also have a button that `row` lacks. @param {Element} row @param {Element} other */
function hasPartsOf(row, other) {
  const wanted = [...row.children].map(kindOf);
  const count = wanted.length;
  for (const child of other.children) if (kindOf(child) === wanted[0]) wanted.shift();
  return count >= MIN_SHARED_CHILDREN && !wanted.length;
}

/** "Order 2" begins another record than "Order 1". @param {Element} el @param {string} text */
function beginsWithOtherNumber(el, text) {
  const start = (el.textContent ?? "").trim().slice(0, COMPARED_CHARS);
  const [, lead, number] = /^(\D+)(\d+)/.exec(text) ?? [];
  const theirs = lead && withoutNumbers(lead) && start.startsWith(lead) && /^\d+/.exec(start.slice(lead.length))?.[0];
  return !!theirs && theirs !== number;
}

/** What stands under the other headings or terms of a flat list. @param {Element} opener @param {Element[]} siblings */
function underOtherOpeners(opener, siblings) {
  let current = opener;
  return siblings.filter((el) => {
    if (kindOf(el) === kindOf(opener)) current = el;
    return current !== opener;
  });
}

/** @param {Element} box it holds `text` @param {string} text */
function otherRecordsBeside(box, text) {
  const parent = box.parentElement;
  const siblings = [...(parent?.children ?? [])];
  if (box.matches(OPENERS)) return underOtherOpeners(box, siblings);
  const others = siblings.filter((other) => other !== box);
  if (box.matches(ROW_SELECTOR)) return others.filter((other) => other.localName === box.localName);
  const [kind, shape, first] = [kindOf(box), shapeOf(box), box.firstElementChild];
  const hasTwins = !!first && isRow(box);
  // The parts of a row may look like each other, and are still of one record.
  const mayBeRecord = !!first && !!parent && !isRow(parent);
  const isLike = (/** @type {Element} */ other) =>
    hasPartsOf(box, other) || (!!first?.matches(OPENERS) && other.firstElementChild?.localName === first.localName);
  return others.filter(
    (other) =>
      kindOf(other) === kind &&
      ((hasTwins && shapeOf(other) === shape) || (mayBeRecord && isLike(other)) || beginsWithOtherNumber(other, text)),
  );
}

/** The smallest box that holds both. @param {Element} one @param {Element} other */
const boxHoldingBoth = (one, other) => closest(one, (at) => isInside(other, at));

/** What a search box or a message shows is often what was asked for, and no title of the rows under it. @param {Element} anchor */
const isEcho = (anchor) => anchor.matches(FIELDS) || !!anchor.closest("[role=status],[role=alert],[role=combobox]");

/** @param {Element} row @param {Element} control */
const hasOwnWords = (row, control) =>
  !row.querySelector(TEXT_FIELDS) && surroundingsOf(control)[0]?.some((text) => !lineOf(control).includes(text));

/**
 * Whether a control is that of another record, deeper in the box that also holds `anchor`: a search for "Order 1"
 * lists Order 12, and a comment holds its replies.
 * @param {Element} control @param {Element} anchor @param {string} text what `anchor` shows
 */
function isOfInnerRecord(control, anchor, text) {
  const boxes = ancestorsOf(control, MAX_RECORD_DEPTH).filter((box) => !isInside(anchor, box));
  const small = boxes.filter(
    (box) => (box.textContent?.length ?? 0) < MAX_RECORD_CHARS && box.clientHeight < MAX_RECORD_HEIGHT,
  );
  if (small.some((box) => holdsAsWords(lineOf(box), text))) return false;
  const [row, ownRow] = [boxes.find((box) => box.matches(ROW_SELECTOR)), anchor.closest(ROW_SELECTOR)];
  if (row && hasOwnWords(row, control)) {
    const isReply = !!ownRow?.matches(NESTING_ROWS) && row.matches(NESTING_ROWS);
    if (isReply || (isEcho(anchor) && !ownRow?.matches("tr,li,[role=row]"))) return true;
  }
  const isLookalike = (/** @type {Element} */ box) =>
    lineOf(box).toLowerCase().includes(text.toLowerCase()) || beginsWithOtherNumber(box, text);
  const shared = boxHoldingBoth(control, anchor);
  return !!shared && !isRow(shared) && small.some(isLookalike);
}

/** The siblings that are drawn on one line with `cell`. @param {Element} cell */
function lineWith(cell) {
  const { top, bottom } = cell.getBoundingClientRect();
  const line = [];
  for (const step of /** @type {const} */ (["previousElementSibling", "nextElementSibling"]))
    for (let at = cell[step]; at; at = at[step]) {
      const box = at.getBoundingClientRect();
      if (!box.height) continue;
      if (box.bottom <= top || box.top >= bottom) break;
      line.push(at);
    }
  return line;
}

/**
 * Whether a control is on another record's line, in a list that has no box for each record: a grid of bare cells, or
 * lines between breaks. That line has a cell of its own in the column of `anchor`.
 * @param {Element} control @param {Element} anchor @param {string} text what `anchor` shows
 */
function isOnOtherLine(control, anchor, text) {
  const list = boxHoldingBoth(control, anchor);
  const [own, theirs] = [anchor, control].map((el) => closest(el, (at) => at.parentElement === list));
  if (!list || !own || !theirs) return false;
  const [line, { left }] = [lineWith(theirs), own.getBoundingClientRect()];
  const isGrid = styleOf(list).display.endsWith("grid");
  const isInColumn = (/** @type {Element} */ cell) => {
    const box = cell.getBoundingClientRect();
    return box.left === left && box.height < MAX_RECORD_HEIGHT && kindOf(cell) === kindOf(own) && !!lineOf(cell);
  };
  return !line.includes(own) && line.some((cell) => (isGrid && isInColumn(cell)) || beginsWithOtherNumber(cell, text));
}

/**
 * Tells what is about other records than that of `anchor`, as the search widens from it box by box.
 * @param {Element} anchor @param {string} text what it shows
 */
export function otherRecordsThan(anchor, text) {
  /** @type {Set<Element>} */
  const boxes = new Set();
  return {
    /** @param {Element} box */
    widenBeyond: (box) => otherRecordsBeside(box, squeeze(text)).forEach((other) => boxes.add(other)),
    /** Without `closely` it goes by their boxes alone, which is fast enough for every element. @param {Element} el */
    hold: (el, closely = false) =>
      !!closest(el, (at) => boxes.has(at)) ||
      (closely && (isOfInnerRecord(el, anchor, text) || isOnOtherLine(el, anchor, text))),
  };
}
