// Gives the engine a walk's lines when they have changed, and takes what only the browser can find.

import { allRoots } from "../facts/dom.js";
import { hoverListeners, keyListeners, pointerListeners } from "../watch/listeners.js";
import { changes, isActionRunning, takeMutations } from "../watch/mutations.js";
import { closedRoots } from "../watch/shadow-roots.js";
import { watchTimers } from "../watch/timers.js";
import { SMALL_PAGE, forgetParts, noteRestyled, walk } from "../watch/walk.js";
import { encodeLines } from "./encode.js";
import { walkPage } from "./walker.js";

/**
 * Where the page has grown, it must be scanned for listeners first, and only the number of new parts is given.
 * `lines` is left out where the caller has them, under the serial `known`.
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
  if (thorough || walk.capture.version !== changes.version || walk.elements < SMALL_PAGE) {
    const lines = encodeLines(walkPage(!thorough)).join("\n");
    const serial = walk.capture.serial + Number(lines !== walk.capture.lines);
    walk.capture = { lines, serial, version: changes.version };
  }
  const { lines, serial } = walk.capture;
  return { title: document.title, serial, lines: serial === known ? undefined : lines };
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
