// Collects the rows of one table, through its virtual scrolling. The engine turns the pages.

import { closest, isInside, parentOf, styleOf } from "../facts/dom.js";
import { canScroll } from "../facts/geometry.js";
import { Refusal } from "../facts/refusal.js";
import { MAX_COLUMNS, joinHeadings } from "../facts/spans.js";
import { shorten, squeeze } from "../facts/strings.js";
import { element, idOf } from "../model/identity.js";
import { tablesOnPage } from "../model/table.js";
import { lookAfresh } from "../watch/look.js";
import { beginAction, changes } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import { nextFrame } from "../watch/waiting.js";
import { cardsIn, listsOfCards } from "./cards.js";
import { pagerOf } from "./pager.js";
import { bodyRows, drawnRows } from "./source.js";

/** @import {DrawnRow, Source} from "./source.js" */

/**
 * @typedef {object} Collection
 * @property {Source} source
 * @property {Map<number, string[]>} rows by their declared index, or else by how far down they lie
 * @property {string[][]} headings
 * @property {string[][]} gathered the rows in order, once a scan is over
 * @property {boolean} isScanning
 * @property {number} seenTo how far down a scan has seen every row
 */

const SCAN_SLICE_MS = 1000;

/** A virtual list gets this long to draw the rows that were scrolled to. */
const ROWS_WAIT_MS = 2500;

/** The tables in or around an element, or else the page's. Cards count only where there is no table. @param {{id: number | null}} request */
export function findTables({ id }) {
  lookAfresh();
  const scope = id ? element(id) : null;
  const tables = tablesOnPage();
  const describeAll = (/** @type {Source[]} */ sources) =>
    sources.slice(0, 100).flatMap((source) => {
      const rows = drawnRows(source);
      const body = rows.filter((row) => !row.isHeading);
      const size = body.reduce((sum, row) => sum + row.cells.filter(Boolean).length, 0);
      const columns = joinHeadings(rows.filter((row) => row.isHeading).map((row) => row.cells));
      return size || columns.length ? [{ id: idOf(source.root), columns, rows: body.length, size }] : [];
    });
  const inside = tables.filter(({ root }) => !scope || isInside(root, scope));
  const found = describeAll(
    inside.length || !scope ? inside : tables.filter(({ root }) => isInside(scope, root)).slice(-1),
  );
  if (found.some(({ rows }) => rows > 1) || (scope && found.length)) return found;
  const top = scope ?? document.documentElement;
  const cards = listsOfCards([top, ...top.querySelectorAll("*")]);
  const around = !cards.length && scope ? listsOfCards([closest(scope, (at) => cardsIn(at).length > 2) ?? scope]) : [];
  return [...found, ...describeAll([...cards, ...around])];
}

/** @param {{id: number, isLike: boolean}} request with `isLike`, cards keep the columns of the last list */
export function openTable({ id, isLike }) {
  const root = element(id);
  const former = running.collection?.source;
  const fields = isLike && former?.kind === "cards" ? former.fields : [];
  /** @type {Source} */
  const source = tablesOnPage().find((each) => each.root === root) ?? { root, kind: "cards", fields };
  running.collection = { source, rows: new Map(), headings: [], gathered: [], isScanning: false, seenTo: 0 };
}

/** Null where the table has been drawn anew, and must be found again. */
function currentCollection() {
  lookAfresh();
  const source = running.collection?.source;
  const parts = source?.kind === "cards" ? [source.root] : source?.parts;
  return parts?.every((part) => part.isConnected) ? running.collection : null;
}

/** @param {Element} row @param {boolean} sideways */
const paneOf = (row, sideways) =>
  closest(parentOf(row), (at) => canScroll(at, sideways) && (sideways || at.scrollHeight > at.clientHeight + 8));

/** How much of `outer` is taken by toolbars and the like, above and below the rows. @param {DrawnRow[]} rows @param {Element} outer */
function heightOfOthers(rows, outer) {
  const first = rows[0].el.getBoundingClientRect();
  const last = rows[rows.length - 1].el.getBoundingClientRect();
  let above = first.top;
  let below = last.bottom;
  for (let at = parentOf(rows[0].el); at && at !== outer; at = parentOf(at))
    for (const other of at.parentElement?.children ?? []) {
      const box = other.getBoundingClientRect();
      // A spacer says nothing, or only that it is loading.
      if (!box.height || box.height > innerHeight || squeeze(other.textContent ?? "").length < 20) continue;
      if (box.bottom <= first.top && first.top - box.bottom < 300) above = Math.min(above, box.top);
      if (box.top >= last.bottom && box.top - below < 300) below = Math.max(below, box.bottom);
    }
  return first.top - above + below - last.bottom;
}

/** Whether the rows that are drawn leave room for many that are not. @param {DrawnRow[]} rows @param {Element} root */
function isVirtual(rows, root) {
  const declared = Number(root.getAttribute("aria-rowcount"));
  const pane = rows.length ? paneOf(rows[0].el, false) : null;
  if (!pane) return false;
  if (root.contains(pane) && (declared < 0 || declared > rows.length + 5)) return true;
  const span = rows[rows.length - 1].el.getBoundingClientRect().bottom - rows[0].el.getBoundingClientRect().top;
  const ownLength = (rows[0].el.parentElement?.textContent ?? "").length;
  const isRoomy = (/** @type {Element} */ at) =>
    at.scrollHeight - span - heightOfOthers(rows, at) > 300 &&
    (at.textContent ?? "").length < ownLength * 2 + 300 &&
    at !== document.body;
  return (
    closest(parentOf(rows[0].el), (at) => at === pane || isRoomy(at)) !== pane ||
    (pane !== document.scrollingElement && isRoomy(pane))
  );
}

/** Where the table stands: what tells one page from another, and what leads to the others. */
export function tableState() {
  const source = currentCollection()?.source;
  if (!source) return null;
  const rows = bodyRows(source);
  const { page, back, forward, more, isUnclear } = pagerOf(source);
  const textOf = (/** @type {DrawnRow[]} */ some) => shorten(JSON.stringify(some.map((row) => row.cells)), 20_000);
  const [backId, forwardId, moreId] = [back, forward, more].map((el) => el && idOf(el));
  const drawn = {
    count: rows.length,
    head: textOf(rows.slice(0, 1)),
    sample: textOf([...rows.slice(0, 20), ...rows.slice(-20)]),
    firstRow: rows[0] ? idOf(rows[0].el) : null,
  };
  const declared = Number(source.root.getAttribute("aria-rowcount"));
  return {
    ...drawn,
    page,
    back: backId,
    forward: forwardId,
    more: moreId,
    isUnclear,
    isVirtual: isVirtual(rows, source.root),
    declared: Math.max(0, declared),
  };
}

/** Shows the last row, for a list that then loads more. */
export async function showTableEnd() {
  const source = currentCollection()?.source;
  const last = source && bodyRows(source).at(-1)?.el;
  if (!last) return;
  beginAction();
  last.scrollIntoView({ block: "start", behavior: "instant" });
  paneOf(last, false)?.scrollBy({ top: 1e9, behavior: "instant" });
  await nextFrame();
  await nextFrame();
}

/** Notes the rows that are drawn now. Gives how far up and down they reach in their pane. @param {Collection} into @param {Element | null} pane */
function gather(into, pane) {
  const all = drawnRows(into.source);
  all
    .filter((row) => row.isHeading)
    .forEach((row, at) => (into.headings[at] = Object.assign(into.headings[at] ?? [], row.cells)));
  const origin =
    !pane || pane === document.scrollingElement ? -scrollY : pane.getBoundingClientRect().top - pane.scrollTop;
  /** @type {{top: number, bottom: number}[]} */ const spans = [];
  all
    .filter((row) => !row.isHeading && row.cells.some(Boolean) && row.el.ariaBusy !== "true")
    .forEach(({ el, index, cells }, nth) => {
      const box = (styleOf(el).display === "contents" ? el.children[0] : el).getBoundingClientRect();
      const top = Math.round(box.top - origin);
      // Cards may lie side by side, and a row may be measured a pixel off the next time.
      const place = (/** @type {number} */ y) => y * 1e4 + (into.source.kind === "cards" ? Math.round(box.left) : 0);
      const key = !pane
        ? nth
        : index || ([0, -1, 1].map((off) => place(top + off)).find((near) => into.rows.has(near)) ?? place(top));
      into.rows.set(key, Object.assign(into.rows.get(key) ?? [], cells));
      spans.push({ top, bottom: box.bottom - origin });
    });
  return spans.sort((a, b) => a.top - b.top);
}

/** How far down the rows reach without a gap, from `from`. @param {{top: number, bottom: number}[]} spans @param {number} from */
const reachOf = (spans, from) =>
  spans.reduce(
    (reach, { top, bottom }) => (top - reach < Math.max(8, (bottom - top) * 0.9) ? Math.max(reach, bottom) : reach),
    from,
  );

/** Takes the table's rows; with `scrolls`, a virtual one's from its top, for a second at a time. @param {{scrolls: boolean, limit: number}} request @returns {Promise<"done" | "going" | "stuck" | "lost">} */
export async function scanTable({ scrolls, limit }) {
  const into = currentCollection();
  if (!into) return "lost";
  const first = bodyRows(into.source)[0]?.el;
  const pane = scrolls && first ? paneOf(first, false) : null;
  /** @param {"done" | "going" | "stuck"} verdict */
  const finish = (verdict) => {
    into.isScanning = verdict === "going";
    into.gathered = [];
    return verdict;
  };
  if (!into.isScanning) into.rows.clear();
  if (!pane) return (gather(into, null), finish("done"));
  /** @param {number} top @param {(spans: {top: number, bottom: number}[]) => boolean} isDrawn */
  const scrollUntil = async (top, isDrawn, patience = ROWS_WAIT_MS) => {
    for (const end = performance.now() + patience; ;) {
      // Each time, since a grid that keeps its own scrollbar in step may scroll back.
      pane.scrollTo({ top, behavior: "instant" });
      await nextFrame();
      const spans = gather(into, pane);
      if (isDrawn(spans) || performance.now() > end) return spans;
    }
  };
  if (!into.isScanning) {
    const wasAt = pane.scrollTop;
    const version = changes.version;
    const spans = await scrollUntil(0, () => !wasAt || changes.version !== version, 500);
    into.seenTo = spans.length ? reachOf(spans, spans[0].top) : 0;
    if (!spans.length || (pane !== document.scrollingElement && spans[0].top > pane.clientHeight))
      return finish("stuck");
  }
  // A list draws some rows above its view, so a step may be longer than the view by as much.
  let lead = 0;
  for (const end = performance.now() + SCAN_SLICE_MS; performance.now() < end;) {
    await gatherSideways(into, pane);
    const isAtEnd = () => pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 2;
    if (into.rows.size > limit || (isAtEnd() && into.seenTo >= pane.scrollHeight - 60)) return finish("done");
    const wasAtEnd = isAtEnd();
    const isFurther = (/** @type {{top: number, bottom: number}[]} */ spans) =>
      reachOf(spans, into.seenTo) > into.seenTo + 1;
    const spans = await scrollUntil(into.seenTo - 1 + lead, isFurther, lead || wasAtEnd ? 150 : ROWS_WAIT_MS);
    if (!isFurther(spans) && !lead)
      return finish(
        isAtEnd() &&
          spans.every(({ bottom }) => bottom <= into.seenTo + 1) &&
          (pane === document.scrollingElement || pane.scrollHeight - into.seenTo < 200)
          ? "done"
          : "stuck",
      );
    lead = isFurther(spans)
      ? Math.max(0, Math.min(pane.scrollTop - spans[0].top, pane.clientHeight * 3) - (spans[0].bottom - spans[0].top))
      : 0;
    into.seenTo = reachOf(spans, into.seenTo);
  }
  return finish("going");
}

/** A wide grid draws only the columns in view. @param {Collection} into @param {Element} pane */
async function gatherSideways(into, pane) {
  const [row] = missingColumns(into, true) ? bodyRows(into.source) : [];
  const cell =
    row && [...into.source.root.querySelectorAll("[role=gridcell],[role=cell]")].findLast((el) => paneOf(el, true));
  const across = cell && paneOf(cell, true);
  if (!across) return;
  const way = across.scrollLeft > 0 ? -1 : 1;
  for (let before = -1; before !== across.scrollLeft; gather(into, pane)) {
    before = across.scrollLeft;
    across.scrollBy({ left: way * across.clientWidth * 0.9, behavior: "instant" });
    await nextFrame();
    await nextFrame();
  }
}

/** @param {Collection} into @param {boolean} drawnNow */
function missingColumns({ source, rows }, drawnNow) {
  const declared = Math.min(MAX_COLUMNS, Number(source.root.getAttribute("aria-colcount")));
  const sample = !declared ? null : drawnNow ? bodyRows(source)[0]?.cells : rows.values().next().value;
  return !!sample && Object.keys(sample).length < declared && !!source.root.querySelector("[aria-colindex]");
}

/** A part of what the last scan took. @param {{from: number, count: number}} request */
export function scannedRows({ from, count }) {
  const { collection } = running;
  if (!collection) throw new Refusal("stale_snapshot", "The table's document was replaced.");
  const { rows, headings } = collection;
  if (!collection.gathered.length)
    collection.gathered = [...rows]
      .sort(([a], [b]) => a - b)
      .map(([, cells]) => Array.from(cells, (text) => shorten(text ?? "", 32_000)));
  return {
    columns: joinHeadings(headings),
    rows: collection.gathered.slice(from, from + count),
    lacksColumns: missingColumns(collection, false),
  };
}
