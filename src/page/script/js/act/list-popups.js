// Finds where a custom list shows its options, and closes that again.

import {
  childrenOf,
  closest,
  elementAt,
  flatText,
  focusedElement,
  hasFocus,
  isInside,
  parentOf,
  queryIn,
  rootOf,
  shadowOf,
  styleOf,
} from "../facts/dom.js";
import { floats, isBeside } from "../facts/geometry.js";
import { FIELDS, LIST_ROLES, POPUP_ROLES } from "../facts/kinds.js";
import { Refusal } from "../facts/refusal.js";
import { hasBox, isRendered } from "../facts/visible.js";
import { hangsOutside, isAlwaysOpen } from "../model/list.js";
import { isVeil, popupOpenedAround } from "../model/popup.js";
import { probe } from "../model/surface.js";
import { touchedByActions } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import { nextFrame } from "../watch/waiting.js";
import { writtenElement } from "./ladder.js";
import { listFor } from "./select.js";

/** @import {NativeField} from "../facts/kinds.js" */
/** @import {Shell} from "../model/list.js" */

/**
 * @typedef {object} OpenList
 * @property {Shell} shell
 * @property {number} id its control's
 * @property {Set<Element>} layersBefore what floated on the page before it was opened
 * @property {string[]} besideBefore the texts that stood beside it before it was opened
 * @property {Map<string, boolean>} seen the options that it has shown, and whether each was marked as chosen at first
 * @property {number} step which step of a path was last looked for
 * @property {Element | null} found the option that was last found
 * @property {Element | null} parent that of the step before, in a path
 * @property {{input: NativeField, text: string} | null} search what we typed, until the page writes there itself
 */

/** In pixels. A smaller layer is an arrow or a shadow. */
const MIN_LAYER = { width: 20, height: 12 };
/** In pixels. A list drops within `gap` of its box, and one that overlaps the box by `overlap` is a part of it. */
const DROP = { gap: 60, ownGap: 20, overlap: 12 };
/** In pixels. What is larger than the box by more has room for a press beside it. */
const ROOM_BESIDE = 8;

export function currentList() {
  const { list } = running;
  if (!list) throw new Refusal("stale_snapshot", "The list's document was replaced. Take a new snapshot.");
  const control = list.shell.control.isConnected ? null : writtenElement(list.id);
  const redrawn = control && listFor(control);
  if (redrawn && !(redrawn instanceof HTMLSelectElement)) list.shell = redrawn;
  return list;
}

/** A list that pushes the page aside is known by having come with an action, and by its rows that take the pointer. @param {Element} el */
const isUnfolded = (el) =>
  touchedByActions.has(el) &&
  el.childElementCount > 1 &&
  styleOf(el.children[0]).cursor === "pointer" &&
  el.localName !== "button" &&
  !el.querySelector(`button,${FIELDS}`);

/** Everything on show that could be a list's popup. @param {Element} el @param {Element[]} layers */
function floatingLayers(el = document.documentElement, layers = []) {
  for (const child of childrenOf(el)) {
    if (!(child instanceof Element) || !isRendered(child)) continue;
    // A field's label may float above it.
    const isLayer =
      child.localName !== "label" &&
      (floats(child) || child.matches(LIST_ROLES) || isUnfolded(child)) &&
      child.clientHeight > MIN_LAYER.height &&
      child.clientWidth > MIN_LAYER.width;
    if (isLayer && child.checkVisibility({ visibilityProperty: true, opacityProperty: true })) layers.push(child);
    floatingLayers(child, layers);
  }
  return layers;
}

/** @param {Shell} shell */
function declaredPopups({ box, control }) {
  const ids = [control, box].flatMap((el) =>
    ["controls", "owns"].flatMap((name) => el.getAttribute(`aria-${name}`)?.split(/\s+/) ?? []),
  );
  return ids
    .flatMap((id) => rootOf(control).getElementById(id) ?? [])
    .filter((el) => hasBox(el) && el.clientHeight > MIN_LAYER.height && !isBeside(el, box, -DROP.overlap));
}

/** Where the list's options are on show. Empty while it is closed. */
export function popupsOfList() {
  const { shell, layersBefore } = currentList();
  if (isAlwaysOpen(shell)) return [shell.control];
  const isPart = (/** @type {Element} */ el) =>
    isInside(shell.control, el) || (isInside(el, shell.box) && !hangsOutside(el, shell.box));
  const opened = floatingLayers().filter(
    (el) => !layersBefore.has(el) && !isPart(el) && (!!flatText(el).trim() || queryIn(el, "input").length > 0),
  );
  const near = opened.filter(
    (el) => isBeside(el, shell.box, DROP.gap) || el.matches(LIST_ROLES) || queryIn(el, LIST_ROLES).length,
  );
  const all = [
    ...new Set([...opened.filter((el) => near.some((other) => isBeside(el, other))), ...declaredPopups(shell)]),
  ];
  return all.filter((el) => !all.some((other) => other !== el && isInside(el, other)));
}

/** What floats on the page and is not this list's own popup, which an earlier action may have opened. @param {Shell} shell */
export function layersOfOthers({ box, control }) {
  const mayBeOpen = [control, box].some((el) => el.ariaExpanded === "true") || hasFocus(box);
  const isOwn = (/** @type {Element} */ el) =>
    mayBeOpen &&
    isBeside(el, box, DROP.ownGap) &&
    !isBeside(el, box, -DROP.overlap) &&
    !isInside(control, el) &&
    !!popupOpenedAround(el, control);
  const layers = floatingLayers();
  const own = layers.filter(isOwn);
  return new Set(layers.filter((el) => !own.some((popup) => isInside(el, popup))));
}

/** Leaves the list as a click beside it would. True where Escape may be tried next: inside a dialog, it could close that too. */
export async function leaveList() {
  const { box } = currentList().shell;
  const beside = parentOf(box) ?? document.body;
  const focused = focusedElement();
  const isInLayer = !!closest(beside, (at) => at.matches(POPUP_ROLES) || styleOf(at).position === "fixed");
  if (!isInLayer) return true;
  if (focused instanceof HTMLElement) focused.blur();
  pressBesideList();
  await nextFrame();
  return false;
}

export const pressBesideList = () => pressBeside(currentList().shell.box);

/** @param {Element} box */
export function pressBeside(box) {
  const hasRoom = (/** @type {Element} */ at) =>
    (at.clientHeight > box.clientHeight + ROOM_BESIDE || at.clientWidth > box.clientWidth + ROOM_BESIDE) &&
    at.getRootNode() === document &&
    !shadowOf(at);
  // A popup may lay a veil over the page, which then takes every press.
  const { x, y } = box.getBoundingClientRect();
  const onTop = elementAt(x - 1, y);
  const isOwnVeil = !!onTop && isVeil(onTop) && !isInside(box, onTop) && !flatText(onTop).trim() && !probe(box).point;
  // A press on the field's own wrappers may give it the focus again.
  const holdsOthers = (/** @type {Element} */ at) =>
    hasRoom(at) && !at.matches("dialog") && queryIn(at, FIELDS).length > queryIn(box, FIELDS).length + 1;
  const outer = parentOf(box);
  const beside = isOwnVeil ? onTop : (closest(outer, holdsOthers) ?? closest(outer, hasRoom) ?? document.body);
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    if (!beside.closest("label,a,button,tr[onclick]"))
      beside.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
}
