// Whether something is the chosen one: checked, selected or current. What a page declares comes before what a class says.

import { classOf, neighboursOf, ownText } from "../facts/dom.js";
import { TOGGLES, isToggleInput } from "../facts/kinds.js";
import { CHOSEN_CLASS } from "../facts/vocabulary.js";
import { drawnByClass } from "../watch/marks.js";
import { drawingOf, isDrawnToggle } from "./toggle.js";

/** A drawing's state may be in the class of one of its first children. */
const STATE_CHILDREN = 4;

/** @param {Element} drawing @returns {boolean | "mixed" | null} null where no class tells */
function stateByClass(drawing) {
  const classes = [drawing, ...[...drawing.children].slice(0, STATE_CHILDREN)].map(classOf).join(" ");
  const { mixed, off, selected, current, on } = CHOSEN_CLASS;
  if (mixed.test(classes)) return "mixed";
  if (off.test(classes)) return false;
  if (![selected, current, on].some((pattern) => pattern.test(classes)))
    return drawnByClass.has(drawing) ? false : null;
  drawnByClass.add(drawing);
  return true;
}

/** A page that declares or draws a state may leave its native input behind. @param {Element} el @returns {boolean | "mixed"} */
export function checkedState(el) {
  const declared = el.getAttribute("aria-checked") ?? el.getAttribute("aria-pressed");
  if (!isToggleInput(el)) {
    if (declared) return declared === "mixed" ? declared : declared === "true";
    return (isDrawnToggle(el) && stateByClass(el)) || false;
  }
  if (declared && el.role === "switch") return declared === "true";
  const drawing = drawingOf(el);
  const drawn = drawing && stateByClass(drawing);
  if (drawn !== null) return drawn;
  if (el.indeterminate || declared === "mixed") return "mixed";
  return declared && drawing ? declared === "true" : el.checked;
}

/** An option, a tab or a row that is selected. @param {Element} el */
export function isSelected(el) {
  const declared = el.getAttribute("aria-selected");
  return declared ? declared === "true" : CHOSEN_CLASS.selected.test(classOf(el));
}

/** An option of a list that is selected, or has a checked box in it. @param {Element} option */
export function isChosen(option) {
  const toggle = option.matches(TOGGLES) ? option : option.querySelector(TOGGLES);
  return isSelected(option) || (!!toggle && checkedState(toggle) === true);
}

/** The page that a pager is on, the tab that is open, the day that is chosen. @param {Element} el @param {string} role */
export function isCurrent(el, role) {
  const declared = el.getAttribute("aria-current");
  if (declared) return declared !== "false";
  if (!/^(link|generic|listitem|button|cell|gridcell)$/.test(role) || el.matches("[aria-selected],[aria-haspopup]"))
    return false;
  const marked = [
    el,
    el.parentElement?.localName === "li" && el.parentElement.childElementCount === 1 ? el.parentElement : el,
  ].find((at) => CHOSEN_CLASS.current.test(classOf(at)));
  if (!marked) return false;
  // Only one of its kind is the current one. A class that several have says something else, as of an account that is active.
  const isTwin = (/** @type {Element} */ other) =>
    other !== marked && other.localName === marked.localName && classOf(other) === classOf(marked);
  const isInSentence =
    role === "link" &&
    !!marked.parentElement &&
    /\p{L}{2}/u.test(ownText(marked.parentElement)) &&
    !/^\s*\d+\s*$/.test(el.textContent ?? "");
  const parent = marked.parentElement;
  const boxes = parent?.localName === "li" ? [parent, ...neighboursOf(parent)] : [parent];
  return !isInSentence && !boxes.flatMap((box) => [...(box?.children ?? [])]).some(isTwin);
}
