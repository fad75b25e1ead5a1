// The rows and columns of a table, as a person sees them: spans laid out, and parts joined.

import { closest, parentOf, styleOf } from "../facts/dom.js";
import { floats, overlap } from "../facts/geometry.js";
import { TEXT_FIELDS } from "../facts/kinds.js";
import { placeCells } from "../facts/spans.js";
import { hasBox, isRendered } from "../facts/visible.js";
import { look } from "../watch/look.js";
import { GRIDS, tableAround } from "./table.js";

/** @import {Placed, Spanning} from "../facts/spans.js" */
/** @import {Table} from "./table.js" */

/** @typedef {Placed<Element>} Cell */
/**
 * @typedef {object} TableRow
 * @property {Element} el
 * @property {Element[]} parts `el`, and its pinned columns
 * @property {number} index 0 where none is declared
 * @property {Cell[]} cells by column. A grid that draws only some columns leaves gaps.
 * @property {boolean} isHeading
 */
/**
 * @typedef {object} Layout
 * @property {TableRow[]} rows headings first
 * @property {Set<Element>} covered the cells that lie under their copy in a pinned column
 * @property {string[]} [columns] their names, once asked for
 * @property {Map<Element, TableRow>} [byPart] the rows by each of their elements, once asked for
 */

const CELLS = "[role=cell],[role=gridcell],[role=columnheader],[role=rowheader],td,th";
const MAX_SPAN = 50;
/** In pixels. A pinned copy reaches at least this far over its table, and one on the left begins within this of its edge. */
const PINNED_SLACK = 9;

/** @param {Element} el @param {string} name */
const numberIn = (el, name) => Number(el.getAttribute(name)) || 0;

/** @param {Element} cell @returns {Spanning<Element>} */
function spanningOf(cell) {
  if (!cell.hasAttributes()) return { content: cell, columns: 1, rows: 1, column: 0 };
  const spanOf = (/** @type {string} */ way) =>
    parseInt(cell.getAttribute(`${way}span`) ?? cell.getAttribute(`aria-${way}span`) ?? "");
  const rows = spanOf("row");
  return {
    content: cell,
    columns: Math.min(MAX_SPAN, spanOf("col") || 1),
    rows: rows >= 0 ? rows : 1,
    column: numberIn(cell, "aria-colindex"),
  };
}

/** @param {Element[]} cells those of a row at the top of a table that marks none as its heading */
function looksLikeHeading(cells) {
  const isHeading = (/** @type {Element} */ cell) => cell.matches("th:not([scope=row])");
  const isBlank = (/** @type {Element} */ cell) =>
    !cell.textContent?.trim() && !cell.querySelector(`select,${TEXT_FIELDS}`);
  return cells.some(isHeading) && cells.every((cell) => isHeading(cell) || isBlank(cell));
}

/** @param {Element[]} elements @param {(row: Element) => Element[]} cellsOf @returns {TableRow[]} */
function layOutRows(elements, cellsOf) {
  let mayBeHeading = !elements.some((el) => el.parentElement?.localName === "thead");
  let hasHeading = false;
  const rows = [];
  for (const group of Map.groupBy(elements, (el) => el.parentElement).values()) {
    // A hidden row has no cells, and still counts among the rows that a cell spans.
    const cells = group.map((el) => (isRendered(el) ? cellsOf(el).filter(isRendered) : []));
    const placed = placeCells(cells.map((own) => own.map(spanningOf)));
    for (const [at, el] of group.entries()) {
      const own = cells[at];
      if (!own.length || styleOf(el).visibility !== "visible") continue;
      const isDeclared = el.parentElement?.localName === "thead" || own.some((cell) => cell.role === "columnheader");
      // One cell across the table, below its heading, names a group of rows.
      mayBeHeading &&= looksLikeHeading(own) && !(hasHeading && own.length === 1 && placed[at].length > 1);
      hasHeading ||= isDeclared || mayBeHeading;
      rows.push({
        el,
        parts: [el],
        index: numberIn(el, "aria-rowindex"),
        cells: placed[at],
        isHeading: isDeclared || mayBeHeading,
      });
    }
  }
  return rows;
}

/** Where a part of a table lies: beside the main one, or over it as a pinned copy. @param {TableRow} row @param {TableRow} main */
function placeOfPart(row, main) {
  const box = row.el.getBoundingClientRect();
  const mainBox = main.el.getBoundingClientRect();
  const layer = closest(row.el, (at) => floats(at) || at.contains(main.el));
  const isCopy =
    !!layer && !layer.contains(main.el) && !!overlap(box, mainBox) && box.right - mainBox.left >= PINNED_SLACK;
  if (!isCopy) return { isCopy, isLeft: box.left < mainBox.left };
  const edge = layer.parentElement?.getBoundingClientRect().left ?? 0;
  return { isCopy, isLeft: layer.getBoundingClientRect().left - edge <= PINNED_SLACK };
}

/** Joins rows that are drawn in several parts. @param {TableRow[][]} parts @param {Set<Element>} covered */
function joinParts(parts, covered) {
  if (parts.length < 2) return parts[0] ?? [];
  const main = parts.reduce((widest, part) => (part[0].cells.length > widest[0].cells.length ? part : widest));
  const others = parts.filter((part) => part !== main);
  if (others.some((part) => part.length !== main.length)) return parts.flat();
  for (const part of others) {
    const { isCopy, isLeft } = placeOfPart(part[0], main[0]);
    main.forEach((row, at) => {
      const { cells, el } = part[at];
      row.parts.push(el);
      if (!isCopy) return void (row.cells = isLeft ? [...cells, ...row.cells] : [...row.cells, ...cells]);
      const shift = isLeft ? 0 : row.cells.length - cells.length;
      cells.forEach((cell, column) => {
        const under = row.cells[column + shift];
        const shown = cell.content.firstElementChild ?? cell.content;
        if (!under || !cell.content.hasChildNodes() || !hasBox(shown)) return;
        covered.add(under.content);
        row.cells[column + shift] = cell;
      });
    });
  }
  return main;
}

/** @param {Table} table @param {Set<Element>} covered */
function rowsOfTable({ parts, heading }, covered) {
  const cellsOf = (/** @type {Element} */ row) => [.../** @type {HTMLTableRowElement} */ (row).cells];
  const laidOut = parts.map((part) => layOutRows([.../** @type {HTMLTableElement} */ (part).rows], cellsOf));
  for (const row of (heading && laidOut[parts.indexOf(heading)]) ?? []) row.isHeading = true;
  const joined = (/** @type {boolean} */ isHeading) =>
    joinParts(
      laidOut.map((rows) => rows.filter((row) => row.isHeading === isHeading)).filter((rows) => rows.length),
      covered,
    );
  return [...joined(true), ...joined(false)];
}

/** A grid may move its cells by their styles alone. Cells on several lines are left as they are. @param {Element[]} cells */
function fromLeftToRight(cells) {
  if (cells.length < 2 || cells[0].hasAttribute("aria-colindex") || styleOf(cells[0]).direction === "rtl") return cells;
  const boxed = cells.filter(isRendered).map((cell) => ({ cell, box: cell.getBoundingClientRect() }));
  const sorted = boxed.toSorted((a, b) => a.box.left - b.box.left);
  const areSideBySide = sorted.every(
    ({ box }, at) => box.width > 0 && (!at || box.left >= sorted[at - 1].box.right - 1),
  );
  const isMoved = (/** @type {typeof boxed[0]} */ { cell }) =>
    styleOf(cell).position === "absolute" || styleOf(cell).order !== "0";
  return areSideBySide && boxed.some(isMoved) ? sorted.map(({ cell }) => cell) : cells;
}

/** A grid may leave out a row's empty cells. The others then go by the headings above them. @param {TableRow[]} rows */
function alignShortRows(rows) {
  const headings = rows.findLast((row) => row.isHeading)?.cells ?? [];
  const body = rows.filter((row) => !row.isHeading);
  const short = body.filter(
    ({ cells, el }) => cells.length < headings.length && !el.querySelector("[aria-colindex],td"),
  );
  // Where every row is short, the grid draws only the columns in view.
  if (!short.length || short.length === body.length) return;
  const leftOf = (/** @type {Cell} */ cell) => cell.content.getBoundingClientRect().left;
  const lefts = headings.map(leftOf);
  for (const row of short.filter(({ cells }) => cells.length > 1)) {
    const places = row.cells.map((cell) => lefts.findIndex((left) => Math.abs(left - leftOf(cell)) <= PINNED_SLACK));
    if (places.some((place, at) => place <= (places[at - 1] ?? -1))) continue;
    row.cells = Object.assign([], Object.fromEntries(row.cells.map((cell, at) => [places[at], cell])));
  }
}

/** A grid keeps its rows in any order, and pinned columns in rows of their own. @param {Table} table @param {Set<Element>} covered */
function rowsOfGrid({ root }, covered) {
  const isOwn = (/** @type {Element} */ row) => parentOf(row)?.closest(GRIDS) === root;
  const cellsOf = (/** @type {Element} */ row) =>
    fromLeftToRight(
      [...row.querySelectorAll(CELLS)].filter((cell) => !row.contains(cell.parentElement?.closest(CELLS) ?? null)),
    );
  const rows = layOutRows([...root.querySelectorAll("[role=row],tr")].filter(isOwn), cellsOf);
  const areIndexed = rows.every((row) => row.index);
  const placeOf = (/** @type {TableRow} */ row) =>
    areIndexed ? row.index : Math.round((row.el.firstElementChild ?? row.el).getBoundingClientRect().top);
  const join = (/** @type {TableRow[]} */ parts) => {
    if (!parts[0].el.querySelector("[aria-colindex]"))
      return joinParts(
        parts.map((part) => [part]),
        covered,
      )[0];
    const main = parts.reduce((widest, part) =>
      part.el.childElementCount > widest.el.childElementCount ? part : widest,
    );
    return { ...main, parts: parts.map(({ el }) => el), cells: Object.assign([], ...parts.map(({ cells }) => cells)) };
  };
  const inOrder = (/** @type {boolean} */ isHeading) =>
    [
      ...Map.groupBy(
        rows.filter((row) => row.isHeading === isHeading),
        placeOf,
      ),
    ]
      .sort(([a], [b]) => a - b)
      .map(([, parts]) => join(parts));
  const all = [...inOrder(true), ...inOrder(false)];
  alignShortRows(all);
  return all;
}

/** @param {Table} table @returns {Layout} */
export function layoutOf(table) {
  let layout = look.structure.layouts.get(table);
  if (!layout) {
    const covered = new Set();
    layout = { rows: (table.kind === "grid" ? rowsOfGrid : rowsOfTable)(table, covered), covered };
    look.structure.layouts.set(table, layout);
  }
  return layout;
}

/** The row of a table that `el` is, or is a pinned part of. @param {Element} el */
export function tableRowOf(el) {
  const table = el.matches("tr,[role=row]") ? tableAround(el) : null;
  if (!table) return null;
  const layout = layoutOf(table);
  layout.byPart ??= new Map(layout.rows.flatMap((row) => row.parts.map((part) => /** @type {const} */ ([part, row]))));
  return layout.byPart.get(el) ?? null;
}

/** Whether `el` is in a cell that lies under its pinned copy. @param {Element} el */
export function isUnderPinnedCopy(el) {
  const cell = el.closest(CELLS);
  const table = cell && tableAround(cell);
  return !!cell && !!table && layoutOf(table).covered.has(cell);
}
