// Checks real input as it arrives, and swallows what would land in the wrong place.

import { elementAt, hoveredElement } from "../facts/dom.js";
import { isDisabled } from "../facts/enabled.js";
import { isSubmitButton } from "../facts/kinds.js";
import { roleOf } from "../facts/role.js";
import { hasBox } from "../facts/visible.js";
import { isButton } from "../model/control.js";
import { describe } from "../model/describe.js";
import { element, liveElement } from "../model/identity.js";
import { nameOf } from "../model/label.js";
import { firstBoxOf, howReached } from "../model/surface.js";
import { beginAction } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import { knownById } from "../watch/refs.js";
import { closedRoots } from "../watch/shadow-roots.js";
import { ownTimer } from "../watch/timers.js";
import { ring } from "./align.js";
import { describeCover } from "./cover.js";
import { noteSubmission } from "./submission.js";

/** @import {Point} from "../facts/geometry.js" */

/**
 * @typedef {object} Press
 * @property {number} id 0 where no element of this frame is meant
 * @property {boolean} isAimed a press on anything else is swallowed; one by position is only watched
 * @property {boolean} seen
 * @property {string} miss why it was swallowed
 * @property {boolean} clicked
 * @property {Point} point where the button went down
 * @property {DOMRect | null} box where the element was then
 */

const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];

/** A guard lifts itself, so that a caller that died cannot leave the page deaf to its user. */
export const GUARD_MS = 3000;

export const liftGuard = () => running.guard?.abort();

/** Listens ahead of the page to trusted events, until the next guard or `GUARD_MS`. @param {string[]} types @param {(event: Event) => void} listener */
export function startGuard(types, listener) {
  liftGuard();
  const life = (running.guard = new AbortController());
  ownTimer(() => life.abort(), GUARD_MS);
  for (const type of types)
    addEventListener(type, (event) => event.isTrusted && listener(event), { capture: true, signal: life.signal });
  return life.signal;
}

/** Swallows the rest of a press that is being held, so that no click follows. */
export function withholdClick() {
  startGuard(PRESS_EVENTS, swallow);
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Whether the next guarded press lands. It settles inside the first event, before a navigation can take the document away. */
export function nextLanding() {
  running.landing?.resolve(false);
  running.landing = Promise.withResolvers();
  return running.landing.promise;
}

/** @param {{id?: number | null}} request */
export const guardPress = ({ id }) => watchPress(id ?? 0, false);

/** @param {MouseEvent} event */
export function hitBy(event) {
  const first = /** @type {Element} */ (event.composedPath()[0]);
  return closedRoots.has(first) ? elementAt(event.clientX, event.clientY) : first;
}

/** Why a press that begins on `hit` must not reach the page. @param {Element | null} hit @param {number} id @param {Element | null} target */
function missOf(hit, id, target) {
  if (!target) return `its frame is covered by ${hit ? describe(hit) : "another element"}`;
  if (!liveElement(id) || isDisabled(target)) return "the element changed as it was pressed";
  if (howReached(hit, target)) return "";
  return hit ? describeCover(hit, target) : "the element moved away";
}

/** Follows the rest of a press whose first event has been judged. @param {MouseEvent} event @param {Element | null} target */
function followPress(event, target) {
  const { press } = running;
  if (press.miss) return swallow(event);
  if (press.clicked || !/click|contextmenu/.test(event.type)) return;
  press.clicked = !press.isAimed || (!!target && !!howReached(hitBy(event), target));
  if (!press.clicked && event.type === "click") swallow(event);
}

/**
 * Checks the real press and swallows a miss. With id 0, every press in this frame is one, unless it is only watched.
 * @param {number} id @param {boolean} highlight
 */
export function watchPress(id, highlight, isAimed = true) {
  beginAction();
  const target = id ? element(id) : null;
  /** @type {Press} */
  const press = { id, isAimed, seen: false, miss: "", clicked: false, point: { x: 0, y: 0 }, box: null };
  const tellLanding = running.landing?.resolve ?? (() => {});
  running.press = press;
  running.submission.by = null;
  const life = startGuard(PRESS_EVENTS, (each) => {
    const event = /** @type {MouseEvent} */ (each);
    if (!press.seen) {
      const hit = hitBy(event);
      press.seen = true;
      press.miss = isAimed ? missOf(hit, id, target) : "";
      press.point = { x: event.clientX, y: event.clientY };
      press.box = target && firstBoxOf(target);
      tellLanding(!press.miss);
      if (hit && !press.miss && isButton(hit)) noteSubmission(hit);
      // Drawn any earlier, the ring would make the press wait for a frame of its own.
      if (highlight && target && !press.miss) ring(target);
    }
    followPress(event, target);
  });
  life.addEventListener("abort", () => tellLanding(false));
}

/** For a press by position, which goes to whatever is there. */
export const observePress = () => watchPress(0, false, false);

/**
 * Asked while the button is down, however long that is. Guards the release, and says how far the element has moved
 * from under the pointer, which then follows it: a press is never sent again.
 */
export function guardRelease() {
  const { id, seen, miss, point, box } = running.press;
  const target = knownById.get(id)?.el.deref() ?? null;
  if (seen) startGuard(PRESS_EVENTS, (event) => followPress(/** @type {MouseEvent} */ (event), target));
  const now = target?.isConnected && !miss ? firstBoxOf(target) : null;
  const shift = now && box ? { x: now.x - box.x, y: now.y - box.y } : { x: 0, y: 0 };
  const isAt = (/** @type {Point} */ { x, y }) => !!target && !!howReached(elementAt(x, y), target);
  const follows = (shift.x || shift.y) && !isAt(point) && isAt({ x: point.x + shift.x, y: point.y + shift.y });
  return { hasLanded: seen && !miss, shift: follows ? shift : { x: 0, y: 0 } };
}

/** Lifts the guard and tells what became of the press. */
export function pressVerdict() {
  liftGuard();
  const { id, seen, clicked, miss, box } = running.press;
  const el = id ? liveElement(id) : null;
  // A listener older than the guard can hide the events from it; the hover state still shows where they went.
  const isHidden = !seen && !!el && !!howReached(hoveredElement(), el);
  const now = el && !el.matches("[aria-haspopup],[aria-expanded]") && hasBox(el) ? firstBoxOf(el) : null;
  const hasMoved = !!now && !!box && (now.x !== box.x || now.y !== box.y);
  // Only a click sends a form, so a submit button that was merely drawn anew has done nothing.
  const heir = id && !el ? elementAt(running.press.point.x, running.press.point.y)?.closest("button,input") : null;
  const wasRedrawn = !!heir && isSubmitButton(heir) && nameOf(heir, "button") === knownById.get(id)?.name;
  const hasSlipped = !miss && !clicked && (hasMoved || wasRedrawn);
  return { seen: seen || isHidden, clicked: clicked || isHidden, miss: miss || null, hasSlipped };
}

/** @param {{id: number}} request @returns {{cover: string | null} | null} null where the pointer is over the element */
export function hoverMiss({ id }) {
  const el = knownById.get(id)?.el.deref();
  const hovered = hoveredElement();
  // A frame's element is not told of a pointer that is in another process.
  if (el && (howReached(hovered, el) || (roleOf(el) === "iframe" && !hovered))) return null;
  return { cover: hovered && describe(hovered) };
}

/** @param {{id: number}} request */
export function guardHover({ id }) {
  beginAction();
  const el = element(id);
  running.hoverWasSeen = false;
  startGuard(
    ["pointerover", "pointermove"],
    (event) => (running.hoverWasSeen ||= !!howReached(/** @type {Element} */ (event.composedPath()[0]), el)),
  );
}

/** Swallows keys and text unless `isWelcome` when they arrive. @param {() => boolean} isWelcome @param {string[]} types */
export function guardKeys(isWelcome, types) {
  running.keys = { blocked: false };
  const state = running.keys;
  startGuard(types, (event) => {
    if (isWelcome()) return;
    state.blocked = true;
    swallow(event);
  });
}

export function liftKeyGuard() {
  liftGuard();
  return running.keys.blocked;
}

export const hoverLanded = () => running.hoverWasSeen;
