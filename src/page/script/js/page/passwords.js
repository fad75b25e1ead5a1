// Knows which fields hold a password, even once a "show" button has changed their type or put another in their place.

const MAX_SWAPPABLE = 20;

/** @type {any} */ const world = globalThis;
/** It is kept in our world, which outlives a restart of the bridge. @type {WeakSet<Element>} */
const passwordFields = (world[Symbol.for("passwordFields")] ??= new WeakSet());
/** The latest of them. One that was removed still has its value. @type {HTMLInputElement[]} */
const swappable = [];
/** Fields that were shown beside a password's, as a user's name is. @type {WeakSet<Element>} */
const besidePassword = new WeakSet();

/** @param {Element} el */
function takesPlaceOfPassword(el) {
  if (!swappable.length || !isNativeField(el) || besidePassword.has(el) || !el.checkVisibility()) return false;
  const holdsSame = (/** @type {HTMLInputElement} */ field) => field.value && field.value === el.value;
  if (swappable.some((field) => holdsSame(field) && !field.checkVisibility())) return true;
  if (swappable.some((field) => field.checkVisibility())) besidePassword.add(el);
  return false;
}

/** @param {Element} el */
function isPassword(el) {
  const isDeclared =
    el instanceof HTMLInputElement && (el.type === "password" || /(current|new)-password/.test(el.autocomplete));
  if (!passwordFields.has(el) && (isDeclared || takesPlaceOfPassword(el))) {
    passwordFields.add(el);
    if (el instanceof HTMLInputElement && swappable.push(el) > MAX_SWAPPABLE) swappable.shift();
  }
  return passwordFields.has(el);
}
