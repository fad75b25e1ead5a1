// Writes a walk's lines as the engine reads them.

import { quote, shorten } from "../facts/strings.js";
import { MAX_TEXT_LINE } from "./item.js";

/** @import {Item, Line} from "../watch/walk.js" */

/** @param {Item[]} items @param {Line[]} lines */
export function linesOf(items, depth = 0, lines = []) {
  for (const { isUrgent = false, id, role, name, states, calendar = "", children } of items) {
    lines.push({ depth, isUrgent, id, role, name, states, calendar });
    linesOf(children, depth + 1, lines);
  }
  return lines;
}

/**
 * Depth (with a ! where it is urgent), id, role, quoted name, states, and the summary of the calendar that it is in,
 * between tabs.
 * @param {Line} line
 */
export function encodeLine({ depth, isUrgent, id, role, name, states, calendar }) {
  const quoted = name && quote(shorten(name, MAX_TEXT_LINE + 1));
  return `${depth}${isUrgent ? "!" : ""}\t${id}\t${role}\t${quoted}\t${states}\t${calendar}`;
}

/** @param {Item[]} items */
export const encodeLines = (items) => linesOf(items).map(encodeLine);

/** @param {Line} a @param {Line} b */
const isSame = (a, b) =>
  a.id === b.id &&
  a.name === b.name &&
  a.states === b.states &&
  a.role === b.role &&
  a.depth === b.depth &&
  a.isUrgent === b.isUrgent &&
  a.calendar === b.calendar;

/** How many lines at the start, and how many more at the end, are in both. @param {Line[]} before @param {Line[]} after */
export function sharedEnds(before, after) {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && isSame(before[head], after[head])) head++;
  while (head + tail < most && isSame(before[before.length - 1 - tail], after[after.length - 1 - tail])) tail++;
  return { head, tail };
}
