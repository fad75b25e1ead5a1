// Sending a form: which press or key does that, and what the page has against it.

import { hasFocus } from "../facts/dom.js";
import { isNativeField, isSubmitButton, isToggleInput } from "../facts/kinds.js";
import { controlHolding, roleOf } from "../facts/role.js";
import { QUOTED_CHARS, shorten } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { isSeen } from "../facts/visible.js";
import { ASKS_FOR_VALUE, ENDS_FORM, ERROR_WORDS, REFUSAL } from "../facts/vocabulary.js";
import { nameOf } from "../model/label.js";
import { errorMessages } from "../model/message.js";
import { lookAfresh } from "../watch/look.js";
import { running } from "../watch/operations.js";

/**
 * @typedef {object} Submission
 * @property {Element | null} by the button that was pressed last, or the field that got Enter
 * @property {boolean} isNew the watches have not been reviewed since
 * @property {boolean} isExplicit its kind or its name says that it sends or gives up a form
 * @property {Element[]} invalid the fields that the browser's own validation has refused since
 * @property {Element | null} refusedBy what was pressed when errors were last found
 */

const MAX_MESSAGES = 10;

/** @param {Element} el the button that is pressed, or the field that gets Enter */
export function noteSubmission(el) {
  const by = controlHolding(el) ?? el;
  const name = nameOf(by, roleOf(by)) || shorten(lineOf(by), QUOTED_CHARS);
  const isExplicit =
    isNativeField(by) || isSubmitButton(by) || ENDS_FORM.test(name) || by === running.submission.refusedBy;
  running.submission = { ...running.submission, by, isExplicit, isNew: true, invalid: [] };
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

/** Fields whose value the page marks as wrong, and says no more. An empty one may only have been reset. @param {Element} form */
function markedFields(form) {
  const marked = [...form.querySelectorAll("[aria-invalid=true]")].filter(
    (el) => isNativeField(el) && !isToggleInput(el) && !!el.value && isSeen(el),
  );
  return marked.slice(0, MAX_MESSAGES).map((field) => messageAbout(field, "The page marks its value as invalid."));
}

/** The errors on show, and what the engine needs to tell which of them answer a submit. */
export function submitErrors() {
  lookAfresh();
  const { by, isExplicit } = running.submission;
  const form = by?.closest("form,dialog,[role=dialog]");
  const messages = errorMessages()
    .slice(0, MAX_MESSAGES)
    .map(({ el, ...message }) => ({
      ...message,
      isInForm: !!form?.contains(el),
      readsAsError: ERROR_WORDS.test(message.text),
      isAlarm: (ERROR_WORDS.test(message.text) || REFUSAL.test(message.text)) && !ASKS_FOR_VALUE.test(message.text),
    }));
  const all = [...browserMessages(), ...messages];
  if (form && isExplicit && !all.length) all.push(...markedFields(form));
  running.submission.refusedBy = all.length ? by : null;
  return { messages: all, isExplicit };
}
