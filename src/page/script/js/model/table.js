// Which tables a page has. One table may be drawn in several parts: a heading that stays in view, and pinned columns.
// The snapshot, the `table` tool, `within` and the names of fields all ask here and in `table-layout.js`.

import { closest, parentOf, queryAll } from "../facts/dom.js";
import { floats, isBeside } from "../facts/geometry.js";
import { NESTED_CONTROLS } from "../facts/kinds.js";
import { isRendered, isSeen } from "../facts/visible.js";
import { look } from "../watch/look.js";
import { usesShadowRoots } from "../watch/mutations.js";

/**
 * @typedef {object} Table
 * @property {Element} root holds all of its parts
 * @property {Element[]} parts
 * @property {"table" | "grid"} kind a grid is made of roles, and may keep its rows in any order
 */

export const GRIDS = "[role=grid],[role=treegrid],[role=table]";
export const TABLES = `table,${GRIDS}`;
/** In pixels. Parts whose tops differ by less are level, and those that are less apart touch. */
const LEVEL = 3;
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
    if (!isRendered(el) || isInGrid || isLayout(el)) continue;
    const kind = el instanceof HTMLTableElement && !el.hasAttribute("aria-rowcount") ? "table" : "grid";
    if (kind === "table" && last?.kind === "table" && isPartOf(last, el)) {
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
export function holdsData({ parts, kind }) {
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
