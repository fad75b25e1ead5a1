// Sending a form: which press or key does that, and what the page has against it.

import { closest, hasFocus } from "../facts/dom.js";
import { FIELDS, isNativeField, isSubmitButton } from "../facts/kinds.js";
import { controlHolding, roleOf } from "../facts/role.js";
import { QUOTED_CHARS, shorten } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { shownValue } from "../facts/value.js";
import { isSeen } from "../facts/visible.js";
import { ASKS_FOR_VALUE, ENDS_FORM, ERROR_WORDS, REFUSAL } from "../facts/vocabulary.js";
import { nameOf } from "../model/label.js";
import { drawnMessageOf, isMarkedWrong } from "../model/marked-field.js";
import { errorMessages } from "../model/message.js";
import { lookAfresh } from "../watch/look.js";
import { running } from "../watch/operations.js";

/** @import {Message} from "../model/message.js" */
/** @import {MutationListener} from "../watch/mutations.js" */

/**
 * @typedef {object} Submission
 * @property {Element | null} by the button that was pressed last, or the field that got Enter
 * @property {boolean} isNew the watches have not been reviewed since
 * @property {boolean} isExplicit its kind or its name says that it sends or gives up a form
 * @property {Element[]} invalid the fields that the browser's own validation has refused since
 * @property {Map<Element, {value: string | null, isMarked: boolean}>} fields those of its form, as they were when it was sent
 * @property {Message[]} passing the errors that have come up since, and may be gone again
 * @property {Element | null} refusedBy what was pressed when errors were last found
 */

const MAX_MESSAGES = 10;
const MAX_FIELDS = 200;
/** A toast has no more text than this. */
const MAX_TOAST_CHARS = 300;
const FORMS = "form,dialog,[role=dialog]";

/** @param {Element} el the button that is pressed, or the field that gets Enter */
export function noteSubmission(el) {
  const by = controlHolding(el) ?? el;
  const name = nameOf(by, roleOf(by)) || shorten(lineOf(by), QUOTED_CHARS);
  const isExplicit =
    isNativeField(by) || isSubmitButton(by) || ENDS_FORM.test(name) || by === running.submission.refusedBy;
  const all = isExplicit ? [...(closest(by, (at) => at.matches(FORMS)) ?? document).querySelectorAll(FIELDS)] : [];
  const fields = new Map(
    all.slice(0, MAX_FIELDS).map((field) => [field, { value: shownValue(field), isMarked: isMarkedWrong(field) }]),
  );
  running.submission = { ...running.submission, by, isExplicit, isNew: true, invalid: [], fields, passing: [] };
}

/** Keeps the toasts that answer a submit, since some are gone before the page is at rest. @type {MutationListener} */
export function notePassingErrors(records, { isIdle }) {
  const { by, isNew, passing } = running.submission;
  if (isIdle || !isNew) return;
  const changed = records.slice(0, MAX_FIELDS).flatMap(({ target, addedNodes }) => [target, ...addedNodes]);
  const isToast = (/** @type {Node} */ node) => {
    const { length } = node.textContent ?? "";
    return node instanceof Element && length > 0 && length < MAX_TOAST_CHARS && !node.querySelector(FIELDS);
  };
  const toasts = /** @type {Element[]} */ ([...new Set(changed)].filter(isToast));
  // A field's own message may flash as its form is reset.
  const isOfField = (/** @type {Message} */ { el, isAtField }) =>
    isAtField && by?.closest(FORMS)?.contains(el) !== false;
  for (const message of toasts.length ? errorMessages(toasts) : [])
    if (!isOfField(message) && passing.length < MAX_MESSAGES && passing.every(({ text }) => text !== message.text))
      passing.push(message);
}

/** @param {Event} event */
export const noteInvalid = ({ target }) =>
  target instanceof Element &&
  running.submission.invalid.length < MAX_MESSAGES &&
  running.submission.invalid.push(target);

/** @param {Element} field @param {string} words */
function messageAbout(field, words) {
  const name = nameOf(field, roleOf(field));
  return {
    text: `${name && `${name}: `}${words}`,
    isDeclared: true,
    isAtField: true,
    isInForm: true,
    readsAsError: true,
    isAlarm: false,
  };
}

/** What the browser says in its bubble, which is no part of the page. It gives the focus to the first field that it refuses. */
function browserMessages() {
  const fields = /** @type {HTMLInputElement[]} */ ([...new Set(running.submission.invalid)]);
  const refused = fields.some(hasFocus) ? fields.filter((field) => field.validationMessage) : [];
  return refused.map((field) => messageAbout(field, field.validationMessage));
}

/** Fields that the page marks as wrong, and says no more. One that it has emptied may only have been reset. @param {boolean} wasRefused by the same press before */
function markedFields(wasRefused) {
  const all = [...running.submission.fields].filter(([el]) => el.isConnected && isSeen(el));
  const isReset = all.some(([el, { value }]) => !!value && !shownValue(el));
  const marked = all.filter(([el, before]) => {
    const isDeclared = el.ariaInvalid === "true" && !!before.value;
    return !(isReset && !shownValue(el)) && isMarkedWrong(el) && (isDeclared || wasRefused || !before.isMarked);
  });
  return marked
    .slice(0, MAX_MESSAGES)
    .map(([field]) => messageAbout(field, drawnMessageOf(field) || "The page marks its value as invalid."));
}

/** The errors on show, and what the engine needs to tell which of them answer a submit. */
export function submitErrors() {
  lookAfresh();
  const { by, isExplicit, passing, refusedBy } = running.submission;
  const form = by?.closest(FORMS);
  const onShow = errorMessages();
  const gone = passing.filter(
    ({ el, text }) =>
      !(el.isConnected && lineOf(el) === text && isSeen(el)) && onShow.every((other) => other.text !== text),
  );
  const messages = [...onShow, ...gone].slice(0, MAX_MESSAGES).map(({ el, ...message }) => ({
    ...message,
    isInForm: !!form?.contains(el),
    readsAsError: ERROR_WORDS.test(message.text),
    isAlarm: (ERROR_WORDS.test(message.text) || REFUSAL.test(message.text)) && !ASKS_FOR_VALUE.test(message.text),
  }));
  const all = [...browserMessages(), ...messages];
  if (isExplicit && !all.length) all.push(...markedFields(refusedBy === by));
  running.submission.refusedBy = all.length ? by : null;
  return { messages: all, isExplicit };
}
