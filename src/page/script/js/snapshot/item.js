// The lines of a snapshot, as a walk gathers them.

import { squeeze } from "../facts/strings.js";
import { remember } from "../model/identity.js";

/** @import {Item} from "../watch/walk.js" */
/** @import {WalkedTable} from "./tables.js" */

/** @typedef {{items: Item[], text: string, holder: Element}} Sink gathers inline text until something ends the line */

/**
 * What the elements around have settled.
 * @typedef {object} Context
 * @property {boolean} muted a name already says this text
 * @property {boolean} inControl
 * @property {string} cursor
 * @property {number} depth
 * @property {Element | null} list its children take the presses that a wrapper listens for
 * @property {WalkedTable | null} table gathers the rows and cells of a table of data
 * @property {boolean} inRow the next cell is one of that table's
 */

/** @typedef {(el: Element, sink: Sink, context: Context) => void} Visit */

export const MAX_TEXT_LINE = 2000;

/** Whether a box holds many controls is known after this many. */
const ENOUGH_REFS = 8;

/** Stand-ins that carry preformatted white space through `squeeze`. */
export const KEPT_SPACES = { "\n": "\ufdd0", " ": "\ufdd1", "\t": "\ufdd2" };

const RESTORED_SPACES = Object.fromEntries(Object.entries(KEPT_SPACES).map(([space, standIn]) => [standIn, space]));

/** @param {string} role @param {string} name @param {Element} el @returns {Item} */
export const newItem = (role, name, el, states = "") => ({ role, name, el, id: 0, states, children: [] });

/** @param {Item} item @returns {Sink} */
export const sinkInto = (item) => ({ items: item.children, text: "", holder: item.el });

/** @param {string} text @param {string} collapse the value of `white-space-collapse` */
export function asDrawn(text, collapse) {
  if (collapse === "collapse") return text;
  return text.replace(
    collapse === "preserve-breaks" ? /\n/g : /[\n \t]/g,
    (space) => KEPT_SPACES[/** @type {" "} */ (space)],
  );
}

/** @param {Sink} sink */
export function endLine(sink) {
  if (!sink.text) return;
  let text = squeeze(sink.text);
  if (/[\ufdd0-\ufdd2]/.test(text)) {
    text = text.replace(/[\ufdd0-\ufdd2]/g, (standIn) => RESTORED_SPACES[standIn]).trim();
    if (!text.includes("\n")) text = squeeze(text);
  }
  sink.text = "";
  for (let start = 0, end; start < text.length; start = end) {
    end = start + MAX_TEXT_LINE;
    const space = end < text.length ? text.lastIndexOf(" ", end) : -1;
    if (space > start + MAX_TEXT_LINE / 2) end = space + 1;
    else if (/[\udc00-\udfff]/.test(text[end] ?? "")) end++;
    sink.items.push(newItem("text", text.slice(start, end).trim(), sink.holder));
  }
}

/** @param {Sink} sink @param {Item} item @param {boolean} withRef */
export function emit(sink, item, withRef) {
  endLine(sink);
  if (withRef) item.id = remember(item.el, item.role, item.name);
  sink.items.push(item);
}

/** @param {Item[]} items @param {Item[]} found the first few with a ref, at any depth */
export function refsAmong(items, found = []) {
  for (const item of items) {
    if (found.length > ENOUGH_REFS) break;
    if (item.id) found.push(item);
    refsAmong(item.children, found);
  }
  return found;
}

/** @param {Item} item */
export const isBareIcon = (item) => item.role === "generic" && !item.name && !item.children.length;

/** @param {Item[]} items @param {Item[]} flat */
export function flatten(items, flat = []) {
  for (const item of items) {
    if (item.role !== "text") flat.push(item);
    flatten(item.children, flat);
  }
  return flat;
}
