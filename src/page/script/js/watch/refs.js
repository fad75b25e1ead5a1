// The elements that have been given ids.

import { look } from "./look.js";
import { walk } from "./walk.js";

/** @import {Route} from "./look.js" */

/**
 * @typedef {object} Known
 * @property {number} id
 * @property {WeakRef<Element>} el
 * @property {string} role
 * @property {string} name
 * @property {string} selector
 * @property {string[][]} surroundings
 * @property {Route} route where the page was when the caller last saw the element
 * @property {number} firstWalk
 * @property {number} lastWalk
 * @property {boolean} retired the element now stands for something else
 */

const MAX_LOST_REFS = 20000;

/** @type {Map<number, Known>} */
export const knownById = new Map();

/** @type {WeakMap<Element, Known>} */
export const knownByElement = new WeakMap();

let lastId = 0;

/** @param {Element} el @param {Pick<Known, "role" | "name" | "selector">} description */
export function giveId(el, description) {
  /** @type {Known} */
  const known = {
    ...description,
    id: ++lastId,
    el: new WeakRef(el),
    surroundings: [],
    route: look.route,
    firstWalk: walk.number,
    lastWalk: 0,
    retired: false,
  };
  knownById.set(known.id, known);
  knownByElement.set(el, known);
  return known;
}

/** @param {number} present how many refs the latest walk met */
export function forgetOldRefs(present) {
  for (const [id, known] of knownById) {
    if (knownById.size <= present + MAX_LOST_REFS) break;
    if (known.retired || !known.el.deref()?.isConnected) knownById.delete(id);
  }
}
