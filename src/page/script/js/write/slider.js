// Sliders. They are moved by real keys, since many tell their application only when a key or the pointer is released.

import { Refusal } from "../facts/refusal.js";
import { isOutOfSight } from "../facts/visible.js";
import { describe } from "../model/describe.js";
import { openWrite } from "./current.js";
import { requireFormat } from "./native.js";

/** @import {Writer} from "./current.js" */

/** @param {Element} el */
function sliderValue(el) {
  const value = parseFloat(el instanceof HTMLInputElement ? el.value : (el.getAttribute("aria-valuenow") ?? ""));
  return Number.isFinite(value) ? value : null;
}

/** @param {Element} el @param {string} text @returns {string} the value as the slider spells it */
export function requireSliderValue(el, text) {
  if (el instanceof HTMLInputElement) return requireFormat(el, text);
  const [min, max] = ["min", "max"].map((end) => parseFloat(el.getAttribute(`aria-value${end}`) ?? ""));
  const value = text.trim() ? Number(text) : NaN;
  if (Number.isFinite(value) && !(value < min) && !(value > max)) return String(value);
  const range = Number.isFinite(min + max) ? ` from ${min} to ${max}` : "";
  throw new Refusal("invalid_argument", `value: ${describe(el)} takes a number${range}.`);
}

/** @type {Writer} */
export const sliderWriter = {
  read: ({ el }) => sliderValue(el)?.toString() ?? null,
  around: () => null,
  select: () => true,
  enter: (_, text) => text,
};

/**
 * Puts a native slider one step short of `value`, unheard, so that one key takes it there.
 * @param {{value: number}} request @returns {boolean | null} whether that key is to raise it; null for another slider
 */
export function approachSlider({ value }) {
  const { el } = openWrite().control;
  if (!(el instanceof HTMLInputElement) || el.step === "any" || isOutOfSight(el)) return null;
  const rises = value > el.valueAsNumber;
  el.valueAsNumber = value;
  el.stepUp(rises ? -1 : 1);
  return rises;
}
