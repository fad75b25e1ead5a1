// Finds the one element that a target means: within its row or dialog, and the likeliest of several.

import { HOVERED, innermost, isInside, parentOf } from "../facts/dom.js";
import { isNativeField } from "../facts/kinds.js";
import { likeness, matchersFor } from "../facts/matching.js";
import { contentText } from "../facts/name.js";
import { isPassword } from "../facts/passwords.js";
import { CONTROL_ROLES, roleOf } from "../facts/role.js";
import { quote, shorten, squeeze } from "../facts/strings.js";
import { hasBox } from "../facts/visible.js";
import { isOfOtherMonth } from "../model/calendar.js";
import { rowThatReveals } from "../model/hover.js";
import { element, idOf, liveElement } from "../model/identity.js";
import { nameOf } from "../model/label.js";
import { popupOpenedAround, topModal } from "../model/popup.js";
import { ROW_SELECTOR, isRow, shapeOf, surroundingsOf } from "../model/row.js";
import { isUnderPinnedCopy, tableRowOf } from "../model/table-layout.js";
import { holdersOfText } from "../model/text-search.js";
import { encodeLines } from "../snapshot/encode.js";
import { newItem } from "../snapshot/item.js";
import { SHORT_NAME } from "../snapshot/naming.js";
import { walkPage } from "../snapshot/walker.js";
import { lookAfresh } from "../watch/look.js";
import { walk } from "../watch/walk.js";
import { findAll } from "./search.js";

/** @import {Query, Scope, Wanted} from "./search.js" */

const LISTED_MATCHES = 10;

const LISTED_NEAREST = 5;
/** A name that is less like the wanted one is not worth listing. */
const MIN_LIKENESS = 0.3;
const MAX_ANCHORS = 50;
/** As much of a match's row and name as a list of matches shows. */
const SHOWN_ROW = 60;

const SEMANTIC_ROWS = "tr,dialog,[role=row],[role=dialog],[role=alertdialog]";

/** A table's row takes in its pinned columns. @param {Element} container @returns {Scope} */
function inside(container) {
  const parts = tableRowOf(container)?.parts ?? [container];
  return (el) => parts.some((part) => isInside(el, part));
}

/** What shows a text, or is named by it. @param {string} text */
function anchorsOf(text) {
  for (const matches of Object.values(matchersFor(text))) {
    const named = walk.items.filter(
      (item) => matches(item.name) || (isNativeField(item.el) && !isPassword(item.el) && matches(item.el.value)),
    );
    const anchors = innermost([...holdersOfText(text, matches), ...named.map((item) => item.el)]);
    if (anchors.length) return anchors.slice(0, MAX_ANCHORS);
  }
  return [];
}

/** The matches nearest to `anchor`, and never those of another row. @param {Element} anchor @param {(inScope: Scope) => Element[]} search */
function nearestTo(anchor, search) {
  /** @type {Element[]} */ const otherRows = [];
  for (let at = /** @type {Element | null} */ (anchor); at && at !== document.body; at = parentOf(at)) {
    const isInBox = inside(at);
    // The anchor's own words, such as a dialog's title "Delete this?", are not its button "Delete".
    const found = search((el) => isInBox(el) && !otherRows.some((row) => isInside(el, row))).filter(
      (el) => el !== anchor || CONTROL_ROLES.has(roleOf(el)) || at?.matches(SEMANTIC_ROWS),
    );
    if (found.length || at.matches(SEMANTIC_ROWS)) return found;
    const shape = shapeOf(at);
    if (at.matches(ROW_SELECTOR) || (isRow(at) && at.firstElementChild))
      otherRows.push(
        ...[...(at.parentElement?.children ?? [])].filter(
          (other) =>
            other !== at && (at?.matches(ROW_SELECTOR) ? other.localName === at.localName : shapeOf(other) === shape),
        ),
      );
  }
  return [];
}

/** Of several matches, those that a person would mean: not a covered copy, nor what lies behind a dialog or a popup. @param {Element[]} found @param {boolean} isSelector */
function likeliest(found, isSelector) {
  const modal = found.length > 1 ? topModal() : null;
  /** @type {Scope[]} */ const preferences = [(el) => !isUnderPinnedCopy(el)];
  if (!isSelector)
    preferences.push(
      (el) => !!modal && isInside(el, modal),
      (el) => !!popupOpenedAround(el, null),
      (el) => !isOfOtherMonth(el),
    );
  for (const isPreferred of preferences)
    if (found.length > 1 && found.some(isPreferred)) found = found.filter(isPreferred);
  return found;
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

/** @param {{query: Query, wanted: Wanted, withinId?: number | null, withinText?: string | null}} request */
export function locate({ query, wanted, withinId, withinText }) {
  if (query.at || (query.css !== undefined && !withinText)) lookAfresh();
  else walkPage();
  const anchors = withinId ? [element(withinId)] : withinText ? anchorsOf(withinText) : [];
  const search = (/** @type {Scope} */ inScope) => findAll(query, wanted, inScope);
  const all = withinText
    ? anchors.flatMap((anchor) => nearestTo(anchor, search))
    : search(withinId ? inside(anchors[0]) : () => true);
  const found = likeliest([...new Set(all)], query.css !== undefined);
  if (found.length === 1) return { one: { id: idOf(found[0]) } };
  if (found.length) return { several: { count: found.length, lines: encodeMatches(found) } };
  // The target may appear only once its row is hovered.
  const row =
    anchors.length === 1
      ? withinId || anchors[0].matches(ROW_SELECTOR)
        ? anchors[0]
        : rowThatReveals(anchors[0].firstElementChild ?? anchors[0])
      : null;
  return {
    none: { hover: row && !row.matches(HOVERED) ? idOf(row) : null, lacksScope: !!withinText && !anchors.length },
  };
}

/** @param {{query: Query}} request */
export function isShown({ query }) {
  lookAfresh();
  return findAll(query).some(hasBox);
}

/** @param {{id: number}} request */
export function isRefShown({ id }) {
  const el = liveElement(id);
  return !!el && hasBox(el);
}

/** The controls whose names are most like a text that matched nothing. @param {{text: string}} request */
export function nearestMatches({ text }) {
  const scored = walk.items
    .filter((item) => item.id && item.name && item.role !== "iframe")
    .map((item) => ({ el: item.el, score: likeness(item.name, text) }));
  const nearest = scored.filter(({ score }) => score >= MIN_LIKENESS).sort((a, b) => b.score - a.score);
  return encodeMatches(nearest.slice(0, LISTED_NEAREST).map(({ el }) => el));
}
