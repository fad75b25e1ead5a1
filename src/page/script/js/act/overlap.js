// Which of the page's timers a step leaves running when another step follows it.

import { FIELDS } from "../facts/kinds.js";
import { changes, usesShadowRoots } from "../watch/mutations.js";
import { isIdleKind, leftRunning, mayPoll, timersSince } from "../watch/timers.js";

/** @import {Timer} from "../watch/timers.js" */
/** @typedef {"last" | "midBatch" | "beforeClick" | "midForm"} Pace */

/** A timer that outlasts a transition by no more than this stands in for its end event, should that not come. */
const STAND_IN_MARGIN_MS = 5;
/** A page that polls its fields gets this long to undo a value. `polling.rs` gives as long to a form's last write. */
const POLLING_GRACE_MS = 100;
/** We hear that a timer has fired a little after it did. */
const CLOCK_SLACK_MS = 20;
const MAX_KINDS = 500;

/** What a timer must change to matter to the next value: the fields, what they hold, or the text of their form. */
export function watchForm() {
  const box = document.activeElement?.closest("form,dialog,[role=dialog]") ?? document.body;
  const fields = () => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(FIELDS)]);
  const state = () =>
    `${box?.textContent}${fields().map(({ value, checked, disabled }) => `${checked}${disabled}${value}`)}`;
  const [before, formerFields] = [state(), fields()];
  // Nothing here sees into a shadow root, so on a page that has one no timer passes for idle.
  return {
    isUnchanged: () => state() === before && formerFields.every((field) => field.isConnected) && !usesShadowRoots(),
  };
}

/** @param {Timer[]} timers @param {boolean} wereIdle */
export function learnFrom(timers, wereIdle) {
  if (isIdleKind.size > MAX_KINDS) isIdleKind.clear();
  for (const { kind } of timers) isIdleKind.set(kind, wereIdle && isIdleKind.get(kind) !== false);
}

/** The action has sent a request, and any timer that had fired by then may have done that. @param {{sentMsAgo: number}} request */
export function distrustTimers({ sentMsAgo }) {
  const timers = timersSince(changes.action?.timersAtStart ?? Infinity);
  learnFrom(
    timers.filter(({ firedAt }) => firedAt <= performance.now() - sentMsAgo + CLOCK_SLACK_MS),
    false,
  );
}

/** @param {Timer} timer */
export const standsInForEndEvent = ({ delay }) =>
  [...changes.finishedTransitions].some((length) => delay > length && delay <= length + STAND_IN_MARGIN_MS);

/** @param {Timer} timer @param {Pace} pace */
export const isLeftRunning = (timer, pace) =>
  (pace !== "last" && standsInForEndEvent(timer)) || (pace === "midForm" && !!isIdleKind.get(timer.kind));

/** A value in the middle of a form leaves its waits to the last one. @param {Timer[]} timers @param {boolean} isCompared with its request */
export function leaveToLastValue(timers, isCompared) {
  const running = timers.filter(
    (timer) => timer.due < Infinity && isIdleKind.get(timer.kind) && !standsInForEndEvent(timer),
  );
  leftRunning.timersUntil = Math.max(leftRunning.timersUntil, ...running.map(({ due }) => due));
  if (!isCompared && mayPoll()) leftRunning.pollsUntil = performance.now() + POLLING_GRACE_MS;
}

/** In milliseconds. @param {Pace} pace */
export const waitLeftByEarlierSteps = (pace) =>
  pace === "midForm" ? 0 : Math.max(leftRunning.timersUntil, leftRunning.pollsUntil) - performance.now();
