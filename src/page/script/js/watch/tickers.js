// Tells a clock or a ticker, which changes by itself, from what an action or the answer to its request changes.

/** What changes this often while no action runs, each time within `TICK_GAP_MS` of the last, is a ticker. */
const TICKS_OF_A_TICKER = 2;
const TICK_GAP_MS = 2000;
/** A page draws an answer within this long of its end, or of when we hear of it. */
const DRAWING_MS = 50;
const MAX_RECENT_TICKS = 200;

/** @typedef {{count: number, at: number}} Ticks */

/** How often each node changed while no action ran. @type {WeakMap<Node, Ticks>} */
const ticksByNode = new WeakMap();
/** We may hear of an answer only after it has been drawn. @type {{ticks: Ticks, at: number}[]} */
let recent = [];
let answeredAt = -Infinity;

/** @param {Node} node */
export const isTicker = (node) => (ticksByNode.get(node)?.count ?? 0) >= TICKS_OF_A_TICKER;

/** @param {Node} target @param {number} now @param {boolean} isIdle @returns {boolean} false for a ticker's change */
export function countChange(target, now, isIdle) {
  const past = ticksByNode.get(target);
  const ticks = past && now - past.at < TICK_GAP_MS ? past : { count: 0, at: -Infinity };
  const isTicking = ticks.count >= TICKS_OF_A_TICKER;
  const isTick = isIdle && ticks.at !== now && now > answeredAt + DRAWING_MS;
  if (isTick || isTicking) ticksByNode.set(target, Object.assign(ticks, { count: ticks.count + 1, at: now }));
  if (isTick && !isTicking && recent.push({ ticks, at: now }) > MAX_RECENT_TICKS) recent.shift();
  return !isTicking;
}

/** @param {PerformanceResourceTiming} entry */
export const isAskedByScript = ({ initiatorType }) => ["fetch", "xmlhttprequest"].includes(initiatorType);

/**
 * What an action's answer changes is no tick. A status line would otherwise pass for a clock by a job's second row.
 * @param {(sentAt: number) => boolean} isOfAction
 */
export function watchAnswers(isOfAction) {
  new PerformanceObserver((list) => {
    for (const entry of /** @type {PerformanceResourceTiming[]} */ (list.getEntries())) {
      if (!isAskedByScript(entry) || !isOfAction(entry.startTime)) continue;
      for (const { ticks, at } of recent) if (at >= entry.responseEnd - DRAWING_MS) ticks.count--;
      recent = [];
      answeredAt = performance.now();
    }
  }).observe({ type: "resource" });
}
