// What has been learned about an element, and stays true of it whatever the page does next.

/** @import {HoverRule} from "../model/hover.js" */

/** @type {any} */
const world = globalThis;

/** It is kept in our world, which outlives a restart of the bridge. @type {WeakSet<Element>} */
export const passwordFields = (world[Symbol.for("passwordFields")] ??= new WeakSet());
/** Those that were given a stored secret. @type {WeakSet<Element>} */
export const secretFields = (world[Symbol.for("secretFields")] ??= new WeakSet());
/** Whether this document has been given a secret, or has run a caller's code. @type {{served?: string}} */
export const pagePurpose = (world[Symbol.for("pagePurpose")] ??= {});
/** The latest password fields. One that was removed still has its value. @type {HTMLInputElement[]} */
export const recentPasswordFields = [];

/** Fields that were shown beside a password's, as a user's name is. @type {WeakSet<Element>} */
export const besidePassword = new WeakSet();

/** Drawings that have shown their state by a class, so that its absence means "off". @type {WeakSet<Element>} */
export const drawnByClass = new WeakSet();

/** The rules of each style sheet that show something on hover. @type {WeakMap<CSSStyleSheet, {count: number, rules: HoverRule[]}>} */
export const hoverRuleCache = new WeakMap();

/** The elements that have come up as a sign of what a job's commit did. @type {WeakSet<Element>} */
export const sightedSigns = new WeakSet();
