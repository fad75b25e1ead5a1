// Finds the redrawn twin of an element that is gone.

import { elementAt, isInside } from "../facts/dom.js";
import { boxesOf } from "../facts/geometry.js";
import { differsOnlyByCount } from "../facts/matching.js";
import { Refusal } from "../facts/refusal.js";
import { quoteBriefly } from "../facts/strings.js";
import { liveElement } from "../model/identity.js";
import { hasSameSurroundings } from "../model/row.js";
import { walkPage } from "../snapshot/walker.js";
import { knownById } from "../watch/refs.js";
import { nextChange } from "../watch/waiting.js";
import { walk } from "../watch/walk.js";

/** @import {Known} from "../watch/refs.js" */

const RESCAN_WAIT_MS = 250;

/** @param {Known} lost @returns {Known[]} the elements on the page that could be its redrawn self */
function twinsOf(lost) {
  walkPage(false);
  return twinsInLastWalk(lost);
}

/** @param {Known} lost */
export function twinsInLastWalk(lost) {
  const peers = [...knownById.values()].filter((known) => known !== lost && known.role === lost.role);
  const wasAlongside = (/** @type {Known} */ known) =>
    known.firstWalk <= lost.lastWalk && known.lastWalk >= lost.firstWalk;
  const place = JSON.stringify(lost.surroundings);
  const doubles = peers.filter(
    (known) => wasAlongside(known) && known.name === lost.name && JSON.stringify(known.surroundings) === place,
  );
  // Where only a selector told it from its doubles, only that selector can find it again.
  if (doubles.some((known) => known.selector === lost.selector)) return [];
  const candidates = peers.filter((known) => {
    const el = known.lastWalk === walk.number && !wasAlongside(known) && known.el.deref();
    return (
      el && (!doubles.length || known.selector === lost.selector) && hasSameSurroundings(lost.surroundings, el, true)
    );
  });
  const lower = lost.name.toLowerCase();
  const formerNeighbours = new Set(peers.filter(wasAlongside).map((known) => known.name));
  /** @type {((name: string) => boolean)[]} */
  const tiers = [
    (name) => name === lost.name,
    (name) => !formerNeighbours.has(name) && name.toLowerCase() === lower,
    (name) => !formerNeighbours.has(name) && differsOnlyByCount(name.toLowerCase(), lower),
  ];
  return tiers.map((matches) => candidates.filter((known) => matches(known.name))).find((found) => found.length) ?? [];
}

/** @param {Known} known */
function isOnTop(known) {
  const el = known.el.deref();
  return !!el && boxesOf(el).some((box) => isInside(elementAt(box.x + box.width / 2, box.y + box.height / 2), el));
}

/** @param {{id: number, fallback: boolean}} request @returns {Promise<{id: number, recovered?: string}>} */
export async function resolveRef({ id, fallback }) {
  if (liveElement(id)) return { id };
  const lost = knownById.get(id);
  /** @type {{step: string, outcome: string}[]} */ const tried = [];
  /** @type {Known[]} */ let twins = [];
  for (const step of ["text_or_selector", "rescan", "rescan", "coordinates"]) {
    if (step === "rescan") await nextChange(RESCAN_WAIT_MS);
    if (!lost || !fallback || lost.route.url !== location.href) {
      const cause =
        lost && lost.route.url !== location.href ? "the page has moved to another URL since" : "its element is gone";
      throw new Refusal("stale_ref", `The ref is stale: ${cause}. Take a new snapshot.`);
    }
    if (liveElement(id)) return { id };
    twins = step === "coordinates" ? twins.filter(isOnTop) : twinsOf(lost);
    const bySelector = twins.filter((twin) => lost.selector && twin.selector === lost.selector);
    if (bySelector.length === 1) twins = bySelector;
    if (twins.length === 1) return { id: twins[0].id, recovered: step };
    tried.push({ step, outcome: twins.length ? `${twins.length} matches` : "no match" });
  }
  throw new Refusal(
    "exhausted_fallback",
    `The ref is stale: its ${lost?.role} ${quoteBriefly(lost?.name ?? "")} is gone, and nothing on the page is clearly the same element. Take a new snapshot.`,
    { tried },
  );
}

/** The element just written to, or its twin where the write made the page redraw it. @param {number} id */
export function writtenElement(id) {
  const known = knownById.get(id);
  const own = known?.el.deref();
  if (own?.isConnected) return own;
  const twins = known?.route.url === location.href ? twinsOf(known) : [];
  return twins.length === 1 ? twins[0].el.deref() : undefined;
}
