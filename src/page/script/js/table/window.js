// Reads the rows that are drawn at one moment, with all of their columns: a wide grid is scrolled sideways for that.

import { styleOf } from "../facts/dom.js";
import { NEARBY } from "../facts/geometry.js";
import { linksIn } from "../model/cell.js";
import { changes } from "../watch/mutations.js";
import { pageTimerCount } from "../watch/timers.js";
import { awaitTimersSince, nextFrame } from "../watch/waiting.js";
import { boxOfRow } from "./panes.js";
import { drawnRows, holdsText, isPlaceholderRow } from "./source.js";

/** @import {SeenRow} from "../facts/stitching.js" */
/** @import {Collection} from "./collect.js" */
/** @import {DrawnRow} from "./source.js" */

/** @typedef {SeenRow & {cells: string[], links: string[], isRecord: boolean, isPlaceholder: boolean}} ReadRow */

/** In pixels. A cell may be measured this far off the next time. */
const PLACE_JITTER = 3;
/** A grid gets this long to draw the columns that were scrolled to. */
const COLUMNS_WAIT_MS = 600;
/** A step leaves some columns in view, beside any that are pinned. */
const SIDEWAYS_STEP = 0.7;

/** The column of a cell that declares none, by how far to the right it lies. @param {Collection} into @param {number} left */
function columnAt(into, left) {
  const known = into.columnPlaces.findIndex((place) => Math.abs(place - left) <= PLACE_JITTER);
  return known >= 0 ? known : into.columnPlaces.push(left) - 1;
}

/** @param {Collection} into @param {DrawnRow} row @param {Element | null} pane @returns {ReadRow} */
function placeRow(into, row, pane) {
  const box = boxOfRow(row.el);
  const origin =
    !pane || pane === document.scrollingElement ? -scrollY : pane.getBoundingClientRect().top - pane.scrollTop;
  const left = into.source.kind === "cards" ? box.left : 0;
  return {
    key: "",
    index: row.index,
    top: box.top - origin,
    left,
    height: box.height,
    cells: [],
    links: [],
    isRecord: row.isRecord,
    isPlaceholder: false,
  };
}

/**
 * Adds the cells that are drawn now to `rows`.
 * @param {Collection} into @param {Map<string | number, ReadRow>} rows @param {Element | null} pane
 * @param {((cell: Element, at: number) => number) | null} columnOf for a grid that is being scrolled sideways
 */
function addDrawnCells(into, rows, pane, columnOf) {
  const all = drawnRows(into.source);
  /** @param {DrawnRow} row @param {string[]} cells @param {string[] | null} links */
  const copy = (row, cells, links) =>
    row.cells.forEach((text, own) => {
      const at = columnOf ? columnOf(row.holders[own], own) : own;
      cells[at] = text || cells[at] || "";
      if (links && text) links[at] = linksIn(row.holders[own]);
    });
  all.filter((row) => row.isHeading).forEach((row, at) => copy(row, (into.headings[at] ??= []), null));
  for (const [nth, row] of all.entries()) {
    if (row.isHeading) continue;
    const placed = placeRow(into, row, pane);
    const id = columnOf ? row.index || `${Math.round(placed.top / 2)}` : nth;
    const read = rows.get(id) ?? placed;
    copy(row, read.cells, into.wantsLinks ? read.links : null);
    read.isPlaceholder ||= isPlaceholderRow(row);
    rows.set(id, read);
  }
  return all;
}

/** Scrolls sideways, and waits until the columns there are drawn. @param {Collection} into @param {Element} across @param {number} left */
async function showColumns(into, across, left) {
  const { version } = changes;
  const [before, timers] = [across.scrollLeft, pageTimerCount()];
  across.scrollTo({ left, behavior: "instant" });
  if (across.scrollLeft === before) return false;
  const coversView = () => {
    const boxes =
      drawnRows(into.source)
        .find(holdsText)
        ?.holders.filter(Boolean)
        .map((cell) => cell.getBoundingClientRect()) ?? [];
    const view = across.getBoundingClientRect();
    return (
      boxes.some((box) => box.left <= view.left + NEARBY) &&
      boxes.some((box) => box.right >= view.left + across.clientWidth - NEARBY)
    );
  };
  const end = performance.now() + COLUMNS_WAIT_MS;
  await nextFrame();
  // A grid may draw a moment after it was scrolled, and until then its cells lie in the wrong places.
  await awaitTimersSince(timers, COLUMNS_WAIT_MS, () => changes.version !== version);
  while (changes.version === version && !coversView() && performance.now() < end) await nextFrame();
  await nextFrame();
  return true;
}

/** @param {Collection} into @param {Map<string | number, ReadRow>} rows @param {Element | null} pane @param {Element} across */
async function addAllColumns(into, rows, pane, across) {
  /** A pinned cell stays where it is on the screen, with its text. @type {Map<string, number>} */
  const onScreen = new Map();
  /** @param {Element} cell @param {number} at */
  const columnOf = (cell, at) => {
    if (cell.hasAttribute("aria-colindex")) return at;
    const { left, top } = cell.getBoundingClientRect();
    const isPinned = styleOf(cell).position === "sticky" && styleOf(cell).left !== "auto";
    const place = `${Math.round(left)} ${Math.round(top)} ${cell.textContent}`;
    const column =
      (isPinned || !across.contains(cell) ? onScreen.get(place) : undefined) ??
      columnAt(into, left + across.scrollLeft);
    onScreen.set(place, column);
    return column;
  };
  const { scrollLeft } = across;
  await showColumns(into, across, 0);
  let widest = 0;
  do widest = addDrawnCells(into, rows, pane, columnOf).find(holdsText)?.holders.filter(Boolean).length ?? 0;
  while (widest && (await showColumns(into, across, across.scrollLeft + across.clientWidth * SIDEWAYS_STEP)));
  await showColumns(into, across, scrollLeft);
}

/** The rows of the table's body, in their order. @param {Collection} into @param {Element | null} pane that scrolls them, if they are virtual */
export async function readWindow(into, pane) {
  /** @type {Map<string | number, ReadRow>} */
  const rows = new Map();
  if (into.across?.isConnected) await addAllColumns(into, rows, pane, into.across);
  else addDrawnCells(into, rows, pane, null);
  const read = [...rows.values()];
  for (const row of read)
    row.key = Array.from(row.cells, (text) => text ?? "")
      .join("\t")
      .trimEnd();
  // Reused rows stand in the markup in any order.
  return pane
    ? read
        .filter((row) => row.height > 0)
        .sort((a, b) => (a.index && b.index ? a.index - b.index : Math.round(a.top - b.top) || a.left - b.left))
    : read;
}
