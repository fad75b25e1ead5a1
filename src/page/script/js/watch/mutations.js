// Notices what the page changes, and which of that is an action's doing.

import { passwordFields } from "./marks.js";
import { countChange, watchAnswers } from "./tickers.js";
import { changeWaiters, pageFrameCount, pageTimerCount, watchTimers } from "./timers.js";
import { nextFrame } from "./waiting.js";
import { noteChangeInside, noteChangeOfPart, noteRestyled, walk } from "./walk.js";

/**
 * What the page had done when an action began, and what the action still waits for.
 * @typedef {object} Action
 * @property {number} timersAtStart
 * @property {number} timers
 * @property {number} frames
 * @property {Set<Animation>} animations
 * @property {number} bursts
 * @property {number} owed timers that it set, and that have shown nothing yet
 * @property {number} owedSince
 * @property {number} since
 * @property {number} until
 * @property {Promise<void> | null} drawn the frame after its latest input
 * @property {boolean} wasDrawn
 */
/** @typedef {(records: MutationRecord[], context: {isNews: boolean, isIdle: boolean}) => void} MutationListener */

/** With more new elements than this, the whole document counts as new. */
const MAX_GROWN = 40;

/** What the page does counts as an action's for this long, unless the action says otherwise. */
const ACTION_MS = 2000;
const INPUT_EVENTS = ["input", "change", "focusin", "click", "keyup", "pointerover", "popstate"];
const RESTYLING_EVENTS = ["toggle", "transitionend", "animationend"];

export const changes = {
  /** Rises with everything that may alter a snapshot. */
  version: 0,
  /** The elements that are new since the page was last scanned for listeners. @type {Set<Node>} */
  grown: new Set(),
  lastAt: -Infinity,
  /** When something other than a ticker last changed. */
  lastNewsAt: -Infinity,
  /** Counts the batches of mutations that were more than a ticker's. */
  bursts: 0,

  /** The lengths of the transitions that have been skipped to their ends, in milliseconds. @type {Set<number>} */
  finishedTransitions: new Set(),
  /** Counts the nodes that were taken from one place and put in another. */
  moves: 0,
  /** The latest change that the action caused was no sign of work in progress. */
  looksDone: false,
  /** @type {Action | null} */
  action: null,
};

/** Elements that came, or were restyled, while an action ran. @type {WeakSet<Node>} */
export const touchedByActions = new WeakSet();

/** @type {WeakSet<Node>} */
const observedRoots = new WeakSet();

/** @type {MutationListener[]} */
const mutationListeners = [];
/** @type {MutationObserver | undefined} */
let observer;
let hasMetShadowRoot = false;

export const usesShadowRoots = () => hasMetShadowRoot;
export const isActionRunning = () => !!changes.action && performance.now() <= changes.action.until;

/** @param {MutationListener} listener */
export const onMutations = (listener) => void mutationListeners.push(listener);

/** @param {MutationRecord} record */
function noteGrowth({ addedNodes }) {
  if (changes.grown.has(document)) return;
  for (const node of addedNodes)
    if (node instanceof Element) changes.grown.add(changes.grown.size < MAX_GROWN ? node : document);
}

/** @param {MutationRecord} record */
function noteTouched({ target, attributeName, addedNodes }) {
  if (/^(style|class|open|hidden|aria-hidden|data-state)$/.test(attributeName ?? "")) touchedByActions.add(target);
  for (const node of addedNodes) touchedByActions.add(node);
}

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  if (!records.length) return;
  const now = performance.now();
  const isIdle = !isActionRunning();
  let isNews = false;
  for (const record of records) {
    noteGrowth(record);
    noteChangeOfPart(record);
    if (!isIdle) noteTouched(record);
    if ([...record.removedNodes].some((node) => node.isConnected)) changes.moves++;
    if (record.attributeName === "type" && record.oldValue === "password")
      passwordFields.add(/** @type {Element} */ (record.target));
    if (countChange(record.target, now, isIdle)) isNews = true;
  }
  walk.structure = null;
  changes.version++;
  changes.lastAt = now;
  if (isNews) {
    changes.bursts++;
    changes.lastNewsAt = now;
  }
  for (const listener of mutationListeners) listener(records, { isNews, isIdle });
  for (const wake of changeWaiters) wake();
}

export const takeMutations = () => noteMutations(observer?.takeRecords() ?? []);

/** @param {Document | ShadowRoot} root */
export function observe(root) {
  if (observedRoots.has(root)) return;
  observedRoots.add(root);
  hasMetShadowRoot ||= root !== document;
  observer ??= new MutationObserver(noteMutations);
  observer.observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
    attributeOldValue: true,
  });
}

/** @param {string[]} types @param {(node: Node | null) => void} note */
function noteEvents(types, note) {
  const listener = (/** @type {Event} */ { target }) => {
    changes.version++;
    note(target instanceof Node ? target : null);
  };
  for (const type of types) addEventListener(type, listener, true);
}

export function watchDocument() {
  changes.grown.add(document);
  observe(document);
  watchAnswers((sentAt) => !!changes.action && changes.action.since <= sentAt && sentAt <= changes.action.until);
  noteEvents(INPUT_EVENTS, noteChangeInside);
  noteEvents(RESTYLING_EVENTS, noteRestyled);
  // Asked for as the input arrives, the frame that `settle` needs is the very next one.
  const askForFrame = () => changes.action && isActionRunning() && (changes.action.drawn = nextFrame());
  for (const type of ["click", "keyup", "input"]) addEventListener(type, askForFrame, true);
  addEventListener("scroll", () => (changes.lastAt = performance.now()), { capture: true, passive: true });
}

/** Marks the moment from which what the page does counts as the action's doing. */
export function beginAction() {
  takeMutations();
  changes.looksDone = false;
  changes.finishedTransitions.clear();
  changes.version++;
  watchTimers(true);
  const timers = pageTimerCount();
  changes.action = {
    timersAtStart: timers,
    timers,
    frames: pageFrameCount(),
    animations: new Set(document.getAnimations()),
    bursts: changes.bursts,
    owed: 0,
    owedSince: 0,
    since: performance.now(),
    until: performance.now() + ACTION_MS,
    drawn: null,
    wasDrawn: false,
  };
}
