// Fields that hold a date and are no plain input: one in sections, and a button that opens a calendar.

import { ancestorsOf } from "../facts/dom.js";
import { isNativeField, isSubmitButton } from "../facts/kinds.js";
import { labelsOf } from "../facts/name.js";
import { lineOf } from "../facts/text.js";
import { hasBox } from "../facts/visible.js";
import { DATE_PARTS } from "../facts/vocabulary.js";
import { isCarrier } from "./list.js";

/** @typedef {"year" | "month" | "day"} DatePart */
/** @typedef {{el: Element, part: DatePart}} Section */

const PARTS = /** @type {DatePart[]} */ (["year", "month", "day"]);
/** A date's sections share a box at most this many levels up. */
const SECTION_WRAPPERS = 4;
const SECTIONS = "[role=spinbutton],input[inputmode=numeric],input[maxlength='2'],input[maxlength='4']";

/** @param {Element} el @returns {Section[]} */
function asSection(el) {
  const names = ["aria-label", "data-type", "placeholder", "name"].map((name) => el.getAttribute(name) ?? "");
  const part = PARTS.find((each) => names.some((name) => DATE_PARTS[each].test(name)));
  return part && hasBox(el) ? [{ el, part }] : [];
}

/** The year, month and day that `el` is one of, or is the field of, in the order in which they stand. @param {Element} el */
export function dateSectionsOf(el) {
  const isMember = el.matches(SECTIONS) || isCarrier(el);
  for (const box of isMember ? ancestorsOf(el, SECTION_WRAPPERS) : el.matches("[role=group]") ? [el] : []) {
    const sections = [...box.querySelectorAll(SECTIONS)].flatMap(asSection);
    if (sections.length < PARTS.length) continue;
    const isOwn = !el.matches(SECTIONS) || sections.some((section) => section.el === el);
    return isOwn && sections.length === PARTS.length && new Set(sections.map(({ part }) => part)).size === PARTS.length
      ? sections
      : [];
  }
  return [];
}

/** A button that a label names, or that opens a dialog, may stand for a field. @param {Element} el */
export const isFieldButton = (el) =>
  el.matches("button,[role=button],[role=combobox]:not(input,select)") &&
  !isSubmitButton(el) &&
  (labelsOf(el).length > 0 ||
    el.matches("[aria-haspopup=dialog][aria-labelledby],[role=combobox][aria-haspopup=dialog]"));

/** What such a field shows. Null for any other element. @param {Element} el */
export function shownDate(el) {
  const sections = dateSectionsOf(el);
  if (!sections.length) return isFieldButton(el) ? lineOf(el) : null;
  const digitsOf = (/** @type {DatePart} */ wanted) => {
    const section = sections.find(({ part }) => part === wanted)?.el ?? el;
    return (
      /\d+/.exec(isNativeField(section) ? section.value : (section.textContent ?? ""))?.[0] ?? section.ariaValueNow
    );
  };
  const parts = PARTS.map(digitsOf);
  return parts.every(Boolean) ? parts.join("-") : "";
}
