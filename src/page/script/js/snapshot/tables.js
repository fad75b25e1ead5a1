// The lines of a table of data, whose rows keep their columns: "A-1 | | 5". The table's model says what is where.

import { styleOf } from "../facts/dom.js";
import { looksDisabled } from "../facts/enabled.js";
import { isEditable } from "../facts/kinds.js";
import { ownNameOf } from "../facts/name.js";
import { roleOf } from "../facts/role.js";
import { quote, shorten } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { columnsOf } from "../model/cell.js";
import { remember } from "../model/identity.js";
import { layoutOf } from "../model/table-layout.js";
import { numberLookalikes } from "./clickables.js";
import { isBareIcon, newItem, refsAmong } from "./item.js";
import { statesOf } from "./states.js";

/** @import {Cell, TableRow} from "../model/table-layout.js" */
/** @import {Table} from "../model/table.js" */
/** @import {Item} from "../watch/walk.js" */

/** @typedef {{items: Item[], isActionable: boolean}} WalkedCell */
/** @typedef {{rows: Map<Element, {item: Item, isClickable: boolean}>, cells: Map<Element, WalkedCell>}} WalkedTable */

/** As much of a link's name, of a cell that is repeated from above, and of a column's name as a row shows. */
const SHOWN = { link: 60, repeated: 40, column: 30 };
/** @type {WalkedCell} */
const UNSEEN_CELL = { items: [], isActionable: false };

/** Whether a person can edit or choose a cell, and not only what is in it. @param {Element} el @param {boolean} isClickable */
export function isActionableCell(el, isClickable) {
  if (isClickable || isEditable(el) || /^(text|cell)$/.test(styleOf(el).cursor)) return true;
  return !el.matches("th,[role=columnheader]") && !!el.closest("[role=grid],[role=treegrid]");
}

/** Links and drawn controls are content too, and what appears only on hover is not. @param {Item} item @returns {string} */
function textOfItem({ role, name, states, el, children }) {
  if (role === "text") return name;
  if (states.includes(" on-hover") || !/^(link|generic|listitem|heading)$/.test(role)) return "";
  return shorten((el.ariaLabel && lineOf(el)) || name, SHOWN.link) || cellText(children);
}

/** @param {Item[]} items @returns {string} */
const cellText = (items) =>
  items
    .map(textOfItem)
    .filter((text) => text && text !== "|")
    .join(" ")
    .replaceAll("|", "¦");

/** @param {Element} el */
function roleOfCell(el) {
  if (el.matches("th")) return "columnheader";
  return roleOf(el) === "cell" && el.closest("[role=grid],[role=treegrid]") ? "gridcell" : roleOf(el);
}

/** Gives a cell that can be acted on its own line, unless a control fills it. @param {Element} el @param {WalkedCell} cell @param {string} column @returns {Item[]} */
function linesOfCell(el, { items, isActionable }, column) {
  const isInert = isActionable && looksDisabled(el);
  const others = items.filter((item) => item.role !== "text" && !(isInert && item.role === "generic"));
  if (!isActionable) return others;
  const text = cellText(items);
  const isFilledByControl = others.length === items.length && refsAmong(others).some((item) => !isBareIcon(item));
  const isSortButton =
    el.matches("th") && others.length === 1 && others[0].role === "button" && others[0].name.includes(text);
  if (isFilledByControl || isSortButton) return others;
  const role = roleOfCell(el);
  const item = newItem(role, ownNameOf(el, "generic") || text, el, statesOf(el, role, true));
  if (column && role !== "columnheader") item.states += ` column=${quote(shorten(column, SHOWN.column))}`;
  item.id = remember(el, role, item.name);
  item.children = others.filter((other) => !isBareIcon(other));
  // Callers may know it as a `generic` that is named by its text.
  item.aliases = [text];
  return [item];
}

/** A cell that spans is repeated below, and holds its place to the right. @param {Table} table @param {TableRow} row @param {WalkedTable} walked */
function lineOfRow(table, row, walked) {
  const parts = row.parts.flatMap((part) => walked.rows.get(part) ?? []);
  const item = walked.rows.get(row.el)?.item ?? parts[0]?.item;
  if (!item) return null;
  const walkedCell = (/** @type {Cell} */ cell) => walked.cells.get(cell.content) ?? UNSEEN_CELL;
  const isOwn = (/** @type {Cell} */ cell) => !cell.isFromAbove && !cell.isFromLeft;
  const own = row.cells.filter(isOwn).map(walkedCell);
  const isPartlyActionable = own.some((cell) => !cell.isActionable);
  /** @type {string[]} */
  const texts = [];
  item.children = parts.flatMap((part) => part.item.children);
  row.cells.forEach((cell, at) => {
    const text = cell.isFromLeft ? "" : cellText(walkedCell(cell).items);
    texts.push(cell.isFromAbove ? shorten(text, SHOWN.repeated) : text);
    if (!isOwn(cell)) return;
    const needsColumn = walkedCell(cell).isActionable && !row.isHeading && (isPartlyActionable || !text);
    item.children.push(...linesOfCell(cell.content, walkedCell(cell), needsColumn ? (columnsOf(table)[at] ?? "") : ""));
  });
  const joined = texts.some(Boolean) ? texts.join(" | ").replace(/ {2,}/g, " ").trim() : "";
  item.name = own.length === 1 ? cellText(own[0].items) : joined;
  const plain = own.flatMap((cell) => cell.items.filter((inner) => inner.role === "text").map((inner) => inner.name));
  item.aliases = [plain.join(" "), ownNameOf(item.el, "row")];
  numberLookalikes(item.children);
  if (parts.some((part) => part.isClickable) || item.children.some((child) => child.id))
    item.id = remember(item.el, "row", item.name);
  return item;
}

/** The part in whose place the whole table is told: the body, and not a heading or a pinned column. @param {Table} table */
export function mainPartOf(table) {
  if (table.parts.length === 1) return table.parts[0];
  const last = layoutOf(table).rows.at(-1);
  return table.parts.find((part) => part.contains(last?.el ?? null)) ?? table.parts[0];
}

/** Puts the rows that a walk gathered into their table's item. @param {Item} item @param {Table} table @param {WalkedTable} walked */
export function layOutTable(item, table, walked) {
  const { rows } = layoutOf(table);
  const lines = rows.flatMap((row) => lineOfRow(table, row, walked) ?? []);
  const laidOut = new Set(rows.flatMap((row) => row.parts));
  const withoutCells = [...walked.rows].flatMap(([el, row]) => (laidOut.has(el) ? [] : row.item));
  item.children = [
    ...[...lines, ...withoutCells].filter((line) => line.name || line.children.length),
    ...item.children.filter((child) => !isBareIcon(child) || child.states.includes(" scrollable")),
  ];
  const declared = Number(item.el.getAttribute("aria-rowcount"));
  const headings = rows.filter((row) => row.isHeading).length;
  const shown = rows.length - headings;
  if (declared < 0) item.states += ` rows=unknown shown=${shown}`;
  else if (declared > rows.length) item.states += ` rows=${declared - headings} shown=${shown}`;
}
