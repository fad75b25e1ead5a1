// Finds the one element that a target means: within its row or dialog, and the likeliest of several.

import { closest, HOVERED, innermost, isInside, parentOf, rootOf, shadowOf, styleOf } from "../facts/dom.js";
import { isBeside } from "../facts/geometry.js";
import { isNativeField } from "../facts/kinds.js";
import { holdsAsWords, likeness, matchersFor } from "../facts/matching.js";
import { contentText } from "../facts/name.js";
import { isPassword } from "../facts/passwords.js";
import { CONTROL_ROLES, LABELLED_ROLES, roleOf } from "../facts/role.js";
import { quote, shorten, squeeze } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { shownValue } from "../facts/value.js";
import { hasBox } from "../facts/visible.js";
import { isAtRest } from "../model/activity.js";
import { isOfOtherMonth } from "../model/calendar.js";
import { valueInCell } from "../model/cell.js";
import { dateSectionsOf } from "../model/date-field.js";
import { rowThatReveals } from "../model/hover.js";
import { element, idOf, liveElement } from "../model/identity.js";
import { nameOf } from "../model/label.js";
import { shellAround, shownChoices } from "../model/list.js";
import { otherRecordsThan } from "../model/other-records.js";
import { popupOpenedAround, topModal } from "../model/popup.js";
import { ROW_SELECTOR, surroundingsOf } from "../model/row.js";
import { probe, surfacesOf } from "../model/surface.js";
import { isUnderPinnedCopy, tableRowOf } from "../model/table-layout.js";
import { holdersOfText } from "../model/text-search.js";
import { encodeLines } from "../snapshot/encode.js";
import { newItem } from "../snapshot/item.js";
import { SHORT_NAME } from "../snapshot/naming.js";
import { isWalkFresh, walkPage } from "../snapshot/walker.js";
import { lookAfresh } from "../watch/look.js";
import { touchedByActions } from "../watch/mutations.js";
import { running, watches } from "../watch/operations.js";
import { walk } from "../watch/walk.js";
import { byCss, findAll, isOfKind } from "./search.js";

/** @import {Item} from "../watch/walk.js" */
/** @import {Matches, Query, Scope, Wanted} from "./search.js" */

const LISTED_MATCHES = 10;

const LISTED_NEAREST = 5;
/** A name that is less like the wanted one is not worth listing. */
const MIN_LIKENESS = 0.3;
const MAX_ANCHORS = 50;
/** In pixels. */
const MIN_OVERLAP = 8;
/** As much of a match's row and name as a list of matches shows. */
const SHOWN_ROW = 60;

const SEMANTIC_ROWS = "tr,dialog,[role=row],[role=dialog],[role=alertdialog]";

/** A table's row takes in its pinned columns. @param {Element} container @returns {Scope} */
function inside(container) {
  const parts = tableRowOf(container)?.parts ?? [container];
  // Every element of the page is asked about, so a set is much faster. It cannot follow slots and shadow roots.
  const members = new Set(parts.flatMap((part) => [part, ...part.querySelectorAll("*")]));
  const isPlain = rootOf(container) === document && ![...members].some(shadowOf);
  const holds = (/** @type {Element} */ el) => (isPlain ? members.has(el) : parts.some((part) => isInside(el, part)));
  return Object.assign(holds, { boxes: parts });
}

/**
 * A highlighted piece of a longer text is judged with its line: "<b>Order 1</b>2" shows no Order 1.
 * @param {Element} el @param {string} text
 */
function standsAlone(el, text) {
  const line = closest(el, (at) => styleOf(at).display !== "inline");
  return !line || line === el || !lineOf(line).includes(text) || holdsAsWords(lineOf(line), text);
}

/** What shows a text, or is named by it. @param {string} text @returns {Matches} */
function anchorsOf(text) {
  for (const [closeness, matches] of Object.entries(matchersFor(text))) {
    const holdsIt = (/** @type {Item} */ { el, role }) => {
      const shell = role === "combobox" ? shellAround(el) : null;
      if (shell) return shownChoices(shell).some(matches);
      return (isNativeField(el) || el instanceof HTMLSelectElement) && !isPassword(el) && matches(shownValue(el) ?? "");
    };
    const named = walk.items.filter(
      (item) => (item.role !== "option" || item.id) && (matches(item.name) || holdsIt(item)),
    );
    const holders = holdersOfText(text, matches).filter((el) => standsAlone(el, squeeze(text)));
    const anchors = innermost([...holders, ...named.map((item) => item.el)]);
    if (anchors.length) return { found: anchors.slice(0, MAX_ANCHORS), isPartial: closeness === "partial" };
  }
  return { found: [], isPartial: false };
}

/**
 * The matches nearest to `anchor`, never those of another row, and the box that holds both.
 * @param {Element} anchor @param {string} text what it shows
 * @param {(inScope: Scope) => Matches} search @returns {(Matches & {box: Element}) | null}
 */
function nearestTo(anchor, text, search) {
  const others = otherRecordsThan(anchor, text);
  for (let at = /** @type {Element | null} */ (anchor); at && at !== document.body; at = parentOf(at)) {
    const isInBox = inside(at);
    const isWholeRow = at.matches(SEMANTIC_ROWS);
    // The anchor's own words, such as a dialog's title "Delete this?", are not its button "Delete".
    const isOwnWords = (/** @type {Element} */ el) => el === anchor && !isWholeRow && !CONTROL_ROLES.has(roleOf(el));
    const isNear = (/** @type {Element} */ el) => isInBox(el) && !isOwnWords(el) && !others.hold(el);
    const matches = search(Object.assign(isNear, { boxes: isInBox.boxes }));
    // More matches than are listed are ambiguous either way.
    const found = matches.found.filter((el) => !others.hold(el, matches.found.length <= LISTED_MATCHES));
    if (found.length) return { ...matches, found, box: at };
    if (isWholeRow) break;
    others.widenBeyond(at);
  }
  return null;
}

/** Links to one address do the same. One to "#" or to a script does what its listener does. @param {Element[]} found */
function leadToOneAddress(found) {
  const addressOf = (/** @type {Element} */ el) =>
    el instanceof HTMLAnchorElement &&
    !/^(#?|javascript:.*)$/.test(el.getAttribute("href") ?? "") &&
    !el.hasAttribute("onclick")
      ? `${el.href} ${el.target} ${JSON.stringify(el.dataset)} ${tableRowOf(el.closest("tr,[role=row]") ?? el)?.el.textContent}`
      : null;
  return !!addressOf(found[0]) && found.every((el) => addressOf(el) === addressOf(found[0]));
}

/** Whether `el` is in a row that an action has added, where its like in every other row has been written. @param {Element} el @param {Element[]} found */
function isNextToFill(el, found) {
  const isWritten = (/** @type {Element} */ field) => [...watches.values()].some((watch) => watch.el === field);
  const row = el.closest(ROW_SELECTOR);
  return !!row && touchedByActions.has(row) && found.every((other) => isWritten(other) === (other !== el));
}

/** A kit may lay an input of its own over the page's. @param {Element} el @param {Element} other */
const liesOver = (el, other) => isBeside(el, other, -MIN_OVERLAP) && !probe(other).point;

/** Of several matches, those that a person would mean: not a covered copy, nor what lies behind a dialog or a popup. @param {Element[]} found @param {boolean} isSelector @param {Wanted} wanted */
function likeliest(found, isSelector, wanted) {
  const isField = (/** @type {Element} */ el) => LABELLED_ROLES.has(roleOf(el));
  const modal = found.length > 1 ? topModal() : null;
  const hasField = found.some(isField);
  /** @type {Scope[]} */ const preferences = [(el) => !isUnderPinnedCopy(el)];
  if (!isSelector)
    preferences.push(
      (el) => !!modal && isInside(el, modal),
      (el) => !!popupOpenedAround(el, null),
      (el) => !isOfOtherMonth(el),
      (el) => (wanted === "field" || wanted === "list") && isNextToFill(el, found),
      (el) => isField(el) && !!probe(el).point && found.every((other) => other === el || liesOver(el, other)),
      (el) => wanted === "pressable" && /^(button|link|menuitem|tab)$/.test(roleOf(el)) && hasField,
    );
  for (const isPreferred of preferences)
    if (found.length > 1 && found.some(isPreferred)) found = found.filter(isPreferred);
  // A date in sections is one field.
  if (
    wanted === "field" &&
    found.length > 1 &&
    found.every((el) => dateSectionsOf(found[0]).some((part) => part.el === el))
  )
    return [found[0]];
  if (isSelector || found.length < 2 || !leadToOneAddress(found)) return found;
  return [found.find((el) => probe(el).point) ?? found[0]];
}

/** @param {Element[]} found */
function encodeMatches(found) {
  const items = found.slice(0, LISTED_MATCHES).map((el) => {
    const role = roleOf(el) || "generic";
    const row = surroundingsOf(el)[0]?.join(" ");
    const states = (hasBox(el) ? "" : " hidden") + (row ? ` in=${quote(shorten(squeeze(row), SHOWN_ROW))}` : "");
    return {
      ...newItem(role, shorten(nameOf(el, role) || squeeze(contentText(el, el)), SHORT_NAME), el, states),
      id: idOf(el),
    };
  });
  return encodeLines(items).join("\n");
}

/** The row that may show a missing target once it is hovered. @param {Element[]} anchors @param {boolean} isRef */
function rowToHover(anchors, isRef) {
  if (anchors.length !== 1) return null;
  const [anchor] = anchors;
  const row = isRef || anchor.matches(ROW_SELECTOR) ? anchor : rowThatReveals(anchor.firstElementChild ?? anchor);
  return row && !row.matches(HOVERED) ? idOf(row) : null;
}

/** @param {string} text @param {(inScope: Scope) => Matches} search @param {boolean} exact */
function searchWithin(text, search, exact) {
  const scope = anchorsOf(text);
  const anchors = exact && scope.isPartial ? [] : scope.found;
  const all = anchors.flatMap((anchor) => nearestTo(anchor, text, search) ?? []);
  const best = all.some((each) => !each.isPartial) ? all.filter((each) => !each.isPartial) : all;
  const isPartial = scope.isPartial || best.some((each) => each.isPartial);
  const boxOf = (/** @type {Element} */ el) => best.find(({ found }) => found.includes(el))?.box;
  return { found: best.flatMap(({ found }) => found), isPartial, anchors, boxOf };
}

/** @typedef {{query: Query, wanted: Wanted, exact: boolean, withinId?: number | null, withinText?: string | null, nth?: number | null}} Request */

/** One of the matches on show, in reading order. Those behind a dialog do not count. @param {Element[]} found @param {number} nth */
function nthOf(found, nth) {
  const modal = topModal();
  const shown = found.filter((el) => !isUnderPinnedCopy(el) && surfacesOf(el).some(hasBox));
  const inFront = shown.filter((el) => !!modal && isInside(el, modal));
  const isAfter = (/** @type {Element} */ el, /** @type {Element} */ other) =>
    el.getRootNode() === other.getRootNode()
      ? !!(el.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_PRECEDING)
      : walk.items.findIndex((item) => item.el === el) > walk.items.findIndex((item) => item.el === other);
  const inOrder = (inFront.length ? inFront : shown).sort((el, other) => (isAfter(el, other) ? 1 : -1));
  return [inOrder.at(nth > 0 ? nth - 1 : nth) ?? []].flat();
}

/** Among what the last walk found. @param {Request} request */
export function matchesOf({ query, wanted, exact, withinId, withinText, nth }) {
  const search = (/** @type {Scope} */ inScope) => {
    const matches = findAll(query, wanted, inScope, !!nth);
    return (exact || nth) && matches.isPartial ? { found: [], isPartial: false } : matches;
  };
  const scope = withinId ? [element(withinId)] : [];
  const matches = withinText
    ? searchWithin(withinText, search, exact)
    : { ...search(withinId ? inside(scope[0]) : () => true), anchors: scope, boxOf: () => undefined };
  const found = [...new Set(matches.found)];
  return { ...matches, found: nth ? nthOf(found, nth) : likeliest(found, query.css !== undefined, wanted) };
}

/** @param {Request} request */
export function locate({ query, wanted, exact, withinId, withinText, nth }) {
  if (query.at || (query.css !== undefined && !withinText)) lookAfresh();
  else if (isWalkFresh() && walk.structure) lookAfresh(walk.structure);
  else walkPage();
  const matches = matchesOf({ query, wanted, exact, withinId, withinText, nth });
  const { found, isPartial, anchors } = matches;
  if (!found.length)
    return { none: { hover: rowToHover(anchors, !!withinId), lacksScope: !!withinText && !anchors.length } };
  const partial = isPartial ? { isAtRest: isAtRest() } : undefined;
  if (found.length > 1) return { several: { count: found.length, lines: encodeMatches(found), partial } };
  const [el] = found;
  const text = query.text ?? query.any;
  const box = matches.boxOf(el);
  running.pointedText = text ? { el, text: squeeze(text) } : null;
  const within = box && shorten(lineOf(box, { instead: valueInCell }), SHOWN_ROW);
  return {
    one: { id: idOf(el), partial, within, isFrame: !!text && roleOf(el) === "iframe" && !byCss(text)?.includes(el) },
  };
}

/** @param {{query: Query}} request */
export function isShown({ query }) {
  lookAfresh();
  return findAll(query).found.some(hasBox);
}

/** @param {{id: number}} request */
export function isRefShown({ id }) {
  const el = liveElement(id);
  return !!el && hasBox(el);
}

/** The controls whose names are most like a text that matched nothing, or else the first of the kind that was wanted. @param {{text: string, wanted: Wanted}} request */
export function nearestMatches({ text, wanted }) {
  const named = walk.items.filter((item) => item.id && item.name && item.role !== "iframe");
  const scored = named.map((item) => ({ el: item.el, score: likeness(item.name, text) }));
  const alike = scored.filter(({ score }) => score >= MIN_LIKENESS).sort((a, b) => b.score - a.score);
  const modal = topModal();
  const ofKind = named.filter(({ el, role }) => isOfKind(role, wanted) && (!modal || isInside(el, modal)));
  return encodeMatches((alike.length ? alike : ofKind).slice(0, LISTED_NEAREST).map(({ el }) => el));
}
