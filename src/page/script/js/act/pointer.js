// Finds the point at which the pointer is to press, hover or drop.

import { HOVERED, closest, elementAt } from "../facts/dom.js";
import { isDisabled } from "../facts/enabled.js";
import { clippersOf, framePoint, overlap, viewportBox } from "../facts/geometry.js";
import { isSubmitButton } from "../facts/kinds.js";
import { movesThings } from "../facts/paint.js";
import { Refusal, notYet } from "../facts/refusal.js";
import { controlHolding, roleOf } from "../facts/role.js";
import { hasBox, isParked } from "../facts/visible.js";
import { isButton } from "../model/control.js";
import { describe, wrongKind } from "../model/describe.js";
import { rowThatReveals } from "../model/hover.js";
import { element, idOf } from "../model/identity.js";
import { SAMPLES, firstBoxOf, pointsOn, probe, surfacesOf } from "../model/surface.js";
import { beginAction, changes, takeMutations } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import { knownById } from "../watch/refs.js";
import { nextFrame } from "../watch/waiting.js";
import { leaveFieldFor } from "../write/watching.js";
import { alignments, ring } from "./align.js";
import { refuseCovered, requireUsable } from "./cover.js";
import { startGuard, watchPress } from "./guard.js";
import { chooseOnClick } from "./select.js";
import { finishShortTransitions } from "./settle.js";

/** @import {Point} from "../facts/geometry.js" */

/** After this long a target that never rests is clicked on the move; the guard catches a miss. */
const MOTION_PATIENCE_MS = 1200;
/** One whose animation ends within this long of the first attempt is left to arrive. */
const ARRIVAL_PATIENCE_MS = 3000;

/** A page that changed no longer ago than this may still be moving things. */
const RECENT_CHANGE_MS = 40;
/** In a frame, each round of attempts passes over this many points: first to the far right, then to the far left. */
const POINTS_PER_ROUND = 4;

/** @param {Element} el @param {number} ms */
function arrivesWithin(el, ms) {
  const endsInTime = (/** @type {Animation} */ animation) =>
    Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime) < ms;
  return !!closest(el, (at) => at.getAnimations().some((each) => movesThings(each) && endsInTime(each)));
}

/** @param {Element} el */
async function isMoving(el) {
  finishShortTransitions();
  const animated = closest(el, (at) => at.getAnimations().some(movesThings));
  takeMutations();
  if (!animated && performance.now() - changes.lastAt > RECENT_CHANGE_MS) return false;
  const position = () => JSON.stringify(firstBoxOf(el));
  const before = position();
  await nextFrame();
  if (animated && position() === before) await nextFrame();
  return position() !== before;
}

/** @param {{id: number, attempt: number, waitedMs: number, intent: "click" | "grab" | "point", highlight: boolean}} request */
export async function aim({ id, attempt, waitedMs, intent, highlight }) {
  let el = element(id);
  const step = (/** @type {string} */ kind, /** @type {Point} */ point) => ({
    step: kind,
    ...framePoint(point),
    description: describe(el),
    isButton: isButton(el),
  });
  const select = el instanceof HTMLOptionElement && !hasBox(el) ? el.closest("select") : null;
  if (select) {
    if (intent !== "click") throw wrongKind(el, "something to point at", "Use select on its list.");
    chooseOnClick(select, /** @type {HTMLOptionElement} */ (el));
    return step("chosen", { x: 0, y: 0 });
  }
  const row = surfacesOf(el).some((surface) => hasBox(surface) && !isParked(surface)) ? null : rowThatReveals(el);
  if (row && !row.matches(HOVERED)) {
    if (!probe(row).point) alignments(row)[0]();
    const point = probe(row).point ?? pointsOn(row).next().value;
    if (point) return step("hover", point);
  }
  requireUsable(el, intent === "point");
  if (intent === "click" && isSubmitButton(el)) await leaveFieldFor(el);
  const moves = alignments(surfacesOf(el).find(hasBox) ?? el);
  const framed = window !== top;
  // Only the enclosing frames know whether this one is in view, so each attempt shows it another way.
  if (framed && attempt > 0) moves[(attempt - 1) % moves.length]();
  let scrolled = framed && attempt > 0;
  for (const move of moves) {
    if (probe(el).point) break;
    move();
    scrolled = true;
  }
  if (scrolled) await nextFrame();
  const isPatient = waitedMs < MOTION_PATIENCE_MS || arrivesWithin(el, ARRIVAL_PATIENCE_MS - waitedMs);
  if (isPatient && (await isMoving(el))) throw notYet(`${describe(el)} is still moving`);
  el = element(id);
  const round = framed && attempt > 0 ? Math.floor((attempt - 1) / moves.length) : 0;
  const { point, cover } = probe(el, (round * POINTS_PER_ROUND) % SAMPLES.length ** 2);
  if (!point) {
    moves[0]();
    const named = probe(el).cover ?? cover;
    if (named) throw refuseCovered(named, el);
    throw notYet(`${describe(el)} cannot be scrolled into view, or is filled by other controls`);
  }
  if (intent === "click" && !framed) watchPress(id, highlight);
  else if (highlight) ring(el);
  return step("ready", point);
}

export function expectDrop() {
  takeMutations();
  running.drag = { dropped: false, moves: changes.moves };
  startGuard(["drop"], () => (running.drag.dropped = true));
}

/** Sortable lists move their rows while being dragged over, and never take a drop. */
export async function dropLanded() {
  if (!running.drag.dropped) await nextFrame();
  return running.drag.dropped || changes.moves !== running.drag.moves;
}

/** Where a drag ends. The dragged thing may hide the place, so nothing is hit-tested. @param {{id: number}} request */
export async function aimDrop({ id }) {
  const el = knownById.get(id)?.el.deref();
  if (!el?.isConnected)
    throw new Refusal("stale_ref", "The drop target left the page during the drag. Take a new snapshot.");
  const box = el.getBoundingClientRect();
  const inView = [viewportBox(), ...clippersOf(el).map((clipper) => clipper.getBoundingClientRect())].every((clip) =>
    overlap(box, clip),
  );
  if (!inView) {
    alignments(el)[0]();
    await nextFrame();
  }
  const point = pointsOn(el).next().value;
  if (!point) throw new Refusal("not_actionable", `${describe(el)} cannot be scrolled into view.`);
  return { step: "ready", ...framePoint(point), description: describe(el) };
}

/** @param {{at: Point}} request */
export function describePoint({ at }) {
  const { x, y } = at;
  beginAction();
  const hit = elementAt(x, y);
  if (!hit)
    throw new Refusal("invalid_argument", `x, y: (${x}, ${y}) is outside the ${innerWidth}×${innerHeight} viewport.`);
  const el = controlHolding(hit) ?? hit;
  if (isDisabled(el)) throw notYet(`${describe(el)} is disabled`);
  return { description: describe(el), isButton: isButton(hit) };
}

/** @param {{at: Point}} request */
export function frameAt({ at }) {
  const el = elementAt(at.x, at.y);
  return el && roleOf(el) === "iframe" ? idOf(el) : null;
}
