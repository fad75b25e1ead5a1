// Knows which timers and frames the page has asked for, and, during an action, when each timer is due.

const MAX_KNOWN_TIMERS = 2000;
/** No action waits for a later one. */
const LATEST_TIMER_MS = 1500;
/** The page's world is left alone after this long, even where no look ends the action. */
const WATCH_LIMIT_MS = 3000;

// Timer and frame ids are counted for the whole window, so a gap between two of ours is the page's doing.
let ownTimers = 0;
let ownFrames = 0;

/** @param {() => void} callback @param {number} ms */
function ownTimer(callback, ms) {
  ownTimers++;
  return setTimeout(callback, ms);
}

/** @param {() => void} callback */
function ownFrame(callback) {
  ownFrames++;
  return requestAnimationFrame(callback);
}

function pageTimerCount() {
  const id = ownTimer(() => {}, 0);
  clearTimeout(id);
  return id - ownTimers;
}

function pageFrameCount() {
  const id = ownFrame(() => {});
  cancelAnimationFrame(id);
  return id - ownFrames;
}

/** By id, those that `page_world.js` saw being set. `nth` is as `pageTimerCount` counts. @type {Map<number, {nth: number, due: number}>} */
const knownTimers = new Map();
let watchEnd = 0;
/** The count of timers when the page last had none running (at its start, or when seen idle), and how many later ones are over. */
let lull = { count: 0, ended: 0 };

function noteIdle() {
  lull = { count: pageTimerCount(), ended: 0 };
}

const mayPoll = () => pageTimerCount() !== lull.count + lull.ended;

/** @param {number} id */
function endTimer(id) {
  const timer = knownTimers.get(id);
  if (!timer || timer.due === Infinity) return;
  if (timer.nth > lull.count) lull.ended++;
  timer.due = Infinity;
  for (const wake of changeWaiters) wake();
}

/** @param {Event} event */
function onPageWorldNews(event) {
  const [kind, subject, delay] = String(/** @type {CustomEvent} */ (event).detail).split(" ");
  const [id, ms] = [Number(subject), Math.max(0, Number(delay))];
  if (kind === "asked") return console.warn(`edge-profile-mcp asked ${subject}`);
  if (kind === "cleared") return endTimer(id);
  if (knownTimers.size >= MAX_KNOWN_TIMERS || knownTimers.has(id)) return;
  knownTimers.set(id, { nth: id - ownTimers, due: performance.now() + ms });
  // With the same delay, ours fires just after the page's.
  if (kind === "timeout" && ms <= LATEST_TIMER_MS) ownTimer(() => endTimer(id), ms);
}

/** @param {boolean} isOn */
function watchTimers(isOn) {
  if (isOn !== watchEnd > 0) {
    knownTimers.clear();
    dispatchEvent(new CustomEvent(signal, { detail: isOn }));
  }
  clearTimeout(watchEnd);
  watchEnd = isOn ? ownTimer(() => watchTimers(false), WATCH_LIMIT_MS) : 0;
}

/**
 * Whether a timer that the page set after its `count`th may yet fire before `end`. One that was set unseen, through
 * a `setTimeout` that the page had kept, may.
 * @param {number} count @param {number} end
 */
function hasTimerDue(count, end) {
  const known = [...knownTimers.values()].filter(({ nth }) => nth > count);
  return pageTimerCount() - count > known.length || known.some(({ due }) => due <= end);
}

addEventListener(`${signal} news`, onPageWorldNews);
