// Waits for the redraws that an action started.

import { fadesNothing, movesThings } from "../facts/paint.js";
import { AT_WORK } from "../facts/vocabulary.js";
import { changes, takeMutations } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import {
  hasTimerDue,
  isIdleKind,
  pageFrameCount,
  pageTimerCount,
  recallHabits,
  timersSince,
  watchTimers,
} from "../watch/timers.js";
import { nextChange, nextFrame, nextTask } from "../watch/waiting.js";
import { isLeftRunning, learnFrom, leaveToLastValue, waitLeftByEarlierSteps, watchForm } from "./overlap.js";

/** @import {Action, MutationListener} from "../watch/mutations.js" */
/** @import {Habits} from "../watch/timers.js" */
/** @import {Pace} from "./overlap.js" */

/** A timer that an action set is waited for if it is due within this long, or its delay is not known. */
const TIMER_GRACE_MS = 500;

/** And this long while the action has shown nothing yet, or only a sign that it is at work. */
const LONG_TIMER_GRACE_MS = 1200;

/** A sign of work is small: it has fewer children and less text than this, and is among the first records. */
const SIGN_OF_WORK = { children: 5, chars: 200, records: 20 };
/** A page that asks for this many frames in a row and changes nothing is only animating. */
const MAX_EMPTY_FRAMES = 4;
const RETRY_PAUSE_MS = 100;
/** Nobody can read a message in this time, so what is shorter only brings something in or takes it away. */
const SHORT_TRANSITION_MS = 600;
/** A transition that starts later than this after an action is the page's own. */
const AFTERMATH_MS = 300;

/** @param {MutationRecord} record */
function showsWork({ target, attributeName, addedNodes }) {
  if (attributeName === "disabled") return true;
  if (attributeName)
    return AT_WORK.test(`${attributeName} ${Element.prototype.getAttribute.call(target, attributeName)}`);
  const wordsOf = (/** @type {Node} */ node) => {
    if (!(node instanceof Element)) return node.nodeValue ?? "";
    return node.childElementCount < SIGN_OF_WORK.children ? `${node.getAttribute("class")} ${node.textContent}` : "";
  };
  const changed = target instanceof Text ? [target] : [...addedNodes];
  return changed.map(wordsOf).some((text) => text.length < SIGN_OF_WORK.chars && AT_WORK.test(text));
}

/** @type {MutationListener} */
export function noteSignsOfWork(records, { isNews, isIdle }) {
  if (isNews && !isIdle) changes.looksDone = !records.slice(0, SIGN_OF_WORK.records).some(showsWork);
}

/**
 * Skips to the end of the short transitions that the action has started. The page gets their end events, and is left
 * as it would have been a moment later. True where one of them moved things, so that those events are to be waited for.
 */
export function finishShortTransitions() {
  const { action } = changes;
  if (!action || performance.now() > action.until + AFTERMATH_MS) return false;
  // A button that must be held may go by the end of a transition.
  if (document.documentElement?.matches(":active")) return false;
  const short = document.getAnimations().filter((animation) => {
    const isDeclared = animation instanceof CSSTransition || animation instanceof CSSAnimation;
    const isShort = Number(animation.effect?.getComputedTiming().endTime) < SHORT_TRANSITION_MS;
    const isPlaying = animation.playState === "running" && animation.playbackRate !== 0;
    return isDeclared && isShort && isPlaying && !action.animations.has(animation);
  });
  const isAwaited = short.some(movesThings);
  for (const animation of short) {
    changes.finishedTransitions.add(Number(animation.effect?.getComputedTiming().endTime));
    animation.finish();
  }
  return isAwaited;
}

/** Paces a retry: styles and layout change without a mutation, and a busy page mutates without pause. */
export async function pause() {
  if (finishShortTransitions()) return nextFrame();
  const endings = document
    .getAnimations()
    .filter(movesThings)
    .map((animation) => animation.finished.catch(() => {}));
  await Promise.all([Promise.race([nextChange(RETRY_PAUSE_MS), ...endings]), nextFrame()]);
}

/** Waits for the next timer or change, and learns what the timers that fired have done. @param {Action} action @param {number} ms */
async function learnFromNextTimer(action, ms) {
  const [form, waiting] = [watchForm(), timersSince(action.timersAtStart).filter(({ due }) => due < Infinity)];
  await nextChange(ms);
  await nextTask();
  const fired = waiting.filter(({ firedAt, due }) => Math.min(firedAt, due) <= performance.now());
  learnFrom(fired, form.isUnchanged());
}

/**
 * Resolves when the page has come to rest, or the time is up. Gives what is known of its kinds of timer.
 * @param {{budgetMs: number, pace: Pace, isCompared: boolean, habits: Habits}} request
 */
export async function settle({ budgetMs, pace, isCompared, habits }) {
  recallHabits(habits);
  await awaitRest(budgetMs, pace, isCompared);
  return Object.fromEntries(isIdleKind);
}

/** @param {number} budgetMs @param {Pace} pace @param {boolean} isCompared */
async function awaitRest(budgetMs, pace, isCompared) {
  const started = changes.action;
  if (!started) return;
  const end = performance.now() + budgetMs;
  started.until = end;
  // What covers an element after this input is a new cover, and gets its own time to close.
  running.covered.el = null;
  watchTimers(true);
  const left = () => end - performance.now();
  // A page hears of scrolling, resizing and what came into view only as a frame is drawn.
  // A later step waits for its own target, so only the input's own frame must come before it.
  let isDrawn = pace !== "last" && (isCompared || (started.wasDrawn && !started.drawn));
  const drawn = (started.drawn ?? nextFrame()).then(() => (isDrawn = started.wasDrawn = true));
  started.drawn = null;
  let emptyFrames = 0;
  for (let round = 0; left() > 0; round++) {
    await nextTask();
    await nextTask();
    takeMutations();
    const bursts = changes.bursts - started.bursts;
    const timers = pageTimerCount() - started.timers;
    const frames = pageFrameCount() - started.frames;
    started.bursts += bursts;
    started.timers += timers;
    started.frames += frames;
    // Timers set later count only beside a real change, or a page's own polling would never end.
    if (round > 0) started.owed = Math.max(0, started.owed - bursts);
    if (timers && (round === 0 || bursts)) {
      started.owed += timers;
      started.owedSince = performance.now();
    }
    emptyFrames = bursts ? 0 : emptyFrames + 1;
    const hasSkipped = finishShortTransitions();
    const ending = document.getAnimations().filter((animation) => {
      const remaining = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
      return (
        !started.animations.has(animation) && remaining < left() && movesThings(animation) && !fadesNothing(animation)
      );
    });
    const owedUntil = started.owedSince + (changes.looksDone ? TIMER_GRACE_MS : LONG_TIMER_GRACE_MS);
    const isOwed = started.owed && hasTimerDue(started.timersAtStart, owedUntil, (timer) => isLeftRunning(timer, pace));
    const owedMs = Math.max(isOwed ? owedUntil - performance.now() : 0, waitLeftByEarlierSteps(pace));
    if ((frames && emptyFrames < MAX_EMPTY_FRAMES) || ending.length || hasSkipped) await nextFrame();
    else if (owedMs > 0 && pace === "midForm") await learnFromNextTimer(started, Math.min(owedMs, left()));
    else if (owedMs > 0) await nextChange(Math.min(owedMs, left()));
    else if (!isDrawn && pace !== "midForm") await drawn;
    else if (!bursts) {
      if (pace === "midForm") leaveToLastValue(timersSince(started.timersAtStart), isCompared);
      started.until = performance.now();
      return;
    }
  }
}
