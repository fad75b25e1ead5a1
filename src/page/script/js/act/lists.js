// Custom lists, cascaders and trees. The engine does the clicking and typing; this finds what to click, and reads the result.

import { elementsIn, focusedElement, isInside, precedes, queryIn, styleOf } from "../facts/dom.js";
import { isDisabled, looksDisabled } from "../facts/enabled.js";
import { canScroll, isBeside } from "../facts/geometry.js";
import { FIELDS, isNativeField } from "../facts/kinds.js";
import { piecesOf } from "../facts/matching.js";
import { notYet, Refusal } from "../facts/refusal.js";
import { hasWords, quoteBriefly, shorten, squeeze } from "../facts/strings.js";
import { lineOf, textOf } from "../facts/text.js";
import { hasBox, isRendered } from "../facts/visible.js";
import { TAG_SELECTOR } from "../facts/vocabulary.js";
import { textsBeside } from "../model/choices-beside.js";
import { isChosen } from "../model/chosen.js";
import { describe } from "../model/describe.js";
import { element, idOf } from "../model/identity.js";
import { choiceHolders, inputOnShow, isAlwaysOpen, isCarrier, removerOf, textOfChoice } from "../model/list.js";
import { errorMessages } from "../model/message.js";
import { branchPartsOf, choicesOf, OPTION_ROWS, optionRows, optionsNamed, optionTexts } from "../model/options.js";
import { probe } from "../model/surface.js";
import { MAX_NAME } from "../snapshot/naming.js";
import { running } from "../watch/operations.js";
import { nextFrame } from "../watch/waiting.js";
import { walk } from "../watch/walk.js";
import { recordEffects, showsElsewhere } from "../write/aftermath.js";
import { leaveFieldFor, leaveWatched } from "../write/watching.js";
import { ring } from "./align.js";
import { requireUncovered, requireUsable } from "./cover.js";
import { currentList, layersOfOthers, popupsOfList } from "./list-popups.js";
import { SCREEN_STEP } from "./scroll.js";
import { describeOptions, listFor, nativeOptions, setSelection } from "./select.js";

/** @import {Shell} from "../model/list.js" */
/** @import {ListOption} from "../model/options.js" */
/** @import {Choice} from "./select.js" */

const LIST_SEARCH_MS = 1000;
/** In pixels. A pane with less to scroll shows all of its options. */
const MIN_SCROLL = 20;
const LISTED_AMBIGUOUS = 5;
const MAX_SIBLING_OPTIONS = 100;

/** @param {Shell} shell @param {Choice} choice */
function beginList(shell, choice) {
  const { box, control, hiddenSelect } = shell;
  if (isDisabled(control) || looksDisabled(box)) throw notYet(`${describe(control)} is disabled`);
  // A hidden select knows which label a value has, unless its options come from a search.
  const known = [...(hiddenSelect?.options ?? [])];
  const labelOf = (/** @type {string} */ text) =>
    known.some((option) => squeeze(option.label) === squeeze(text))
      ? text
      : squeeze(known.find((option) => option.value === text)?.label || text);
  const labels =
    choice.options?.map(labelOf) ??
    (hiddenSelect ? describeOptions(nativeOptions(hiddenSelect, choice)).labels : [choice.label ?? choice.value ?? ""]);
  const id = idOf(control);
  running.list = {
    shell,
    id,
    layersBefore: layersOfOthers(shell),
    besideBefore: textsBeside(box, []),
    seen: new Map(),
    step: 0,
    found: null,
    parent: null,
    search: null,
  };
  leaveWatched(control);
  return { id, description: describe(control), labels, hiddenSelect: hiddenSelect && idOf(hiddenSelect) };
}

/** Sets a native select here and now. A custom list is only made ready. @param {{id: number, choice: Choice, highlight: boolean}} request */
export async function beginChoice({ id, choice, highlight }) {
  const list = listFor(element(id));
  const isNative = list instanceof HTMLSelectElement;
  requireUsable(isNative ? list : list.box);
  await leaveFieldFor(isNative ? list : list.box);
  if (!isNative) return { custom: beginList(list, choice) };
  requireUncovered(list);
  const chosen = nativeOptions(list, choice);
  const selection = () => describeOptions([...list.selectedOptions]);
  const native = { id: idOf(list), description: describe(list), before: selection(), wanted: describeOptions(chosen) };
  if (highlight) ring(list);
  leaveWatched(list);
  recordEffects(list, walk.items);
  setSelection(list, chosen);
  return { native: { ...native, atOnce: selection() } };
}

/** Whether the choice in a native select has made the page act: it shows new controls, or the option's words elsewhere. @param {{label: string}} request */
export function actedOnChoice({ label }) {
  const { effects } = running;
  if (
    !effects ||
    errorMessages().some(({ el }) => [...effects.changed].some((node) => node.contains(el) || el.contains(node)))
  )
    return false;
  const bringsControls = [...effects.changed].some(
    (node) => node instanceof Element && (node.matches(FIELDS) || node.querySelector(FIELDS)),
  );
  return bringsControls || showsElsewhere(effects, label);
}

/** The options that stand beside a list which shows none itself. What stood there before must be marked in the list too. @param {string[]} own */
function choicesBeside(own) {
  const { shell, seen, besideBefore } = currentList();
  const isChoice = (/** @type {string} */ text) => seen.has(text) && (seen.get(text) || !besideBefore.includes(text));
  // While nothing was chosen, the box of the caption and its choices could not be told from the caption's own.
  const { control } = shell;
  const isUnder = (/** @type {Element} */ el) =>
    el.getBoundingClientRect().top >= control.getBoundingClientRect().bottom;
  const under =
    !isNativeField(control) && hasWords(lineOf(control))
      ? choiceHolders(shell)
          .filter(isUnder)
          .map((el) => lineOf(el))
      : [];
  if (under.length && under.every(isChoice) && !seen.has(lineOf(control))) return under;
  if (!seen.size || own.some((text) => seen.has(text))) return [];
  return [...new Set(textsBeside(shell.box, popupsOfList()).filter(isChoice))];
}

/** What the control shows as chosen, and what to click to open it. */
export function listState() {
  const { shell, search } = currentList();
  const typed = search && search.input.value === search.text && search.text ? search.input : null;
  const input = inputOnShow(shell);
  const entry = queryIn(shell.box, "input").findLast(
    (el) => hasBox(el) && styleOf(el).pointerEvents !== "none" && !isCarrier(el) && !!probe(el).point,
  );
  const hasTags = choiceHolders(shell).length > 1 || !!shell.box.querySelector(TAG_SELECTOR);
  const own = shell.control.isConnected ? choicesOf(shell, typed) : null;
  const beside = own ? choicesBeside(own) : [];
  return {
    isOpen: popupsOfList().length > 0,
    staysOpen: isAlwaysOpen(shell),
    shown: beside.length ? beside : own,
    isShownBeside: beside.length > 0,
    showsFreeText: !!input && input !== typed && !input.readOnly,
    showsSearch: !!typed && input === typed,
    opener: idOf(((hasTags || isPlainField(shell.control)) && entry) || shell.box),
  };
}

/** From now on, what the search box holds is our own text. */
export function noteSearch() {
  const input = running.write?.control.el;
  if (isNativeField(input)) currentList().search = { input, text: input.value };
}

/** A page that takes the option writes its label into the search box, which may be the very text that is there. A space after ours tells the two apart. */
export function readyOption() {
  const { search } = currentList();
  if (search?.text && search.input.value === search.text && !search.text.endsWith(" "))
    search.input.value = search.text += " ";
}

/** Takes that space away again, where the page has left our text as it was. */
export function restoreSearch() {
  const search = running.list?.search;
  if (search?.text && search.input.value === search.text) search.input.value = search.text = search.text.trimEnd();
}

/** @param {Element[]} popups */
function searchBoxOf(popups) {
  const focused = focusedElement();
  // A search box may stand above its list and outside it. Opening the list has then given it the focus.
  const above =
    focused &&
    popups.some((popup) => isBeside(popup, focused)) &&
    focused.matches("[type=search],[role=searchbox],[aria-controls]")
      ? [focused]
      : [];
  const inputs = [...popups, currentList().shell.box, ...above].flatMap((part) => [
    part,
    ...queryIn(part, "input,textarea"),
  ]);
  return (
    inputs.find(
      (el) =>
        isNativeField(el) &&
        !el.readOnly &&
        !el.disabled &&
        isRendered(el) &&
        el.inputMode !== "none" &&
        !isCarrier(el),
    ) ?? null
  );
}

/** Scrolls a virtual list until `isFound`. False where the time ran out before its end. @param {Element[]} popups @param {() => boolean} isFound @param {boolean} fromTop */
async function scrollThrough(popups, isFound, fromTop) {
  const scrolls = (/** @type {Element} */ el) => canScroll(el, false) && el.scrollHeight > el.clientHeight + MIN_SCROLL;
  const pane = popups.flatMap((popup) => [popup, ...elementsIn(popup)]).findLast(scrolls);
  if (!pane) return true;
  if (fromTop) pane.scrollTop = 0;
  for (
    const end = performance.now() + LIST_SEARCH_MS;
    performance.now() < end;
    pane.scrollTop += pane.clientHeight * SCREEN_STEP
  ) {
    await nextFrame();
    await nextFrame();
    if (isFound() || pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1) return true;
  }
  return false;
}

/** What to click for an option. Null for a branch that is open already. @param {ListOption} option @param {Element[]} popups @param {boolean} opens */
function partToClick(option, popups, opens) {
  const { holder } = option;
  const { arrow, checkbox } = branchPartsOf(option);
  if (!opens) return checkbox ?? holder;
  const branch = holder.closest("[aria-expanded]");
  const isOwn =
    !!branch &&
    popups.some((popup) => isInside(branch, popup)) &&
    branch.textContent?.trim().startsWith(holder.textContent?.trim() ?? "");
  return isOwn && branch.ariaExpanded === "true" ? null : (arrow ?? holder);
}

/**
 * Looks for one option in the open list. A step that `opens` is a branch on the way to another.
 * @param {{label: string, depth: number, opens: boolean, exact: boolean, scroll?: "start" | "on" | null}} request
 */
export async function findOption({ label, depth, opens, exact, scroll }) {
  const list = currentList();
  // A step that is looked for again has the same branch above it.
  if (depth !== list.step) list.parent = list.found;
  const isFirst = depth === 0;
  if (isFirst) list.parent = null;
  list.step = depth;
  const { parent } = list;
  const popups = popupsOfList();
  const find = () => {
    const found = optionsNamed(label, popups, (el) => !parent?.isConnected || (el !== parent && precedes(parent, el)));
    return exact && found.isPartial ? { options: [], isPartial: false } : found;
  };
  const isAtEnd =
    !scroll ||
    find().options.length > 0 ||
    (await scrollThrough(popups, () => find().options.length > 0, scroll === "start"));
  const { options, isPartial } = find();
  const onShow = optionTexts(popups).map((text) => shorten(text, MAX_NAME));
  for (const row of [...optionRows(popups), ...options.map(({ row }) => row)])
    for (const each of [row, ...(row.parentElement?.children ?? [])].slice(
      0,
      row.matches(OPTION_ROWS) ? 1 : MAX_SIBLING_OPTIONS,
    ))
      if (!list.seen.has(lineOf(each))) list.seen.set(lineOf(each), isChosen(each));
  if (!options.length) {
    const search = searchBoxOf(popups);
    return { missing: { isAtEnd, searchBox: search && idOf(search), onShow } };
  }
  const rows = [...new Set(options.map(({ row }) => lineOf(row)))];
  if (isFirst && !opens && rows.length > 1) {
    const listed = rows.slice(0, LISTED_AMBIGUOUS).map(quoteBriefly).join(", ");
    throw new Refusal(
      "ambiguous_target",
      `${options.length} options say ${quoteBriefly(label)}. Give more of the text: ${listed}.`,
    );
  }
  const [option] = options;
  const { holder, row } = option;
  if (!opens && (looksDisabled(holder) || looksDisabled(row)))
    throw new Refusal("not_actionable", `The option ${quoteBriefly(label)} is disabled.`);
  list.found = holder;
  const target = partToClick(option, popups, opens);
  const lines = row.querySelector(OPTION_ROWS) ? [] : textOf(row).split("\n").map(squeeze);
  const own = [lineOf(holder), lineOf(row), ...(row.matches(OPTION_ROWS) ? [] : lines)];
  return {
    found: {
      click: target && idOf(target),
      label: own[0],
      spellings: [...own, ...lines, ...lines.flatMap(piecesOf)],
      others: onShow.filter((text) => !own.includes(text)),
      isChosen: !opens && isChosen(row),
      isPartial,
    },
  };
}

/** The button that takes a chosen tag away. @param {{label: string}} request */
export function findTagRemover({ label }) {
  const { shell } = currentList();
  const holder = choiceHolders(shell).find((el) => textOfChoice(el) === label);
  const remover = holder && removerOf(holder, shell.box);
  return remover ? idOf(remover) : null;
}

/** Such a field suggests as it is typed in. An icon beside it does something else, such as opening a dialog. @param {Element} el */
function isPlainField(el) {
  return el instanceof HTMLInputElement && !el.readOnly && !el.hasAttribute("role") && el.type === "text";
}
