// Says why an element cannot be used: it is hidden, disabled or covered.

import { closest, focusedElement, isInside, styleOf } from "../facts/dom.js";
import { isDisabled } from "../facts/enabled.js";
import { isBeside } from "../facts/geometry.js";
import { isNativeField } from "../facts/kinds.js";
import { movesThings } from "../facts/paint.js";
import { Refusal, notYet } from "../facts/refusal.js";
import { quoteBriefly } from "../facts/strings.js";
import { hasBox } from "../facts/visible.js";
import { CLOSES } from "../facts/vocabulary.js";
import { calendarIn } from "../model/calendar.js";
import { describe } from "../model/describe.js";
import { isVeil, popupOpenedAround, topModal } from "../model/popup.js";
import { probe, surfacesOf } from "../model/surface.js";
import { running } from "../watch/operations.js";
import { walk } from "../watch/walk.js";
import { alignments } from "./align.js";

/** A popup that is closing gets this long to go. */
const CLOSING_MS = 400;

/** An element that was not found covered for this long is covered anew. */
const COVER_MEMORY_MS = 1000;

/** @param {Element} el */
export function requireUsable(el, evenDisabled = false) {
  if (!surfacesOf(el).some(hasBox)) throw notYet(`${describe(el)} is hidden`);
  if (!evenDisabled && isDisabled(el)) throw notYet(`${describe(el)} is disabled`);
}

/** A cover is named by its outermost positioned box: the banner, not a word in it. @param {Element} cover @param {Element} el */
export function describeCover(cover, el) {
  if (isInside(el, cover)) return `${describe(el)} takes no pointer events; ${describe(cover)} gets them`;
  const layer = closest(cover, (at) => !isInside(el, at) && /fixed|absolute|sticky/.test(styleOf(at).position));
  return `${describe(el)} is covered by ${describe(layer ?? cover)}`;
}

/** @param {Element} el @returns {number} for how long it has been found covered, in milliseconds */
function noteCovered(el) {
  const now = performance.now();
  const { covered } = running;
  const since = covered.el === el && now - covered.at <= COVER_MEMORY_MS ? covered.since : now;
  running.covered = { el, since, at: now };
  return now - since;
}

/** @param {Element} popup */
function adviceOnClosing(popup) {
  const names = walk.items
    .filter((item) => item.id && isInside(item.el, popup))
    .map((item) => item.name || (item.aliases?.[0] ?? ""));
  const closer = names.findLast((name) => CLOSES.test(name));
  return closer ? `click its ${quoteBriefly(closer)}, or press Escape` : "press Escape, or click outside it";
}

/**
 * A loading mask or a toast goes by itself and is waited for; a popup that an earlier action opened will not.
 * @param {Element} cover @param {Element} el
 */
export function refuseCovered(cover, el) {
  const coveredMs = noteCovered(el);
  const layer = isInside(el, cover) ? null : popupOpenedAround(cover, el);
  // The calendar that a write brought up closes once its field is left, as it would for a person who moves on.
  const field = focusedElement();
  if (layer && field instanceof HTMLInputElement && field === running.write?.control.el && calendarIn(layer))
    field.blur();
  const popup = layer && isVeil(layer) && !layer.textContent?.trim() ? (topModal() ?? layer.nextElementSibling) : layer;
  const offersChoice = popup && walk.items.some((item) => item.id && isInside(item.el, popup) && item.el !== popup);
  const isAtWork =
    popup?.querySelector("[aria-busy=true],progress,[role=progressbar]") ||
    popup?.getAnimations({ subtree: true }).some(movesThings);
  if (!popup || !offersChoice || isAtWork || coveredMs < CLOSING_MS) return notYet(describeCover(cover, el));
  return new Refusal(
    "not_actionable",
    `${describe(el)} is covered by ${describe(popup)}, which an earlier action opened. Finish with that first, or close it: ${adviceOnClosing(popup)}.`,
  );
}

/** A person cannot write under an overlay that hides the whole field, though a floating label is no obstacle. @param {Element} el */
export function requireUncovered(el) {
  if (probe(el).point) return;
  alignments(el)[0]();
  const { point, cover } = probe(el);
  if (point || !cover || isInside(el, cover) || alignments(el).some((move) => (move(), probe(el).point))) return;
  // A list or a calendar that the last field dropped closes as the focus moves on.
  const popup = popupOpenedAround(cover, el);
  if (
    popup &&
    !isVeil(popup) &&
    !topModal() &&
    isBeside(popup, focusedElement() ?? popup) &&
    isNativeField(focusedElement())
  )
    return;
  const layer = closest(cover, (at) => !isInside(el, at) && /fixed|absolute/.test(styleOf(at).position));
  if (
    layer &&
    layer.localName !== "label" &&
    layer.getBoundingClientRect().height > el.getBoundingClientRect().height * 2
  )
    throw refuseCovered(cover, el);
}
