// Which panes scroll a table that draws only some of its rows or columns.

import { ancestorsOf, closest, parentOf, styleOf } from "../facts/dom.js";
import { canScroll } from "../facts/geometry.js";
import { squeeze } from "../facts/strings.js";

/** @import {DrawnRow} from "./source.js" */

/** In pixels. A pane with less to scroll shows all of its content. */
const MIN_ROOM = 8;
/** In pixels. This much room beside the drawn rows is room for others: in a pane of the table's own, and in the page. */
const UNDRAWN_ROOM = { pane: 60, page: 300 };
/** In pixels. What is further from the rows is not their toolbar. */
const TOOLBAR_REACH = 300;
const MAX_SPACER_CHARS = 20;
/** A box around the rows may have this much text besides, and as much again as they have. */
const OTHER_CHARS = 300;
const MAX_PANE_DEPTH = 30;
/** A scrollbar that stands apart from its rows shares a box with them at most this many levels up. */
const SCROLLBAR_WRAPPERS = 5;
/** A declared count may take in a few rows that are no data. */
const DECLARED_SLACK = 5;

/** @param {Element} el */
export const scrollsDown = (el) => canScroll(el, false) && el.scrollHeight > el.clientHeight + MIN_ROOM;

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
      if (!box.height || box.height > innerHeight || squeeze(other.textContent ?? "").length < MAX_SPACER_CHARS)
        continue;
      if (box.bottom <= first.top && first.top - box.bottom < TOOLBAR_REACH) above = Math.min(above, box.top);
      if (box.top >= last.bottom && box.top - below < TOOLBAR_REACH) below = Math.max(below, box.bottom);
    }
  return first.top - above + below - last.bottom;
}

/** An empty pane beside the rows, whose scrolling moves them. @param {Element} row */
function scrollbarBeside(row) {
  const isScrollbar = (/** @type {Element} */ el) =>
    !el.textContent?.trim() &&
    /auto|scroll/.test(styleOf(el).overflowY) &&
    el.scrollHeight > el.clientHeight + UNDRAWN_ROOM.pane;
  const siblings = ancestorsOf(row, SCROLLBAR_WRAPPERS)
    .slice(1)
    .flatMap((at) => [...at.children].filter((child) => !child.contains(row)));
  return siblings.flatMap((el) => [el, ...(el.textContent?.trim() ? [] : el.children)]).find(isScrollbar) ?? null;
}

/** The pane whose scrolling draws other rows. Null where all of them are drawn. @param {DrawnRow[]} rows @param {Element} root */
export function virtualPaneOf(rows, root) {
  if (!rows.length) return null;
  const [{ el: first }] = rows;
  const boxes = rows.map(({ el }) => boxOfRow(el));
  const span =
    boxes.reduce((bottom, box) => Math.max(bottom, box.bottom), -Infinity) -
    boxes.reduce((top, box) => Math.min(top, box.top), Infinity);
  const ownChars = (root.contains(first.parentElement) ? root : (first.parentElement ?? root)).textContent?.length ?? 0;
  const declared = Number(root.getAttribute("aria-rowcount"));
  const saysMore = declared < 0 || declared > rows.length + DECLARED_SLACK;
  const around = ancestorsOf(first, MAX_PANE_DEPTH);
  const heading = root.querySelector("thead,[role=columnheader]")?.getBoundingClientRect().height ?? 0;
  /** @param {Element} at @param {number} room */
  const isRoomy = (at, room) =>
    !at.matches("body,html") &&
    at.scrollHeight - span - heading - heightOfOthers(rows, at) > room &&
    (at.textContent ?? "").length < ownChars * 2 + OTHER_CHARS;
  const drawsOthers = (/** @type {Element} */ pane) => {
    if (saysMore && root.contains(pane) && pane.scrollHeight > span + UNDRAWN_ROOM.pane) return true;
    return (
      isRoomy(pane, UNDRAWN_ROOM.pane) ||
      around.slice(0, around.indexOf(pane)).some((at) => isRoomy(at, UNDRAWN_ROOM.page))
    );
  };
  return around.filter(scrollsDown).find(drawsOthers) ?? scrollbarBeside(first);
}

/** @param {Element} row */
export const boxOfRow = (row) =>
  (styleOf(row).display === "contents" ? (row.firstElementChild ?? row) : row).getBoundingClientRect();

/** The pane whose scrolling draws other columns. Null where all of them are drawn. @param {DrawnRow | undefined} row @param {Element} root */
export function sidewaysPaneOf(row, root) {
  const cells = row?.holders.filter(Boolean) ?? [];
  const scrollsAcross = (/** @type {Element} */ el) =>
    !el.matches("body,html") && canScroll(el, true) && el.scrollWidth > el.clientWidth + MIN_ROOM;
  const pane = cells.map((cell) => closest(parentOf(cell), scrollsAcross)).findLast(Boolean);
  if (!pane) return null;
  const width = cells.reduce(
    (sum, cell, at) => sum + (cell === cells[at - 1] ? 0 : cell.getBoundingClientRect().width),
    0,
  );
  const extent = Math.max(
    width,
    cells[cells.length - 1].getBoundingClientRect().right - cells[0].getBoundingClientRect().left,
  );
  const lacksDeclared = Number(root.getAttribute("aria-colcount")) > cells.length;
  return lacksDeclared || extent < pane.scrollWidth - UNDRAWN_ROOM.pane ? pane : null;
}
