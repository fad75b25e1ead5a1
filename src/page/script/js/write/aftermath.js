// What a write does outside its field: whether the page takes the text for itself, or sets anything going.

import { takeMutations } from "../watch/mutations.js";
import { isTicker } from "../watch/tickers.js";
import { running, watches } from "../watch/operations.js";
import { pageTimerCount } from "../watch/timers.js";
import { openWrite } from "./current.js";

/** @import {Item} from "../watch/walk.js" */

/**
 * @typedef {object} Effects
 * @property {Element} field
 * @property {Set<Node>} changed the nodes outside the field whose content came or changed
 * @property {Item[]} controlsBefore what the page showed before the write
 * @property {number} timers the page's count of timers then
 */

const MAX_CHANGED_NODES = 2000;

/** A text is taken to be shown where this many of its first words are. */
const COMPARED_WORDS = 50;

/** @param {Element} field @param {Item[]} controlsBefore */
export function recordEffects(field, controlsBefore) {
  takeMutations();
  return (running.effects = { field, changed: new Set(), controlsBefore, timers: pageTimerCount() });
}

/** @param {MutationRecord[]} records */
export function noteEffectsOfWrites(records) {
  const all = new Set([
    running.effects,
    ...[...watches.values()].map((watch) =>
      watch.isInUse || watch.wasJustLeft || running.submission.isNew ? watch.effects : null,
    ),
  ]);
  for (const effects of all)
    for (const { type, target, addedNodes } of effects ? records : []) {
      if (!effects || effects.changed.size >= MAX_CHANGED_NODES) break;
      if (type === "attributes" || isTicker(target) || effects.field.contains(target)) continue;
      for (const node of addedNodes.length ? addedNodes : [target]) effects.changed.add(node);
    }
}

/** Whether every word of `text` has come to be shown outside the field, as a tag or a message. @param {Effects} effects @param {string} text */
export function showsElsewhere({ changed }, text) {
  takeMutations();
  const isShown = (/** @type {Node} */ node) =>
    (node instanceof Element ? node : node.parentElement)?.checkVisibility();
  const shown = [...changed]
    .map((node) => (isShown(node) ? node.textContent : ""))
    .join("")
    .toLowerCase();
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.length > 0 && words.slice(0, COMPARED_WORDS).every((word) => shown.includes(word));
}

/** @param {{text: string}} request */
export function effectsOfWrite({ text }) {
  const { effects } = openWrite();
  return {
    isShownElsewhere: showsElsewhere(effects, text),
    hasSetGoing: effects.changed.size > 0 || pageTimerCount() > effects.timers,
  };
}
