// Signs that a table shows only some of its rows, where no pager leads to the others.

import { limitIn } from "../facts/counts.js";
import { QUOTED_CHARS, quote, shorten } from "../facts/strings.js";
import { FOUND_COUNT, SHOWS_ALL } from "../facts/vocabulary.js";
import { describe } from "./describe.js";
import { pagerOf } from "./pager.js";
import { linesAround } from "./surroundings.js";

/** @import {Line, Token} from "./surroundings.js" */

/**
 * @typedef {object} Omission
 * @property {string} sign as the subject of a sentence
 * @property {number} [leastRows] it speaks only of a table that has at least so many rows
 * @property {number} [mostRows] or at most so many
 * @property {boolean} [isStated] the page says so itself, which counts even where a stated total agrees
 */

/** In pixels: how far from the table words and controls still speak of it. */
const REACH = { words: 160, controls: 70 };
/** In pixels. A frame that is no higher than this may hold the table's pager. */
const MAX_BAR_HEIGHT = 100;
/** Page sizes are round numbers, which quantities are not. */
const PAGE_SIZE_STEP = 5;
const TITLES = "h1,h2,h3,h4,h5,h6,caption,legend,[role=heading],[role=tab][aria-selected=true]";
const COUNT_IN_TITLE = /\p{L} ?[(（] ?(\d{1,7}) ?[)）]$/u;
const YEAR = /^(?:19|20)\d\d$/;

/** @param {Token[]} tokens */
const textOf = (tokens) => tokens.map(({ text }) => text).join(" ");

/** "Only the first 10 are shown". @param {Line} line @returns {Omission[]} */
function notices({ tokens }) {
  const text = textOf(tokens.filter((token) => !token.isPressable));
  const leastRows = limitIn(text);
  return leastRows === null
    ? []
    : [{ sign: `the words ${quote(shorten(text, QUOTED_CHARS))}`, leastRows, isStated: true }];
}

/** "Orders (23)". @param {Line} line @returns {Omission[]} */
function countedTitles({ tokens, isBelow }) {
  const title = textOf(tokens.filter(({ el }) => el.closest(TITLES)));
  const count = COUNT_IN_TITLE.exec(title)?.[1];
  if (isBelow || !count || YEAR.test(count) || Number(count) === 0) return [];
  return [{ sign: `the title ${quote(shorten(title, QUOTED_CHARS))}`, mostRows: Number(count) - 1 }];
}

/** "50 customers found". A number that a column adds up to is its sum. @param {Line} line @param {string[][]} cells @returns {Omission[]} */
function foundCounts({ tokens }, cells) {
  const text = textOf(tokens.filter((token) => !token.isPressable));
  const toNumber = (/** @type {string | undefined} */ digits) => Number(digits?.replace(/[^\d.-]/g, ""));
  const count = toNumber(FOUND_COUNT.exec(text)?.slice(1).find(Boolean));
  const isSum = cells[0]?.some(
    (_, at) => Math.round(cells.reduce((sum, row) => sum + (toNumber(row[at]) || 0), 0)) === count,
  );
  return count > 0 && !isSum ? [{ sign: `the words ${quote(shorten(text, QUOTED_CHARS))}`, mostRows: count - 1 }] : [];
}

/** The size that a list of page sizes is set to, where it offers a larger one. @param {Element} el */
function pageSizeIn(el) {
  if (!(el instanceof HTMLSelectElement)) return null;
  const sizes = [...el.options].map(({ text }) => parseInt(text));
  const size = sizes[el.selectedIndex];
  return size % PAGE_SIZE_STEP === 0 && sizes[el.selectedIndex + 1] > size + 1 ? size : null;
}

/** @param {Line} line @param {boolean} isPaged @returns {Omission[]} */
const controls = ({ tokens, isBelow }, isPaged) =>
  tokens.flatMap(({ el, text, isPressable, box }) => {
    if (isPaged) return [];
    const size = pageSizeIn(el);
    if (size) return { sign: `a list of page sizes at ${size}`, leastRows: size, mostRows: size };
    const isBar = el.localName === "iframe" && box.height < MAX_BAR_HEIGHT;
    const isUnnamedSlider = el instanceof HTMLInputElement && el.type === "range" && tokens.length === 1;
    const leadsToAll = isPressable && SHOWS_ALL.test(text);
    return leadsToAll || (isBelow && (isBar || isUnnamedSlider)) ? { sign: describe(el) } : [];
  });

/** A row that only has details to show is no parent. @param {Element[]} rows @returns {Omission[]} */
function closedBranches(rows) {
  const isClosed = (/** @type {Element} */ row) =>
    row.ariaExpanded === "false" && (row.hasAttribute("aria-level") || !!row.closest("[role=treegrid]"));
  return rows.some(isClosed) ? [{ sign: "a closed row of its tree", isStated: true }] : [];
}

/**
 * @param {Element} root @param {Element[]} rows the table's own @param {string[][]} cells its records' texts
 * @param {boolean} isPaged its pager has been followed to the end
 */
export function omissionsOf(root, rows, cells, isPaged) {
  const lines = linesAround(root, rows).filter(({ gap }) => gap < REACH.words);
  return [
    ...closedBranches(rows),
    ...lines.flatMap(notices),
    ...lines.flatMap(countedTitles),
    ...(isPaged ? [] : lines.flatMap((line) => foundCounts(line, cells))),
    ...lines.filter(({ gap }) => gap < REACH.controls).flatMap((line) => controls(line, isPaged)),
  ];
}

/** A table in a frame may have its pager in the page around. @param {Element} frame @param {number} shown @returns {Omission[]} */
export function omissionsAroundFrame(frame, shown) {
  const { counts, forward, back, more } = pagerOf(frame, [], shown);
  const { top, height } = frame.getBoundingClientRect();
  // Arrows above a frame that state no rows mostly scroll an application's tabs.
  const control = [forward, back, more].find(
    (el) => el && (counts.from || el.getBoundingClientRect().top > top + height / 2),
  );
  if (counts.from && counts.total)
    return [{ sign: `a total of ${counts.total} around its frame`, mostRows: counts.total - 1 }];
  return control ? [{ sign: `${describe(control)} around its frame` }] : [];
}
