// The list beside a table that sets how many rows a page has.

import { ROWS_PER_PAGE } from "../facts/vocabulary.js";
import { idOf } from "./identity.js";
import { nameOf } from "./label.js";

/** @import {Line} from "./surroundings.js" */

/** A longer page takes as long to draw as its parts take to turn. */
const MAX_PAGE_SIZE = 1000;
/** In pixels. */
const REACH = 160;

/** @param {HTMLOptionElement} option */
const sizeOf = ({ text, disabled }) => (disabled ? 0 : Number(/^\D*(\d+)\D*$/.exec(text)?.[1] ?? 0));

/**
 * Any other list of numbers might be a quantity, so this one must say what it is, and stand at the size on show.
 * @param {Line[]} lines @param {number} shown how many rows the table shows
 */
export function pageSizeAmong(lines, shown) {
  for (const { tokens } of lines.filter(({ gap }) => gap < REACH)) {
    for (const [at, { el }] of tokens.entries()) {
      if (!(el instanceof HTMLSelectElement) || el.multiple || el.disabled || !el.selectedOptions.length) continue;
      const [current] = el.selectedOptions;
      const words = [nameOf(el, "combobox"), current.text, tokens[at - 1]?.text, tokens[at + 1]?.text];
      const [largest] = [...el.options]
        .filter((option) => sizeOf(option) <= MAX_PAGE_SIZE)
        .sort((a, b) => sizeOf(b) - sizeOf(a));
      if (sizeOf(current) === shown && sizeOf(largest) > shown && words.some((text) => ROWS_PER_PAGE.test(text ?? "")))
        return { id: idOf(el), value: current.value, largest: largest.value };
    }
  }
  return null;
}

/** The same list once the table has been drawn anew. @param {Line[]} lines @param {string[]} values that it has */
export function sizeListAmong(lines, values) {
  const hasAll = (/** @type {Element} */ el) =>
    el instanceof HTMLSelectElement &&
    values.every((value) => [...el.options].some((option) => option.value === value));
  return (
    lines
      .filter(({ gap }) => gap < REACH)
      .flatMap(({ tokens }) => tokens)
      .find(({ el }) => hasAll(el))?.el ?? null
  );
}
