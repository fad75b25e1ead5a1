// A grid's cell that is written through its editor. The grid may draw it anew at any time, and move its row.

import { focusedElement } from "../facts/dom.js";
import { isBeside } from "../facts/geometry.js";
import { NESTED_CONTROLS, TEXT_FIELDS } from "../facts/kinds.js";
import { isSeen, isSpeck } from "../facts/visible.js";
import { textOfCell, textsOfRow } from "../model/cell.js";
import { classify } from "../model/control.js";
import { idOf } from "../model/identity.js";
import { layoutOf, tableRowOf } from "../model/table-layout.js";
import { holdsData, tableAround, tablesOnPage } from "../model/table.js";
import { lookAfresh } from "../watch/look.js";
import { running } from "../watch/operations.js";

/** @import {TableRow} from "../model/table-layout.js" */

/**
 * @typedef {object} EditedCell
 * @property {Element} el
 * @property {Element} root its table's
 * @property {number} column
 * @property {string} others the texts of its row's other cells, by which that is found again
 */

/** In pixels. An editor lies over its cell by at least this much. */
const EDITOR_OVERLAP = 4;

/** @param {TableRow} row @param {number} column */
const othersIn = (row, column) => textsOfRow(row).with(column, "").join("\t");

/** The cell of a table's body that `target` is in, where it holds nothing that a click would set off. @param {Element} target @returns {EditedCell | null} */
export function plainCellAround(target) {
  const el = target.closest("td,[role=gridcell],[role=cell]");
  const table = el && tableAround(el);
  const row = el && tableRowOf(el.closest("tr,[role=row]") ?? el);
  if (!el || !table || !row || row.isHeading || !holdsData(table) || el.querySelector(NESTED_CONTROLS)) return null;
  const column = row.cells.findIndex((cell) => cell?.content === el);
  return column < 0 ? null : { el, root: table.root, column, others: othersIn(row, column) };
}

/** Another cell of its row may change with it, as a total does. The row is then known by its element alone. */
function currentCell() {
  lookAfresh();
  if (!running.cell) return null;
  const { el, root, column, others } = running.cell;
  const table = tablesOnPage().find((each) => each.root === root) ?? (root.isConnected ? null : tablesOnPage()[0]);
  const rows = table ? layoutOf(table).rows.filter((row) => !row.isHeading && row.cells[column]) : [];
  const alike = rows.filter((row) => othersIn(row, column) === others).map((row) => row.cells[column].content);
  if (alike.length) return alike.includes(el) ? el : alike.length === 1 ? alike[0] : null;
  const keepsFirst = (/** @type {TableRow} */ row) =>
    textsOfRow(row).find(Boolean) === others.split("\t").find(Boolean);
  return rows.some((row) => row.cells[column].content === el && keepsFirst(row)) ? el : null;
}

export function editedCell() {
  const el = currentCell();
  return el && idOf(el);
}

/** @param {Element | null} cell */
function editorOver(cell) {
  const isOver = (/** @type {Element | null} */ el) =>
    !!cell && !!el && !!classify(el) && isSeen(el) && !isSpeck(el) && isBeside(el, cell, -EDITOR_OVERLAP);
  return [focusedElement(), ...(cell?.querySelectorAll(TEXT_FIELDS) ?? [])].find(isOver) ?? null;
}

export function cellEditor() {
  const editor = editorOver(currentCell());
  return editor && idOf(editor);
}

export function readCell() {
  const cell = currentCell();
  return cell && !editorOver(cell) ? textOfCell(cell) : null;
}
