// What the engine calls to collect a table. It turns the pages, and judges whether the rows are all there.

import { HOVERED, ancestorsOf, closest, hoveredElement, isInside } from "../facts/dom.js";
import { clippersOf, framePoint, isBeside } from "../facts/geometry.js";
import { Refusal } from "../facts/refusal.js";
import { MAX_COLUMNS, joinHeadings } from "../facts/spans.js";
import { shorten } from "../facts/strings.js";
import { signsOfLoading } from "../model/activity.js";
import { element, idOf } from "../model/identity.js";
import { omissionsAroundFrame, omissionsOf } from "../model/omissions.js";
import { pageSizeAmong, sizeListAmong } from "../model/page-size.js";
import { linesAround } from "../model/surroundings.js";
import { pagerOf } from "../model/pager.js";
import { tablesOnPage } from "../model/table.js";
import { lookAfresh } from "../watch/look.js";
import { beginAction } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import { untilLastTimer } from "../watch/timers.js";
import { nextFrame } from "../watch/waiting.js";
import { cardsIn, listsOfCards } from "./cards.js";
import { scrollsDown, sidewaysPaneOf, virtualPaneOf } from "./panes.js";
import { scanVirtual } from "./scan.js";
import { drawnRows, holdsText, isPlaceholderRow } from "./source.js";
import { readWindow } from "./window.js";

/** @import {ScanEnd} from "./scan.js" */
/** @import {DrawnRow, Source} from "./source.js" */
/** @import {ReadRow} from "./window.js" */

/**
 * @typedef {object} Collection
 * @property {Source} source
 * @property {boolean} wantsLinks
 * @property {boolean} hasTurned its pager has been pressed, and was one
 * @property {string[][]} headings
 * @property {ReadRow[]} rows those of the page on show
 * @property {Element | null} across the pane that draws its columns as it scrolls
 * @property {number[]} columnPlaces
 * @property {Set<string> | null} keys the rows' texts, while no two are alike
 * @property {number[] | null} filledColumns those in which every row so far has text
 * @property {number} blankRows
 * @property {number} lead how far above its view a virtual list draws
 * @property {number} lag the longest that it has taken to draw
 * @property {[Element, number][]} scrolled the panes that were moved to show its end, and where they were
 */

const MAX_TABLES = 100;
const MAX_CELL_CHARS = 32_000;
/** One page is told from another by this many rows at each end. */
const SAMPLED_ROWS = 20;
const MAX_SAMPLE_CHARS = 20_000;
/** A spinner or the word "Loading" speaks of a table within this many pixels, and this many boxes up. */
const LOADING_REACH = { gap: 120, levels: 3 };
/** In pixels. */
const POINTER_GAP = 2;

const noRows = () => ({ rows: [], keys: new Set(), filledColumns: null, blankRows: 0, lead: 0, lag: 0 });

/** The tables in or around an element, or else the page's. Cards count only where there is no table. @param {{id: number | null}} request */
export function findTables({ id }) {
  lookAfresh();
  const scope = id ? element(id) : null;
  const tables = tablesOnPage();
  const describeAll = (/** @type {Source[]} */ sources) =>
    sources.slice(0, MAX_TABLES).flatMap((source) => {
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

/** @param {{id: number, isLike: boolean, links: boolean}} request with `isLike` it is the last table, drawn anew */
export function openTable({ id, isLike, links }) {
  const root = element(id);
  const former = running.collection?.source;
  const fields = isLike && former?.kind === "cards" ? former.fields : [];
  /** @type {Source} */
  const source = tablesOnPage().find((each) => each.root === root) ?? { root, kind: "cards", fields };
  running.collection = {
    source,
    wantsLinks: links,
    hasTurned: isLike,
    headings: [],
    across: null,
    columnPlaces: [],
    scrolled: [],
    ...noRows(),
  };
}

/** Lets the rows go. @param {{scrollsBack: boolean}} request */
export function closeTable({ scrollsBack }) {
  for (const [pane, top] of scrollsBack ? (running.collection?.scrolled ?? []) : [])
    pane.scrollTo({ top, behavior: "instant" });
  running.collection = null;
}

/** Null where the table has been drawn anew, and must be found again. */
function currentCollection() {
  lookAfresh();
  const source = running.collection?.source;
  const parts = source?.kind === "cards" ? [source.root] : source?.parts;
  return parts?.every((part) => part.isConnected) ? running.collection : null;
}

/** @param {Element} root @param {DrawnRow[]} rows */
function isLoading(root, rows) {
  if (rows.some(isPlaceholderRow) || root.closest("[aria-busy=true]")) return true;
  const own = new Set(rows.filter((row) => row.isRecord && holdsText(row)).map((row) => row.el));
  const around = ancestorsOf(root, LOADING_REACH.levels).at(-1) ?? root;
  return signsOfLoading(around).some(
    (el) => isBeside(el, root, LOADING_REACH.gap) && !closest(el, (at) => own.has(at)),
  );
}

/** A pager may sit in a row of its own, at the table's foot, and is no content. @param {DrawnRow[]} rows */
const contentOf = (rows) =>
  rows
    .filter((row) => row.isRecord || (row.isHeading && row.cells.length > 1 && new Set(row.holders).size > 1))
    .flatMap(({ el, parts }) => parts ?? el);

export function tableOmissions() {
  const collection = currentCollection();
  if (!collection) throw new Refusal("stale_snapshot", "The table was drawn anew.");
  const { source, hasTurned } = collection;
  const rows = drawnRows(source).filter((row) => row.el !== source.root);
  const cells = rows.filter((row) => row.isRecord).map((row) => row.cells);
  return omissionsOf(source.root, contentOf(rows), cells, hasTurned);
}

/** @param {{id: number, shown: number}} request */
export function frameOmissions({ id, shown }) {
  lookAfresh();
  return omissionsAroundFrame(element(id), shown);
}

/** Where the pointer is over the table, a point just beside it, over which scrolling brings no row. @param {Element} root */
function spotBeside(root) {
  if (!root.matches(HOVERED)) return null;
  const { left, right } = root.getBoundingClientRect();
  const { top, bottom } = (hoveredElement() ?? root).getBoundingClientRect();
  const y = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
  return framePoint({ x: left >= POINTER_GAP ? left - POINTER_GAP : right + POINTER_GAP, y });
}

/** Where the table stands: what tells one page from another, and what leads to the others. @param {{hasTurned: boolean}} request */
export function tableState({ hasTurned }) {
  const collection = currentCollection();
  if (!collection) return null;
  collection.hasTurned ||= hasTurned;
  const { root } = collection.source;
  const all = drawnRows(collection.source).filter((row) => row.el !== root);
  const body = all.filter((row) => !row.isHeading);
  const rows = body.filter(holdsText);
  const records = rows.filter((row) => row.isRecord).length;
  const { back, previous, forward, more, ...pager } = pagerOf(root, contentOf(all), records);
  const textOfRows = (/** @type {DrawnRow[]} */ some) =>
    shorten(JSON.stringify(some.map((row) => row.cells)), MAX_SAMPLE_CHARS);
  const pane = virtualPaneOf(body, root);
  const declared = Number(root.getAttribute("aria-rowcount") ?? rows[0]?.el.getAttribute("aria-setsize"));
  return {
    ...pager,
    back: back && idOf(back),
    previous: previous && idOf(previous),
    forward: forward && idOf(forward),
    more: more && idOf(more),
    count: rows.length,
    records,
    head: textOfRows(rows.slice(0, 1)),
    sample: textOfRows([...rows.slice(0, SAMPLED_ROWS), ...rows.slice(-SAMPLED_ROWS)]),
    areAlike: rows.every((row) => row.cells.join() === rows[0].cells.join()),
    virtualHeight: pane?.scrollHeight ?? null,
    isLoading: isLoading(root, body),
    declared: Math.max(0, declared - (all.length - body.length)),
    spotBeside: spotBeside(root),
  };
}

function linesAroundTable() {
  const source = currentCollection()?.source;
  return source ? linesAround(source.root, contentOf(drawnRows(source).filter((row) => row.el !== source.root))) : [];
}

/** @param {{shown: number}} request */
export const findPageSize = ({ shown }) => pageSizeAmong(linesAroundTable(), shown);

/** @param {{values: string[]}} request */
export function findSizeList({ values }) {
  const list = sizeListAmong(linesAroundTable(), values);
  return list && idOf(list);
}

/** Shows the last row, for a list that then loads more. Gives the time until the last timer that this has set is due. */
export async function showTableEnd() {
  const collection = currentCollection();
  const last = collection && drawnRows(collection.source).findLast(holdsText)?.el;
  if (!last) return 0;
  const panes = [...clippersOf(last), document.scrollingElement ?? document.documentElement];
  if (!collection.scrolled.length) collection.scrolled = panes.map((pane) => [pane, pane.scrollTop]);
  beginAction();
  last.scrollIntoView({ block: "start", behavior: "instant" });
  panes.find(scrollsDown)?.scrollBy({ top: panes.find(scrollsDown)?.scrollHeight, behavior: "instant" });
  // A grid without a scrollbar of the browser's moves its rows by the wheel alone.
  if (!panes.slice(0, -1).some(scrollsDown))
    last.dispatchEvent(new WheelEvent("wheel", { deltaY: innerHeight, bubbles: true, cancelable: true }));
  await nextFrame();
  await nextFrame();
  return Math.round(untilLastTimer());
}

/**
 * Takes the rows of the page on show. A virtual table's are scrolled through with `scrolls`, a second at a time.
 * @param {{scrolls: boolean, isNewPage: boolean, limit: number}} request @returns {Promise<ScanEnd>}
 */
export async function scanTable({ scrolls, isNewPage, limit }) {
  const into = currentCollection();
  if (!into) return "lost";
  const { root, kind } = into.source;
  const rows = drawnRows(into.source).filter((row) => !row.isHeading);
  const pane = scrolls ? virtualPaneOf(rows, root) : null;
  if (isNewPage)
    into.across =
      kind === "cards"
        ? null
        : sidewaysPaneOf(
            rows.find((row) => row.isRecord),
            root,
          );
  if (isNewPage || !scrolls) Object.assign(into, noRows());
  if (scrolls) return pane ? scanVirtual(into, pane, limit) : "stuck";
  into.rows = (await readWindow(into, null)).filter((row) => row.key && !row.isPlaceholder);
  return "done";
}

/** Whether some row lacks a column that the grid says it has, or that other rows have. @param {Collection} collection */
function lacksColumns({ source, rows, headings, across }) {
  const widths = rows.filter((row) => row.isRecord).map((row) => Object.keys(row.cells).length);
  const declared = source.root.querySelector("[aria-colindex]")
    ? Math.min(MAX_COLUMNS, Number(source.root.getAttribute("aria-colcount")))
    : 0;
  const all = [...widths, ...headings.slice(-1).map((cells) => Object.keys(cells).length)];
  const ends = [
    ...rows.filter((row) => row.isRecord).map((row) => row.cells.length),
    ...headings.map((cells) => cells.length),
  ];
  const areUneven = all.some((width) => width !== widths[0]) || ends.some((end) => end !== ends[0]);
  return widths.length > 0 && (widths[0] < declared || (!!across && areUneven));
}

/** A part of what the scans of this page have taken. @param {{from: number, count: number}} request */
export function scannedRows({ from, count }) {
  const { collection } = running;
  if (!collection) throw new Refusal("stale_snapshot", "The table's document was replaced.");
  const dense = (/** @type {string[]} */ texts) => Array.from(texts, (text) => shorten(text ?? "", MAX_CELL_CHARS));
  const rows = collection.rows
    .slice(from, from + count)
    .map(({ cells, links, isRecord }) => ({ cells: dense(cells), links: dense(links), isRecord }));
  return {
    columns: joinHeadings(collection.headings),
    rows,
    lacksColumns: rows.length < count && lacksColumns(collection),
  };
}
