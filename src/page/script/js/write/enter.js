// Enter, which may send a form, and first makes the page commit the field that has the focus.

import { GUARD_MS } from "../act/guard.js";
import { noteSubmission } from "../act/submission.js";
import { focusedElement } from "../facts/dom.js";
import { isNativeField } from "../facts/kinds.js";
import { isButton } from "../model/control.js";
import { running } from "../watch/operations.js";
import { ownTimer } from "../watch/timers.js";
import { holdsBackSubmit, isWrittenPartOfForm, leaveAndReturn } from "./watching.js";

/**
 * Whether a key, pressed now, may send a form. If so, that submit is checked as it happens.
 * @param {{isEnter: boolean, isShortcut: boolean}} request both false for the space bar
 */
export async function guardSubmitKey({ isEnter, isShortcut }) {
  const el = focusedElement() ?? document.body;
  running.enterGuard?.life.abort();
  running.enterGuard = null;
  running.submission.by = null;
  const picksSuggestion = el?.ariaExpanded === "true";
  const isLine = el instanceof HTMLInputElement && !picksSuggestion && (!!el.form || isNativeField(el));
  // A click on the form's button would leave the field first, and only then do many fields tell what they hold.
  const unleft = isEnter && el instanceof HTMLInputElement && isWrittenPartOfForm(el) ? el : null;
  if (!el || !(isShortcut || isButton(el) || (isEnter && isLine) || unleft)) return false;
  if (unleft && !picksSuggestion) await leaveAndReturn(unleft);
  noteSubmission(el);
  // Outside a form, Enter may as well add a tag or move on.
  if (el instanceof HTMLInputElement && isNativeField(el))
    running.submission.isExplicit = !!el.form && !picksSuggestion;
  running.submission.isExplicit ||= isShortcut;
  const life = new AbortController();
  running.enterGuard = { life, resume: null, searching: picksSuggestion ? unleft : null };
  addEventListener("click", (event) => event.isTrusted && holdsBackSubmit(event), {
    capture: true,
    signal: life.signal,
  });
  // It lifts itself, so that a caller that died cannot leave the form unsendable.
  ownTimer(() => running.enterGuard?.life === life && liftSubmitGuard({ resumes: false }), GUARD_MS);
  return true;
}

export const isSubmitHeld = () => !!running.enterGuard?.resume;

/** @param {{resumes: boolean}} request whether a submit that was held goes ahead */
export function liftSubmitGuard({ resumes }) {
  const guard = running.enterGuard;
  running.enterGuard = null;
  guard?.life.abort();
  if (resumes) guard?.resume?.();
  else if (guard?.resume) running.submission.by = null;
}
