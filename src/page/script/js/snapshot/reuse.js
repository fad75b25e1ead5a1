// Lets a walk over a large page skip the parts that have not changed since the last one.
// A snapshot that the caller asks for reuses nothing.

import { focusedElement, hoveredElement, styleOf } from "../facts/dom.js";
import { isToggleInput } from "../facts/kinds.js";
import { topModal } from "../model/popup.js";
import { look } from "../watch/look.js";
import { knownById } from "../watch/refs.js";
import { fieldStates, forgetParts, noteChangeInside, noteRestyled, restyled, walk } from "../watch/walk.js";

/** @import {Item} from "../watch/walk.js" */
/** @import {Context, Sink, Visit} from "./item.js" */

/** Fewer elements are walked as fast as they are looked up. */

const SMALLEST_PART = 12;

/** @param {CSSStyleSheet} sheet */
function ruleCount(sheet) {
  try {
    return sheet.cssRules.length;
  } catch {
    return 0; // Another origin's sheet cannot be read.
  }
}

/** Scripts change what a field holds without a mutation. */
function noteChangedFields() {
  for (const field of document.querySelectorAll("input,select,textarea")) {
    const { value, checked, indeterminate, selectedOptions } = /** @type {any} */ (field);
    const state = `${checked}${indeterminate}${selectedOptions?.length}${value}`;
    if (fieldStates.get(field) !== state) (isToggleInput(field) ? noteRestyled : noteChangeInside)(field);
    fieldStates.set(field, state);
  }
}

/** Finds the changes that raise no mutation. @param {boolean} mayReuse */
export function beginReuse(mayReuse) {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].map(ruleCount);
  const page = JSON.stringify([look.route, innerWidth, innerHeight, sheets]);
  const modal = topModal();
  const marked = [modal, focusedElement(), hoveredElement()];
  const [formerModal] = walk.conditions.marked;
  if (!mayReuse || page !== walk.conditions.page || modal !== formerModal) forgetParts();
  for (const el of [...marked, ...walk.conditions.marked]) noteChangeInside(el);
  walk.conditions = { page, marked };
  noteChangedFields();
}

/** @param {Element} el @param {Context} context */
const lookOf = (el, { muted, inControl, cursor, list }) =>
  `${el.scrollWidth} ${el.scrollHeight} ${styleOf(el).visibility} ${muted} ${inControl} ${cursor} ${!!list}`;

/** The elements around go on to change the items that they are given. @param {Item[]} items */
const copiesOf = (items) => items.map((item) => ({ ...item }));

/** @param {Item[]} items */
function markAsWalked(items) {
  for (const item of items) {
    const known = item.id && knownById.get(item.id);
    if (known) known.lastWalk = walk.number;
    markAsWalked(item.children);
  }
}

/** @param {Element} el @param {Sink} sink @param {Context} context @param {Visit} visitAnew */
export function reuseOrVisit(el, sink, context, visitAnew) {
  // Only what has lines of its own can be taken out and put back.
  const isApart = !context.table && !!el.firstElementChild && !sink.text.trim();
  const isRestyled = restyled.size > 0 && restyled.has(el);
  const part = isApart && !walk.insideRestyled && !isRestyled ? walk.parts.get(el) : undefined;
  if (part && part.look === lookOf(el, context)) {
    for (const item of copiesOf(part.items)) sink.items.push(item);
    markAsWalked(part.items);
    walk.elements += part.elements;
    return;
  }
  const first = sink.items.length;
  const { elements: elementsBefore, unwatched } = walk;
  walk.insideRestyled += Number(isRestyled);
  visitAnew(el, sink, context);
  walk.insideRestyled -= Number(isRestyled);
  const elements = walk.elements - elementsBefore;
  if (isApart && elements >= SMALLEST_PART && !sink.text.trim() && unwatched === walk.unwatched && el.scrollHeight)
    walk.parts.set(el, { look: lookOf(el, context), items: copiesOf(sink.items.slice(first)), elements });
  else if (el.firstElementChild) walk.parts.delete(el);
}
