// The writer for one code that is split over several inputs.

import { hasFocus } from "../facts/dom.js";
import { boxesOfCode, capacityOf } from "../model/code-boxes.js";

/** @import {Control} from "../model/control.js" */
/** @import {Writer} from "./current.js" */

/** @type {Writer} */
export const boxesWriter = {
  read: (control) =>
    boxesOfCode(control.el)
      .map((box) => box.value)
      .join(""),
  around: () => null,
  select: () => true,
  enter: (_, text) => text,
};

/** Readies the box that takes the next character, unless the focus has left the code. @param {Control} control @param {number} typed */
export function readyNextBox(control, typed) {
  const boxes = boxesOfCode(control.el);
  const capacity = capacityOf(control.el);
  const box = boxes[Math.floor(typed / capacity)];
  if (!box || !boxes.some(hasFocus)) return null;
  box.focus();
  if (typed % capacity === 0) box.select();
  return box;
}
