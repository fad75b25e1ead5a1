// Reads text for `wait`, `text` and a snapshot's `find`.

import { isPassword } from "../facts/passwords.js";
import { excerpt, quote, squeeze } from "../facts/strings.js";
import { lineOf, textOf } from "../facts/text.js";
import { shownValue } from "../facts/value.js";
import { concealmentOf, isSeen } from "../facts/visible.js";
import { valueInCell } from "../model/cell.js";
import { controlAround } from "../model/control.js";
import { drawnText } from "../model/drawn-text.js";
import { element } from "../model/identity.js";
import { holdersOfText } from "../model/text-search.js";
import { encodeLines } from "../snapshot/encode.js";
import { walk } from "../watch/walk.js";
import { wholeValue } from "../write/writers.js";

const LIVE_REGIONS = "[aria-live],[role=alert],[role=status]";

/** What is only announced to screen readers counts too, since a snapshot shows it. @param {{text: string}} request */
export function showsText({ text }) {
  const wanted = squeeze(text);
  // Most of a large page need not be read where the text stands in one piece.
  if (holdersOfText(wanted, (line) => line.includes(wanted)).some(isSeen)) return true;
  const announced = [...document.querySelectorAll(LIVE_REGIONS)].filter((el) => concealmentOf(el) === "clipped");
  // A snapshot shows a text as it is written, and a field's value; a person reads it in the capitals of its style.
  const readings = [
    { asStyled: true },
    { instead: (/** @type {Element} */ el) => (isPassword(el) ? "" : valueInCell(el)) },
  ];
  const says = (/** @type {Element} */ el) => readings.some((reading) => lineOf(el, reading).includes(wanted));
  return !!document.body && [document.body, ...announced].some(says);
}

/** A field's or editor's whole document, or else the visible text. @param {{id?: number | null, limit: number}} request */
export async function readText({ id, limit }) {
  const el = id ? element(id) : (document.body ?? document.documentElement);
  const control = id ? controlAround(el) : null;
  const whole = control && control.kind !== "boxes" ? await wholeValue(control) : null;
  const value = whole ?? (el.matches("input,select") ? shownValue(el) : null);
  const isPartial = whole === null && control?.kind === "drawn";
  return {
    text: (value ?? (isPartial ? drawnText(control.box) : textOf(el, { asStyled: true }))).slice(0, limit),
    isPartial,
  };
}

/** Lines for the fields that hold `text` where their snapshot line does not show it. @param {{text: string}} request */
export async function findInValues({ text }) {
  const items = [];
  for (const item of walk.items.filter((item) => item.id && / (chars=\d+|partial)\b[^"]*$/.test(item.states))) {
    const control = controlAround(item.el);
    const whole = (control && (await wholeValue(control))) ?? "";
    const at = whole.toLowerCase().indexOf(text.toLowerCase());
    if (at >= 0)
      items.push({
        ...item,
        children: [],
        states: ` value=${quote(excerpt(whole, at, at + text.length))} chars=${whole.length}`,
      });
  }
  return encodeLines(items).join("\n");
}
