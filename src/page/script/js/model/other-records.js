// Which of a box's neighbours are about another record, so that `within` never takes their controls.

import { withoutNumbers } from "../facts/strings.js";
import { ROW_SELECTOR, isRow, shapeOf } from "./row.js";

/** Each begins a record that reaches to the next of its kind. */
const OPENERS = "h1,h2,h3,h4,h5,h6,dt";
/** Boxes that agree in fewer children may be two lines of one record. */
const MIN_SHARED_CHILDREN = 2;
const COMPARED_CHARS = 100;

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
export function otherRecordsBeside(box, text) {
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
