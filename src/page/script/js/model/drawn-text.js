// The text that an editor draws by itself, as it stands on the screen.

import { classOf, styleOf } from "../facts/dom.js";
import { GUTTER_CLASS } from "../facts/vocabulary.js";

const MAX_RUNS = 5000;
/** In pixels. Runs whose middles differ by no more are on one line. */
const LINE_SLACK = 4;
/** In pixels. Content that is this much higher than its editor has lines out of view. */
const SCROLLING_SLACK = 60;

/** The lines that are on show, top to bottom, without their numbers. @param {Element} box */
export function drawnText(box) {
  const frame = box.getBoundingClientRect();
  /** @type {{top: number, left: number, text: string}[]} */ const runs = [];
  const range = new Range();
  const isText = (/** @type {Node} */ node) =>
    node instanceof Text
      ? NodeFilter.FILTER_ACCEPT
      : node instanceof Element &&
          (node.matches("textarea,style,[role=listbox],[role=alert],[role=status]") ||
            GUTTER_CLASS.test(classOf(node)) ||
            styleOf(node).visibility === "hidden")
        ? NodeFilter.FILTER_REJECT
        : NodeFilter.FILTER_SKIP;
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, isText);
  for (let node; runs.length < MAX_RUNS && (node = walker.nextNode());) {
    range.selectNodeContents(node);
    const [first] = range.getClientRects();
    if (first?.width && first.bottom > frame.top && first.top < frame.bottom)
      runs.push({ top: Math.round(first.top + first.height / 2), left: first.left, text: node.nodeValue ?? "" });
  }
  runs.sort((a, b) => (Math.abs(a.top - b.top) > LINE_SLACK ? a.top - b.top : a.left - b.left));
  const text = runs.map((run, i) => (i && run.top - runs[i - 1].top > LINE_SLACK ? "\n" : "") + run.text).join("");
  return text
    .replaceAll("\u00a0", " ")
    .replace(/[\u200b\u200c]/g, "")
    .replace(/ +$/gm, "")
    .trimEnd();
}

/** Whether an editor has more lines than its box shows. @param {Element} box */
export const scrollsItsText = (box) =>
  [...box.querySelectorAll(":scope>*,:scope>*>*,:scope>*>*>*")].some(
    (part) => part.scrollHeight > box.clientHeight + SCROLLING_SLACK,
  );
