// Custom lists, cascaders and trees. The engine does the clicking and typing; this finds what to click, and reads the result.

import {
  childrenOf,
  classOf,
  closest,
  focusedElement,
  hasFocus,
  innermost,
  isInside,
  parentOf,
  styleOf,
} from "../facts/dom.js";
import { isDisabled, looksDisabled } from "../facts/enabled.js";
import { canScroll, floats, isBeside } from "../facts/geometry.js";
import { LIST_ROLES, POPUP_ROLES, isNativeField } from "../facts/kinds.js";
import { matchersFor } from "../facts/matching.js";
import { contentText } from "../facts/name.js";
import { Refusal, notYet } from "../facts/refusal.js";
import { quote, shorten, squeeze } from "../facts/strings.js";
import { lineOf, textOf } from "../facts/text.js";
import { hasBox } from "../facts/visible.js";
import {
  BRANCH_ARROW_CLASS,
  CHECKBOX_CLASS,
  OWN_ACTION,
  REMOVES,
  TAG_SELECTOR,
  TREE_NODE_SELECTOR,
  VALUE_ATTRIBUTE,
} from "../facts/vocabulary.js";
import { isChosen } from "../model/chosen.js";
import { describe } from "../model/describe.js";
import { isReadable } from "../model/hover.js";
import { element, idOf } from "../model/identity.js";
import { choiceHolders, hangsOutside, shownChoices } from "../model/list.js";
import { popupOpenedAround } from "../model/popup.js";
import { holdersOfText } from "../model/text-search.js";
import { running } from "../watch/operations.js";
import { nextFrame } from "../watch/waiting.js";
import { ring } from "./align.js";
import { requireUncovered, requireUsable } from "./cover.js";
import { writtenElement } from "./ladder.js";
import { describeOptions, listFor, nativeOptions, setSelection } from "./select.js";

/** @import {Shell} from "../model/list.js" */
/** @import {Choice} from "./select.js" */

/**
 * @typedef {object} OpenList
 * @property {Shell} shell
 * @property {number} id its control's
 * @property {Set<Element>} layersBefore what floated on the page before it was opened
 * @property {Element | null} parent the option of the last step of a path
 */

const OPTION_ROWS =
  "[role=option],[role=treeitem],[role=menuitem],[role=menuitemcheckbox],[role=menuitemradio],[role=radio],li,dd,label";

const LIST_SEARCH_MS = 1000;

function currentList() {
  if (!running.list) throw new Refusal("stale_snapshot", "The list's document was replaced. Take a new snapshot.");
  const control = running.list.shell.control.isConnected ? null : writtenElement(running.list.id);
  if (control) {
    const redrawn = listFor(control);
    if (!(redrawn instanceof HTMLSelectElement)) running.list.shell = redrawn;
  }
  return running.list;
}

/** Everything on show that could be a list's popup. @param {Element} el @param {Element[]} layers */
function floatingLayers(el = document.documentElement, layers = []) {
  for (const child of childrenOf(el)) {
    if (!(child instanceof Element) || (!child.checkVisibility() && styleOf(child).display !== "contents")) continue;
    const isLayer =
      (floats(child) || child.matches(LIST_ROLES)) &&
      child.checkVisibility({ visibilityProperty: true, opacityProperty: true });
    if (isLayer && child.clientHeight > 12 && child.clientWidth > 20) layers.push(child);
    floatingLayers(child, layers);
  }
  return layers;
}

/** @param {Shell} shell */
const isAlwaysOpen = ({ control }) =>
  control.matches(`${LIST_ROLES},[role=radiogroup]`) && !control.hasAttribute("aria-haspopup");

/** @param {Shell} shell */
function declaredPopups({ box, control }) {
  const root = /** @type {Document | ShadowRoot} */ (control.getRootNode());
  const ids = [control, box].flatMap((el) =>
    ["controls", "owns"].flatMap((name) => el.getAttribute(`aria-${name}`)?.split(/\s+/) ?? []),
  );
  return ids
    .flatMap((id) => root.getElementById(id) ?? [])
    .filter((el) => hasBox(el) && el.clientHeight > 12 && !isBeside(el, box, -12));
}

/** Where the list's options are on show. Empty while it is closed. */
function popupsOfList() {
  const { shell, layersBefore } = currentList();
  if (isAlwaysOpen(shell)) return [shell.control];
  const isPart = (/** @type {Element} */ el) =>
    isInside(shell.control, el) || (isInside(el, shell.box) && !hangsOutside(el, shell.box));
  const opened = floatingLayers().filter(
    (el) => !layersBefore.has(el) && !isPart(el) && (!!el.textContent?.trim() || !!el.querySelector("input")),
  );
  const near = opened.filter(
    (el) => isBeside(el, shell.box, 60) || el.matches(LIST_ROLES) || el.querySelector(LIST_ROLES),
  );
  const all = [
    ...new Set([
      ...(near.length ? opened.filter((el) => near.some((other) => isBeside(el, other))) : []),
      ...declaredPopups(shell),
    ]),
  ];
  return all.filter((el) => !all.some((other) => other !== el && isInside(el, other)));
}

/** @param {Shell} shell @param {Choice} choice */
function beginList(shell, choice) {
  const { box, control, hiddenSelect } = shell;
  if (isDisabled(control) || looksDisabled(box)) throw notYet(`${describe(control)} is disabled`);
  // A hidden select knows which label a value has, unless its options come from a search.
  const labelOf = (/** @type {string} */ text) =>
    squeeze([...(hiddenSelect?.options ?? [])].find((option) => option.value === text)?.label || text);
  const isLabel = (/** @type {string} */ text) =>
    [...(hiddenSelect?.options ?? [])].some((option) => squeeze(option.label) === squeeze(text));
  const labels =
    choice.options?.map((text) => (isLabel(text) ? text : labelOf(text))) ??
    (hiddenSelect ? describeOptions(nativeOptions(hiddenSelect, choice)).labels : [choice.label ?? choice.value ?? ""]);
  const isDeclaredOpen = [control, box].some((el) => el.getAttribute("aria-expanded") === "true");
  const isOwn = (/** @type {Element} */ el) =>
    (isDeclaredOpen || hasFocus(box)) &&
    isBeside(el, box, 20) &&
    !isInside(control, el) &&
    !!popupOpenedAround(el, control) &&
    !isBeside(el, box, -12);
  const own = floatingLayers().filter(isOwn);
  running.list = {
    shell,
    id: idOf(control),
    layersBefore: new Set(floatingLayers().filter((el) => !own.some((popup) => isInside(el, popup)))),
    parent: null,
  };
  return {
    id: running.list.id,
    description: describe(control),
    labels,
    hiddenSelect: hiddenSelect && idOf(hiddenSelect),
  };
}

/** Sets a native select here and now. A custom list is only made ready for `lists.js`. @param {{id: number, choice: Choice, highlight: boolean}} request */
export function beginChoice({ id, choice, highlight }) {
  const list = listFor(element(id));
  const isNative = list instanceof HTMLSelectElement;
  requireUsable(isNative ? list : list.box);
  if (!isNative) return { custom: beginList(list, choice) };
  requireUncovered(list);
  const chosen = nativeOptions(list, choice);
  if (highlight) ring(list);
  const listId = idOf(list);
  const description = describe(list);
  setSelection(list, chosen);
  return {
    native: {
      id: listId,
      description,
      wanted: describeOptions(chosen),
      atOnce: describeOptions([...list.selectedOptions]),
    },
  };
}

/** What the control shows as chosen, and what to click to open it. */
export function listState() {
  const { shell } = currentList();
  const isOpen = popupsOfList().length > 0;
  const rows = isAlwaysOpen(shell) ? [...shell.control.querySelectorAll(OPTION_ROWS)].filter(isChosen) : null;
  const shown = rows ? innermost(rows).map((row) => squeeze(contentText(row, row))) : shownChoices(shell);
  // A tag in the middle of the box would take the click for itself.
  const opener =
    choiceHolders(shell).length > 1 || shell.box.querySelector(TAG_SELECTOR)
      ? [...shell.box.querySelectorAll("svg,i,input")].findLast(
          (el) =>
            hasBox(el) &&
            !OWN_ACTION.test(
              `${classOf(el)} ${classOf(parentOf(el) ?? el)} ${el.closest("[aria-label]")?.ariaLabel}`,
            ) &&
            styleOf(el).pointerEvents !== "none",
        )
      : null;
  return {
    isOpen,
    staysOpen: !!rows,
    shown: shell.control.isConnected ? shown : null,
    opener: idOf(opener?.matches("input") ? opener : shell.box),
  };
}

/** @param {Element} holder @param {Element[]} popups */
const rowOfOption = (holder, popups) =>
  closest(holder, (at) => at.matches(OPTION_ROWS) || popups.includes(at))?.closest(OPTION_ROWS) ?? holder;

/** @param {string} label @param {Element[]} popups @param {Element | null} parent */
function optionsNamed(label, popups, parent) {
  const { exact, loose } = matchersFor(label);
  const hasValue = (/** @type {Element} */ el) =>
    [...el.attributes].some(({ name, value }) => VALUE_ATTRIBUTE.test(name) && value === label) && !el.matches("input");
  const searches = [
    () => holdersOfText(label, exact, popups),
    () => holdersOfText(label, loose, popups),
    () => popups.flatMap((popup) => [...popup.querySelectorAll("*")]).filter((el) => hasValue(el) && isReadable(el)),
  ];
  const follows = (/** @type {Element} */ el) =>
    !parent?.isConnected ||
    (el !== parent && !!(parent.compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING));
  for (const search of searches) {
    const found = search().filter(
      (el) => follows(el) && (!!el.closest(OPTION_ROWS) || !el.closest("[aria-live],[role=status]")),
    );
    const rows = found.filter((el) => el.closest(OPTION_ROWS));
    if (found.length) return rows.length ? rows : found;
  }
  return [];
}

/** @param {Element[]} popups */
function searchBoxOf(popups) {
  const { box } = currentList().shell;
  const inputs = [...popups, box].flatMap((part) => [part, ...part.querySelectorAll("input,textarea")]);
  return (
    inputs.find(
      (el) =>
        isNativeField(el) &&
        !el.readOnly &&
        !el.disabled &&
        el.checkVisibility() &&
        el.getAttribute("inputmode") !== "none",
    ) ?? null
  );
}

/** Scrolls a virtual list from its top until `find` finds something. @template T @param {Element[]} popups @param {() => T[]} find @param {boolean} fromTop */
async function scrollThrough(popups, find, fromTop) {
  const panes = popups
    .flatMap((popup) => [popup, ...popup.querySelectorAll("*")])
    .filter((el) => canScroll(el, false) && el.scrollHeight > el.clientHeight + 20);
  const pane = panes.at(-1);
  if (!pane) return { found: [], isAtEnd: true };
  if (fromTop) pane.scrollTop = 0;
  for (
    const end = performance.now() + LIST_SEARCH_MS;
    performance.now() < end;
    pane.scrollTop += pane.clientHeight * 0.9
  ) {
    await nextFrame();
    await nextFrame();
    const found = find();
    if (found.length || pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1) return { found, isAtEnd: true };
  }
  return { found: [], isAtEnd: false };
}

/**
 * Looks for one option in the open list. A step that `opens` is a branch on the way to another.
 * @param {{label: string, isFirst: boolean, opens: boolean, scroll?: "start" | "on" | null}} request
 */
export async function findOption({ label, isFirst, opens, scroll }) {
  const list = currentList();
  if (isFirst) list.parent = null;
  const popups = popupsOfList();
  const find = () => optionsNamed(label, popups, list.parent);
  const { found, isAtEnd } =
    find().length || !scroll ? { found: find(), isAtEnd: true } : await scrollThrough(popups, find, scroll === "start");
  if (!found.length) {
    const rows = innermost(
      popups
        .flatMap((popup) => [...popup.querySelectorAll(OPTION_ROWS)])
        .filter(isReadable)
        .slice(0, 200),
    );
    const onShow = rows.length ? rows.map((row) => lineOf(row)) : popups.flatMap((popup) => textOf(popup).split("\n"));
    const search = searchBoxOf(popups);
    return {
      missing: {
        isAtEnd,
        searchBox: search && idOf(search),
        onShow: onShow
          .filter(Boolean)
          .slice(0, 20)
          .map((text) => shorten(text, 40)),
      },
    };
  }
  const holder = found[0];
  const row = rowOfOption(found[0], popups);
  if (isFirst && !opens && new Set(found.map((el) => rowOfOption(el, popups).textContent)).size > 1)
    throw new Refusal(
      "ambiguous_target",
      `${found.length} options say ${quote(shorten(label, 60))}. Give more of the text: ${found
        .slice(0, 5)
        .map((el) => quote(shorten(lineOf(rowOfOption(el, popups)), 60)))
        .join(", ")}.`,
    );
  if (!opens && (looksDisabled(holder) || looksDisabled(row)))
    throw new Refusal("not_actionable", `The option ${quote(shorten(label, 60))} is disabled.`);
  list.parent = holder;
  const branch = holder.closest("[aria-expanded]");
  const isExpanded =
    !!branch &&
    popups.some((popup) => isInside(branch, popup)) &&
    branch.getAttribute("aria-expanded") === "true" &&
    branch.textContent?.trim().startsWith(holder.textContent?.trim() ?? "");
  const parts = [...(holder.closest(TREE_NODE_SELECTOR) ?? row).querySelectorAll("*")].filter(
    (el) =>
      hasBox(el) &&
      isBeside(el, holder, 200) &&
      Math.abs(el.getBoundingClientRect().top - holder.getBoundingClientRect().top) < 16,
  );
  // In a tree, the words choose a branch and only its arrow opens it; and only its checkbox may choose it.
  const arrow = parts.find((el) => BRANCH_ARROW_CLASS.test(classOf(el)) && !el.textContent?.trim());
  const checkbox = parts.find(
    (el) => CHECKBOX_CLASS.test(classOf(el)) && !el.textContent?.trim() && !el.matches("input"),
  );
  const target = opens ? (isExpanded ? null : (arrow ?? holder)) : (checkbox ?? holder);
  return { found: { click: target && idOf(target), label: lineOf(holder), isChosen: !opens && isChosen(row) } };
}

/** The button that takes a chosen tag away. @param {{label: string}} request */
export function findTagRemover({ label }) {
  const { shell } = currentList();
  const holders = choiceHolders(shell);
  const holder = holders.find((el) => (el.textContent ?? "").includes(label));
  const removes = (/** @type {Element} */ el) =>
    hasBox(el) &&
    (REMOVES.test(
      `${classOf(el)} ${el.getAttribute("aria-label")} ${el.getAttribute("title")} ${el.getAttribute("data-testid")}`,
    ) ||
      el.textContent?.trim() === "×");
  for (
    let tag = holder ?? null;
    tag && tag !== shell.box && holders.filter((el) => tag?.contains(el)).length === 1;
    tag = parentOf(tag)
  ) {
    const remover = [...tag.querySelectorAll("*")].find(
      (el) => el !== holder && !el.contains(holder ?? null) && removes(el),
    );
    if (remover) return idOf(remover);
  }
  return null;
}

/** Leaves the list as a click beside it would. True where Escape may be tried next: inside a dialog, it could close that too. */
export async function leaveList() {
  const { box } = currentList().shell;
  const beside = parentOf(box) ?? document.body;
  const focused = focusedElement();
  const isInLayer = !!closest(beside, (at) => at.matches(POPUP_ROLES) || styleOf(at).position === "fixed");
  if (!isInLayer) return true;
  if (focused instanceof HTMLElement) focused.blur();
  pressBesideList();
  await nextFrame();
  return false;
}

export function pressBesideList() {
  const { box } = currentList().shell;
  const beside =
    closest(parentOf(box), (at) => at.clientHeight > box.clientHeight + 8 || at.clientWidth > box.clientWidth + 8) ??
    document.body;
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    if (!beside.closest("label,a,button,tr[onclick]"))
      beside.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
}
