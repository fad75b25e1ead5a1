// Knows which fields hold a password, even once a "show" button has changed their type or put another in their place.

import { besidePassword, passwordFields, recentPasswordFields } from "../watch/marks.js";
import { isNativeField } from "./kinds.js";
import { PASSWORD } from "./vocabulary.js";

export const MASK = "••••";

const MAX_RECENT_FIELDS = 20;
const MAX_FIELDS_BESIDE = 200;

/** @param {Element} el */
function takesPlaceOfPassword(el) {
  if (!recentPasswordFields.length || !isNativeField(el) || besidePassword.has(el) || !el.checkVisibility())
    return false;
  const holdsSame = (/** @type {HTMLInputElement} */ field) => field.value && field.value === el.value;
  if (recentPasswordFields.some((field) => holdsSame(field) && !field.checkVisibility())) return true;
  if (recentPasswordFields.some((field) => field.checkVisibility())) besidePassword.add(el);
  return false;
}

/** A walk has passed the fields before a password by the time that it meets that one. @param {HTMLInputElement} password */
function noteFieldsBeside(password) {
  const fields = document.getElementsByTagName("input");
  for (const field of Iterator.from(fields).take(MAX_FIELDS_BESIDE))
    if (field.value === password.value && field.checkVisibility()) besidePassword.add(field);
}

/** @param {HTMLInputElement} field */
const isCalledPassword = ({ name, id, placeholder, ariaLabel, labels }) =>
  PASSWORD.test([name, id, placeholder, ariaLabel, ...[...(labels ?? [])].map((label) => label.textContent)].join(" "));

/**
 * Whether a field that shows its text says that it is for a password. Many ask for a new one only to keep the browser's
 * suggestions away, so there it must be called so, or be the field that repeats one which is.
 * @param {HTMLInputElement} el
 */
function asksForPassword(el) {
  if (!el.autocomplete.includes("new-password")) return el.autocomplete.includes("current-password");
  const alike = (el.form ?? document).querySelectorAll("input[autocomplete*=new-password]:not([type=password])");
  const before = alike[[...alike].indexOf(el) - 1];
  return isCalledPassword(el) || (before instanceof HTMLInputElement && isCalledPassword(before));
}

/** @param {Element} el */
export function isPassword(el) {
  const isDeclared = el instanceof HTMLInputElement && (el.type === "password" || asksForPassword(el));
  if (!passwordFields.has(el) && (isDeclared || takesPlaceOfPassword(el))) {
    passwordFields.add(el);
    if (isDeclared && el.value && el.checkVisibility()) noteFieldsBeside(el);
    if (el instanceof HTMLInputElement && recentPasswordFields.push(el) > MAX_RECENT_FIELDS)
      recentPasswordFields.shift();
  }
  return passwordFields.has(el);
}
