// Lays cells out by the columns and rows that they span. It knows nothing of the page.

import { squeeze } from "./strings.js";

/**
 * @template T
 * @typedef {object} Spanning
 * @property {T} content
 * @property {number} columns
 * @property {number} rows 0 for the rest of its group
 * @property {number} column where it says that it begins, from 1; 0 where it does not say
 */
/**
 * @template T
 * @typedef {object} Placed
 * @property {T} content
 * @property {boolean} isFromLeft it began in an earlier column
 * @property {boolean} isFromAbove it began in an earlier row
 */

export const MAX_COLUMNS = 500;

/**
 * The rows of one group, such as a table's body, each as a list by column. A list has gaps where no cell is.
 * @template T @param {Spanning<T>[][]} rows @returns {Placed<T>[][]}
 */
export function placeCells(rows) {
  /** @type {{cell: Placed<T>, rowsLeft: number}[]} */
  const above = [];
  return rows.map((cells) => {
    /** @type {Placed<T>[]} */
    const placed = [];
    above.forEach((span, at) => {
      if (span.rowsLeft-- > 0) placed[at] = { ...span.cell, isFromAbove: true };
    });
    let at = 0;
    for (const { content, columns, rows: height, column } of cells) {
      if (column) at = column - 1;
      else while (at in placed) at++;
      for (let n = 0; n < columns && at < MAX_COLUMNS; n++, at++) {
        placed[at] = { content, isFromLeft: n > 0, isFromAbove: false };
        if (height !== 1) above[at] = { cell: placed[at], rowsLeft: height ? height - 1 : Infinity };
      }
    }
    return placed;
  });
}

/** Joins stacked headings as "Fall / Rain". @param {string[][]} headings from the top */
export function joinHeadings(headings) {
  const width = Math.max(0, ...headings.map((cells) => cells.length));
  return Array.from({ length: width }, (_, at) =>
    [...new Set(headings.map((cells) => squeeze(cells[at] ?? "")).filter(Boolean))].join(" / "),
  );
}
