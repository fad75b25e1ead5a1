// How a step names what a person used, and what the page showed at that moment.

import { lastingTargetOf } from "../act/lasting.js";
import { matchersFor } from "../facts/matching.js";
import { roleOf } from "../facts/role.js";
import { bareLabel, hasWords, shorten } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { idOf } from "../model/identity.js";
import { MAX_LABEL, nameOf } from "../model/label.js";
import { holdersOfText } from "../model/text-search.js";
import { walkPage } from "../snapshot/walker.js";
import { walk } from "../watch/walk.js";

/** @import {Wanted} from "../act/search.js" */
/** @import {Recording} from "../watch/recording.js" */
/** @import {Item} from "../watch/walk.js" */

const HASH_FACTOR = 31;

/** Walks the page. Gives a number that is the same whenever it shows the same. */
export function currentView() {
  let hash = 0;
  const add = (/** @type {string} */ text) => {
    for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, HASH_FACTOR) + text.charCodeAt(at)) | 0;
  };
  const addAll = (/** @type {Item[]} */ items) =>
    items.forEach(({ name, states, children }) => (add(name), add(states), addAll(children)));
  addAll(walkPage());
  add(location.href);
  return hash;
}

/** A text that the page shows, by which a job can tell that it has got here. @param {string} label */
function landmark(label) {
  const others = walk.items.filter(({ role }) => role === "heading" || role === "button").map(({ name }) => name);
  const isShown = (/** @type {string} */ text) =>
    hasWords(text) && holdersOfText(text, matchersFor(text).loose).length > 0;
  return [label, ...others.slice(0, 2), ...others.slice(-2)].find(isShown) ?? label;
}

/** After a walk. @param {Recording} recording @param {Element} el @param {Wanted} wanted */
export function aimAt({ cells, entered }, el, wanted) {
  const isPressed = wanted === "pressable";
  // The row that a field stands in is told by a cell of the record, but not by one that was just entered there.
  const namesRow = (/** @type {string} */ text) =>
    isPressed || (!entered.has(text) && cells.some(([, cell]) => cell === text));
  const item = walk.items.find((each) => each.el === el);
  const label = bareLabel(item?.name || nameOf(el, roleOf(el)) || (isPressed ? shorten(lineOf(el), MAX_LABEL) : ""));
  return { target: lastingTargetOf(el, wanted, { namesRow }), label, landmark: landmark(label), id: idOf(el), wanted };
}
