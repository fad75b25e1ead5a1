// Whether a record is among the rows that the page has drawn.

import { queryAll } from "../facts/dom.js";
import { squeeze } from "../facts/strings.js";
import { isSeen } from "../facts/visible.js";
import { NOTHING_FOUND } from "../facts/vocabulary.js";
import { tablesOnPage } from "../model/table.js";
import { lookAfresh } from "../watch/look.js";
import { watches } from "../watch/operations.js";
import { listsOfCards } from "./cards.js";
import { drawnRows } from "./source.js";

/** @import {DrawnRow} from "./source.js" */

/** A longer line is prose, whatever words it has. */
const MAX_NOTICE_CHARS = 150;
const MAX_NOTICES = 5;

const isNotice = (/** @type {string} */ line) => line.length <= MAX_NOTICE_CHARS && NOTHING_FOUND.test(line);

/** What we wrote into a filter, or into a row that was never stored, shows nothing. @param {DrawnRow} row */
const holdsOwnWrite = (row) =>
  [...watches.values()].some((watch) => watch.kind === "text" && row.el.contains(watch.el));

/** A filter that the address filled in has the search in a field, and other fields that are blank. @param {DrawnRow} row @param {string[]} sought */
function isFilter({ el, cells }, sought) {
  const fields = [...el.querySelectorAll("input")].filter((field) => /^(text|search)$/.test(field.type));
  const isSought = (/** @type {string} */ text) => sought.includes(squeeze(text));
  const isOfControl = (/** @type {string} */ cell) =>
    [...el.querySelectorAll("select,button")].some((control) => control.textContent?.includes(cell));
  return (
    fields.some(({ value }) => isSought(value)) && cells.every((cell) => !cell || isSought(cell) || isOfControl(cell))
  );
}

/** @param {{cells: string[]}} request */
export function findRows({ cells }) {
  lookAfresh();
  const sought = cells.map(squeeze);
  const tables = tablesOnPage();
  const lists = (tables.length ? tables : listsOfCards([...document.querySelectorAll("*")])).map(drawnRows);
  const isEcho = (/** @type {DrawnRow} */ row, /** @type {DrawnRow[]} */ list) =>
    holdsOwnWrite(row) ||
    isFilter(row, sought) ||
    (list.filter(({ isRecord }) => isRecord).length === 1 && isNotice(squeeze(row.cells.find(Boolean) ?? "")));
  const hasCells = (/** @type {DrawnRow} */ row) =>
    row.isRecord && sought.every((wanted) => row.cells.some((cell) => squeeze(cell) === wanted));
  const echoes = lists.flatMap((list) => list.filter((row) => hasCells(row) && isEcho(row, list)));
  // Pinned columns may be a second table with the same rows.
  const matches = Math.max(
    0,
    ...lists.map((list) => list.filter((row) => hasCells(row) && !echoes.includes(row)).length),
  );
  if (matches) return { matches, hasRecords: true, echoes: echoes.map((row) => row.cells) };
  const isEmpty = (/** @type {DrawnRow[]} */ list) =>
    list.every((row) => !row.isRecord || !row.cells.some(Boolean) || isEcho(row, list));
  const headings = queryAll("table,[role=grid],[role=table]").filter(
    (el) => isSeen(el) && el.querySelector("th,[role=columnheader]"),
  );
  const notices = (document.body?.innerText ?? "").split("\n").map(squeeze).filter(isNotice).slice(0, MAX_NOTICES);
  const hasNoRecords = lists.every(isEmpty);
  return {
    echoes: echoes.map((row) => row.cells),
    showsNone: (hasNoRecords && headings.length > 0) || notices.length > 0,
    notices,
    hasRecords: !hasNoRecords && (tables.length > 0 || !notices.length),
    asksForPassword: queryAll("input[type=password]").some(isSeen),
  };
}
