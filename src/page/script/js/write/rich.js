// The writer for editable content.

import { selectionIn, styleOf } from "../facts/dom.js";
import { editorText, mapText } from "../facts/editor-text.js";
import { hasManyLines, splitAround, splitLastCharacter } from "../facts/text-changes.js";
import { pageTimerCount } from "../watch/timers.js";
import { awaitTimersSince } from "../watch/waiting.js";
import { paste } from "./drawn.js";

/** @import {Piece} from "../facts/editor-text.js" */
/** @import {Writer} from "./current.js" */

/** An editor learns of a new selection from an event in the next frame, and may put off looking at it for this long. */
const SELECTION_WAIT_MS = 120;

/** @param {Piece[]} pieces @param {number} at @param {boolean} isEnd @returns {[Node, number] | null} */
function pointAt(pieces, at, isEnd) {
  const piece = isEnd
    ? pieces.findLast(({ start }) => start < at)
    : pieces.find(({ start, length }) => start + length > at);
  return piece ? [piece.node, piece.offset + Math.max(0, Math.min(at - piece.start, piece.length))] : null;
}

/** @param {{text: string, pieces: Piece[]}} map @param {Node} node @param {number} offset */
function offsetOf({ text, pieces }, node, offset) {
  const point = new Range();
  point.setStart(node, offset);
  const before = pieces.findLast((piece) => point.comparePoint(piece.node, piece.offset) <= 0);
  if (!before) return 0;
  if (before.node === node) return before.start + Math.min(offset - before.offset, before.length);
  // The point is between nodes: at the end of the last piece's line, or on a later one.
  const end = before.start + before.length;
  point.setStart(before.node, before.offset);
  point.setEnd(node, offset);
  return Math.min(
    text.length,
    end + Number(text[end] === "\n" && !!point.cloneContents().querySelector("p,div,li,br")),
  );
}

/** @type {Writer} */
export const richWriter = {
  read: ({ el }) => editorText(el),
  around({ el }) {
    const range = selectionIn(el);
    const map = mapText(el);
    return (
      range &&
      splitAround(
        map.text,
        offsetOf(map, range.startContainer, range.startOffset),
        offsetOf(map, range.endContainer, range.endOffset),
      )
    );
  },
  async select({ el }, start, end) {
    const timers = pageTimerCount();
    const { text, pieces } = mapText(el);
    const from = pointAt(pieces, start, start === end && start > 0);
    const to = pointAt(pieces, end, true);
    if (start === 0 && end === text.length && text) getSelection()?.selectAllChildren(el);
    else if (from && (start < text.length || !text.endsWith("\n")))
      getSelection()?.setBaseAndExtent(...from, ...(start < end && to ? to : from));
    else if (text || !selectionIn(el)) {
      getSelection()?.selectAllChildren(el);
      getSelection()?.collapseToEnd();
    }
    await awaitTimersSince(timers, SELECTION_WAIT_MS);
    return !!selectionIn(el);
  },
  async enter(control, text) {
    if (!text.includes("\n")) return text;
    if (await paste(control, text)) return null;
    const range = selectionIn(control.el);
    if (!range || !hasManyLines(text)) return text;
    const [bulk, last] = splitLastCharacter(text);
    const keepsSpaces = styleOf(control.el).whiteSpaceCollapse !== "collapse";
    const lines = document.createDocumentFragment();
    for (const line of bulk.split("\n")) {
      if (lines.firstChild) lines.append(document.createElement("br"));
      lines.append(keepsSpaces ? line : line.replace(/^ | (?= )| $/g, "\u00a0"));
    }
    range.deleteContents();
    range.insertNode(lines);
    getSelection()?.collapseToEnd();
    return last;
  },
};
