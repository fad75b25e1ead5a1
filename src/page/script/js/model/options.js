// The options of an open list, whatever it is made of.

import {
  classOf,
  closest,
  closestMatch,
  elementsIn,
  innermost,
  ownText,
  parentOf,
  queryIn,
  styleOf,
} from "../facts/dom.js";
import { isBeside } from "../facts/geometry.js";
import { matchersFor, piecesOf } from "../facts/matching.js";
import { contentText } from "../facts/name.js";
import { hasWords, squeeze, withoutPictures } from "../facts/strings.js";
import { lineOf, textOf } from "../facts/text.js";
import { hasBox } from "../facts/visible.js";
import { BRANCH_ARROW_CLASS, CHECKBOX_CLASS, TREE_NODE_SELECTOR, VALUE_ATTRIBUTE } from "../facts/vocabulary.js";
import { pointerListeners } from "../watch/listeners.js";
import { usesShadowRoots } from "../watch/mutations.js";
import { isChosen } from "./chosen.js";
import { isReadable } from "./hover.js";
import { isAlwaysOpen, shownChoices } from "./list.js";
import { holdersOfText } from "./text-search.js";

/** @import {Matcher} from "../facts/matching.js" */
/** @import {Shell} from "./list.js" */

/** @typedef {{holder: Element, row: Element}} ListOption `holder` has the text that it was found by */

export const OPTION_ROWS =
  "[role=option],[role=treeitem],[role=menuitem],[role=menuitemcheckbox],[role=menuitemradio],[role=radio],li,dd,label";
const MAX_READ_OPTIONS = 300;
/** In pixels. Two pieces of text that are no further apart are one phrase. */
const WORD_GAP = 8;
/** In pixels. A tree's arrow and checkbox are this near its label, and on its line. */
const BRANCH_PARTS = { gap: 200, rise: 16 };
/** In pixels. A tree's row stands this much further in than its branch, or more. */
const MIN_INDENT = 6;

/** @param {Element} holder @param {Element[]} popups */
function rowOfOption(holder, popups) {
  const row = closest(holder, (at) => at.matches(OPTION_ROWS) || popups.includes(at));
  if (row?.matches(OPTION_ROWS)) return row;
  return closest(holder, (at) => styleOf(at).display !== "inline" && !popups.includes(at)) ?? holder;
}

/** Whether words go on beside `holder` in its phrase, as they do around the part that a search highlights. @param {Element} holder @param {Element} row */
function isHighlight(holder, row) {
  if (holder === row || styleOf(holder).display !== "inline") return false;
  const box = holder.getBoundingClientRect();
  const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const range = new Range();
  for (let node; (node = texts.nextNode());) {
    const text = node.nodeValue?.trim() ?? "";
    if (holder.contains(node) || !hasWords(text) || piecesOf(`x ${text}`)[0] === "x") continue;
    range.selectNodeContents(node);
    const other = range.getBoundingClientRect();
    const isSameSize = styleOf(node.parentElement).fontSize === styleOf(holder).fontSize;
    const touches =
      other.left - box.right < WORD_GAP &&
      box.left - other.right < WORD_GAP &&
      other.top < box.bottom &&
      other.bottom > box.top;
    if (touches && isSameSize) return true;
  }
  return false;
}

/** The options on show that their markup tells. @param {Element[]} popups */
export function optionRows(popups) {
  const all = popups.flatMap((popup) => elementsIn(popup).filter((el) => el.matches(OPTION_ROWS)));
  return innermost(all.slice(0, MAX_READ_OPTIONS).filter(isReadable));
}

/** The texts of the options on show. @param {Element[]} popups */
export function optionTexts(popups) {
  const rows = optionRows(popups);
  const texts = rows.length ? rows.map((row) => textOf(row)) : popups.flatMap((popup) => textOf(popup).split("\n"));
  return texts.map(squeeze).filter(Boolean);
}

/**
 * The options that a label names: by their whole text or one of their own lines, by their value, or by a piece that
 * punctuation sets apart. A longer or shorter label is another option.
 * @param {string} label @param {Element[]} popups @param {(el: Element) => boolean} isEligible
 * @returns {{options: ListOption[], isPartial: boolean}}
 */
export function optionsNamed(label, popups, isEligible) {
  const { exact, loose } = matchersFor(label);
  // What is slotted into a popup, or stands in a shadow root there, is no child of it.
  const isApart = (/** @type {Element} */ el) => el.parentElement !== parentOf(el);
  const roots = popups.flatMap((popup) => [popup, ...(usesShadowRoots() ? elementsIn(popup).filter(isApart) : [])]);
  const holdersOf = (/** @type {Matcher} */ matches) => innermost(holdersOfText(label, matches, roots));
  const hasValue = (/** @type {Element} */ el) =>
    !el.matches("input") && [...el.attributes].some(({ name, value }) => VALUE_ATTRIBUTE.test(name) && value === label);
  const byText = (/** @type {Matcher} */ matches) => () =>
    holdersOf(matches).filter((el) => !isHighlight(el, rowOfOption(el, popups)));
  const byValue = () => popups.flatMap((popup) => elementsIn(popup)).filter((el) => hasValue(el) && isReadable(el));
  const byPiece = () => {
    const rows = holdersOf(() => true).map((el) => rowOfOption(el, popups));
    return [...new Set(rows)].filter((row) => piecesOf(textOf(row)).some(loose));
  };
  for (const search of [
    byText(exact),
    byText(loose),
    byText((text) => loose(withoutPictures(text))),
    byValue,
    byPiece,
  ]) {
    const found = search().filter(
      (el) => isEligible(el) && (!!closestMatch(el, OPTION_ROWS) || !closestMatch(el, "[aria-live],[role=status]")),
    );
    const inRows = found.filter((el) => closestMatch(el, OPTION_ROWS));
    const options = (inRows.length ? inRows : found).map((holder) => ({ holder, row: rowOfOption(holder, popups) }));
    const whole = options.filter(({ row }) => loose(lineOf(row)));
    if (options.length) return { options: whole.length ? whole : options, isPartial: search === byPiece };
  }
  return { options: [], isPartial: false };
}

/** In a tree, the words choose a branch and only its arrow opens it; and only its checkbox may choose it. @param {ListOption} option */
export function branchPartsOf({ holder, row }) {
  const node = holder.closest(TREE_NODE_SELECTOR);
  const label = holder.getBoundingClientRect();
  const isOnLine = (/** @type {Element} */ el) =>
    hasBox(el) &&
    isBeside(el, holder, BRANCH_PARTS.gap) &&
    Math.abs(el.getBoundingClientRect().top - label.top) < BRANCH_PARTS.rise;
  const parts = elementsIn(node ?? row).filter((el) => !hasWords(el.textContent ?? "") && isOnLine(el));
  const checkbox = parts.find(
    (el) => (CHECKBOX_CLASS.test(classOf(el)) || el.role === "checkbox") && !el.matches("input"),
  );
  const isLeadingIcon = (/** @type {Element} */ el) =>
    !!node &&
    !el.matches("input") &&
    !checkbox?.contains(el) &&
    el.getBoundingClientRect().right <= label.left + 1 &&
    (el.matches("svg,i,button") || pointerListeners.has(el));
  return { checkbox, arrow: parts.find((el) => BRANCH_ARROW_CLASS.test(classOf(el))) ?? parts.find(isLeadingIcon) };
}

/** What a custom list shows as chosen. @param {Shell} shell @param {Element | null} ignored an input whose text is no choice */
export function choicesOf(shell, ignored = null) {
  if (!isAlwaysOpen(shell)) return shownChoices(shell, ignored);
  return innermost(queryIn(shell.control, OPTION_ROWS).filter(isChosen)).map((row) => squeeze(contentText(row, row)));
}

/** The first words of a tree's row, and how far they are indented. @param {Element} node */
function captionOf(node) {
  const holder = [node, ...elementsIn(node)].find((el) => hasWords(ownText(el)) && hasBox(el));
  return holder ? { text: lineOf(holder), left: holder.getBoundingClientRect().left } : null;
}

/** The branches that a row of a tree stands under, the outermost first. @param {Element} part of that row @param {Element} popup */
export function branchesOver(part, popup) {
  const node = closestMatch(part, TREE_NODE_SELECTOR);
  let left = node && captionOf(node)?.left;
  if (!node || typeof left !== "number") return [];
  const nodes = queryIn(popup, TREE_NODE_SELECTOR);
  const above = nodes.slice(0, Math.max(0, nodes.indexOf(node))).slice(-MAX_READ_OPTIONS);
  const branches = [];
  for (const caption of above.reverse().map(captionOf)) {
    if (!caption || caption.left > left - MIN_INDENT) continue;
    branches.unshift(caption.text);
    left = caption.left;
  }
  return branches;
}
