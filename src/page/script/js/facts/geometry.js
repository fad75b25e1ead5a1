// Boxes: where an element is drawn, and what lies around it.

import { parentOf, shadowOf, styleOf } from "./dom.js";

/** @typedef {{x: number, y: number}} Point */

/** Two things this far apart, in pixels, still belong together. */
export const NEARBY = 40;
/** An area's coordinates are three numbers where it is a circle. */
const CIRCLE_NUMBERS = 3;

export const viewportBox = () => new DOMRect(0, 0, innerWidth, innerHeight);

/** The engine needs the viewport's size to carry a point out of its frame. @param {Point} point */
export const framePoint = ({ x, y }) => ({ x, y, width: innerWidth, height: innerHeight });

/** @param {HTMLAreaElement} area */
export function imageOf(area) {
  const name = area.closest("map")?.name;
  return [...document.images].find((image) => image.useMap === `#${name}`);
}

/** An area has no box of its own, only coordinates on its image. @param {HTMLAreaElement} area */
function boxesOfArea(area) {
  const image = imageOf(area)?.getClientRects()[0];
  const numbers = area.coords.split(/[\s,;]+/).map(Number);
  if (!image || numbers.length < CIRCLE_NUMBERS) return image ? [image] : [];
  const along = (/** @type {number} */ axis) =>
    numbers.length === CIRCLE_NUMBERS
      ? [numbers[axis] - numbers[2], numbers[axis] + numbers[2]]
      : numbers.filter((_, i) => i % 2 === axis);
  const left = Math.min(...along(0));
  const top = Math.min(...along(1));
  return [new DOMRect(image.x + left, image.y + top, Math.max(...along(0)) - left, Math.max(...along(1)) - top)];
}

/** @param {Element} el @returns {DOMRect[]} */
export function boxesOf(el) {
  if (el instanceof HTMLAreaElement) return boxesOfArea(el);
  const drawn = (/** @type {DOMRectList} */ rects) => [...rects].filter((rect) => rect.width > 0 && rect.height > 0);
  const own = drawn(el.getClientRects());
  if (own.length || styleOf(el).overflow !== "visible") return own;
  // `display: contents`, and parents of floats, are drawn only as their children.
  const range = document.createRange();
  const assigned = el instanceof HTMLSlotElement ? el.assignedNodes() : [];
  if (assigned.length) return assigned.flatMap((node) => (range.selectNode(node), drawn(range.getClientRects())));
  range.selectNodeContents(shadowOf(el) ?? el);
  return drawn(range.getClientRects());
}

/** Whether two boxes touch, or nearly. With a negative gap they must overlap by that much. @param {Element} a @param {Element} b */
export function isBeside(a, b, gap = NEARBY) {
  const one = a.getBoundingClientRect();
  const other = b.getBoundingClientRect();
  return (
    other.left < one.right + gap &&
    other.right > one.left - gap &&
    other.top < one.bottom + gap &&
    other.bottom > one.top - gap
  );
}

/** @param {DOMRect} a @param {DOMRect} b */
export function overlap(a, b) {
  const x = Math.max(a.left, b.left);
  const y = Math.max(a.top, b.top);
  const width = Math.min(a.right, b.right) - x;
  const height = Math.min(a.bottom, b.bottom) - y;
  return width >= 1 && height >= 1 ? new DOMRect(x, y, width, height) : null;
}

/** @param {Element} el */
export const floats = (el) => /absolute|fixed/.test(styleOf(el).position);

/** @param {Element} el @returns {Element[]} the boxes around it that cut off and scroll their content, innermost first */
export function clippersOf(el) {
  const clippers = [];
  for (let at = parentOf(el); at && at !== document.documentElement; at = parentOf(at)) {
    if (styleOf(at).overflow !== "visible" && (at.scrollHeight > at.clientHeight || at.scrollWidth > at.clientWidth))
      clippers.push(at);
  }
  return clippers;
}

/** @param {Element} el @param {boolean} sideways */
export function canScroll(el, sideways) {
  const room = sideways ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight;
  if (room < 1 || el === document.documentElement) return room >= 1 && el === document.scrollingElement;
  return (
    el === document.scrollingElement ||
    (el !== document.body && /auto|scroll|hidden/.test(styleOf(el)[sideways ? "overflowX" : "overflowY"])) ||
    (el === document.body && styleOf(document.documentElement).overflow !== "visible")
  );
}
