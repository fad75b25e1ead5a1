// Knows which timers and frames the page has asked for, and, during an action, when each timer is due.

import { isAskedByScript } from "./tickers.js";

const MAX_KNOWN_TIMERS = 2000;

/** No action waits for a later one. */
const LATEST_TIMER_MS = 1500;

/** The page's world is left alone after this long, even where no look ends the action. */
const WATCH_LIMIT_MS = 3000;

/** The name of the events that pass between this script and `page_world.js`. */
let signal = "";
/** Each is called at the next mutation, and when one of the page's timers is over. @type {Set<() => void>} */
export const changeWaiters = new Set();

// Timer and frame ids are counted for the whole window, so a gap between two of ours is the page's doing.
let ownTimers = 0;

let ownFrames = 0;

/** @param {() => void} callback @param {number} ms */
export function ownTimer(callback, ms) {
  ownTimers++;
  return setTimeout(callback, ms);
}

/** @param {() => void} callback */
export function ownFrame(callback) {
  ownFrames++;
  return requestAnimationFrame(callback);
}

export function pageTimerCount() {
  const id = ownTimer(() => {}, 0);
  clearTimeout(id);
  return id - ownTimers;
}

export function pageFrameCount() {
  const id = ownFrame(() => {});
  cancelAnimationFrame(id);
  return id - ownFrames;
}

/**
 * @typedef {object} Timer
 * @property {number} nth as `pageTimerCount` counts
 * @property {number} delay
 * @property {number} due Infinity once it is over
 * @property {boolean} repeats
 * @property {number} firedAt Infinity until it has
 * @property {string} kind the same for timers that have one delay and, by its length, one callback
 */

/** By id, those that `page_world.js` saw being set. @type {Map<number, Timer>} */
const knownTimers = new Map();

/** Whether every timer of a kind that was waited for has left the form alone. @type {Map<string, boolean>} */
export const isIdleKind = new Map();

/** What a step has left to a later one: when its last timer is due, and when a poller has had its chance. */
export const leftRunning = { timersUntil: 0, pollsUntil: 0 };

/** A page may send a row this late, once its Undo has run out. */
const LATEST_SENDING_MS = 10_000;
/** When each timer of the latest actions is due. It outlasts the watch. @type {Map<number, number>} */
const dueTimes = new Map();

export function untilLatestTimer() {
  const now = performance.now();
  for (const [id, due] of dueTimes) if (due < now) dueTimes.delete(id);
  return Math.ceil(Math.max(now, ...dueTimes.values()) - now);
}

export const forgetDueTimes = () => dueTimes.clear();

let watchEnd = 0;

/**
 * The count of timers when the page was last seen idle, or began, and how many later ones are over.
 * @type {{count: number, ended: number, wasSeen: boolean}}
 */
let lull = { count: 0, ended: 0, wasSeen: false };
let hasWorkers = false;

export function noteIdle() {
  lull = { count: pageTimerCount(), ended: 0, wasSeen: true };
}

/** @typedef {{timerKinds: Record<string, boolean>, hasWorkers: boolean}} Habits what only the engine knows of a page, or keeps for it */

/** @param {Habits} habits */
export function recallHabits(habits) {
  hasWorkers = habits.hasWorkers;
  for (const [kind, isIdle] of Object.entries(habits.timerKinds))
    if (!isIdleKind.has(kind)) isIdleKind.set(kind, isIdle);
}

const hasAskedServer = () =>
  /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource")).some(isAskedByScript);

/** A worker, an animation, a server or another window needs no timer of this one. */
const mayBeWoken = () =>
  hasWorkers || pageFrameCount() > 0 || hasAskedServer() || window !== top || window.length > 0 || !!opener;

const mayHaveTimersRunning = () => pageTimerCount() !== lull.count + lull.ended;

export const mayPoll = () => mayHaveTimersRunning() || (!lull.wasSeen && mayBeWoken());

export const mayHaveTimers = () => pageTimerCount() > 0 && (!lull.wasSeen || mayHaveTimersRunning());

/** @param {number} id */
function endTimer(id) {
  dueTimes.delete(id);
  const timer = knownTimers.get(id);
  if (!timer || timer.due === Infinity) return;
  if (timer.nth > lull.count) lull.ended++;
  timer.due = Infinity;
  for (const wake of changeWaiters) wake();
}

/** What a page does this soon after an input is its answer to it. */
const ANSWER_TO_INPUT_MS = 50;
/** @type {{field: EventTarget | null, at: number}} */
let lastInput = { field: null, at: 0 };
const fieldJustWritten = () => (performance.now() - lastInput.at < ANSWER_TO_INPUT_MS ? lastInput.field : null);
/**
 * The field whose input set each timer. It is held weakly, or every dialog that a job has closed would stay in memory.
 * @type {Map<number, {field: WeakRef<EventTarget> | null, kind: string}>}
 */
const setters = new Map();
/** The kind of timer that was last cleared from another field than had set it. */
let takenOver = "";

/** A delay that several fields share keeps only the last one's value, so each must wait it out. @param {number} id @param {string} kind */
function noteSetter(id, kind) {
  if (kind === takenOver) isIdleKind.set(kind, false);
  if (setters.size >= MAX_KNOWN_TIMERS) setters.clear();
  const field = fieldJustWritten();
  setters.set(id, { field: field && new WeakRef(field), kind });
}

/** @param {number} id */
function noteCleared(id) {
  const setter = setters.get(id);
  const field = fieldJustWritten();
  takenOver = setter?.field && field && setter.field.deref() !== field ? setter.kind : "";
  endTimer(id);
}

/** @param {Event} event */
function onPageWorldNews(event) {
  const [kind, subject, delay, codeLength] = String(/** @type {CustomEvent} */ (event).detail).split(" ");
  const id = Number(subject);
  const ms = Math.max(0, Number(delay));
  if (kind === "asked") return console.warn(`edge-profile-mcp asked ${subject}`);
  if (kind === "cleared") return noteCleared(id);
  if (knownTimers.size >= MAX_KNOWN_TIMERS || knownTimers.has(id)) return;
  const repeats = kind === "interval";
  const due = performance.now() + ms;
  const timer = { nth: id - ownTimers, delay: ms, due, repeats, firedAt: Infinity, kind: `${ms} ${codeLength}` };
  knownTimers.set(id, timer);
  noteSetter(id, timer.kind);
  // An interval may count down, and its end is not seen.
  if (ms <= LATEST_SENDING_MS && dueTimes.size < MAX_KNOWN_TIMERS)
    dueTimes.set(id, repeats ? due - ms + LATEST_SENDING_MS : due);
  const noteFired = () => {
    if (timer.due < Infinity) timer.firedAt = performance.now();
    endTimer(id);
  };
  // With the same delay, ours fires just after the page's.
  if (!repeats && ms <= LATEST_TIMER_MS) ownTimer(noteFired, ms);
}

/** @param {boolean} isOn */
export function watchTimers(isOn) {
  const wasOn = watchEnd > 0;
  if (isOn !== wasOn) {
    knownTimers.clear();
    dispatchEvent(new CustomEvent(signal, { detail: isOn }));
  }
  clearTimeout(watchEnd);
  watchEnd = isOn ? ownTimer(() => watchTimers(false), WATCH_LIMIT_MS) : 0;
}

/**
 * Whether a timer that the page set after its `count`th may yet fire before `end`. One that was set unseen, through
 * a `setTimeout` that the page had kept, may.
 * @param {number} count @param {number} end @param {(timer: Timer) => boolean} isPassedOver
 */
export function hasTimerDue(count, end, isPassedOver = () => false) {
  const known = timersSince(count);
  return pageTimerCount() - count > known.length || known.some((timer) => timer.due <= end && !isPassedOver(timer));
}

/** @param {number} count */
export const timersSince = (count) => [...knownTimers.values()].filter(({ nth }) => nth > count);

/** In how many milliseconds the last of the timers that the page has set during this action is due. */
export function untilLastTimer() {
  const dues = [...knownTimers.values()].filter(({ due, repeats }) => !repeats && due < Infinity).map(({ due }) => due);
  return Math.max(0, Math.max(0, ...dues) - performance.now());
}

/** The name of one kind of event between the two worlds. @param {string} kind */
export const signalOf = (kind) => `${signal} ${kind}`;

/** @param {string} name */
export function listenToPageWorld(name) {
  signal = name;
  addEventListener(`${signal} news`, onPageWorldNews);
  addEventListener("input", (event) => (lastInput = { field: event.composedPath()[0], at: performance.now() }), true);
}
