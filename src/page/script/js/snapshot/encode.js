// Writes a walk's lines as the engine reads them.

import { quote, shorten } from "../facts/strings.js";
import { MAX_TEXT_LINE } from "./item.js";

/** @import {Item} from "../watch/walk.js" */

/**
 * Each line is depth (with a ! where it is urgent), id, role, quoted name, states, and the summary of the calendar that
 * it is in, between tabs.
 * @param {Item[]} items @param {string[]} lines
 */
export function encodeLines(items, depth = 0, lines = []) {
  for (const { isUrgent, id, role, name, states, calendar = "", children } of items) {
    const quoted = name && quote(shorten(name, MAX_TEXT_LINE + 1));
    lines.push(`${depth}${isUrgent ? "!" : ""}\t${id}\t${role}\t${quoted}\t${states}\t${calendar}`);
    encodeLines(children, depth + 1, lines);
  }
  return lines;
}
