// Whether a record is among the rows that the page has drawn.

import { ancestorsOf, ownText, queryAll } from "../facts/dom.js";
import { TEXT_FIELDS } from "../facts/kinds.js";
import { hasWords, squeeze } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { isSeen } from "../facts/visible.js";
import { NOTHING_FOUND } from "../facts/vocabulary.js";
import { tablesOnPage } from "../model/table.js";
import { lookAfresh } from "../watch/look.js";
import { watches } from "../watch/operations.js";
import { listsOfCards, textsOfCard } from "./cards.js";
import { drawnRows } from "./source.js";

/** @import {DrawnRow} from "./source.js" */

/** A longer line is prose, whatever words it has. */
const MAX_NOTICE_CHARS = 150;
const MAX_NOTICES = 5;
/** A card is at most this many boxes above its link. */
const CARD_DEPTH = 4;

const isNotice = (/** @type {string} */ line) => line.length <= MAX_NOTICE_CHARS && NOTHING_FOUND.test(line);

/** What we wrote into a filter, or into a row that was never stored, shows nothing. @param {DrawnRow} row */
const holdsOwnWrite = (row) =>
  [...watches.values()].some((watch) => watch.kind === "text" && row.el.contains(watch.el));

/** A filter that the address filled in has the search in a field, and other fields that are blank. @param {DrawnRow} row @param {string[]} sought */
function isFilter({ el, cells }, sought) {
  const fields = [...el.querySelectorAll("input")].filter((field) => /^(text|search)$/.test(field.type));
  const isSought = (/** @type {string} */ text) => sought.includes(squeeze(text));
  const isOfControl = (/** @type {string} */ cell) =>
    [...el.querySelectorAll("select,button")].some((control) => control.textContent?.includes(cell));
  return (
    fields.some(({ value }) => isSought(value)) && cells.every((cell) => !cell || isSought(cell) || isOfControl(cell))
  );
}

/**
 * One or two hits are too few to be known as a list. Each is a link with the record's name, in a card that says more
 * of it. A heading, a sentence or a link that searches again only repeats the search.
 * @param {string[]} sought
 */
function loneCards(sought) {
  const isOwnLink = (/** @type {Element} */ el) =>
    el instanceof HTMLAnchorElement &&
    sought.includes(lineOf(el)) &&
    isSeen(el) &&
    !el.closest("nav,header,footer,form,h1,[role=navigation],[role=search],[role=tablist]") &&
    !hasWords(ownText(el.parentElement ?? el)) &&
    ![...new URLSearchParams(el.search).values()].some((value) => value.includes(lineOf(el)));
  const cardOf = (/** @type {Element} */ link) =>
    ancestorsOf(link, CARD_DEPTH)
      .filter((box) => !box.matches("body,main") && !box.querySelector(`h1,${TEXT_FIELDS}`))
      .find((box) => {
        const texts = [...textsOfCard(box).values()].map(([text]) => squeeze(text));
        return texts.length > 1 && sought.every((cell) => texts.includes(cell));
      });
  return [
    ...new Set(
      queryAll("a[href]")
        .filter(isOwnLink)
        .flatMap((link) => cardOf(link) ?? []),
    ),
  ];
}

/** @param {{cells: string[]}} request */
export function findRows({ cells }) {
  lookAfresh();
  const sought = cells.map(squeeze);
  const tables = tablesOnPage();
  const lists = (tables.length ? tables : listsOfCards([...document.querySelectorAll("*")])).map(drawnRows);
  const isEcho = (/** @type {DrawnRow} */ row, /** @type {DrawnRow[]} */ list) =>
    holdsOwnWrite(row) ||
    isFilter(row, sought) ||
    (list.filter(({ isRecord }) => isRecord).length === 1 && isNotice(squeeze(row.cells.find(Boolean) ?? "")));
  const hasCells = (/** @type {DrawnRow} */ row) =>
    row.isRecord && sought.every((wanted) => row.cells.some((cell) => squeeze(cell) === wanted));
  const echoes = lists.flatMap((list) => list.filter((row) => hasCells(row) && isEcho(row, list)));
  // Pinned columns may be a second table with the same rows.
  const matches = Math.max(
    0,
    ...lists.map((list) => list.filter((row) => hasCells(row) && !echoes.includes(row)).length),
  );
  if (matches) return { matches, hasRecords: true, echoes: echoes.map((row) => row.cells) };
  const isEmpty = (/** @type {DrawnRow[]} */ list) =>
    list.every((row) => !row.isRecord || !row.cells.some(Boolean) || isEcho(row, list));
  const headings = queryAll("table,[role=grid],[role=table]").filter(
    (el) => isSeen(el) && el.querySelector("th,[role=columnheader]"),
  );
  const notices = (document.body?.innerText ?? "").split("\n").map(squeeze).filter(isNotice).slice(0, MAX_NOTICES);
  const cards = tables.length || notices.length ? [] : loneCards(sought);
  if (cards.length) return { matches: cards.length, hasRecords: true };
  const hasNoRecords = lists.every(isEmpty);
  return {
    echoes: echoes.map((row) => row.cells),
    showsNone: (hasNoRecords && headings.length > 0) || notices.length > 0,
    notices,
    hasRecords: !hasNoRecords && (tables.length > 0 || !notices.length),
    asksForPassword: queryAll("input[type=password]").some(isSeen),
  };
}
