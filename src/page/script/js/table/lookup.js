// Whether a record is among the rows that the page has drawn.

import { squeeze } from "../facts/strings.js";
import { tablesOnPage } from "../model/table.js";
import { lookAfresh } from "../watch/look.js";
import { watches } from "../watch/operations.js";
import { listsOfCards } from "./cards.js";
import { drawnRows } from "./source.js";

/** @import {DrawnRow} from "./source.js" */

/** What we wrote into a filter, or into a row that was never stored, shows nothing. @param {DrawnRow} row */
const holdsOwnWrite = (row) =>
  [...watches.values()].some((watch) => watch.kind === "text" && row.el.contains(watch.el));

/** @param {{cells: string[]}} request */
export function hasRow({ cells }) {
  lookAfresh();
  const isWanted = (/** @type {DrawnRow} */ row) =>
    row.isRecord &&
    cells.every((wanted) => row.cells.some((cell) => squeeze(cell) === squeeze(wanted))) &&
    !holdsOwnWrite(row);
  const tables = tablesOnPage();
  const sources = tables.length ? tables : listsOfCards([...document.querySelectorAll("*")]);
  return sources.some((source) => drawnRows(source).some(isWanted));
}
