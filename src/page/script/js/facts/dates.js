// Pure functions on the texts of a calendar.

import { CHINESE_MONTHS, COUNTED_MONTH, DATE_UNITS, MONTHS } from "./vocabulary.js";

const LAST_DAY = 31;
/** Every month has these. */
const COMMON_DAYS = 28;
/** Longer texts are no day, and no calendar's title. */
const MAX_DAY_CHARS = 50;
const MAX_TITLE_CHARS = 30;
const DAY = new RegExp(`^\\s*(\\d\\d?)(?:[${DATE_UNITS.day}]|\\s+[^\\d\\s${DATE_UNITS.month}]|\\s*$)`);
const IN_FIGURES = new RegExp(
  `^\\s*(\\d{1,4})[-/.${DATE_UNITS.year}] ?(\\d\\d?)[-/.${DATE_UNITS.month}] ?(\\d{1,4})[${DATE_UNITS.day}]?(?:[ T](\\d\\d?)(:.*))?\\s*$`,
);

/** @param {string} text */
export const hasYear = (text) => /(?<!\d)(?:19|20|21)\d\d(?!\d)/.test(text);

/** The day that a cell's text is: "17", or "17" with a second line such as a lunar date. 0 for any other. @param {string} text */
export function dayOf(text) {
  const day = Number(DAY.exec(text)?.[1]);
  return text.length < MAX_DAY_CHARS && day <= LAST_DAY ? day : 0;
}

/** @param {number[]} days */
export function coversMonth(days) {
  const present = new Set(days);
  return Array.from({ length: COMMON_DAYS }, (_, at) => at + 1).every((day) => present.has(day));
}

/** Whether a text may be a calendar's title, or a part of it. @param {string} text */
export function namesMonth(text) {
  const isMonth = COUNTED_MONTH.test(text) || MONTHS.some((month) => text.search(month) === 0);
  return text.length < MAX_TITLE_CHARS && (hasYear(text) || isMonth);
}

export const MONTHS_A_YEAR = 12;

/** The month that a calendar's title names, counted from the year 0. Null where it names none. @param {string} title */
export function monthIn(title) {
  const year = /(?<!\d)(?:19|20|21)\d\d(?!\d)/.exec(title)?.[0];
  const rest = title.toLowerCase().replace(year ?? "", " ");
  const month =
    MONTHS.findIndex((name) => name.test(rest)) + 1 ||
    CHINESE_MONTHS.findIndex((name) => name.test(rest)) + 1 ||
    Number(/(?<!\d)\d\d?(?!\d)/.exec(rest)?.[0]);
  return year && month <= MONTHS_A_YEAR ? Number(year) * MONTHS_A_YEAR + month - 1 : null;
}

/** Where a month's own day stands among a calendar's, which begin and end with its neighbours'. @param {number[]} days @param {number} day */
export function placeOfDay(days, day) {
  const at = days.indexOf(1) + day - 1;
  return days.includes(1) && days[at] === day ? at : -1;
}

/** A date in figures as 2026-03-19, with its time. One that can be read in two ways stays as it is. @param {string} text */
export function yearFirst(text) {
  const [, ...parts] = IN_FIGURES.exec(text) ?? [];
  const [first, middle, last] = parts.map(Number);
  const isDayFirst = first > MONTHS_A_YEAR || first === middle;
  if (!hasYear(text) || !parts.length || !(hasYear(parts[0]) || isDayFirst || middle > MONTHS_A_YEAR)) return text;
  const [year, month, day] = hasYear(parts[0])
    ? [first, middle, last]
    : isDayFirst
      ? [last, middle, first]
      : [last, first, middle];
  const padded = (/** @type {number | string} */ number) => String(number).padStart(2, "0");
  const [hour, rest] = parts.slice(-2);
  return `${year}-${padded(month)}-${padded(day)}${hour ? `T${padded(hour)}${rest}` : ""}`;
}

/** A date that can be read in one way, as a placeholder such as "DD/MM/YYYY" asks for it. Any other text stays. @param {string} text @param {string} placeholder */
export function inFormat(text, placeholder) {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(yearFirst(text)) ?? [];
  const format = placeholder.trim().toLowerCase();
  const isFormat = /^(?:yyyy|mm|dd)(?:[-/.](?:yyyy|mm|dd)){2}$/.test(format);
  return year && isFormat ? format.replace("yyyy", year).replace("mm", month).replace("dd", day) : text;
}
