// Which tables a page has. One table may be drawn in several parts: a heading that stays in view, and pinned columns.
// The snapshot, the `table` tool, `within` and the names of fields all ask here and in `table-layout.js`.

import { closest, parentOf, queryAll, styleOf } from "../facts/dom.js";
import { floats, isBeside } from "../facts/geometry.js";
import { NESTED_CONTROLS } from "../facts/kinds.js";
import { isRendered, isSeen } from "../facts/visible.js";
import { look } from "../watch/look.js";
import { usesShadowRoots } from "../watch/mutations.js";

/**
 * @typedef {object} Table
 * @property {Element} root holds all of its parts
 * @property {Element[]} parts
 * @property {Element} [heading] a part that is the heading by its place alone
 * @property {"table" | "grid"} kind a grid is made of roles, and may keep its rows in any order
 * @property {boolean} [holdsData] once asked for
 */

export const GRIDS = "[role=grid],[role=treegrid],[role=table]";
export const TABLES = `table,${GRIDS}`;
/** In pixels. Parts whose tops differ by less are level, and those that are less apart touch. */
const LEVEL = 3;
/** In pixels. A narrower table without text is the empty place for pinned columns. */
const MIN_WIDTH = 20;
/** Whether a table holds data is judged by this many rows. */
const JUDGED_ROWS = 200;

/** @param {Element} table */
const hasOnlyHeadings = (table) => !table.querySelector("td") && !!table.querySelector("th");

/** A body may keep a hidden copy of its heading, to size its columns. @param {Element} table */
function showsHeading(table) {
  const heading = table.querySelector("thead th");
  return !!heading && isSeen(heading);
}

/** Whether `el` is another part of `table`: its body, or a pinned column. @param {Table} table @param {Element} el */
function isPartOf({ parts }, el) {
  const [first] = parts;
  const wrapper = closest(parentOf(el), (at) => at.contains(first));
  const isBody = parts.length === 1 && hasOnlyHeadings(first) && !showsHeading(el);
  if (isBody && isBeside(first, wrapper ?? el, 0)) return true;
  const isLevel = (/** @type {Element} */ part) =>
    Math.abs(part.getBoundingClientRect().top - el.getBoundingClientRect().top) < LEVEL &&
    part.querySelectorAll("tr").length === el.querySelectorAll("tr").length;
  const isAttached = (/** @type {Element} */ part) =>
    isBeside(part, el, LEVEL - 1) || !!closest(el, (at) => floats(at) && !at.contains(part));
  return wrapper !== document.body && !first.contains(el) && parts.some((part) => isLevel(part) && isAttached(part));
}

/** Whether `top` is one row of plain cells, which stands right over the columns of `body`. @param {Element} top @param {Element} body */
function headsColumnsOf(top, body) {
  if (
    !(top instanceof HTMLTableElement && body instanceof HTMLTableElement) ||
    top.rows.length > 2 ||
    body.querySelector("th")
  )
    return false;
  const [heading, first] = [top, body].map(({ rows }) => [...rows].find((row) => row.textContent?.trim()));
  if (!heading || !first || top.textContent?.trim() !== heading.textContent?.trim() || body.rows.length <= 2)
    return false;
  const pane = closest(parentOf(body), (at) => /auto|scroll/.test(styleOf(at).overflowY) && !at.contains(top));
  const gap = (pane?.getBoundingClientRect().top ?? Infinity) - top.getBoundingClientRect().bottom;
  const leftOf = (/** @type {Element | undefined} */ cell) => cell?.getBoundingClientRect().left ?? Infinity;
  const areAligned = [...heading.cells].every(
    (cell, at) => !cell.textContent?.trim() || Math.abs(leftOf(cell) - leftOf(first.cells[at])) < LEVEL,
  );
  return Math.abs(gap) < LEVEL && heading.cells.length > 1 && areAligned;
}

/** A table without headings that holds other tables only lays a page out. @param {Element} el */
const isLayout = (el) =>
  el instanceof HTMLTableElement &&
  !el.matches(GRIDS) &&
  !el.tHead &&
  !!el.querySelector("table") &&
  ![...el.rows].some((row) => row.querySelector(":scope>th"));

/** @returns {Map<Element, Table>} by each of their parts */
function findTablesByPart() {
  /** @type {Map<Element, Table>} */
  const tables = new Map();
  /** @type {Table | undefined} */
  let last;
  for (const el of usesShadowRoots() ? queryAll(TABLES) : document.querySelectorAll(TABLES)) {
    const isInGrid = el.localName === "table" && !!parentOf(el)?.closest(GRIDS);
    const isUnused =
      el.clientWidth < MIN_WIDTH && !el.querySelector(`img,${NESTED_CONTROLS}`) && !el.textContent?.trim();
    if (!isRendered(el) || isInGrid || isUnused || isLayout(el)) continue;
    const kind = el instanceof HTMLTableElement && !el.hasAttribute("aria-rowcount") ? "table" : "grid";
    const only = last?.parts.length === 1 ? last.parts[0] : null;
    const heading =
      only && !only.querySelector("th") && [only, el].find((top) => headsColumnsOf(top, top === el ? only : el));
    if (kind === "table" && last?.kind === "table" && (heading || isPartOf(last, el))) {
      if (heading) last.heading = heading;
      last.parts.push(el);
      last.root = closest(last.root, (at) => at.contains(el)) ?? last.root;
    } else last = { root: el, parts: [el], kind };
    tables.set(el, last);
  }
  return tables;
}

export const tablesByPart = () => (look.structure.tables ??= findTablesByPart());
export const tablesOnPage = () => [...new Set(tablesByPart().values())];

/** The table that `el` is in, or is a part of. @param {Element} el */
export function tableAround(el) {
  const part = closest(el, (at) => at.matches(TABLES) && tablesByPart().has(at));
  return part && (tablesByPart().get(part) ?? null);
}

/** Whether its cells are columns of data. Other tables set out a form, or a page. @param {Table} table */
export function holdsData(table) {
  return (table.holdsData ??= looksLikeData(table));
}

/** @param {Table} table */
function looksLikeData({ parts, kind }) {
  const [table] = parts;
  if (kind === "grid" || parts.length > 1 || !(table instanceof HTMLTableElement) || table.matches("[role=grid]"))
    return true;
  if (table.querySelector("table") || /presentation|none/.test(table.role ?? "")) return false;
  const rows = Array.from({ length: Math.min(table.rows.length, JUDGED_ROWS) }, (_, at) => table.rows[at]);
  if (rows.slice(0, 2).some((row) => row.querySelectorAll("th").length > 1)) return true;
  const isGap = (/** @type {HTMLTableCellElement} */ cell) =>
    cell.rowSpan > 1 ||
    cell.colSpan > 1 ||
    (!cell.textContent?.trim() && !cell.querySelector(`img,${NESTED_CONTROLS}`));
  const withFields = rows.filter((row) => row.querySelector("input[type=text],input:not([type]),select,textarea"));
  const isForm = withFields.length > rows.length / 2;
  const isWide = rows.filter((row) => row.cells.length > 2).length > 1;
  return !isForm && isWide && rows.some((row) => [...row.cells].some(isGap));
}
