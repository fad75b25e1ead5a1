// Native selects, and telling them from custom lists.

import { ancestorsOf, closest, isInside, precedes } from "../facts/dom.js";
import { LIST_ROLES } from "../facts/kinds.js";
import { matchersFor } from "../facts/matching.js";
import { controlOf } from "../facts/name.js";
import { notYet, Refusal } from "../facts/refusal.js";
import { quote, quoteBriefly, squeeze } from "../facts/strings.js";
import { hasBox } from "../facts/visible.js";
import { describe, wrongKind } from "../model/describe.js";
import { frameOf, isHiddenSelect, shellAround } from "../model/list.js";
import { controlFor } from "../model/toggle.js";
import { MAX_FIELD_HEIGHT } from "../snapshot/naming.js";
import { beginAction } from "../watch/mutations.js";
import { walk } from "../watch/walk.js";
import { requireUncovered, requireUsable } from "./cover.js";
import { announce } from "./focus.js";
import { writtenElement } from "./ladder.js";

/** @import {Shell} from "../model/list.js" */

/** @typedef {{value?: string, label?: string, options?: string[]}} Choice */

/** As many options as an error lists. */
const LISTED_OPTIONS = 30;

/** @param {HTMLSelectElement} select @param {string} text @param {"value" | "label" | "either"} by */
function nativeOption(select, text, by) {
  const options = [...select.options];
  const { exact, loose } = matchersFor(text);
  const byLabel = (/** @type {(name: string) => boolean} */ matches) =>
    options.filter((option) => matches(squeeze(option.label)));
  const byValue = options.filter((option) => option.value === text);
  const found = { value: [byValue], label: [byLabel(exact)], either: [byLabel(exact), byValue, byLabel(loose)] }[
    by
  ].find((each) => each.length);
  if (!found) {
    const listed = options
      .slice(0, LISTED_OPTIONS)
      .map((option) => `${quoteBriefly(option.label)} (value ${quoteBriefly(option.value)})`);
    throw new Refusal(
      "target_not_found",
      `${describe(select)} has no option ${by === "either" ? quoteBriefly(text) : `with that ${by}`}; it has ${listed.join(", ") || "none"}${options.length > LISTED_OPTIONS ? ", …" : ""}`,
      { transient: true },
    );
  }
  if (found.some((option) => option.value !== found[0].value)) {
    const values = found.slice(0, LISTED_OPTIONS).map((option) => quoteBriefly(option.value));
    throw new Refusal(
      "ambiguous_target",
      `${found.length} options have that label. Give value: ${values.join(" or ")}.`,
    );
  }
  const option = found.find((candidate) => !candidate.matches(":disabled"));
  if (!option) throw notYet(`the option ${quote(found[0].label)} is disabled`);
  return option;
}

/** @param {HTMLSelectElement} select @param {Choice} choice */
export function nativeOptions(select, { value, label, options }) {
  if (options && options.length > 1 && !select.multiple)
    throw new Refusal("invalid_argument", `option: ${describe(select)} takes one, not ${options.length}.`);
  return (
    options?.map((text) => nativeOption(select, text, "either")) ?? [
      label === undefined ? nativeOption(select, value ?? "", "value") : nativeOption(select, label, "label"),
    ]
  );
}

/** @param {HTMLOptionElement[]} options */
export const describeOptions = (options) => ({
  values: options.map((option) => option.value),
  labels: options.map((option) => squeeze(option.label)),
});

/** @param {HTMLSelectElement} select @param {HTMLOptionElement[]} chosen */
export function setSelection(select, chosen) {
  beginAction();
  select.focus();
  for (const option of select.options) option.selected = chosen.includes(option);
  announce(select);
}

/** The browser draws a closed select's options outside the page, where no press can reach them. @param {HTMLSelectElement} select @param {HTMLOptionElement} option */
export function chooseOnClick(select, option) {
  if (!isOptionOnOffer(option)) throw notYet(`${describe(option)} is hidden`);
  requireUsable(select);
  requireUncovered(select);
  if (option.matches(":disabled")) throw notYet(`the option ${quote(option.label)} is disabled`);
  setSelection(select, [option]);
  if (!option.selected && option.isConnected)
    throw new Refusal("not_actionable", `The page undid the choice in ${describe(select)}.`);
}

/** A label and its control share a box at most this many levels up. */
const MAX_ITEM_WRAPPERS = 4;

/** The control without a role that stands after a text which is only its label. @param {Element} text */
function controlAfterLabel(text) {
  const controls = walk.items.filter((item) => item.id && item.role !== "iframe").map((item) => item.el);
  const isOwnControl = controls.some(
    (el) => isInside(text, el) && !el.matches("label") && el.clientHeight < MAX_FIELD_HEIGHT,
  );
  if (isOwnControl) return null;
  for (const box of ancestorsOf(text, MAX_ITEM_WRAPPERS)) {
    const next = controls.find((el) => box.contains(el) && precedes(text, el) && !el.matches("a[href]"));
    if (next) return next;
  }
  return null;
}

/** What is taken for the list that `target` stands for, though it may be none. @param {Element} target @returns {Shell | HTMLSelectElement} */
export function presumedList(target, inner = controlMeantBy(target)) {
  const found = shellAround(inner) ?? (inner instanceof HTMLSelectElement ? inner : null);
  if (found) return found;
  const control = target.matches(`${LIST_ROLES},[role=radiogroup]`) ? target : inner;
  return { box: control.matches("input") ? frameOf(control) : control, control, hiddenSelect: null };
}

/** @param {Element} target */
function controlMeantBy(target) {
  const labelled = controlOf(target.closest("label"));
  return (
    closest(labelled ?? target, (at) => shellAround(at)) ??
    controlFor(target, "select") ??
    controlFor(target, "[role=combobox]") ??
    controlFor(target, "input") ??
    controlAfterLabel(target) ??
    target
  );
}

/** Refuses what is plainly no list. @param {Element} target */
export function listFor(target) {
  const inner = controlMeantBy(target);
  const isList = !!shellAround(inner) || inner instanceof HTMLSelectElement;
  if (!isList && (inner.matches("th,[role=columnheader]") || inner.closest("thead")))
    throw wrongKind(inner, "a list", "Name the list's row with within.");
  if (
    !isList &&
    inner.matches("a[href],textarea,input[type=submit],input[type=checkbox],input[type=radio],input[type=file]")
  )
    throw wrongKind(target, "a list", "Use click, check or fill for other controls.");
  return presumedList(target, inner);
}

/** @param {{id: number}} request */
export function readSelect({ id }) {
  const el = writtenElement(id);
  return el instanceof HTMLSelectElement ? describeOptions([...el.selectedOptions]) : null;
}

/** @param {HTMLOptionElement} option */
export function isOptionOnOffer(option) {
  const select = option.closest("select");
  return !!select && !option.hidden && hasBox(select) && !isHiddenSelect(select);
}
