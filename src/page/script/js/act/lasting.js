// A target by which a saved job can find an element again, on a page that has been loaded anew.

import { isInside } from "../facts/dom.js";
import { holdsAsWords } from "../facts/matching.js";
import { contentText, labelsOf } from "../facts/name.js";
import { LABELLED_ROLES, roleOf } from "../facts/role.js";
import { bareLabel, squeeze } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { isFieldButton } from "../model/date-field.js";
import { element } from "../model/identity.js";
import { labelBeside } from "../model/label.js";
import { surroundingsOf } from "../model/row.js";
import { toggleFor } from "../model/toggle.js";
import { isWalkFresh, walkPage } from "../snapshot/walker.js";
import { walk } from "../watch/walk.js";
import { matchesOf } from "./locate.js";

/** @import {Query, Wanted} from "./search.js" */

const MAX_NAME = 100;
const MAX_ROW_TEXTS = 6;
const MAX_NTH = 20;
/** A text that more lines than this show tells no row from the others, and each would have to be searched. */
const MAX_LINES_WITH_TEXT = 20;
/** A name with digits or odd signs in it may be made up anew at each load. */
const WRITTEN_BY_HAND = /^[a-z][a-z_[\].-]*$/i;

/** @param {Element} el */
function labelOfHolder(el) {
  const label = [...labelsOf(el), ...(el.ariaLabelledByElements ?? [])].find((each) => !isInside(each, el));
  return label ? bareLabel(lineOf(label)) : "";
}

/** @param {Element} el @returns {Query[]} */
function byNames(el) {
  const item = walk.items.find((each) => each.el === el);
  const role = item?.role ?? roleOf(el);
  const isField = LABELLED_ROLES.has(role);
  const names = [item?.name ?? "", ...(item?.aliases ?? []), isField ? labelBeside(el) : squeeze(contentText(el, el))];
  // Some controls are also named by what they hold, which the next row will not.
  if (isFieldButton(el) || el.ariaHasPopup === "listbox") names.unshift(labelOfHolder(el));
  const usable = [...new Set(names)].filter((name) => name && name.length <= MAX_NAME && !/^(f\d+)?e\d+$/.test(name));
  const byText = usable.flatMap((name) => (isField && bareLabel(name) ? [bareLabel(name), name] : [name]));
  return [...new Set(byText)]
    .map((any) => /** @type {Query} */ ({ any }))
    .concat(role && usable.length ? [{ role: { role, name: usable[0] } }] : []);
}

/** @param {Element} el @returns {Query[]} */
function byAttributes(el) {
  return ["name", "data-testid", "id"].flatMap((attribute) => {
    const value = el.getAttribute(attribute) ?? "";
    return WRITTEN_BY_HAND.test(value) ? [{ css: `${el.localName}[${attribute}="${value}"]` }] : [];
  });
}

/** @param {string} text */
const isRare = (text) =>
  walk.items.filter(({ name }) => name.includes(text) && holdsAsWords(name, text)).length <= MAX_LINES_WITH_TEXT;

/** @param {{id: number, wanted: Wanted}} request */
export function lastingTarget({ id, wanted }) {
  if (!isWalkFresh()) walkPage();
  return lastingTargetOf(element(id), wanted, null);
}

/**
 * Among what the last walk found. With `counting`, only some texts may name its row, and it may be told by its number.
 * @param {Element} el @param {Wanted} wanted @param {{namesRow: (text: string) => boolean} | null} counting
 */
export function lastingTargetOf(el, wanted, counting) {
  const findsIt = (/** @type {Query} */ query, /** @type {{withinText?: string, nth?: number}} */ among = {}) => {
    const { found } = matchesOf({ query, wanted, exact: true, ...among });
    // Its label may lead to the button or the box that stands for it.
    return found.length === 1 && (found[0] === el || (wanted === "toggle" && toggleFor(found[0]) === el));
  };
  const named = byNames(el);
  const alone = named.find((query) => findsIt(query));
  if (alone) return { locator: alone, rows: [] };
  const rowTexts = [...new Set(surroundingsOf(el).flat().map(squeeze))]
    .filter((text) => text.length <= MAX_NAME && isRare(text) && (!counting || counting.namesRow(text)))
    .slice(0, MAX_ROW_TEXTS);
  for (const locator of named) {
    const rows = rowTexts.filter((withinText) => findsIt(locator, { withinText }));
    if (rows.length) return { locator, rows };
  }
  const locator = byAttributes(el).find((query) => findsIt(query));
  if (locator) return { locator, rows: [] };
  for (const locator of counting ? named.slice(0, 2) : [])
    for (let nth = 1; nth <= MAX_NTH; nth++) if (findsIt(locator, { nth })) return { locator, rows: [], nth };
  return null;
}
