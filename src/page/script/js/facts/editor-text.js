// The text of editable content, and where each piece of it is.

import { childrenOf, classOf, styleOf } from "./dom.js";
import { PLACEHOLDER_CLASS } from "./vocabulary.js";

/** @typedef {{node: Node, offset: number, start: number, length: number}} Piece `length` characters of `node`, which stand at `start` in the text */

/** An empty box this large, in pixels, stands for lines or columns that an editor has left out. */
const GAP_HEIGHT = 40;
const GAP_WIDTH = 1000;

/** Placeholders and the like are drawn in an editor, but are no part of its document. @param {Element} el */
const isEditorFurniture = (el) =>
  el.getAttribute("aria-hidden") === "true" ||
  (el.getAttribute("contenteditable") === "false" &&
    (styleOf(el).pointerEvents === "none" ||
      PLACEHOLDER_CLASS.test(classOf(el)) ||
      !el.checkVisibility({ opacityProperty: true })));

/** An editor's text, a line for each block, and where each piece of it is. @param {Element} root */
export function mapText(root) {
  /** @type {string[]} */ const parts = [];
  /** @type {Piece[]} */ const pieces = [];
  let length = 0;
  let last = "\n";
  const add = (/** @type {string} */ text) => {
    parts.push(text);
    length += text.length;
    last = text[text.length - 1];
  };
  const endLine = () => last !== "\n" && add("\n");
  /** @param {Text} node @param {boolean} collapses */
  const addText = (node, collapses) => {
    const runs = collapses ? /[^ \t\n\r\u200b\ufeff]+(?: [^ \t\n\r\u200b\ufeff]+)*|[ \t\n\r]+/g : /[^\u200b\ufeff]+/g;
    for (const { 0: run, index } of node.data.matchAll(runs)) {
      const isGap = collapses && /^[ \t\n\r]/.test(run);
      if (isGap && (last === "\n" || last === " ")) continue;
      pieces.push({ node, offset: index, start: length, length: isGap ? 1 : run.length });
      add(isGap ? " " : run);
    }
  };
  const walk = (/** @type {Element} */ el) => {
    const collapses = styleOf(el).whiteSpaceCollapse === "collapse";
    for (const child of childrenOf(el)) {
      if (child instanceof Text) addText(child, collapses);
      if (!(child instanceof Element)) continue;
      if (child.localName === "br") add("\n");
      else if (!isEditorFurniture(child) && styleOf(child).display !== "none") {
        const isBlock = !/^(inline|contents)/.test(styleOf(child).display);
        if (isBlock) endLine();
        walk(child);
        if (isBlock) endLine();
      }
    }
  };
  walk(root);
  return { text: parts.join("").replace(/\n$/, "").replaceAll("\u00a0", " "), pieces };
}

/** @param {Element} el */
export const editorText = (el) => mapText(el).text;

/** Whether an editor leaves lines out of its markup: those far from view, or folded. @param {Element} el */
export function hidesLines(el) {
  if (styleOf(el).whiteSpaceCollapse === "collapse") return false;
  const isGap = (/** @type {Element} */ part) =>
    part instanceof HTMLElement &&
    !part.firstChild &&
    !part.matches("img,iframe,hr,br,video") &&
    (part.offsetHeight > GAP_HEIGHT || part.offsetWidth > GAP_WIDTH);
  const isFold = (/** @type {Element} */ part) => /^(…|\.\.\.)$/.test(part.textContent ?? "");
  return (
    [...el.querySelectorAll("[style*=height],[style*=width]")].some(isGap) ||
    [...el.querySelectorAll("[contenteditable=false]")].some(isFold)
  );
}
