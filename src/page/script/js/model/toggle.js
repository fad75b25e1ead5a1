// Checkboxes, radios and switches, and what is drawn in their place.

import { classOf, closest, neighboursOf, shadowOf } from "../facts/dom.js";
import { isToggleInput, TOGGLES } from "../facts/kinds.js";
import { controlOf } from "../facts/name.js";
import { hasBox, isOutOfSight } from "../facts/visible.js";
import { LONE_TOGGLE_CLASS, TOGGLE_CLASS } from "../facts/vocabulary.js";

/** A higher box, in pixels, is a group of toggles. */
const MAX_TOGGLE_HEIGHT = 60;

/** What is drawn in place of a hidden checkbox or radio: its neighbour, or its wrapper. @param {Element} input */
export function drawingOf(input) {
  if (!isOutOfSight(input)) return null;
  const parent = input.parentElement;
  const wrappers = [parent, parent?.parentElement].filter((el) => el?.querySelectorAll("input").length === 1);
  const isDrawing = (/** @type {Element | null | undefined} */ el) =>
    !!el && !el.matches("input,form,body") && TOGGLE_CLASS.test(classOf(el)) && hasBox(el);
  return wrappers.findLast(isDrawing) ?? [input.nextElementSibling].find(isDrawing) ?? null;
}

/** The hidden checkbox or radio that `el` is drawn for. @param {Element} el */
export function inputDrawnAs(el) {
  const before = el.previousElementSibling;
  const drawing = before?.localName === "input" && isToggleInput(before) ? drawingOf(before) : null;
  const isTick = !!drawing?.contains(el) && TOGGLE_CLASS.test(classOf(el)) && !el.textContent?.trim();
  return drawing === el || isTick ? /** @type {HTMLInputElement} */ (before) : null;
}

/** A checkbox that is no more than a box with a telling class. @param {Element} el */
export const isDrawnToggle = (el) =>
  LONE_TOGGLE_CLASS.test(classOf(el)) &&
  !el.querySelector(TOGGLES) &&
  el.getBoundingClientRect().height < MAX_TOGGLE_HEIGHT;

/** A group's class is often its members' with a suffix. @param {Element} el */
const hasToggleTwins = (el) =>
  [...el.children].some(
    (child) => isDrawnToggle(child) && neighboursOf(child).some((other) => other.classList[0] === child.classList[0]),
  );

/** The control that `el` is, labels, or wraps alone. @param {Element} el @param {string} selector */
export function controlFor(el, selector) {
  if (el.matches(selector)) return el;
  const labelled = controlOf(el.closest("label"));
  if (labelled?.matches(selector)) return labelled;
  const inner = [...(shadowOf(el) ?? el).querySelectorAll(selector)];
  const shown = inner.length > 1 ? inner.filter(hasBox) : inner;
  return shown.length === 1 ? shown[0] : null;
}

/** @param {Element} target */
export function toggleFor(target) {
  const near = closest(target, (at) => at.matches(TOGGLES) || !!inputDrawnAs(at));
  if (near) return inputDrawnAs(near) ?? near;
  const inner = controlFor(target, TOGGLES) ?? controlFor(target, "input[type=checkbox],input[type=radio]");
  if (inner) return inner;
  const parent = target.parentElement;
  return (
    [target, parent, parent?.parentElement].findLast((el) => el && isDrawnToggle(el) && !hasToggleTwins(el)) ?? null
  );
}
