// Notices what the page does, and waits for the redraws that an action started.

/** A timer that an action set is waited for if it is due within this long, or its delay is not known. */
const TIMER_GRACE_MS = 500;
/** And this long while the action has shown nothing yet, or only a sign that it is at work. */
const LONG_TIMER_GRACE_MS = 1200;
const AT_WORK = /ing\b|…|\.\.\.|wait|busy|spin|load|pending|中|正在|稍/i;
/** Off-screen frames get no animation frames. */
const FRAME_CAP_MS = 50;
const MOVING_PROPERTIES =
  /transform|translate|scale|rotate|opacity|visibility|display|height|width|top|left|right|bottom|margin|inset|grid/i;

/** With more new elements than this, the whole document counts as new. */
const MAX_GROWN = 40;

const changes = {
  version: 0,
  grown: new Set(/** @type {Node[]} */ ([document])),
  lastAt: -Infinity,
  bursts: 0,
  moves: 0,
  looksDone: false,
};
/** How often each node changed while no action ran: tickers and clocks. @type {WeakMap<Node, {count: number, at: number}>} */
const idleChanges = new WeakMap();
/** @type {Set<() => void>} */
const changeWaiters = new Set();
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
 * @property {number} until
 * @property {Promise<void> | null} drawn the frame after its latest input
 */
/** @type {Action | null} */
let action = null;

/** @param {MutationRecord} record */
function showsWork({ target, attributeName, addedNodes }) {
  if (attributeName)
    return (
      attributeName === "disabled" ||
      AT_WORK.test(`${attributeName} ${Element.prototype.getAttribute.call(target, attributeName)}`)
    );
  return (addedNodes.length ? [...addedNodes] : target instanceof Text ? [target] : []).some((node) => {
    const text =
      node instanceof Element
        ? node.childElementCount < 5
          ? `${node.getAttribute("class")} ${node.textContent}`
          : ""
        : (node.nodeValue ?? "");
    return text.length < 200 && AT_WORK.test(text);
  });
}

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  if (!records.length) return;
  const now = performance.now();
  const idle = !action || now > action.until;
  let news = false;
  for (const record of records) {
    const { target } = record;
    for (const node of changes.grown.has(document) ? [] : record.addedNodes)
      if (node instanceof Element) changes.grown.add(changes.grown.size < MAX_GROWN ? node : document);
    touchBy(record);
    if ([...record.removedNodes].some((node) => node.isConnected)) changes.moves++;
    if (record.attributeName === "type" && record.oldValue === "password")
      passwordFields.add(/** @type {Element} */ (target));
    const past = idleChanges.get(target);
    const count = past && now - past.at < 2000 ? past.count : 0;
    if ((idle && past?.at !== now) || count >= 2) idleChanges.set(target, { count: count + 1, at: now });
    news ||= count < 2;
  }
  walkedStructure = null;
  changes.version++;
  changes.lastAt = now;
  if (news) changes.bursts++;
  if (news && !idle) changes.looksDone = !records.slice(0, 20).some(showsWork);
  noteEffectsOfWrites(records);
  if (!idle) noteTouched(records);
  for (const wake of changeWaiters) wake();
}

const observer = new MutationObserver(noteMutations);
const takeMutations = () => noteMutations(observer.takeRecords());
/** @type {WeakSet<Node>} */
const observedRoots = new WeakSet();

/** @param {Document | ShadowRoot} root */
function observe(root) {
  if (observedRoots.has(root)) return;
  observedRoots.add(root);
  observer.observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
    attributeOldValue: true,
  });
}

observe(document);
for (const type of [
  "input",
  "change",
  "toggle",
  "transitionend",
  "animationend",
  "focusin",
  "click",
  "keyup",
  "pointerover",
  "popstate",
])
  addEventListener(
    type,
    ({ target }) => {
      changes.version++;
      (/end|toggle/.test(type) ? restyle : touch)(target instanceof Node ? target : null);
    },
    true,
  );
// Asked for as the input arrives, the frame that `settle` needs is the very next one.
for (const type of ["click", "keyup", "input"])
  addEventListener(type, () => action && performance.now() < action.until && (action.drawn = nextFrame()), true);
addEventListener("scroll", () => (changes.lastAt = performance.now()), { capture: true, passive: true });

/** @returns {Promise<void>} */
const nextTask = () =>
  new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve(channel.port1.close());
    channel.port2.postMessage(0);
  });

/** Resolves after the next frame's callbacks have run. */
async function nextFrame() {
  await new Promise((resolve) => {
    const timer = ownTimer(() => resolve(0), FRAME_CAP_MS);
    ownFrame(() => resolve(clearTimeout(timer)));
  });
  await nextTask();
}

/** @param {number} ms @returns {Promise<void>} resolves at the next mutation, or after `ms` */
const nextChange = (ms) =>
  new Promise((resolve) => {
    const wake = () => {
      changeWaiters.delete(wake);
      clearTimeout(timer);
      resolve();
    };
    const timer = ownTimer(wake, ms);
    changeWaiters.add(wake);
  });

/**
 * Waits a frame and, where the page has set timers since `pageTimerCount` gave `timers`, up to `limitMs` more.
 * @param {number} timers @param {number} limitMs @param {() => boolean} isOver
 */
async function awaitTimersSince(timers, limitMs, isOver = () => false) {
  const end = performance.now() + limitMs;
  do await nextFrame();
  while (hasTimerDue(timers, end) && performance.now() < end && !isOver());
}

/** Paces a retry: styles and layout change without a mutation, and a busy page mutates without pause. */
async function pause() {
  const endings = document
    .getAnimations()
    .filter(movesThings)
    .map((animation) => animation.finished.catch(() => {}));
  await Promise.all([Promise.race([nextChange(100), ...endings]), nextFrame()]);
}

/** @param {Animation} animation */
function movesThings(animation) {
  const { effect } = animation;
  return (
    animation.playState === "running" &&
    effect instanceof KeyframeEffect &&
    effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => MOVING_PROPERTIES.test(key)))
  );
}

/** Marks the moment from which what the page does counts as the action's doing. */
function beginAction() {
  takeMutations();
  changes.looksDone = false;
  watchTimers(true);
  const timers = pageTimerCount();
  action = {
    timersAtStart: timers,
    timers,
    frames: pageFrameCount(),
    animations: new Set(document.getAnimations()),
    bursts: changes.bursts,
    owed: 0,
    owedSince: 0,
    until: performance.now() + 2000,
    drawn: null,
  };
}

/** Resolves when the page has come to rest, or the time is up. @param {{budgetMs: number}} request */
async function settle({ budgetMs }) {
  const started = action;
  if (!started) return;
  const end = performance.now() + budgetMs;
  started.until = end;
  watchTimers(true);
  const left = () => end - performance.now();
  // A page hears of scrolling, resizing and what came into view only as a frame is drawn.
  let isDrawn = false;
  const drawn = (started.drawn ?? nextFrame()).then(() => (isDrawn = true));
  started.drawn = null;
  let emptyFrames = 0;
  for (let round = 0; left() > 0; round++) {
    await nextTask();
    await nextTask();
    takeMutations();
    const bursts = changes.bursts - started.bursts;
    const [timers, frames] = [pageTimerCount() - started.timers, pageFrameCount() - started.frames];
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
    const ending = document.getAnimations().filter((animation) => {
      const remaining = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
      return !started.animations.has(animation) && remaining < left() && movesThings(animation);
    });
    const owedUntil = started.owedSince + (changes.looksDone ? TIMER_GRACE_MS : LONG_TIMER_GRACE_MS);
    const owedMs = started.owed && hasTimerDue(started.timersAtStart, owedUntil) ? owedUntil - performance.now() : 0;
    if ((frames && emptyFrames < 4) || ending.length) await nextFrame();
    else if (owedMs > 0) await nextChange(Math.min(owedMs, left()));
    else if (!isDrawn) await drawn;
    else if (!bursts) {
      started.until = performance.now();
      return;
    }
  }
}
