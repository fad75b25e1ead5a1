// Finds what to click in a calendar to reach a day. The engine clicks, and reads the date back from its field.

import { writtenElement } from "../act/ladder.js";
import { MONTHS_A_YEAR, dayOf, monthIn, placeOfDay } from "../facts/dates.js";
import { ancestorsOf, closest, ownText, queryAll, styleOf } from "../facts/dom.js";
import { looksDisabled } from "../facts/enabled.js";
import { floats, isBeside } from "../facts/geometry.js";
import { isNativeField } from "../facts/kinds.js";
import { hasBox, isSeen } from "../facts/visible.js";
import { CONFIRMS_DATE } from "../facts/vocabulary.js";
import { calendarAround } from "../model/calendar.js";
import { element, idOf } from "../model/identity.js";
import { pointerListeners } from "../watch/listeners.js";

/** @import {Calendar} from "../model/calendar.js" */

/** In pixels. A field's calendar opens this near it, and an arrow is no larger. */
const REACH = 120;
const MAX_ARROW_SIZE = 60;
/** The one day that every month has, and no calendar shows twice. */
const TELLING_DAY = 15;
/** Two months' panels, and the inputs of a range, share a box at most this many levels up. */
const SHARED_LEVELS = 3;
/** Arrows for years and months, both ways. */
const ALL_ARROWS = 4;

/** The months on show near a field, from the left. @param {Element} field */
function calendarsNear(field) {
  const middles = queryAll("td,div,span,a,button,li,em,abbr,time").filter(
    (el) => dayOf(ownText(el)) === TELLING_DAY && isSeen(el),
  );
  const calendars = new Map(middles.flatMap((el) => calendarAround(el) ?? []).map((each) => [each.box, each]));
  const isNear = (/** @type {Element} */ box) => isBeside(closest(box, floats) ?? box, field, REACH);
  return [...calendars.values()].filter(({ box }) => isNear(box) && monthIn(calendars.get(box)?.title ?? "") !== null);
}

/** What holds the calendars and their buttons, and nothing of the page. @param {Calendar[]} calendars @param {Element} field */
function popupOf(calendars, field) {
  const around = [calendars[0].box, ...ancestorsOf(calendars[0].box, SHARED_LEVELS * 2)].filter(
    (at) => !at.contains(field),
  );
  return around.findLast(floats) ?? around.at(-1) ?? calendars[0].box;
}

/** The wordless buttons on the line of a calendar's title, from the left. @param {Element} popup @param {Calendar} calendar */
function arrowsOf(popup, { heads }) {
  const line = heads[0]?.getBoundingClientRect();
  const isArrow = (/** @type {Element} */ el) => {
    const box = el.getBoundingClientRect();
    const isOnLine =
      !!line && box.top < line.bottom && box.bottom > line.top && Math.max(box.width, box.height) < MAX_ARROW_SIZE;
    const takesPress =
      el.matches("button,a,[role=button]") || styleOf(el).cursor === "pointer" || pointerListeners.has(el);
    return isOnLine && takesPress && isSeen(el) && !heads.some((head) => el.contains(head) || head.contains(el));
  };
  const all = [...popup.querySelectorAll("*")].filter(isArrow);
  const outermost = all.filter((el) => !all.some((other) => other !== el && other.contains(el)));
  // The steppers of a year's input lie over it.
  const apart = outermost.filter((el) => !heads.some((head) => head.matches("input") && isBeside(el, head, -1)));
  return apart.sort((a, b) => a.getBoundingClientRect().left - b.getBoundingClientRect().left);
}

/** @param {{id: number, year: number, month: number, day: number}} request */
export function calendarStep({ id, year, month, day }) {
  const field = writtenElement(id) ?? element(id);
  const calendars = calendarsNear(field);
  if (!calendars.length) return "closed";
  const distances = calendars.map(({ title }) => year * MONTHS_A_YEAR + month - 1 - (monthIn(title) ?? 0));
  const shown = calendars[distances.indexOf(0)];
  if (shown) {
    const el =
      shown.days[
        placeOfDay(
          shown.days.map((each) => dayOf(ownText(each))),
          day,
        )
      ];
    return !el || looksDisabled(el) || looksDisabled(el.closest("td") ?? el) ? "refused" : { day: idOf(el) };
  }
  const distance = distances.reduce((a, b) => (Math.abs(b) < Math.abs(a) ? b : a));
  const arrows = arrowsOf(popupOf(calendars, field), calendars[0]);
  // Of four, the outer ones turn a year. A guess: the engine sees whether the month has come nearer.
  const inward = arrows.length >= ALL_ARROWS && Math.abs(distance) < MONTHS_A_YEAR ? 1 : 0;
  const ends = arrows.length % 2 ? arrows.slice(1) : arrows;
  const arrow = ends.length > 1 ? ends.at(distance < 0 ? inward : -1 - inward) : undefined;
  return arrow ? { turn: { arrow: idOf(arrow), monthsAway: Math.abs(distance) } } : "noArrow";
}

/** @param {{id: number}} request */
export function calendarConfirmation({ id }) {
  const field = writtenElement(id);
  const calendars = field ? calendarsNear(field) : [];
  const parts = field && calendars.length ? [...popupOf(calendars, field).querySelectorAll("*")] : [];
  const button = parts.find((el) => CONFIRMS_DATE.test(ownText(el)) && isSeen(el) && !looksDisabled(el));
  return button ? idOf(button) : null;
}

/** @param {{id: number, count: number}} request */
export function readDates({ id, count }) {
  const field = writtenElement(id);
  if (!isNativeField(field)) return null;
  const inputsIn = (/** @type {Element} */ box) => [...box.querySelectorAll("input")].filter(hasBox);
  const pair =
    count > 1
      ? ancestorsOf(field, SHARED_LEVELS)
          .map(inputsIn)
          .find((inputs) => inputs.length === 2)
      : null;
  const holdsBoth = (field.value.match(/\d{4}/g)?.length ?? 0) > 1;
  return pair && !holdsBoth ? pair.map(({ value }) => value).join(" ~ ") : field.value;
}
