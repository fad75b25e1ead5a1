// Calendars: a month's days under a title that names it.

import { coversMonth, dayOf, hasYear, namesMonth } from "../facts/dates.js";
import { ancestorsOf, classOf, closest, elementsIn, flatText, ownText } from "../facts/dom.js";
import { floats } from "../facts/geometry.js";
import { hasWords } from "../facts/strings.js";
import { shownValue } from "../facts/value.js";
import { clipsAway, isRendered } from "../facts/visible.js";
import { OTHER_MONTH_CLASS } from "../facts/vocabulary.js";

/** @typedef {{box: Element, title: string, days: Element[], heads: Element[]}} Calendar `heads` hold its title */

/** A day lies at most this deep in its calendar. */
const MAX_CALENDAR_DEPTH = 9;
/** Two months side by side have fewer days than this, and any calendar less text. */
const MAX_DAYS = 100;
const MAX_CALENDAR_CHARS = 3000;

/** The elements that hold a piece of text of their own, in order. @param {Element} box */
const textHoldersIn = (box) =>
  elementsIn(box).filter((el) => (el.matches("select,input") || ownText(el)) && isRendered(el) && !clipsAway(el));

/** @param {Element} el */
const textOfHolder = (el) => (el.matches("select,input") ? (shownValue(el) ?? "") : ownText(el));

/** @param {Element} box @returns {Calendar | null} */
export function calendarIn(box) {
  if (flatText(box).length > MAX_CALENDAR_CHARS) return null;
  const holders = textHoldersIn(box);
  // In a title such as 2026 - 09, the month looks like a day.
  const worded = holders.filter((el) => hasWords(textOfHolder(el)));
  const afterYear = worded.findIndex((el) => /^\d{4}$/.test(textOfHolder(el))) + 1;
  const isDay = (/** @type {Element | undefined} */ el) => !!el && !el.matches("select,input") && !!dayOf(ownText(el));
  const month = afterYear && isDay(worded[afterYear]) && !isDay(worded[afterYear + 1]) ? worded[afterYear] : null;
  const days = holders.filter((el) => el !== month && isDay(el));
  if (days.length > MAX_DAYS || !coversMonth(days.map((el) => dayOf(ownText(el))))) return null;
  const heads = holders.slice(0, holders.indexOf(days[0])).filter((el) => el === month || namesMonth(textOfHolder(el)));
  const named = heads.map(textOfHolder);
  const middle = days[days.length >> 1].closest("[title],[aria-label]");
  const dated = [middle?.getAttribute("title"), middle?.ariaLabel].find((text) => text && hasYear(text));
  const title = named.join(" ") || (box.querySelector("button") && dated);
  return title ? { box, title, days, heads } : null;
}

/** The calendar that `el` is a day of. @param {Element} el */
export function calendarAround(el) {
  // Its days may each say their date, in a box that lacks the title and its arrows.
  let untitled = null;
  for (const box of ancestorsOf(el, MAX_CALENDAR_DEPTH)) {
    const calendar = box.matches("body,html") ? null : calendarIn(box);
    if (calendar?.heads.length) return calendar;
    untitled ??= calendar;
    if (untitled && floats(box)) break;
  }
  return untitled;
}

/** @param {Element} el */
export const isOfOtherMonth = (el) => !!closest(el, (at) => OTHER_MONTH_CLASS.test(classOf(at)));
