// Reads what a page says of a table's size: "11–20 of 50", "Page 2 of 5", "共 50 条".

import {
  CHINESE_PAGES,
  CUT_AFTER,
  NO_PAGER,
  NO_TOTAL_AFTER,
  NO_TOTAL_BEFORE,
  PAGE_WORD,
  PART_OF_WHOLE,
  RANGE_TO,
  ROW_NOUNS,
  ROWS_MISSING,
  TICKED_ROWS,
  TOTAL_LEAD,
} from "./vocabulary.js";

/** @typedef {{from?: number, to?: number, total?: number, page?: number, pages?: number}} Counts rows and pages count from 1 */

const NUMBER = "(\\d{1,3}(?:[,.\\u00a0\\u202f]\\d{3})+|\\d+)";
/** Not a piece of a date, a time or an amount. */
const WHOLE = `(?<![\\d.,:/$€¥£-])${NUMBER}(?![\\d%]|[.,:]\\d)`;
const RANGE = new RegExp(`${WHOLE} ?(?:[-–—~～〜]|${RANGE_TO}) ?${NUMBER}(?![\\d-])`, "gi");
/** Between a range and its total stand a few words at most. */
const TOTAL_AFTER = new RegExp(`^[^\\d]{1,16}${NUMBER}(?![\\d%]|[.,:]\\d| ?/)`);
const TOTAL_BEFORE = new RegExp(`${WHOLE}[^\\d]{1,12}$`);
const PART_OF = new RegExp(`${WHOLE} ?${PART_OF_WHOLE} ?${NUMBER}(?![\\d/]|[.,:]\\d)`, "i");
const NOUN_TOTAL = new RegExp(`(?<!${NO_TOTAL_BEFORE} ?)${WHOLE} ?${ROW_NOUNS}(?!\\w| ?${NO_TOTAL_AFTER})`, "i");
const LED_TOTAL = new RegExp(`${TOTAL_LEAD} ?${WHOLE}(?! ?${PAGE_WORD.source})`, "i");

/** @param {string | undefined} digits */
const toCount = (digits) => Number(digits?.replace(/\D/g, "") ?? NaN);

/** @param {string} text @param {number} shown @returns {Counts | null} */
function rangeIn(text, shown) {
  for (const found of text.matchAll(RANGE)) {
    const [from, to] = found.slice(1).map(toCount);
    const after = text.slice(found.index + found[0].length);
    const total = [TOTAL_AFTER.exec(after), TOTAL_BEFORE.exec(text.slice(0, found.index))]
      .map((each) => toCount(each?.[1]))
      .find((count) => count >= from);
    if (from < 1 || from > to || /^0/.test(found[1])) continue;
    const agrees = Math.min(to, total ?? to) - from + 1 === shown;
    const saysOf = new RegExp(`^ ?(?:\\p{L}+ )?${PART_OF_WHOLE}`, "iu").test(after);
    if (total !== undefined && (agrees || saysOf)) return { from, to: Math.min(to, total), total };
    if (agrees && saysOf) return { from, to };
  }
  return null;
}

/**
 * @param {string} text one line beside the table
 * @param {number} shown how many rows the table shows
 * @param {boolean} isPager the line has a pager's buttons, so that its bare numbers are about the table too
 * @returns {Counts}
 */
export function countsIn(text, shown, isPager) {
  if (NO_PAGER.test(text)) return {};
  const range = rangeIn(text, shown);
  /** @type {Counts} */
  const counts = { ...range };
  const rest = range ? text.replace(RANGE, "…") : text;
  const [part, whole] = (CHINESE_PAGES.exec(rest) ?? PART_OF.exec(rest) ?? []).slice(1).map(toCount);
  if (part >= 1 && part <= whole && !TICKED_ROWS.test(rest)) {
    if (PAGE_WORD.test(rest) || (isPager && (part !== shown || rest.includes("/"))))
      Object.assign(counts, { page: part, pages: whole });
    else if (part === shown) counts.total ??= whole;
  }
  const total = toCount(
    (NOUN_TOTAL.exec(rest) ?? (isPager || /\p{Script=Han}/u.test(rest) ? LED_TOTAL.exec(rest) : null))?.[1],
  );
  if (total >= shown) counts.total ??= total;
  return counts;
}

/** After how many rows a notice says that a list is cut off: 0 where it says that some are missing anyway. @param {string} text */
export function limitIn(text) {
  const limit = CUT_AFTER.exec(text)?.slice(1).find(Boolean);
  if (ROWS_MISSING.test(text)) return 0;
  return limit ? toCount(limit) : null;
}
