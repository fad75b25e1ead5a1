// Lists of repeated cards, read as tables: a card is a row, and each place in it that holds text is a column.

import { ownText } from "../facts/dom.js";
import { UNDRAWN_TAGS } from "../facts/kinds.js";
import { MAX_COLUMNS } from "../facts/spans.js";
import { isRendered } from "../facts/visible.js";
import { textOfCell } from "../model/cell.js";

/** @import {DrawnRow} from "./source.js" */

/** @typedef {{root: Element, kind: "cards", fields: string[]}} Cards `fields` are the paths to a card's texts */

/** Fewer like elements are a list only where the caller points at them. */
const MIN_CARDS = 3;

/** @param {Element} el */
const kindOfCard = (el) => `${el.localName}.${el.classList[0] ?? ""}`;

/** @param {Element} list */
export function cardsIn(list) {
  const groups = Map.groupBy(
    [...list.children].filter((el) => el.firstElementChild && isRendered(el) && el.textContent?.trim()),
    kindOfCard,
  );
  return [...groups.values()].reduce((most, group) => (group.length > most.length ? group : most), []);
}

/** A card's texts, each by the path that leads to it. @param {Element} el @param {Map<string, string>} texts */
function textsOfCard(el, path = "", texts = new Map()) {
  /** @type {Map<string, number>} */ const seen = new Map();
  if (ownText(el) && (path || el.childElementCount < 2)) return texts.set(path, textOfCell(el));
  if (ownText(el)) texts.set("", ownText(el));
  for (const child of el.children) {
    if (UNDRAWN_TAGS.has(child.localName) || !isRendered(child)) continue;
    const kind = kindOfCard(child);
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    textsOfCard(child, `${path} ${kind}#${seen.get(kind)}`, texts);
  }
  return texts;
}

/** @param {Cards} source @returns {DrawnRow[]} */
export function rowsOfCards({ root, fields }) {
  const rows = cardsIn(root).map((el) => {
    /** @type {string[]} */ const cells = [];
    for (const [path, text] of textsOfCard(el)) {
      if (!fields.includes(path) && fields.length < MAX_COLUMNS) fields.push(path);
      if (fields.includes(path)) cells[fields.indexOf(path)] = text;
    }
    return { el, index: Number(el.getAttribute("aria-posinset")), cells, isHeading: false };
  });
  const nameOfField = (/** @type {string} */ path) => /\.(?:\S*?(?:__|-))?([a-z]{3,})#\d+$/i.exec(path)?.[1] ?? "";
  return [{ el: root, index: 0, cells: fields.map(nameOfField), isHeading: true }, ...rows];
}

/** @param {Element[]} among @returns {Cards[]} */
export function listsOfCards(among) {
  const isList = (/** @type {Element} */ el) => {
    const cards =
      el.childElementCount < 2 || el.closest("nav,header,footer,table,select,svg,[role=navigation]") ? [] : cardsIn(el);
    return (
      cards.length >= (el === among[0] ? 2 : MIN_CARDS) &&
      cards.slice(0, MIN_CARDS).every((card) => textsOfCard(card).size > 1)
    );
  };
  const lists = among.filter(isList);
  return lists
    .filter(
      (el) => !lists.some((outer) => outer !== el && outer.contains(el) && cardsIn(outer).length >= cardsIn(el).length),
    )
    .map((root) => ({ root, kind: "cards", fields: [] }));
}
