// The rows that a table, a grid or a list of cards has drawn, as texts.

import { textsOfRow } from "../model/cell.js";
import { layoutOf } from "../model/table-layout.js";
import { look } from "../watch/look.js";
import { rowsOfCards } from "./cards.js";

/** @import {Table} from "../model/table.js" */
/** @import {Cards} from "./cards.js" */

/** @typedef {Table | Cards} Source */
/** @typedef {{el: Element, index: number, cells: string[], isHeading: boolean}} DrawnRow `index` is 0 where none is declared; `cells` may have gaps */

/** @param {Source} source @returns {DrawnRow[]} */
export function drawnRows(source) {
  if (source.kind === "cards") return rowsOfCards(source);
  look.structure.layouts.delete(source);
  return layoutOf(source).rows.map((row) => ({ ...row, cells: textsOfRow(row) }));
}

/** @param {Source} source */
export const bodyRows = (source) => drawnRows(source).filter((row) => !row.isHeading && row.cells.some(Boolean));
