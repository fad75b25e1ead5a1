// What follows the ref on a snapshot line: an element's value and states, as they are declared or drawn.

import { dayOf } from "../facts/dates.js";
import { classOf } from "../facts/dom.js";
import { looksDisabled } from "../facts/enabled.js";
import { FORMATTED_INPUTS } from "../facts/kinds.js";
import { CHECKABLE_ROLES, CONTROL_ROLES } from "../facts/role.js";
import { quote, shorten } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { shownValue } from "../facts/value.js";
import { OTHER_MONTH_CLASS } from "../facts/vocabulary.js";
import { checkedState, isCurrent, isSelected } from "../model/chosen.js";
import { isFieldButton } from "../model/date-field.js";
import { nameOf } from "../model/label.js";
import { shellAround, shownChoices } from "../model/list.js";
import { newItem } from "./item.js";

const MAX_VALUE = 2000;

/** A cut value says how long it is. The `text` tool gives all of it. @param {string} value */
export const valueState = (value) =>
  ` value=${quote(shorten(value, MAX_VALUE))}${value.length > MAX_VALUE ? ` chars=${value.length}` : ""}`;

/** @param {Element} el @param {string} role */
function valueOnShow(el, role) {
  const shell = role === "combobox" ? shellAround(el) : null;
  if (shell) return shownChoices(shell).join(", ");
  // Its name is its label's, so its own words are what it holds.
  if (role === "button" && isFieldButton(el) && lineOf(el) !== nameOf(el, role)) return lineOf(el) || null;
  return role === "link" ? null : shownValue(el);
}

/** @param {Element} el @param {string} role @param {boolean} hasValue */
function choiceStates(el, role, hasValue) {
  const checked = checkedState(el);
  const word = el.hasAttribute("aria-pressed") ? " pressed" : " checked";
  let states = checked ? word + (checked === "mixed" ? "=mixed" : "") : "";
  const expanded =
    el.localName === "summary" ? String(el.parentElement?.hasAttribute("open")) : el.getAttribute("aria-expanded");
  if (expanded) states += expanded === "true" ? " expanded" : " collapsed";
  const classMayTell = !checked && !hasValue && role !== "link" && !CHECKABLE_ROLES.has(role);
  if ((classMayTell || el.hasAttribute("aria-selected")) && isSelected(el)) return `${states} selected`;
  return isCurrent(el, role) ? `${states} current` : states;
}

/** @param {Element} el @param {string} role @param {boolean} isActionable it has a ref, whatever its role */
export function statesOf(el, role, isActionable = false) {
  if (role === "heading") return ` level=${parseInt(el.getAttribute("aria-level") ?? el.localName.slice(1)) || 2}`;
  const value = valueOnShow(el, role);
  let states = value === null ? "" : valueState(value);
  if (!CONTROL_ROLES.has(role) && !isActionable) return states;
  const says = (/** @type {string} */ name) => el.hasAttribute(name) || el.getAttribute(`aria-${name}`) === "true";
  if (el instanceof HTMLInputElement && FORMATTED_INPUTS.has(el.type) && role === "textbox")
    states += ` type=${el.type}`;
  states += choiceStates(el, role, value !== null);
  if (looksDisabled(el)) states += " disabled";
  if (says("readonly") && !(role === "combobox" && shellAround(el))) states += " readonly";
  if (says("required")) states += " required";
  if (el.getAttribute("aria-invalid") === "true") states += " invalid";
  const mayBeDay = /^(cell|gridcell|generic|button)$/.test(role) && OTHER_MONTH_CLASS.test(classOf(el));
  return mayBeDay && dayOf(el.textContent ?? "") ? `${states} other-month` : states;
}

/** @param {Element} el @param {string} role */
export const controlItem = (el, role, states = "") =>
  newItem(role, nameOf(el, role), el, statesOf(el, role, true) + states);
