// What a table's cells and headings say.

import { classOf, leafText, styleOf } from "../facts/dom.js";
import { iconNameIn } from "../facts/icon-names.js";
import { TEXT_FIELDS, TOGGLES, isEditable } from "../facts/kinds.js";
import { ownNameOf } from "../facts/name.js";
import { joinHeadings } from "../facts/spans.js";
import { squeeze, withoutGlyphs } from "../facts/strings.js";
import { textOf } from "../facts/text.js";
import { shownValue } from "../facts/value.js";
import { hasBox, isSeen } from "../facts/visible.js";
import { ICON_FONT, LOADING_SELECTOR } from "../facts/vocabulary.js";
import { checkedState } from "./chosen.js";
import { iconNameOf } from "./icon.js";
import { layoutOf, tableRowOf } from "./table-layout.js";
import { tableAround } from "./table.js";

/** @import {TableRow} from "./table-layout.js" */
/** @import {Table} from "./table.js" */

/** How a cell says that its box is ticked, or not. */
const TICKS = { true: "yes", false: "no", mixed: "mixed" };

/** A field's value is a part of its cell's text. @param {Element} el */
export const valueInCell = (el) =>
  el.matches(`select,${TEXT_FIELDS}`) && !isEditable(el) ? ` ${shownValue(el)} ` : null;

/** What would read as another value without a mark: "10³" as 103, and a struck-out price as a part of the new one. @param {Element} el */
function inCell(el) {
  const text = el.firstElementChild ? "" : (el.textContent ?? "").trim();
  if (el.localName === "sup" && /^[-−+]?\d+$/.test(text)) return `^${text}`;
  if (el.matches("del,s,strike") && text) return ` ~~${text}~~ `;
  const isIconWord = /^[a-z]+(?:_[a-z]+)*$/.test(text) && ICON_FONT.test(styleOf(el).fontFamily);
  return isIconWord ? "" : valueInCell(el);
}

/** @param {Element} cell */
export function textOfCell(cell) {
  const isPlain = leafText(cell) !== null && styleOf(cell).whiteSpaceCollapse === "collapse";
  const lines = isPlain
    ? [cell.textContent ?? ""]
    : textOf(cell, { instead: (el) => (el === cell ? null : inCell(el)) }).split("\n");
  return lines
    .map((line) => squeeze(withoutGlyphs(line)))
    .filter(Boolean)
    .join("\n");
}

/** What a cell without text shows: a checkbox's state, a bar's value, or an icon's name. An icon that is a button is no data. @param {Element} cell */
function signInCell(cell) {
  const toggle = cell.querySelector(TOGGLES);
  if (toggle) return TICKS[`${checkedState(toggle)}`];
  const gauge = cell.querySelector("progress[value],meter,[role=progressbar][aria-valuenow],[role=meter]");
  if (gauge) return gauge.getAttribute("aria-valuenow") ?? gauge.getAttribute("value") ?? "";
  const icon = [...cell.querySelectorAll("img,svg,i,span,[role=img]")].find(
    (el) => hasBox(el) && !cell.contains(el.closest("a[href],button,[role=button]")),
  );
  if (!icon || icon.matches(LOADING_SELECTOR)) return "";
  const source = icon.querySelector("img,svg,i,[role=img]") ?? icon;
  const declared = ownNameOf(icon, "img") || ownNameOf(source, "img") || squeeze(withoutGlyphs(cell.textContent ?? ""));
  return declared || (source.matches("span") ? iconNameIn(classOf(source), true) : iconNameOf(source));
}

/**
 * A cell that spans rows is repeated, and so is a heading that spans columns. A box or an icon counts only under a
 * heading: without one, it selects or moves its row.
 * @param {TableRow} row @param {string[]} columns
 */
export function textsOfRow({ cells, isHeading }, columns = []) {
  return cells.map(({ content, isFromLeft }, at) => {
    if (isFromLeft && !isHeading) return "";
    return textOfCell(content) || (columns[at] && !isHeading && content.firstElementChild ? signInCell(content) : "");
  });
}

/** The addresses that a cell's links lead to, a line for each. @param {Element} cell */
export function linksIn(cell) {
  const links = [cell, ...cell.querySelectorAll("a[href]")].filter(
    (el) => el instanceof HTMLAnchorElement && isSeen(el),
  );
  const addresses = /** @type {HTMLAnchorElement[]} */ (links).filter(
    (el) => /^(https?|mailto|tel):/.test(el.href) && el.getAttribute("href") !== "#",
  );
  return [...new Set(addresses.map((el) => el.href))].join("\n");
}

/** @param {Table} table */
export function columnsOf(table) {
  const layout = layoutOf(table);
  return (layout.columns ??= joinHeadings(layout.rows.filter((row) => row.isHeading).map((row) => textsOfRow(row))));
}

/** The name of the column that a cell is in. @param {Element} cell */
export function headingOver(cell) {
  const table = tableAround(cell);
  const row = tableRowOf(cell.closest("tr,[role=row]") ?? cell);
  const at = row && !row.isHeading ? row.cells.findIndex((each) => each?.content === cell) : -1;
  return (table && columnsOf(table)[at]) ?? "";
}
