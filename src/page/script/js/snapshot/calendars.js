// Marks the lines of calendars, so that `changes` can tell of one in a single line.

import { dayOf } from "../facts/dates.js";
import { looksDisabled } from "../facts/enabled.js";
import { quoteBriefly, words } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { calendarAround } from "../model/calendar.js";
import { walk } from "../watch/walk.js";

/** @import {Calendar} from "../model/calendar.js" */
/** @import {Item} from "../watch/walk.js" */

/** Calendars are sought around this many lines that say the one day which every month has, and only once. */
const MAX_CANDIDATES = 6;
const TELLING_DAY = /(?<![\d:.])15(?![\d:.])/;
const DAY_ROLES = words("cell gridcell generic button link");

/** @param {Calendar} calendar */
function summaryOf({ title, days }) {
  const isRefused = (/** @type {Element} */ day) => looksDisabled(day) || looksDisabled(day.closest("td") ?? day);
  return `calendar ${quoteBriefly(title)}: ${days.length} days, ${days.filter(isRefused).length} disabled`;
}

/** @param {Item[]} items @param {{box: Element, summary: string}[]} calendars */
function markLines(items, calendars) {
  for (const item of items) {
    const isOwnNews = item.isUrgent || /^(textbox|alert|heading)$/.test(item.role);
    item.calendar = isOwnNews ? undefined : calendars.find(({ box }) => box.contains(item.el))?.summary;
    markLines(item.children, calendars);
  }
}

/** @param {Item[]} items the whole page's */
export function markCalendars(items) {
  const mayBeDay = (/** @type {Item} */ { id, role, name, el }) =>
    id && DAY_ROLES.has(role) && TELLING_DAY.test(name) && TELLING_DAY.test(String(dayOf(lineOf(el))));
  const found = walk.items
    .filter(mayBeDay)
    .slice(-MAX_CANDIDATES)
    .flatMap(({ el }) => calendarAround(el) ?? []);
  if (found.length)
    markLines(
      items,
      found.map((calendar) => ({ box: calendar.box, summary: summaryOf(calendar) })),
    );
}
