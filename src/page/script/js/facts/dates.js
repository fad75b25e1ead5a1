// Pure functions on the texts of a calendar.

import { CHINESE_MONTH, MONTHS } from "./vocabulary.js";

const LAST_DAY = 31;
/** Every month has these. */
const COMMON_DAYS = 28;
/** Longer texts are no day, and no calendar's title. */
const MAX_DAY_CHARS = 50;
const MAX_TITLE_CHARS = 30;

/** @param {string} text */
export const hasYear = (text) => /(?<!\d)(?:19|20|21)\d\d(?!\d)/.test(text);

/** The day that a cell's text is: "17", or "17" with a second line such as a lunar date. 0 for any other. @param {string} text */
export function dayOf(text) {
  const day = Number(/^\s*(\d\d?)(?:日|\s+\D|\s*$)/.exec(text)?.[1]);
  return text.length < MAX_DAY_CHARS && day <= LAST_DAY ? day : 0;
}

/** @param {number[]} days */
export function coversMonth(days) {
  const present = new Set(days);
  return Array.from({ length: COMMON_DAYS }, (_, at) => at + 1).every((day) => present.has(day));
}

/** Whether a text may be a calendar's title, or a part of it. @param {string} text */
export function namesMonth(text) {
  const lower = text.toLowerCase();
  const isMonth = CHINESE_MONTH.test(lower) || MONTHS.some((month) => lower.startsWith(month));
  return text.length < MAX_TITLE_CHARS && (hasYear(text) || isMonth);
}
