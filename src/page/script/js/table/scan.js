// Scrolls through a virtual table. Each step must overlap the last, so that no row is lost or taken twice.

import { longestRun, rowsAfter } from "../facts/stitching.js";
import { nextChange, nextFrame } from "../watch/waiting.js";
import { readWindow } from "./window.js";

/** @import {Collection} from "./collect.js" */
/** @import {ReadRow} from "./window.js" */

/** @typedef {"done" | "going" | "stuck" | "gap" | "lost"} ScanEnd */

const SCAN_SLICE_MS = 1000;
/** A list gets this long to draw the rows that were scrolled to, and at least this long to show that it has no more. */
const ROWS_WAIT_MS = 2500;
const LAST_ROWS_WAIT_MS = 200;
/** Rows that look half drawn get this long to change before they are believed. */
const DOUBT_MS = 700;
/** In pixels. The last row of a pane may lie this far above the end of its content. */
const END_SLACK = 200;
/** A heading that stays in view takes at most this share of its pane. */
const HEADING_SHARE = 0.25;
/** The wait at the end is this many times the longest that the list has taken so far. */
const LAG_MARGIN = 3;

/** @param {Element} pane */
const isAtEnd = (pane) => pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 2;

/** A row that repeats another, or is empty where all others have text, may be a reused one that is not filled yet. @param {Collection} into @param {ReadRow[]} rows */
function looksHalfDrawn({ keys, filledColumns }, rows) {
  const repeats =
    !!keys && (rows.some(({ key }) => keys.has(key)) || new Set(rows.map(({ key }) => key)).size < rows.length);
  return repeats || rows.some((row) => row.isRecord && !!filledColumns?.some((at) => !row.cells[at]));
}

/** @param {Collection} into @param {ReadRow[]} rows */
function keep(into, rows) {
  for (const row of rows) {
    into.rows.push(row);
    if (into.keys?.has(row.key)) into.keys = null;
    into.keys?.add(row.key);
    if (!row.key) into.blankRows++;
    if (row.isRecord) into.filledColumns = (into.filledColumns ?? [...row.cells.keys()]).filter((at) => row.cells[at]);
  }
}

/**
 * Scrolls, and waits for rows that follow the known ones.
 * @param {Collection} into @param {Element} pane @param {number} top @param {number} patience
 * @returns {Promise<{fresh: ReadRow[] | null, drawn: ReadRow[], waitsForRows: boolean}>} `fresh` is null where nothing overlaps
 */
async function rowsAt(into, pane, top, patience) {
  for (const start = performance.now(); ;) {
    // Each time, since a grid that keeps its own scrollbar in step may scroll back.
    pane.scrollTo({ top, behavior: "instant" });
    await nextFrame();
    const waited = performance.now() - start;
    const drawn = longestRun(await readWindow(into, pane));
    const after = rowsAfter(into.rows, drawn);
    const takesBlanks = into.blankRows > 0 || waited > patience;
    const hole = after?.findIndex((row) => row.isPlaceholder || (!row.key && !takesBlanks)) ?? -1;
    const fresh = after && hole >= 0 ? after.slice(0, hole) : after;
    if (fresh?.length && (waited > DOUBT_MS || !looksHalfDrawn(into, fresh))) {
      into.lag = Math.max(into.lag, waited > DOUBT_MS ? 0 : waited);
      return { fresh, drawn, waitsForRows: false };
    }
    const waitsForRows = hole >= 0 || drawn.some((row) => row.isPlaceholder);
    if (waited > (waitsForRows || fresh?.length ? ROWS_WAIT_MS : patience))
      return { fresh: fresh && [], drawn, waitsForRows };
  }
}

/** False where the first rows were not seen. @param {Collection} into @param {Element} pane */
async function readFirstRows(into, pane) {
  if (pane.scrollTop > 0) {
    const [before] = await readWindow(into, pane);
    pane.scrollTo({ top: 0, behavior: "instant" });
    // Rows that are refilled in place have moved up with the view, and still say what they did.
    const isStale = (/** @type {ReadRow | undefined} */ row) =>
      !row || (row.key === before?.key && Math.abs(row.top - before.top) >= row.height) || row.top > pane.clientHeight;
    const end = performance.now() + ROWS_WAIT_MS;
    do await nextFrame();
    while (isStale((await readWindow(into, pane))[0]) && performance.now() < end && pane !== document.scrollingElement);
    await nextChange(LAST_ROWS_WAIT_MS);
  }
  let { fresh } = await rowsAt(into, pane, 0, ROWS_WAIT_MS);
  // The list may begin further down the page than its first screen.
  if (!fresh?.length && pane === document.scrollingElement)
    ({ fresh } = await rowsAt(into, pane, into.source.root.getBoundingClientRect().top + scrollY, ROWS_WAIT_MS));
  const origin = pane === document.scrollingElement ? into.source.root.getBoundingClientRect().top + scrollY : 0;
  if (!fresh?.length || fresh[0].top - origin > pane.clientHeight) return false;
  keep(into, fresh);
  return true;
}

/** Takes the next rows, and gives null; or says why there are none. @param {Collection} into @param {Element} pane @returns {Promise<ScanEnd | null>} */
async function readNextRows(into, pane) {
  const last = into.rows[into.rows.length - 1];
  const from = pane.scrollTop;
  const margin = Math.min(into.rows[0].top, pane.clientHeight * HEADING_SHARE) + last.height;
  let step = Math.max(last.height, last.top - margin + into.lead - from);
  const shortWait = Math.max(LAST_ROWS_WAIT_MS, into.lag * LAG_MARGIN);
  for (;;) {
    const isLastStep = from + pane.clientHeight >= pane.scrollHeight - 2;
    const { fresh, drawn, waitsForRows } = await rowsAt(
      into,
      pane,
      from + step,
      isLastStep || into.lead ? shortWait : ROWS_WAIT_MS,
    );
    if (fresh?.length) {
      keep(into, fresh);
      // A list draws some rows above its view, so a step may be longer than the view by as much.
      into.lead = Math.max(0, Math.min(pane.scrollTop - drawn[0].top - last.height, pane.clientHeight));
      return null;
    }
    into.lead = 0;
    if (waitsForRows) return "stuck";
    if (!fresh && step <= last.height) return drawn.length ? "gap" : "stuck";
    if (!fresh) step = Math.max(last.height, step / 2);
    else if (!isAtEnd(pane))
      return pane === document.scrollingElement && into.source.root.getBoundingClientRect().bottom <= innerHeight
        ? "done"
        : "stuck";
    else return endOf(pane, drawn, last, isLastStep);
  }
}

/** @param {Element} pane @param {ReadRow[]} drawn @param {ReadRow} last as it was read @param {boolean} hasNotMoved @returns {ScanEnd} */
function endOf(pane, drawn, last, hasNotMoved) {
  const { top, height } = drawn[drawn.length - 1];
  const cameAlong = !hasNotMoved && top - last.top >= height;
  const reachesEnd = pane === document.scrollingElement || pane.scrollHeight - top - height < END_SLACK;
  return reachesEnd && !cameAlong ? "done" : "stuck";
}

/** Goes on for about a second. @param {Collection} into @param {Element} pane @param {number} limit @returns {Promise<ScanEnd>} */
export async function scanVirtual(into, pane, limit) {
  if (!into.rows.length && !(await readFirstRows(into, pane))) return "stuck";
  for (const end = performance.now() + SCAN_SLICE_MS; performance.now() < end;) {
    if (!pane.isConnected) return "lost";
    const stop = into.rows.length > limit ? "done" : await readNextRows(into, pane);
    if (stop) return stop;
  }
  return "going";
}
