// One code that is split over several inputs.

import { ancestorsOf } from "../facts/dom.js";
import { isNativeField } from "../facts/kinds.js";
import { isOutOfSight } from "../facts/visible.js";

const MAX_BOX_CHARS = 6;

/** A box that is at most this many times as wide as it is high takes one character. */
const SQUARISH = 1.7;
const MIN_BOXES = 3;
const MAX_BOX_WRAPPERS = 4;
/** In pixels. */
const SAME_LINE = 8;

/** How many characters one box takes; 0 for an ordinary field. @param {Element} el */
export function capacityOf(el) {
  if (!(el instanceof HTMLInputElement) || !isNativeField(el)) return 0;
  const { width, height } = el.getBoundingClientRect();
  if (width <= height * SQUARISH && width > 0) return 1;
  return el.size === 1 ? 1 : el.maxLength > 0 && el.maxLength <= MAX_BOX_CHARS ? el.maxLength : 0;
}

/** The boxes of one code, from `input` on. @param {Element} input @returns {HTMLInputElement[]} */
export function boxesOfCode(input) {
  const capacity = capacityOf(input);
  /** @type {HTMLInputElement[]} */ let boxes = [];
  for (const at of capacity ? ancestorsOf(input, MAX_BOX_WRAPPERS) : []) {
    const all = [...at.querySelectorAll("input")].filter((el) => isNativeField(el) && !isOutOfSight(el));
    const top = input.getBoundingClientRect().top;
    const inRow = all.filter((el) => Math.abs(el.getBoundingClientRect().top - top) < SAME_LINE);
    if (inRow.some((el) => capacityOf(el) !== capacity)) break;
    boxes = inRow;
  }
  return boxes.length >= MIN_BOXES ? boxes.slice(boxes.findIndex((box) => box === input)) : [];
}
