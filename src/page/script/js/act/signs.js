// The signs by which a job tells what its commit did. Only what has appeared since they were marked counts.

import { closest } from "../facts/dom.js";
import { floats } from "../facts/geometry.js";
import { saysWords } from "../facts/matching.js";
import { beyond, shorten, squeeze } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { isSeen } from "../facts/visible.js";
import { LOADING_TEXT } from "../facts/vocabulary.js";
import { holdersOfText } from "../model/text-search.js";
import { lookAfresh } from "../watch/look.js";
import { sightedSigns } from "../watch/marks.js";
import { takeMutations } from "../watch/mutations.js";
import { isTicker } from "../watch/tickers.js";
import { running } from "../watch/operations.js";
import { forgetDueTimes } from "../watch/timers.js";
import { findAll } from "./search.js";

/** @import {Query} from "./search.js" */

/**
 * @typedef {object} MarkedSign
 * @property {Query} query
 * @property {string[]} stale the texts that showed at the mark, and have shown ever since
 * @property {WeakSet<Element>} holders the elements that showed them
 * @property {boolean} isPassing they are messages about an earlier row, and no standing words of the page
 * @property {number} until when it is no longer watched
 * @property {PromiseWithResolvers<string | null>} sighting
 * @property {string | null} seen
 */
/** @typedef {{el: Element, text: string}} Showing */

const MAX_HOLDERS = 200;
const MAX_SIGN_CHARS = 300;
/** No step of a job waits for longer. */
const WATCH_MS = 150_000;

/** A message that fades in counts from its first frame, and one that fades out until its last. @param {Element} el */
const isOnItsWay = (el) =>
  el.checkVisibility({ visibilityProperty: true }) && !!closest(el, (at) => at.getAnimations().length > 0);

/** @param {Element} el */
const isToast = (el) => !!closest(el, floats) && !!el.closest("[role=alert],[role=status],[aria-live]");

/** @param {Query} query @returns {Showing[]} */
function showing(query) {
  const { text } = query;
  // What was typed into an editor is not the application's word.
  const holders = text
    ? holdersOfText(text, (line) => saysWords(line, text)).filter(
        (el) => !el.closest("[contenteditable=true],[contenteditable='']"),
      )
    : findAll(query).found;
  return holders
    .filter((el) => isSeen(el) || isOnItsWay(el))
    .slice(0, MAX_HOLDERS)
    .map((el) => ({ el, text: shorten(lineOf(el), MAX_SIGN_CHARS) }));
}

/** What is there beyond `stale`. A box that has only been emptied, says "Loading" or ticks is no news. @param {Showing[]} now @param {string[]} stale @param {boolean} wasShowing */
function newsAmong(now, stale, wasShowing) {
  const texts = now.filter(({ el }) => !isTicker(el)).map(({ text }) => text);
  const news = beyond(texts, stale).filter((text) => (text || !wasShowing) && !LOADING_TEXT.test(text));
  return news.length ? shorten(squeeze(news.join(" ")), MAX_SIGN_CHARS) : null;
}

/** @param {MarkedSign} sign */
function review(sign) {
  if (sign.seen !== null) return;
  const now = showing(sign.query);
  const texts = now.map(({ text }) => text);
  // A toast may take the place of its like in one go.
  const isNewToast = (/** @type {Showing} */ { el }) => !sign.holders.has(el) && isToast(el);
  sign.seen = newsAmong(now, sign.stale, sign.stale.length > 0) ?? now.find(isNewToast)?.text ?? null;
  if (sign.seen !== null) {
    if (!sign.stale.length || sign.isPassing) for (const { el } of now) sightedSigns.add(el);
    sign.sighting.resolve(sign.seen);
  }
  // While a page draws itself anew, its standing words are gone for a moment too, and must be no news when they return.
  if (sign.isPassing) sign.stale = beyond(sign.stale, beyond(sign.stale, texts));
}

export function reviewSigns() {
  running.signs.filter((sign) => performance.now() < sign.until).forEach(review);
}

/** @param {{queries: Query[]}} request */
export function markSigns({ queries }) {
  for (const sign of running.signs) sign.sighting.resolve(null);
  running.signs = [];
  forgetDueTimes();
  takeMutations();
  lookAfresh();
  running.signs = queries.map((query) => {
    const now = showing(query);
    return {
      query,
      stale: now.map(({ text }) => text),
      holders: new WeakSet(now.map(({ el }) => el)),
      isPassing: now.every(({ el }) => sightedSigns.has(el) || isToast(el)),
      until: performance.now() + WATCH_MS,
      sighting: Promise.withResolvers(),
      seen: null,
    };
  });
  return running.signs.map((sign) => sign.stale);
}

/** @param {Query} query */
const markedSign = (query) =>
  running.signs.find((sign) => sign.query.text === query.text && sign.query.css === query.css);

/** @param {{query: Query}} request */
export const nextSighting = ({ query }) => markedSign(query)?.sighting.promise ?? null;

/** @param {{query: Query, before: string[], alerts: string[]}} request */
export function newSign({ query, before, alerts }) {
  const { text } = query;
  const alert = text && alerts.find((message) => saysWords(squeeze(message), text));
  if (alert) return alert;
  takeMutations();
  lookAfresh();
  const sign = markedSign(query);
  if (sign) review(sign);
  return sign ? sign.seen : newsAmong(showing(query), before, before.length > 0);
}
