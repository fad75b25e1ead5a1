// Checks real input as it arrives, and swallows what would land in the wrong place.

import { elementAt, hoveredElement } from "../facts/dom.js";
import { isDisabled } from "../facts/enabled.js";
import { roleOf } from "../facts/role.js";
import { hasBox } from "../facts/visible.js";
import { describe } from "../model/describe.js";
import { element, liveElement } from "../model/identity.js";
import { howReached, positionOf } from "../model/surface.js";
import { beginAction } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import { knownById } from "../watch/refs.js";
import { closedRoots } from "../watch/shadow-roots.js";
import { ownTimer } from "../watch/timers.js";
import { ring } from "./align.js";
import { describeCover } from "./cover.js";

/** @typedef {{id: number, seen: boolean, miss: string, clicked: boolean, position: string}} Press */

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
const GUARD_MS = 3000;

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

/** Checks the real press and swallows a miss. With id 0, every press in this frame is one. @param {number} id @param {boolean} highlight */
export function watchPress(id, highlight) {
  beginAction();
  running.press = { id, seen: false, miss: "", clicked: false, position: "" };
  const state = running.press;
  const target = id ? element(id) : null;
  const hitBy = (/** @type {MouseEvent} */ event) => {
    const first = /** @type {Element} */ (event.composedPath()[0]);
    return closedRoots.has(first) ? elementAt(event.clientX, event.clientY) : first;
  };
  const tellLanding = running.landing?.resolve ?? (() => {});
  const life = startGuard(PRESS_EVENTS, (event) => {
    const hit = hitBy(/** @type {MouseEvent} */ (event));
    if (!state.seen) {
      state.seen = true;
      if (!target) state.miss = `its frame is covered by ${hit ? describe(hit) : "another element"}`;
      else if (!liveElement(id) || isDisabled(target)) state.miss = "the element changed as it was pressed";
      else if (!howReached(hit, target)) state.miss = hit ? describeCover(hit, target) : "the element moved away";
      else state.position = positionOf(target);
      tellLanding(!state.miss);
      // Drawn any earlier, the ring would make the press wait for a frame of its own.
      if (highlight && target && !state.miss) ring(target);
    }
    if (state.miss) return swallow(event);
    if (!target || state.clicked || !/click|contextmenu/.test(event.type)) return;
    state.clicked = !!howReached(hit, target);
    if (!state.clicked && event.type === "click") swallow(event);
  });
  life.addEventListener("abort", () => tellLanding(false));
}

/** Lifts the guard and tells what became of the press. */
export function pressVerdict() {
  liftGuard();
  const { press } = running;
  const el = press.id ? liveElement(press.id) : null;
  // A listener older than the guard can hide the events from it; the hover state still shows where they went.
  const hidden = !press.seen && !!el && !!howReached(hoveredElement(), el);
  const slipped =
    press.seen &&
    !press.miss &&
    !press.clicked &&
    !!el &&
    !el.matches("[aria-haspopup],[aria-expanded]") &&
    hasBox(el) &&
    positionOf(el) !== press.position;
  return {
    seen: press.seen || hidden,
    clicked: press.clicked || hidden,
    miss: slipped ? "the element moved between press and release" : press.miss || null,
  };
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
