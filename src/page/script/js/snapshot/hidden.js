// What is told of content that is hidden, or marked as hidden.

import { isInside, styleOf } from "../facts/dom.js";
import { clippersOf, overlap } from "../facts/geometry.js";
import { isFileInput, isToggleInput, NESTED_CONTROLS } from "../facts/kinds.js";
import { labelsOf } from "../facts/name.js";
import { roleOf } from "../facts/role.js";
import { hasWords, shorten, squeeze } from "../facts/strings.js";
import { isOutOfSight } from "../facts/visible.js";
import { ICON_FONT } from "../facts/vocabulary.js";
import { actionsOnHover } from "../model/hover.js";
import { iconNameOf } from "../model/icon.js";
import { isCarrier } from "../model/list.js";
import { topModal } from "../model/popup.js";
import { drawingOf } from "../model/toggle.js";
import { hoverListeners, pointerListeners } from "../watch/listeners.js";
import { walk } from "../watch/walk.js";
import { emit } from "./item.js";
import { controlItem } from "./states.js";

/** @import {Context, Sink} from "./item.js" */

const MAX_ACTION_NAME = 60;

/** @param {Element} el */
const hasVisibleLabel = (el) => labelsOf(el).some((label) => label.checkVisibility({ visibilityProperty: true }));

/** Of hidden content, only what a person still uses is told. @param {Element} el @param {Sink} sink */
export function visitHidden(el, sink) {
  if (isToggleInput(el) && (hasVisibleLabel(el) || drawingOf(el))) return emit(sink, controlItem(el, roleOf(el)), true);
  for (const action of actionsOnHover(el)) {
    const item = controlItem(action, roleOf(action) || "generic", " on-hover");
    item.name ||= shorten(squeeze(action.textContent ?? ""), MAX_ACTION_NAME) || iconNameOf(action);
    emit(sink, item, true);
  }
  if (!walk.hasFileInputs && !isFileInput(el)) return;
  for (const input of isFileInput(el) ? [el] : el.querySelectorAll("input[type=file]"))
    emit(sink, controlItem(input, "file", " hidden"), true);
}

/** Pages mark icons, copies and what lies behind a dialog so, and also forget the mark on what is in plain view. @param {Element} el @param {Context} context */
export function isRightlyAriaHidden(el, context) {
  if (context.inControl || context.muted || isOutOfSight(el) || ICON_FONT.test(styleOf(el).fontFamily)) return true;
  const isOwnControl = pointerListeners.has(el) && !hoverListeners.has(el) && styleOf(el).cursor === "pointer";
  if (!isOwnControl && !hasWords(el.textContent ?? "") && !el.querySelector(`${NESTED_CONTROLS},iframe,canvas`))
    return true;
  const box = el.getBoundingClientRect();
  const clipper = clippersOf(el).find((at) => /hidden|clip/.test(styleOf(at).overflowX));
  if (box.left >= innerWidth + scrollX || (clipper && !overlap(box, clipper.getBoundingClientRect()))) return true;
  const modal = topModal();
  const twin = [el.previousElementSibling, el.nextElementSibling].some(
    (other) => other && isOutOfSight(other) && other.checkVisibility() && other.textContent?.trim(),
  );
  return twin || (!!modal && !isInside(modal, el) && !isInside(el, modal));
}

/** A widget may keep the field that it replaces, or a helper, where nobody sees or reaches it. @param {Element} el */
export const isLeftover = (el) => (el instanceof HTMLSelectElement ? !!walk.shells.get(el) : isCarrier(el));
