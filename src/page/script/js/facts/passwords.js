// Knows which fields hold a password, even once a "show" button has changed their type or put another in their place.

import { besidePassword, passwordFields, recentPasswordFields } from "../watch/marks.js";
import { isNativeField } from "./kinds.js";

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

/** A list's search box asks for a new password only to keep the browser's suggestions away. @param {HTMLInputElement} el */
const asksForPassword = (el) => /(current|new)-password/.test(el.autocomplete) && el.role !== "combobox";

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
