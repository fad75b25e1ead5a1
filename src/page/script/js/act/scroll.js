// Scrolling, and the boxes that screenshots need.

import { allRoots, closest, elementAt, isInside, parentOf } from "../facts/dom.js";
import { boxesOf, canScroll, framePoint } from "../facts/geometry.js";
import { Refusal } from "../facts/refusal.js";
import { squeeze } from "../facts/strings.js";
import { hasBox } from "../facts/visible.js";
import { element } from "../model/identity.js";
import { mainScroller, scrollerFor } from "../model/scroller.js";
import { probe, surfacesOf } from "../model/surface.js";
import { holdersOfText } from "../model/text-search.js";
import { beginAction, changes } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import { nextFrame } from "../watch/waiting.js";
import { alignments } from "./align.js";
import { requireUsable } from "./cover.js";

/** @import {Point} from "../facts/geometry.js" */

/** A step is a little less than a screen, so that nothing is passed over. */
export const SCREEN_STEP = 0.9;
const SEEK_SLICE_MS = 1000;
/** A virtual list may draw its rows this many frames after it hears of the scrolling. */
const LATE_FRAMES = 3;

/** @param {Element} scroller @param {Point} from */
function scrolledSince(scroller, from) {
  const round = (/** @type {number} */ x, /** @type {number} */ y) => ({ x: Math.round(x), y: Math.round(y) });
  return {
    scrolled: round(scroller.scrollLeft - from.x, scroller.scrollTop - from.y),
    position: round(scroller.scrollLeft, scroller.scrollTop),
    remaining: round(
      scroller.scrollWidth - scroller.clientWidth - scroller.scrollLeft,
      scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop,
    ),
  };
}

/** A map, a plan or a grid that draws its own scrollbar answers the wheel alone. @param {Element} el @param {Point} by */
function takesWheel(el, by) {
  if (!probe(el).point) alignments(el)[0]();
  const { x, y } = probe(el).point ?? el.getBoundingClientRect();
  const init = { clientX: x, clientY: y, deltaX: by.x, deltaY: by.y, bubbles: true, composed: true, cancelable: true };
  const hit = elementAt(x, y);
  return !(hit && isInside(hit, el) ? hit : el).dispatchEvent(new WheelEvent("wheel", init));
}

/** Scrolls by a distance; with none, brings the element into view or the page one screen down. @param {{id: number | null, by: Point | null}} request */
export async function scrollPane({ id, by }) {
  const el = id ? element(id) : null;
  if (el) requireUsable(el, true);
  beginAction();
  const sideways = !!by?.x && !by.y;
  const scroller =
    el && !by
      ? (closest(parentOf(el), (at) => canScroll(at, sideways)) ?? mainScroller(sideways))
      : scrollerFor(el, sideways);
  const from = { x: scroller.scrollLeft, y: scroller.scrollTop };
  const isTurned = !!el && !!by && !canScroll(el, sideways) && takesWheel(el, by);
  if (el && !by) alignments(el)[0]();
  else if (!isTurned)
    scroller.scrollBy({ left: by?.x ?? 0, top: by?.y ?? scroller.clientHeight * SCREEN_STEP, behavior: "instant" });
  // Scroll listeners run in the next frame, and intersection observers after it.
  await nextFrame();
  await nextFrame();
  return { ...scrolledSince(scroller, from), isTurned };
}

/** Chooses the pane that `seekText` scrolls, and which way. @param {{id: number | null, by: Point | null}} request */
export function beginSeeking({ id, by }) {
  const sideways = !!by?.x && !by.y;
  const scroller = scrollerFor(id ? element(id) : null, sideways);
  const way = sideways ? { x: Math.sign(by.x), y: 0 } : { x: 0, y: Math.sign(by?.y || 1) };
  running.seeking = { scroller, from: { x: scroller.scrollLeft, y: scroller.scrollTop }, way };
}

/** @param {{id: number}} request */
export async function showBox({ id }) {
  const el = element(id);
  requireUsable(el, true);
  const surface = surfacesOf(el).find(hasBox) ?? el;
  alignments(surface)[0]();
  await nextFrame();
  const boxes = boxesOf(surface);
  const corner = (/** @type {number} */ x, /** @type {number} */ y) => framePoint({ x, y });
  return [
    corner(Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))),
    corner(Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))),
  ];
}

export function measureViewport() {
  const page = document.scrollingElement ?? document.documentElement;
  return {
    left: scrollX,
    top: scrollY,
    width: innerWidth,
    height: innerHeight,
    pageWidth: page?.scrollWidth ?? innerWidth,
    pageHeight: Math.max(page?.scrollHeight ?? 0, innerHeight),
    pixelRatio: devicePixelRatio,
  };
}

/** Scrolls a screen at a time, for about a second, and brings `text` into view if it is met. @param {{text: string, fromStart: boolean}} request */
export async function seekText({ text, fromStart }) {
  if (!running.seeking?.scroller.isConnected)
    throw new Refusal("stale_ref", "The pane was replaced while it scrolled. Take a new snapshot.");
  const { scroller, from, way } = running.seeking;
  const roots = scroller === document.scrollingElement ? allRoots() : [scroller];
  const holdsText = (/** @type {string} */ own) => own.toLowerCase().includes(squeeze(text).toLowerCase());
  const move = (/** @type {number} */ across, /** @type {number} */ down) =>
    scroller.scrollBy({ left: way.x * across, top: way.y * down, behavior: "instant" });
  const position = () => scroller.scrollLeft + scroller.scrollTop;
  const report = (/** @type {string} */ progress) => ({ progress, ...scrolledSince(scroller, from) });
  beginAction();
  if (fromStart) move(-scroller.scrollWidth, -scroller.scrollHeight);
  for (const end = performance.now() + SEEK_SLICE_MS; ;) {
    const { version } = changes;
    const before = position();
    await nextFrame();
    for (let frames = 0; frames < LATE_FRAMES && changes.version === version; frames++) await nextFrame();
    const [holder] = holdersOfText(text, holdsText, roots);
    if (holder) {
      holder.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
      await nextFrame();
      return report("found");
    }
    if (performance.now() >= end) return report("moving");
    move(scroller.clientWidth * SCREEN_STEP, scroller.clientHeight * SCREEN_STEP);
    if (position() === before) return report("end");
  }
}
