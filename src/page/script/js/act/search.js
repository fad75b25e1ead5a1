// Finds the elements that a selector, a role or a text names.

import {
  allRoots,
  closest,
  elementAt,
  innermost,
  isInside,
  parentOf,
  queryAll,
  shadowOf,
  styleOf,
} from "../facts/dom.js";
import { holdsAsWords, matchersFor } from "../facts/matching.js";
import { ownNameOf } from "../facts/name.js";
import { Refusal } from "../facts/refusal.js";
import { LABELLED_ROLES, roleOf } from "../facts/role.js";
import { bareLabel, hasWords, quoteBriefly, squeeze } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { clipsAway, hasBox } from "../facts/visible.js";
import { columnsOf } from "../model/cell.js";
import { labelBeside, labelOfReplaced } from "../model/label.js";
import { topModal } from "../model/popup.js";
import { layoutOf } from "../model/table-layout.js";
import { tablesOnPage } from "../model/table.js";
import { holdersOfText } from "../model/text-search.js";
import { walk } from "../watch/walk.js";
import { isOptionOnOffer } from "./select.js";

/** @import {Point} from "../facts/geometry.js" */
/** @import {Matcher} from "../facts/matching.js" */
/** @import {Table} from "../model/table.js" */
/** @import {Item} from "../watch/walk.js" */

/** @typedef {{css?: string, role?: {role: string, name?: string}, text?: string, any?: string, at?: Point}} Query */

/** @typedef {"any" | "pressable" | "field" | "list" | "toggle" | "file"} Wanted the kind of control that the action can use */

/** @typedef {((el: Element) => boolean) & {boxes?: Element[]}} Scope with `boxes`, nothing outside them need be read */

/**
 * What a text may be the name of.
 * @typedef {object} Candidates
 * @property {string} text
 * @property {boolean} maybeSelector
 * @property {Wanted} wanted
 * @property {boolean} wantsAll one of several is to be taken by its number
 * @property {Scope} inScope
 * @property {Item[]} usable the controls of the kind that the action wants; none where it takes any
 * @property {Item[]} controls all that has a ref
 * @property {Item[]} fields those whose label is looked for beside them
 * @property {Item[]} options
 * @property {Item[]} frames
 */
/** @typedef {{found: Element[], isPartial: boolean}} Matches */
/** @typedef {(among: Candidates, matches: Matcher) => Element[]} Search */

/** Finding the label beside a field is slow, so it is done for no more than this. */
const MAX_LABELLED_FIELDS = 300;

/** @type {Record<Wanted, RegExp | null>} */
const WANTED_ROLES = {
  any: null,
  pressable: null,
  field: /^(textbox|searchbox|spinbutton|combobox|slider)$/,
  list: /^(combobox|listbox|textbox|searchbox|tree|radiogroup)$/,
  toggle: /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/,
  file: /^file$/,
};

/** @param {string} role @param {Wanted} wanted */
export const isOfKind = (role, wanted) =>
  wanted === "pressable" ? role === "button" : !!WANTED_ROLES[wanted]?.test(role);

/** @param {string} selector @returns {Element[] | null} null for a selector that does not parse */
export function byCss(selector) {
  try {
    return queryAll(selector);
  } catch {
    return null;
  }
}

/** @param {Item} item */
const namesOf = (item) =>
  [
    item.name,
    ...(item.aliases ?? []),
    ...(LABELLED_ROLES.has(item.role) ? [ownNameOf(item.el, item.role)] : []),
  ].filter(Boolean);

/** @param {string} role @param {string | null | undefined} name @param {Scope} inScope */
function byRole(role, name, inScope) {
  const items = walk.items.filter(
    (item) => item.role === role && inScope(item.el) && !(item.el instanceof HTMLOptionElement),
  );
  const wanted = squeeze(name ?? "");
  const isWanted = (/** @type {string} */ own) =>
    own === wanted || (LABELLED_ROLES.has(role) && bareLabel(own) === bareLabel(wanted));
  const byName = items.filter((item) => !name || item.name === wanted);
  const listed = byName.length ? byName : items.filter((item) => namesOf(item).some(isWanted));
  if (listed.length) return listed.map((item) => item.el);
  if (role === "generic" && name) return holdersOfText(wanted, (text) => text === wanted).filter(inScope);
  const isUsable = (/** @type {Element} */ el) =>
    el instanceof HTMLOptionElement ? isOptionOnOffer(el) : hasBox(el) && !closest(parentOf(el), clipsAway);
  const isNamed = (/** @type {Element} */ el) =>
    !name || ownNameOf(el, role) === wanted || (el instanceof HTMLOptionElement && squeeze(el.label) === wanted);
  return queryAll("*").filter((el) => roleOf(el) === role && inScope(el) && isUsable(el) && isNamed(el));
}

/** @param {Item[]} items @param {(item: Item) => string[]} names @param {Matcher} matches */
const named = (items, names, matches) =>
  innermost(items.filter((item) => names(item).some(matches)).map((item) => item.el));

/**
 * A piece of a control's name is not the whole of it: the bold "Save" in "Don't <b>Save</b>" is judged with the rest.
 * @param {Element} holder @param {string} text
 */
function isWholeName(holder, text) {
  const control = holder.closest("a[href],button,[role=button],[role=menuitem],[role=option],[role=tab]");
  return (
    !control ||
    control === holder ||
    holdsAsWords(lineOf(control), bareLabel(text) || text) ||
    !hasWords(text) ||
    styleOf(holder).display !== "inline"
  );
}

/** @param {Scope} scope */
function rootsOf({ boxes }) {
  // What is slotted into a box is no child of it.
  const holdsAll = (/** @type {Element} */ box) => box.getRootNode() === document && !shadowOf(box);
  return boxes?.every(holdsAll) ? boxes.flatMap((box) => allRoots(box)) : allRoots();
}

/** @param {Candidates} among @param {Matcher} matches */
function cellsUnder({ inScope }, matches) {
  const cellsOf = (/** @type {Table} */ table) => {
    const column = columnsOf(table).findIndex(matches);
    const rows =
      column < 0 ? [] : layoutOf(table).rows.filter(({ isHeading, el }) => !isHeading && !el.closest("tfoot"));
    return rows.flatMap(({ cells }) =>
      cells[column] && !cells[column].isFromLeft && !cells[column + 1]?.isFromLeft ? cells[column].content : [],
    );
  };
  const modal = topModal();
  return tablesOnPage()
    .flatMap(cellsOf)
    .filter((cell) => inScope(cell) && (!modal || isInside(cell, modal)));
}

/** @type {Record<string, Search>} */
const BY = {
  usableName: ({ usable }, matches) => named(usable, (item) => [item.name], matches),
  usableAlias: ({ usable }, matches) => named(usable, namesOf, matches),
  usableLabel: (among, matches) => (among.usable.length ? BY.label(among, matches) : []),
  controlName: ({ controls }, matches) => named(controls, (item) => [item.name], matches),
  controlAlias: ({ controls }, matches) => named(controls, namesOf, matches),
  label: ({ fields }, matches) => named(fields, (item) => [labelBeside(item.el)].filter(Boolean), matches),
  text: ({ text, inScope }, matches) =>
    holdersOfText(text, matches, rootsOf(inScope))
      .filter(inScope)
      .filter((el) => isWholeName(el, text)),
  // An editor in a frame stands in for a hidden field, and has its label.
  editorFrame: ({ frames }, matches) => named(frames, (item) => [labelOfReplaced(item.el)].filter(Boolean), matches),
  frame: ({ frames }, matches) => named(frames, namesOf, matches),
  // A grid's cell has no field until it is clicked, and is named by its column.
  cell: (among, matches) => {
    const cells = among.wanted === "field" ? cellsUnder(among, matches) : [];
    return cells.length === 1 ? cells : [];
  },
  // Each line of a document counts, whether its cell has a field yet or not.
  column: (among, matches) => {
    const controlIn = (/** @type {Element} */ cell) => among.usable.find(({ el }) => isInside(el, cell))?.el;
    const cells = among.wantsAll && WANTED_ROLES[among.wanted] ? cellsUnder(among, matches) : [];
    const controls = cells.map(controlIn);
    const isForm = controls.filter(Boolean).length > 1 || (controls.some(Boolean) && !cells[0].closest("[role=grid]"));
    return cells.flatMap((cell, at) => controls[at] ?? (isForm && !cell.textContent?.trim() ? [] : cell));
  },
  option: ({ options }, matches) => named(options, namesOf, matches),
  // Plain words are no selector, though "Menu" and "Details" are tag names too.
  selector: ({ text, maybeSelector, inScope }) =>
    maybeSelector && !/^[A-Z][a-z ]+$/.test(text) ? (byCss(text) ?? []).filter(inScope) : [],
};

/** The first rule that finds anything decides. @type {[Search, "exact" | "loose" | "partial"][]} */
const RULES = [
  [BY.column, "loose"],
  [BY.usableName, "exact"],
  [BY.usableAlias, "exact"],
  [BY.usableAlias, "loose"],
  [BY.usableLabel, "loose"],
  [BY.editorFrame, "loose"],
  [BY.cell, "loose"],
  [BY.controlName, "exact"],
  [BY.selector, "exact"],
  [BY.controlAlias, "exact"],
  [BY.label, "exact"],
  [BY.text, "exact"],
  [BY.option, "exact"],
  [BY.controlAlias, "loose"],
  [BY.label, "loose"],
  [BY.text, "loose"],
  [BY.option, "loose"],
  [BY.frame, "loose"],
  [BY.usableAlias, "partial"],
  [BY.editorFrame, "partial"],
  [BY.controlName, "partial"],
  [BY.text, "partial"],
];

/** @param {Element} el */
const isNamedByNeighbour = (el) => LABELLED_ROLES.has(roleOf(el)) && !ownNameOf(el, roleOf(el));

/** @param {string} text @param {boolean} maybeSelector @param {Wanted} wanted @param {Scope} inScope @param {boolean} wantsAll @returns {Matches} */
function byText(text, maybeSelector, wanted, inScope, wantsAll) {
  const takesAny = !WANTED_ROLES[wanted];
  const items = walk.items.filter((item) => inScope(item.el));
  const takesText = (/** @type {Item} */ { el }) => !(el instanceof HTMLSelectElement);
  const usable = items.filter(
    (item) =>
      (WANTED_ROLES[wanted]?.test(item.role) && (wanted !== "field" || takesText(item))) ||
      (wanted === "list" && item.el.ariaHasPopup === "listbox"),
  );
  const controls = items.filter((item) => item.id && item.role !== "iframe");
  const fields = (takesAny ? controls.filter((item) => LABELLED_ROLES.has(item.role)) : usable).slice(
    0,
    MAX_LABELLED_FIELDS,
  );
  const options = items.filter((item) => item.el instanceof HTMLOptionElement);
  const frames = items.filter((item) => item.role === "iframe");
  const matchers = matchersFor(text);
  for (const [search, closeness] of RULES) {
    const found = search(
      { text, maybeSelector, wanted, wantsAll, inScope, usable, controls, fields, options, frames },
      matchers[closeness],
    );
    if (!found.length) continue;
    // The words beside a field name it, but where they can be pressed themselves, that is meant.
    const pressable = takesAny && search !== BY.selector ? found.filter((el) => !isNamedByNeighbour(el)) : [];
    return { found: pressable.length ? pressable : found, isPartial: closeness === "partial" };
  }
  return { found: [], isPartial: false };
}

/** @param {Query} query @param {Wanted} wanted @param {Scope} inScope @returns {Matches} */
export function findAll({ css, role, text, any, at }, wanted = "any", inScope = () => true, wantsAll = false) {
  const exactly = (/** @type {Element[]} */ found) => ({ found, isPartial: false });
  if (at) return exactly([elementAt(at.x, at.y) ?? []].flat());
  if (role) return exactly(byRole(role.role, role.name, inScope));
  if (css === undefined) return byText(text ?? any ?? "", any !== undefined, wanted, inScope, wantsAll);
  const found = byCss(css);
  if (!found) throw new Refusal("invalid_argument", `css: ${quoteBriefly(css)} is not a valid CSS selector.`);
  return exactly(found.filter(inScope));
}
