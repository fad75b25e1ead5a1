// Lists of repeated cards, read as tables: a card is a row, and each place in it that holds text is a column.

import { ownText, styleOf } from "../facts/dom.js";
import { UNDRAWN_TAGS } from "../facts/kinds.js";
import { MAX_COLUMNS } from "../facts/spans.js";
import { isOutOfSight, isRendered } from "../facts/visible.js";
import { textOfCell } from "../model/cell.js";

/** @import {DrawnRow} from "./source.js" */

/** @typedef {{root: Element, kind: "cards", fields: string[]}} Cards `fields` are the paths to a card's texts */

/** Fewer like elements are a list only where the caller points at them. */
const MIN_CARDS = 3;
/** A list's cards are like one of its first children. */
const SAMPLED_CARDS = 5;

/** @param {Element} el */
const kindOfCard = (el) => `${el.localName}.${el.classList[0] ?? ""}`;

/** @param {Element} el */
const tagsIn = (el) => [...el.children].map((child) => `${child.localName}${child.childElementCount}`).join();
/** @param {Element} a @param {Element} b */
const sharesClass = (a, b) => [...a.classList].some((name) => b.classList.contains(name));

/** @param {Element} list */
export function cardsIn(list) {
  const children = [...list.children].filter((el) => el.firstElementChild && isRendered(el) && el.textContent?.trim());
  // Cards may alternate their classes, or have random ones.
  const isLike = (/** @type {Element} */ a, /** @type {Element} */ b) =>
    kindOfCard(a) === kindOfCard(b) ||
    (a.localName === b.localName &&
      (tagsIn(a) === tagsIn(b) || (sharesClass(a, b) && a.children[0].localName === b.children[0].localName)));
  const groups = children.slice(0, SAMPLED_CARDS).map((sample) => children.filter((el) => isLike(el, sample)));
  return groups.reduce((most, group) => (group.length > most.length ? group : most), []);
}

/** A card's texts and their elements, each by the path that leads to it. @param {Element} el @param {Map<string, [string, Element]>} texts */
export function textsOfCard(el, path = "", texts = new Map()) {
  /** @type {Map<string, number>} */ const seen = new Map();
  if (ownText(el) && (path || el.childElementCount < 2)) return texts.set(path, [textOfCell(el), el]);
  if (ownText(el)) texts.set("", [ownText(el), el]);
  for (const child of el.children) {
    if (
      UNDRAWN_TAGS.has(child.localName) ||
      !isRendered(child) ||
      (styleOf(child).display !== "contents" && isOutOfSight(child))
    )
      continue;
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
    /** @type {Element[]} */ const holders = [];
    for (const [path, [text, holder]] of textsOfCard(el)) {
      if (!fields.includes(path) && fields.length < MAX_COLUMNS) fields.push(path);
      const at = fields.indexOf(path);
      if (at < 0) continue;
      cells[at] = text;
      holders[at] = holder.closest("a[href]") ?? holder;
    }
    return { el, index: Number(el.getAttribute("aria-posinset")), cells, holders, isHeading: false, isRecord: true };
  });
  const nameOfField = (/** @type {string} */ path) => /\.(?:\S*?(?:__|-))?([a-z]{3,})#\d+$/i.exec(path)?.[1] ?? "";
  return [
    { el: root, index: 0, cells: fields.map(nameOfField), holders: [], isHeading: true, isRecord: false },
    ...rows,
  ];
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
