// What a table's cells and headings say.

import { leafText, styleOf } from "../facts/dom.js";
import { TEXT_FIELDS, isEditable } from "../facts/kinds.js";
import { joinHeadings } from "../facts/spans.js";
import { squeeze, withoutGlyphs } from "../facts/strings.js";
import { textOf } from "../facts/text.js";
import { shownValue } from "../facts/value.js";
import { layoutOf } from "./table-layout.js";

/** @import {TableRow} from "./table-layout.js" */
/** @import {Table} from "./table.js" */

/** A field's value is a part of its cell's text. @param {Element} el */
const valueInCell = (el) => (el.matches(`select,${TEXT_FIELDS}`) && !isEditable(el) ? ` ${shownValue(el)} ` : null);

/** @param {Element} cell */
export function textOfCell(cell) {
  const text = cell.firstElementChild ? textOf(cell, { instead: valueInCell }) : (leafText(cell) ?? textOf(cell));
  const lines = cell.firstElementChild || styleOf(cell).whiteSpaceCollapse !== "collapse" ? text.split("\n") : [text];
  return lines
    .map((line) => squeeze(withoutGlyphs(line)))
    .filter(Boolean)
    .join("\n");
}

/** A cell that spans rows is repeated, and so is a heading that spans columns. @param {TableRow} row */
export const textsOfRow = ({ cells, isHeading }) =>
  cells.map(({ content, isFromLeft }) => (isFromLeft && !isHeading ? "" : textOfCell(content)));

/** @param {Table} table */
export function columnsOf(table) {
  const layout = layoutOf(table);
  return (layout.columns ??= joinHeadings(layout.rows.filter((row) => row.isHeading).map(textsOfRow)));
}
