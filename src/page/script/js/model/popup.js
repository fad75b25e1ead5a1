// Popups and dialogs: which are open, and which of them an action opened.

import { elementAt, isInside, parentNodeOf, parentOf, styleOf } from "../facts/dom.js";
import { floats, isBeside } from "../facts/geometry.js";
import { POPUP_ROLES } from "../facts/kinds.js";
import { hasBox } from "../facts/visible.js";
import { touchedByActions } from "../watch/mutations.js";

/** A layer over this share of the viewport's width and height is a veil. */
const VEIL_SHARE = 0.9;

/** A layer over the whole viewport. @param {Element | null} el */
export function isVeil(el) {
  const box = el?.getBoundingClientRect();
  return !!el && !!box && floats(el) && box.width >= innerWidth * VEIL_SHARE && box.height >= innerHeight * VEIL_SHARE;
}

/** The dialog that keeps the pointer from the rest of the page. */
export function topModal() {
  const dialogs = [...document.querySelectorAll("dialog:modal,[aria-modal=true],[role=dialog],[role=alertdialog]")];
  return (
    dialogs.findLast(
      (el) =>
        el.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
        hasBox(el) &&
        isBeside(el, document.documentElement, innerHeight) &&
        (el.matches(":modal,[aria-modal=true]") || isVeil(elementAt(2, innerHeight / 2))),
    ) ?? null
  );
}

/** The popup that `inner` is in, if an action of ours brought it up. @param {Element} inner @param {Element | null} outside it must not hold this */
export function popupOpenedAround(inner, outside) {
  let popup = null;
  for (
    let at = /** @type {Element | null} */ (inner);
    at && at !== document.body && !(outside && isInside(outside, at));
    at = parentOf(at)
  ) {
    const isTouched =
      touchedByActions.has(at) ||
      (touchedByActions.has(parentNodeOf(at)) && parentOf(at) !== document.body) ||
      at.matches(":popover-open");
    if (isTouched && floats(at) && (styleOf(at).zIndex !== "auto" || at.matches(POPUP_ROLES) || !!outside)) popup = at;
  }
  return popup;
}
