// Gives the engine a walk's lines when they have changed, and takes what only the browser can find.

import { allRoots } from "../facts/dom.js";
import { hoverListeners, keyListeners, pointerListeners } from "../watch/listeners.js";
import { changes, isActionRunning, takeMutations } from "../watch/mutations.js";
import { closedRoots } from "../watch/shadow-roots.js";
import { watchTimers } from "../watch/timers.js";
import { SMALL_PAGE, forgetParts, noteRestyled, walk } from "../watch/walk.js";
import { encodeLine, linesOf, sharedEnds } from "./encode.js";
import { isWalkFresh, walkPage } from "./walker.js";

/**
 * Where the page has grown, it must be scanned for listeners first, and only the number of new parts is given.
 * The caller has the lines of the serial `known`, and gets only what lies between the ends that those share with the new.
 * @param {{known: number, thorough?: boolean, scanned: boolean}} request
 */
export function capture({ known, thorough, scanned }) {
  takeMutations();
  if (changes.action && !isActionRunning()) watchTimers(false);
  if (!scanned && changes.grown.size) {
    const connected = [...changes.grown].filter((node) => node.isConnected);
    walk.grownParts = connected.filter((node) => !connected.some((outer) => outer !== node && outer.contains(node)));
    return { grownParts: changes.grown.has(document) ? null : walk.grownParts.length };
  }
  changes.grown.clear();
  const former = walk.capture;
  const mayDiffer =
    thorough ||
    former.version !== changes.version ||
    (walk.elements < SMALL_PAGE && !(former.walk === walk.number && isWalkFresh()));
  const lines = mayDiffer ? linesOf(walkPage(!thorough)) : former.lines;
  const shared = mayDiffer ? sharedEnds(former.lines, lines) : { head: lines.length, tail: 0 };
  const isSame = shared.head === lines.length && lines.length === former.lines.length;
  const serial = former.serial + Number(!isSame);
  walk.capture = { lines, serial, version: changes.version, walk: walk.number };
  if (serial === known) return { title: document.title, serial };
  const { head, tail } = known === former.serial ? shared : { head: 0, tail: 0 };
  const middle = lines
    .slice(head, lines.length - tail)
    .map(encodeLine)
    .join("\n");
  return { title: document.title, serial, lines: { head, middle, tail } };
}

/** @param {{kinds: ("press" | "hover" | "keys")[]}} request @param {Node[]} nodes those that the browser found to listen */
export function noteListeners({ kinds }, ...nodes) {
  nodes.forEach((node, at) => {
    noteRestyled(node);
    (kinds[at] === "keys" ? keyListeners : pointerListeners).add(node);
    if (kinds[at] === "hover") hoverListeners.add(node);
    else if (kinds[at] === "press") hoverListeners.delete(node);
  });
  changes.version++;
}

/** @param {unknown} _ @param {Node[]} nodes those that the browser found inside shadow roots */
export function noteShadowChildren(_, ...nodes) {
  for (const root of nodes.map((node) => node.getRootNode()))
    if (root instanceof ShadowRoot && root.mode === "closed") closedRoots.set(root.host, root);
  walk.structure = null;
  forgetParts();
  changes.version++;
}

export const shadowChildCount = () =>
  allRoots()
    .slice(1)
    .reduce((count, root) => count + root.childElementCount, 0);
