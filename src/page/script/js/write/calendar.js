// Finds what to click in a calendar to reach a day. The engine clicks, and reads the date back from its field.

import { takeFocus } from "../act/focus.js";
import { guardKeys } from "../act/guard.js";
import { writtenElement } from "../act/ladder.js";
import { pressBeside } from "../act/list-popups.js";
import { dayOf, monthIn, MONTHS_A_YEAR, placeOfDay } from "../facts/dates.js";
import {
  ancestorsOf,
  classOf,
  closest,
  elementsIn,
  hasFocus,
  isInside,
  ownText,
  queryAll,
  queryIn,
  styleOf,
} from "../facts/dom.js";
import { looksDisabled } from "../facts/enabled.js";
import { floats, isBeside } from "../facts/geometry.js";
import { isNativeField, TEXT_FIELDS } from "../facts/kinds.js";
import { hasFrame } from "../facts/paint.js";
import { Refusal } from "../facts/refusal.js";
import { hasWords } from "../facts/strings.js";
import { shownValue } from "../facts/value.js";
import { hasBox, isSeen } from "../facts/visible.js";
import { CONFIRMS_DATE, DATE_FIELD_CLASS, DATE_PARTS, REMOVES, TURNS } from "../facts/vocabulary.js";
import { calendarAround } from "../model/calendar.js";
import { dateSectionsOf, shownDate } from "../model/date-field.js";
import { element, idOf } from "../model/identity.js";
import { frameOf } from "../model/list.js";
import { probe } from "../model/surface.js";
import { pointerListeners } from "../watch/listeners.js";
import { beginAction } from "../watch/mutations.js";
import { nextFrame } from "../watch/waiting.js";
import { leaveAndReturn } from "./watching.js";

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
/** A field shares a box with its calendar's button at most this many levels up. */
const OPENER_LEVELS = 4;
const DIGITS = { year: 4, month: 2, day: 2 };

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
    (at) => !isInside(field, at),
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
  const all = elementsIn(popup).filter(isArrow);
  const outermost = all.filter((el) => !all.some((other) => other !== el && other.contains(el)));
  // The steppers of a year's input lie over it.
  const apart = outermost.filter((el) => !heads.some((head) => head.matches("input") && isBeside(el, head, -1)));
  return apart.sort((a, b) => a.getBoundingClientRect().left - b.getBoundingClientRect().left);
}

/** The arrows that may turn a calendar by `distance` months, the likeliest first. @param {Element} popup @param {Calendar} calendar @param {number} distance */
function arrowsToTry(popup, calendar, distance) {
  const arrows = arrowsOf(popup, calendar);
  const isFar = Math.abs(distance) >= MONTHS_A_YEAR;
  const turning = (/** @type {RegExp} */ unit) =>
    arrows.filter((el) =>
      [unit, distance < 0 ? TURNS.back : TURNS.on].every((words) =>
        words.test(`${el.ariaLabel} ${el.getAttribute("title")}`),
      ),
    );
  // Of four without names, the outer ones turn a year.
  const ends = arrows.length % 2 ? arrows.slice(1) : arrows;
  const side = distance < 0 ? ends.slice(0, ends.length >> 1) : ends.slice(ends.length >> 1).reverse();
  const byPlace = ends.length >= ALL_ARROWS && !isFar ? side.slice(1) : side;
  const likeliest = [...(isFar ? turning(DATE_PARTS.year) : []), ...turning(DATE_PARTS.month), ...byPlace];
  return likeliest.map((el) => ({ el, place: `arrow ${arrows.indexOf(el)}` }));
}

/** A click on some fields opens nothing: their calendar has a button of its own. @param {Element} field */
function openersOf(field) {
  const parts = ancestorsOf(field, OPENER_LEVELS)
    .filter((box) => box.querySelectorAll(TEXT_FIELDS).length <= 1)
    .flatMap(elementsIn);
  const isOpener = (/** @type {Element} */ el) =>
    el !== field &&
    isBeside(el, field) &&
    isSeen(el) &&
    !hasWords(el.textContent ?? "") &&
    (el.matches("button,[role=button]") || styleOf(el).cursor === "pointer") &&
    !REMOVES.test(`${classOf(el)} ${el.ariaLabel}`);
  return [field, ...parts.filter(isOpener).slice(0, 1)];
}

/** Whether a field that was typed in shows, or says that it has, a calendar. @param {{id: number}} request */
export function hasCalendar({ id }) {
  const field = writtenElement(id);
  if (!field) return false;
  // The halves of a range share a frame, and one is kept only with the other.
  const frame = [field, ...ancestorsOf(field, SHARED_LEVELS)].find(hasFrame);
  if (frame && queryIn(frame, "input").filter(hasBox).length === 2 && frame.clientHeight < MAX_ARROW_SIZE) return false;
  const saysSo = (/** @type {Element} */ el) => el.hasAttribute("aria-haspopup") || DATE_FIELD_CLASS.test(classOf(el));
  const boxes = ancestorsOf(field, OPENER_LEVELS).filter((box) => queryIn(box, TEXT_FIELDS).length === 1);
  return [...openersOf(field), ...boxes].some(saysSo) || calendarsNear(field).length > 0;
}

/**
 * Leaves a field as a click beside it would, which is when many read their date. One that shows no calendar gets the
 * focus back, for an Enter that may follow.
 * @param {{id: number}} request
 */
export async function leaveDateField({ id }) {
  const field = writtenElement(id);
  if (!(field instanceof HTMLInputElement)) return;
  beginAction();
  if (!calendarsNear(field).length && hasFocus(field)) await leaveAndReturn(field);
  await closeCalendar({ id });
}

/** True where one was open. @param {{id: number}} request */
export async function closeCalendar({ id }) {
  const field = writtenElement(id);
  if (!(field instanceof HTMLElement) || !calendarsNear(field).length) return false;
  field.blur();
  await nextFrame();
  if (calendarsNear(field).length) pressBeside(frameOf(field));
  return true;
}

/** Whether the page marks a field's text as no date. @param {{id: number}} request */
export const isDateRefused = ({ id }) => writtenElement(id)?.ariaInvalid === "true";

/**
 * `useless` are the places of the controls that were clicked and brought the day no nearer. The year 0 is any month on show.
 * @param {{id: number, year: number, month: number, day: number, useless: string[]}} request
 */
export function calendarStep({ id, year, month, day, useless }) {
  const untried = (/** @type {{el: Element, place: string}[]} */ controls) => {
    const control = controls.find(({ place }) => !useless.includes(place));
    return control ? { id: idOf(control.el), place: control.place } : null;
  };
  const field = writtenElement(id) ?? element(id);
  const calendars = calendarsNear(field);
  if (!calendars.length)
    return { closed: { opener: untried(openersOf(field).map((el, nth) => ({ el, place: `opener ${nth}` }))) } };
  const distances = calendars.map(({ title }) => year * MONTHS_A_YEAR + month - 1 - (monthIn(title) ?? 0));
  const shown = year
    ? calendars[distances.indexOf(0)]
    : (calendars.find(({ days }) => probe(days[days.length >> 1]).point) ?? calendars[0]);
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
  const arrow = untried(arrowsToTry(popupOf(calendars, field), calendars[0], distance));
  return { turn: { arrow, monthsAway: Math.abs(distance) } };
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
  if (!isNativeField(field) || dateSectionsOf(field).length) return field ? shownDate(field) : null;
  const inputsIn = (/** @type {Element} */ box) => queryIn(box, "input").filter(hasBox);
  const pair =
    count > 1
      ? ancestorsOf(field, SHARED_LEVELS)
          .map(inputsIn)
          .find((inputs) => inputs.length === 2)
      : null;
  const holdsBoth = (field.value.match(/\d{4}/g)?.length ?? 0) > 1;
  return pair && !holdsBoth ? pair.map((input) => shownValue(input)).join(" ~ ") : field.value;
}

/** Focuses the `nth` section of a date, and gives the digits that it is to get. @param {{id: number, nth: number, year: number, month: number, day: number}} request */
export async function openSection({ id, nth, year, month, day }) {
  const { el, part } = dateSectionsOf(element(id))[nth] ?? {};
  if (!el || !part) throw new Refusal("stale_ref", "The date's sections were drawn anew. Take a new snapshot.");
  beginAction();
  await takeFocus(el);
  if (isNativeField(el)) el.select();
  guardKeys(() => dateSectionsOf(el).some((section) => hasFocus(section.el)), ["keydown", "beforeinput"]);
  return String({ year, month, day }[part]).padStart(DIGITS[part], "0");
}
