// The rows that a table, a grid or a list of cards has drawn, as texts.

import { hasWords } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { LOADING_SELECTOR, LOADING_TEXT, MAY_SHOW_MORE } from "../facts/vocabulary.js";
import { columnsOf, textsOfRow } from "../model/cell.js";
import { layoutOf } from "../model/table-layout.js";
import { lastReadRows, look } from "../watch/look.js";
import { changes, takeMutations, usesShadowRoots } from "../watch/mutations.js";
import { rowsOfCards } from "./cards.js";

/** @import {Table} from "../model/table.js" */
/** @import {Cards} from "./cards.js" */

/** @typedef {Table | Cards} Source */
/**
 * @typedef {object} DrawnRow
 * @property {Element} el
 * @property {Element[]} [parts] `el`, and its pinned columns
 * @property {number} index 0 where none is declared
 * @property {string[]} cells by column, with gaps where a grid draws none
 * @property {Element[]} holders the element of each cell
 * @property {boolean} isHeading
 * @property {boolean} isRecord no group's name, notice or footer: a stated total counts it
 */

/** Styles may change without a mutation, so rows are kept only for this many times as long as they took to read. */
const KEEPING_FACTOR = 5;

/** A long table is asked several things in a row, and is read once for all of them. @param {Source} source @returns {DrawnRow[]} */
export function drawnRows(source) {
  if (source.kind === "cards") return rowsOfCards(source);
  takeMutations();
  const [known, start] = [lastReadRows.get(source.root), performance.now()];
  // What is drawn in a shadow root may change unheard.
  if (known?.version === changes.version && start < known.until && !usesShadowRoots()) return known.rows;
  const rows = rowsOfTable(source);
  const now = performance.now();
  lastReadRows.set(source.root, { rows, version: changes.version, until: now + (now - start) * KEEPING_FACTOR });
  return rows;
}

/** @param {Table} source @returns {DrawnRow[]} */
function rowsOfTable(source) {
  look.structure.layouts.delete(source);
  const columns = columnsOf(source);
  const all = layoutOf(source).rows.map((row) => {
    const { el, parts, index, isHeading, cells } = row;
    const isAcross = cells.length > 1 && cells.every((cell, at) => at === 0 || cell.isFromLeft);
    // A grid need not say that its one cell spans the others.
    const isLoneButton = columns.length > 1 && cells.length === 1 && !!buttonThatIs(el);
    const isRecord = !isHeading && !isAcross && !isLoneButton && !el.closest("tfoot");
    return {
      el,
      parts,
      index,
      isHeading,
      isRecord,
      cells: textsOfRow(row, columns),
      holders: cells.map(({ content }) => content),
    };
  });
  // A long table may repeat its heading among its rows.
  const repeatsHeading = (/** @type {DrawnRow} */ { el, isHeading, cells }) =>
    !isHeading &&
    cells.filter(Boolean).length > 1 &&
    cells.every((cell, at) => !cell || cell === columns[at]) &&
    !!el.querySelector("th,[role=columnheader]");
  const rows = all.filter((row) => !repeatsHeading(row));
  return withoutSpacers(rows.length && isMoreButton(rows[rows.length - 1]) ? rows.slice(0, -1) : rows);
}

/** The button that has all of a row's text. @param {Element} row */
function buttonThatIs(row) {
  const button = row.querySelector("button,a,[role=button]");
  return button && lineOf(button) === lineOf(row) ? button : null;
}

/** A last row that is one button gives way to the rows that it brings. @param {DrawnRow} row */
const isMoreButton = ({ el, isRecord, isHeading }) =>
  !isRecord && !isHeading && !!buttonThatIs(el) && MAY_SHOW_MORE.test(lineOf(el));

/** A virtual table may keep the room of its undrawn rows in empty ones, before and after the others. @param {DrawnRow[]} rows */
function withoutSpacers(rows) {
  const first = rows.findIndex(holdsText);
  const last = rows.findLastIndex(holdsText);
  const isSpacer = (/** @type {DrawnRow} */ row, /** @type {DrawnRow} */ beside) =>
    !row.isHeading &&
    !isPlaceholderRow(row) &&
    (!row.isRecord ||
      row.cells.length < beside.cells.length ||
      Math.abs(row.el.clientHeight - beside.el.clientHeight) > 2);
  return first < 0
    ? rows
    : rows.filter((row, at) => (at >= first && at <= last) || !isSpacer(row, rows[at < first ? first : last]));
}

/** A row that only holds the place of one that has not come. A lone "Loading" may be an order's status. @param {DrawnRow} row */
export function isPlaceholderRow({ el, cells }) {
  const texts = cells.filter(Boolean);
  if (el.ariaBusy === "true" || (!texts.length && (el.matches(LOADING_SELECTOR) || el.querySelector(LOADING_SELECTOR))))
    return true;
  const loading = texts.filter((text) => LOADING_TEXT.test(text));
  return (
    loading.some((text) => hasWords(text) && /[.…]$/.test(text)) ||
    (loading.length > 0 && loading.length === texts.length && hasWords(loading[0])) ||
    (loading.length > 1 && loading.length >= texts.length - 1)
  );
}

/** @param {DrawnRow} row */
export const holdsText = (row) => !row.isHeading && row.cells.some(Boolean);
