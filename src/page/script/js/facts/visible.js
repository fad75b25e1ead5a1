// Whether a person sees an element. There is one ladder, and each step includes those before it:
// it is rendered, it has a box, it is in sight, and nothing around it hides it.

import { closest, isInside, styleOf } from "./dom.js";
import { boxesOf, canScroll, clippersOf, overlap, viewportBox } from "./geometry.js";

/** A box no larger than this, in pixels, is a way to hide what is in it. */
const SPECK = 2;
const TRANSPARENT = 0.05;
/** Pages put things this far off the left or top to hide them. */
const FAR_OFF = -999;

/** It takes part in the layout, if only through its children. @param {Element} el */
export const isRendered = (el) => el.checkVisibility() || styleOf(el).display === "contents";

/** The pointer can land on it, though it may be transparent. @param {Element} el */
export const hasBox = (el) =>
  boxesOf(el).length > 0 &&
  (el.checkVisibility({ visibilityProperty: true }) ||
    el instanceof HTMLAreaElement ||
    styleOf(el).display === "contents");

/** @param {Element} el */
export const isTransparent = (el) => Number(styleOf(el).opacity) < TRANSPARENT;

/** @param {Element} el */
export function isSpeck(el) {
  const { width, height } = el.getBoundingClientRect();
  return width <= SPECK || height <= SPECK;
}

/** Whether it cuts all of its content off, as a box for screen readers alone does. @param {Element} el */
export function clipsAway(el) {
  const { position, clip, clipPath, overflow, display } = styleOf(el);
  if (clipPath === "inset(50%)" || (position !== "static" && /rect\([01]px,? [01]px/.test(clip))) return true;
  const isBlock = display !== "inline" && display !== "contents";
  return /hidden|clip/.test(overflow) && isBlock && !el.matches("html,body") && isSpeck(el);
}

/** Whether it is kept where no scrolling reaches it: off the left or top of the page, or in a closed drawer. @param {Element} el */
export function isParked(el) {
  const { right, bottom } = el.getBoundingClientRect();
  const isOff = right + scrollX < 0 || bottom + scrollY < FAR_OFF;
  const isScrolledOff = () => clippersOf(el).some((pane) => pane.scrollLeft || pane.scrollTop);
  return (isOff && document.dir !== "rtl" && !isScrolledOff()) || isInClosedDrawer(el);
}

/** Whether it is in a panel that is pinned to the window and pushed out of it. @param {Element} el */
function isInClosedDrawer(el) {
  const isInWindow = (/** @type {Element} */ box) => !!overlap(box.getBoundingClientRect(), viewportBox());
  const drawer = isInWindow(el) ? null : closest(el, (at) => styleOf(at).position === "fixed");
  // Under a transform, a fixed box scrolls with the page. One that is moving may be a toast on its way in.
  if (!(drawer instanceof HTMLElement) || drawer.offsetParent || drawer.getAnimations({ subtree: true }).length)
    return false;
  // A box without a size only holds what floats in it.
  if (isSpeck(el)) return false;
  const mayBringIt = (/** @type {Element} */ pane) =>
    isInside(pane, drawer) && isInWindow(pane) && (canScroll(pane, false) || canScroll(pane, true));
  return !clippersOf(el).some(mayBringIt);
}

/** Whether the element's own style keeps it from a person, as when something else is drawn in its place. @param {Element} el */
export function isOutOfSight(el) {
  if (!el.checkVisibility({ visibilityProperty: true })) return !hasBox(el);
  if (isTransparent(el) || clipsAway(el)) return true;
  return (el.matches("input,select,textarea") && isSpeck(el)) || (styleOf(el).position !== "static" && isParked(el));
}

/**
 * What keeps a person from seeing an element, if need be by scrolling. What is `faded` or `parked` may come on hover.
 * @param {Element} el @returns {"absent" | "clipped" | "faded" | "parked" | null}
 */
export function concealmentOf(el) {
  if (!hasBox(el)) return "absent";
  if (closest(el, clipsAway)) return "clipped";
  if (closest(el, isTransparent)) return "faded";
  return isParked(el) ? "parked" : null;
}

/** @param {Element} el */
export const isSeen = (el) => concealmentOf(el) === null;
