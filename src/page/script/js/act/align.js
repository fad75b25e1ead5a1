// Brings an element into view, and shows the user which one is meant.

import { parentOf } from "../facts/dom.js";
import { clippersOf, imageOf } from "../facts/geometry.js";
import { hasBox } from "../facts/visible.js";
import { surfacesOf } from "../model/surface.js";
import { ownTimer } from "../watch/timers.js";

/** By these shares of a pane's height an element is moved off its middle, where a sticky bar may lie. */
const OFF_CENTRE = [-0.2, 0.2, -0.35, 0.35, -0.275, 0.275];
const MAX_SCROLLERS = 3;
const RING_MS = 700;

/** Ways to scroll, until one clears the sticky bars. @param {Element} surface @returns {(() => void)[]} */
export function alignments(surface) {
  if (surface instanceof HTMLAreaElement) surface = imageOf(surface) ?? surface;
  const anchor = surface.getClientRects().length
    ? surface
    : (surface.firstElementChild ?? parentOf(surface) ?? surface);
  const align = (/** @type {ScrollLogicalPosition} */ block) =>
    anchor.scrollIntoView({ block, inline: block === "center" ? block : "nearest", behavior: "instant" });
  /** A bar may be in any of the scrollers around it. @param {Element | null} scroller */
  const offCentre = (scroller) =>
    OFF_CENTRE.map((share) => () => {
      align("center");
      (scroller ?? window).scrollBy({ top: share * (scroller?.clientHeight ?? innerHeight), behavior: "instant" });
    });
  return [
    () => align("center"),
    () => align("end"),
    () => align("start"),
    ...[...clippersOf(anchor).slice(0, MAX_SCROLLERS), null].flatMap(offCentre),
  ];
}

/** Rings the element with an animation, which leaves the DOM as it is. @param {Element} el */
export function ring(el) {
  const look = { outline: "3px solid #0a84ff", outlineOffset: "2px" };
  const animation = (surfacesOf(el).find(hasBox) ?? el).animate([look, look], 1);
  // A running animation would have the page drawn again for every frame.
  animation.pause();
  ownTimer(() => animation.cancel(), RING_MS);
}
