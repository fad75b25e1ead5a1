// The writer for inputs and textareas.

import { yearFirst } from "../facts/dates.js";
import { announce } from "../act/focus.js";
import { Refusal } from "../facts/refusal.js";
import { quoteBriefly } from "../facts/strings.js";
import { hasManyLines, splitAround, splitLastCharacter } from "../facts/text-changes.js";
import { describe } from "../model/describe.js";

/** @import {NativeField} from "../facts/kinds.js" */
/** @import {Control} from "../model/control.js" */
/** @import {Writer} from "./current.js" */

/** @type {Record<string, string>} */
const VALUE_FORMATS = {
  date: "a value like 2026-03-09",
  time: "a value like 14:30",
  "datetime-local": "a value like 2026-03-09T14:30",
  month: "a value like 2026-03",
  week: "a value like 2026-W11",
  color: "a value like #336699",
  range: "a number within its range and step",
  number: "a number",
};

/** @param {HTMLInputElement} input @param {string} written @returns {string} the value as the input spells it */
export function requireFormat(input, written) {
  const text = /^date/.test(input.type) ? yearFirst(written) : written;
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = text;
  const sameNumber = input.type === "range" && text !== "" && Number(trial.value) === Number(text);
  if (
    sameNumber ||
    trial.value.toLowerCase() === text.toLowerCase() ||
    (input.type === "datetime-local" && trial.value)
  )
    return trial.value;
  throw new Refusal(
    "invalid_argument",
    `value: ${describe(input)} is a ${input.type} input and cannot hold ${quoteBriefly(text)}. It takes ${VALUE_FORMATS[input.type]}.`,
  );
}

/** @param {Control} control */
export const fieldOf = (control) => /** @type {NativeField} */ (control.el);

/** @type {Writer} */
export const nativeWriter = {
  read: (control) => fieldOf(control).value,
  around(control) {
    const { value, selectionStart: start, selectionEnd: end } = fieldOf(control);
    return start === null || end === null ? null : splitAround(value, start, end);
  },
  select(control, start, end) {
    const field = fieldOf(control);
    if (field.selectionStart !== null) field.setSelectionRange(start, end);
    // Email and number inputs have no selection range, but do obey these.
    else {
      field.select();
      if (start > 0 || end < field.value.length) getSelection()?.modify("move", "backward", "documentboundary");
      else return true;
      for (let at = 0; at < end; at++) getSelection()?.modify(at < start ? "move" : "extend", "forward", "character");
    }
    return true;
  },
  enter(control, text) {
    const field = fieldOf(control);
    if (!hasManyLines(text) || (field.maxLength >= 0 && field.value.length + text.length > field.maxLength))
      return text;
    const [bulk, last] = splitLastCharacter(text);
    field.setRangeText(bulk, field.selectionStart ?? 0, field.selectionEnd ?? 0, "end");
    return last;
  },
};

/** @type {Writer} */
export const valuedWriter = {
  read: nativeWriter.read,
  around: () => null,
  select: () => true,
  enter(control, text) {
    fieldOf(control).value = text;
    announce(control.el);
    return null;
  },
};
