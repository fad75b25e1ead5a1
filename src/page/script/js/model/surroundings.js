// What stands around a table, as lines of words and buttons. `pager.js` reads them.

import { ancestorsOf, childrenOf, closest, precedes, styleOf } from "../facts/dom.js";
import { boxesOf, clippersOf } from "../facts/geometry.js";
import { UNDRAWN_TAGS, isNativeField } from "../facts/kinds.js";
import { isPassword } from "../facts/passwords.js";
import { shorten, squeeze, withoutGlyphs } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { isOutOfSight, isRendered } from "../facts/visible.js";
import { hoverListeners, pointerListeners } from "../watch/listeners.js";
import { tablesOnPage } from "./table.js";

/**
 * A piece of text, or something small that can be pressed.
 * @typedef {object} Token
 * @property {Element} el
 * @property {string} text
 * @property {DOMRect} box
 * @property {boolean} isPressable
 * @property {number} level how many boxes up it shares one with the table
 */
/**
 * @typedef {object} Line
 * @property {Token[]} tokens from left to right
 * @property {number} level
 * @property {number} gap how far it is from the table, in pixels
 * @property {boolean} isBelow
 */

const MAX_LEVELS = 12;
const MAX_TOKENS = 1500;
/** In pixels. What is larger is no button of a pager, and tokens whose middles differ by less are on one line. */
const MAX_BUTTON_HEIGHT = 70;
const SAME_LINE = 12;
const MAX_TOKEN_CHARS = 120;
const PRESSABLE =
  "a[href],button,input[type=button],input[type=submit],input[type=image],[role=button],[role=link],[onclick]";

/** @param {Element} el */
function takesPress(el) {
  if (el.matches(PRESSABLE)) return true;
  const hears = (/** @type {Element | null} */ at) => !!at && pointerListeners.has(at) && !hoverListeners.has(at);
  const isItem =
    el.childElementCount < 2 &&
    !!el.parentElement &&
    el.parentElement.clientHeight < MAX_BUTTON_HEIGHT &&
    el.matches("li,a");
  const isSingle =
    lineOf(el)
      .split(" ")
      .filter((word) => /^\d+$/.test(word)).length < 2;
  const invites =
    styleOf(el).cursor === "pointer" ||
    styleOf(el).cursor === "not-allowed" ||
    hears(el) ||
    (isItem && hears(el.parentElement));
  return (
    invites &&
    isSingle &&
    !el.querySelector(PRESSABLE) &&
    [...el.children].filter((child) => child.textContent?.trim()).length < 2
  );
}

/** @param {Text} node */
function boxOfText(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** @param {Element} el @param {number} level @param {(el: Element) => boolean} isLeftOut @param {Token[]} tokens */
function gatherTokens(el, level, isLeftOut, tokens) {
  if (tokens.length > MAX_TOKENS || UNDRAWN_TAGS.has(el.localName) || !isRendered(el) || isLeftOut(el)) return;
  if (styleOf(el).display !== "contents" && isOutOfSight(el)) return;
  const box = el.getBoundingClientRect();
  const add = (/** @type {string} */ text, /** @type {boolean} */ isPressable, at = box) =>
    void tokens.push({ el, text: shorten(squeeze(withoutGlyphs(text)), MAX_TOKEN_CHARS), box: at, isPressable, level });
  // What a list shows is the size of a page, and no count of rows.
  if (el.matches("select,[role=combobox]")) return add("▢", false);
  if (el.localName === "iframe") return add("", false);
  if (isNativeField(el)) return add(isPassword(el) ? "" : el.value, false);
  if (box.height < MAX_BUTTON_HEIGHT && takesPress(el))
    return add(el instanceof HTMLInputElement ? el.value : lineOf(el), true);
  for (const child of childrenOf(el)) {
    if (child instanceof Element) gatherTokens(child, level, isLeftOut, tokens);
    else if (child instanceof Text && child.data.trim()) add(child.data, false, boxOfText(child));
  }
}

/** Whether something beside two tables belongs to the other one: it shares a smaller box with it, or follows it. @param {Element} el @param {Element} own @param {Element} other */
function belongsToOther(el, own, other) {
  const shared = closest(el, (at) => at.contains(own) || at.contains(other));
  if (shared && shared.contains(own) !== shared.contains(other)) return shared.contains(other);
  return precedes(own, other) ? precedes(other, el) : !precedes(own, el);
}

/** The box in which a table's rows are seen: its own, as far as the panes around it show it. @param {Element} root */
function zoneOf(root) {
  const box = boxesOf(root)[0] ?? root.getBoundingClientRect();
  const pane = clippersOf(root).find(
    (at) =>
      at !== document.body && at.clientHeight < box.height && at.childElementCount < 2 + Number(at.contains(root)),
  );
  return pane ? pane.getBoundingClientRect() : box;
}

/** @param {Token[]} tokens @param {DOMRect} zone @param {number} middle of the rows on show @returns {Line[]} */
function inLines(tokens, zone, middle) {
  const middleOf = (/** @type {Token} */ { box }) => box.top + box.height / 2;
  /** @type {Token[][]} */
  const lines = [];
  for (const token of tokens.sort((a, b) => middleOf(a) - middleOf(b))) {
    const line = lines.at(-1);
    if (line && middleOf(token) - middleOf(line[0]) < SAME_LINE) line.push(token);
    else lines.push([token]);
  }
  return lines.map((line) => ({
    tokens: line.sort((a, b) => a.box.left - b.box.left),
    level: Math.min(...line.map(({ level }) => level)),
    gap: Math.max(0, line[0].box.top - zone.bottom, zone.top - line[0].box.bottom),
    isBelow: middleOf(line[0]) > middle,
  }));
}

/** The lines around a table, nearest first. @param {Element} root @param {Element[]} rows what is the table's own content */
export function linesAround(root, rows) {
  const own = new Set(rows);
  const others = tablesOnPage()
    .map((table) => table.root)
    .filter(
      (other) => !other.contains(root) && !root.contains(other) && other.querySelectorAll("tr,[role=row]").length > 2,
    );
  const zone = zoneOf(root);
  /** @type {Token[]} */
  const tokens = [];
  // A menu beside the table may go on below it.
  const isSidePanel = (/** @type {Element} */ el) => {
    const { left, right, top, bottom, height } = el.getBoundingClientRect();
    return (
      height > MAX_BUTTON_HEIGHT && top < zone.bottom && bottom > zone.top && (right <= zone.left || left >= zone.right)
    );
  };
  /** @type {Element | null} */
  let inner = null;
  for (const [level, box] of [root, ...ancestorsOf(root, MAX_LEVELS)].entries()) {
    const done = inner;
    gatherTokens(
      box,
      level,
      (el) => el === done || own.has(el) || others.includes(el) || (level > 0 && isSidePanel(el)),
      tokens,
    );
    inner = box;
  }
  const isAtSide = (/** @type {DOMRect} */ box) =>
    box.top >= zone.top && box.bottom <= zone.bottom && (box.right <= zone.left || box.left >= zone.right);
  const near = tokens.filter(
    ({ el, box }) => box.width > 0 && !isAtSide(box) && !others.some((other) => belongsToOther(el, root, other)),
  );
  return inLines(near, zone, zone.top + zone.height / 2).sort((a, b) => a.level - b.level || a.gap - b.gap);
}
