// What a person's press or key was for: a part of a field, or a step of its own.

import {
  ancestorsOf,
  childElementsOf,
  closest,
  closestMatch,
  elementAt,
  focusedElement,
  isInside,
  parentOf,
  queryIn,
  styleOf,
} from "../facts/dom.js";
import { floats, isBeside, NEARBY } from "../facts/geometry.js";
import { FIELDS, isNativeField, LIST_ROLES, TOGGLES } from "../facts/kinds.js";
import { controlHolding, roleOf } from "../facts/role.js";
import { hasWords, shorten, squeeze } from "../facts/strings.js";
import { lineOf, textOf } from "../facts/text.js";
import { hasBox } from "../facts/visible.js";
import { calendarAround, calendarIn } from "../model/calendar.js";
import { isButton } from "../model/control.js";
import { MAX_LABEL } from "../model/label.js";
import { shellAround } from "../model/list.js";
import { branchesOver, OPTION_ROWS, optionTexts } from "../model/options.js";
import { isVeil } from "../model/popup.js";
import { lookAfresh } from "../watch/look.js";
import { walk } from "../watch/walk.js";
import { aimAt, currentView } from "./aim.js";
import { fieldAround, fieldHelpedBy, tellUntouched, tellValue, turnTo } from "./fields.js";
import { messagesOnShow } from "./messages.js";

/** @import {Recording} from "../watch/recording.js" */

/** @typedef {"double" | "right"} Manner of a click that is no plain one */

/** In pixels. A field's popup opens this near it. */
const POPUP_REACH = 80;
/** What comes this soon after a press, with the pointer still on what it pressed, is the press's doing. */
const HOVER_MS = 1500;
const MAX_MENU_DEPTH = 3;
const MAX_OFFERED = 100;

/** The outermost layer around `hit` that has come up since `since`, and does not hold `outside`. @param {Recording} recording @param {Element} hit @param {number} since @param {Element} outside */
function layerAround({ changed }, hit, since, outside) {
  const around = [hit, ...ancestorsOf(hit, Infinity)].filter((at) => !isInside(outside, at));
  const hasCome = around.some((at) => (changed.get(at)?.at ?? -1) >= since || at.matches(":popover-open"));
  const layers = around.filter((at) => (floats(at) || at.matches(LIST_ROLES)) && hasBox(at) && !isVeil(at));
  // A radio's unseen input, its ripple or a switch's knob floats too.
  const offersSomething = (/** @type {Element} */ at) =>
    !!lineOf(at) || queryIn(at, FIELDS).some((field) => !field.matches(TOGGLES));
  // So may the placeholder of the next field.
  const isOfOtherField = (/** @type {Element} */ at) => {
    const shell = closest(at, shellAround);
    return !!shell && !isInside(outside, shellAround(shell)?.box ?? shell);
  };
  return hasCome ? (layers.findLast((at) => offersSomething(at) && !isOfOtherField(at)) ?? null) : null;
}

/** Whether `hit` is in the list or the calendar of the field in hand. Notes the option that it is. @param {Recording} recording @param {Element} hit */
function isInOwnPopup(recording, hit) {
  const { field } = recording;
  if (!field?.el.isConnected || /toggle|radio|files/.test(field.kind)) return false;
  const layer = layerAround(recording, hit, field.since, field.el);
  const box = shellAround(field.el)?.box ?? field.el;
  const option = closestMatch(hit, "[role=option],[role=treeitem],[role=menuitemcheckbox]");
  const isDropped = !!layer && isBeside(layer, box, POPUP_REACH) && !queryIn(layer, "iframe,form").length;
  const isCalendar =
    !!layer && (!!calendarAround(hit) || (isDropped && (field.kind === "date" || !!calendarIn(layer))));
  // A dialog in which to search for a record is worked by steps of its own.
  const isList = isDropped && !closestMatch(hit, "[aria-modal=true]:not(:has([role=option]))");
  if (isCalendar) field.kind = "date";
  if (isCalendar || !(isList || (option && layer))) return isCalendar;
  tellValue(recording);
  if (isNativeField(hit)) return true;
  const text = lineOf(hit) || lineOf(closestMatch(hit, OPTION_ROWS) ?? parentOf(hit) ?? hit);
  const [line] = textOf(closestMatch(hit, OPTION_ROWS) ?? hit).split("\n");
  field.isTyped = false;
  field.listTakesSeveral ||= !!closestMatch(hit, "[aria-multiselectable=true],[role=menuitemcheckbox]");
  field.ancestry = layer ? branchesOver(hit, layer) : [];
  field.offered = layer
    ? optionTexts([layer])
        .slice(0, MAX_OFFERED)
        .map((each) => shorten(each, MAX_LABEL))
    : [];
  field.picked.push(...new Set([text, squeeze(line)]));
  if (field.branches.at(-1) !== squeeze(line)) field.branches.push(squeeze(line));
  return true;
}

/** A field that was reached by Tab may have opened its popup by itself. @param {Recording} recording @param {Element} hit */
function turnToFocused(recording, hit) {
  const focused = focusedElement();
  const found = focused && !isSearchOf(recording, focused) ? fieldAround(focused) : null;
  const layer = found && layerAround(recording, hit, recording.focusedAt, found.el);
  if (!found || !layer || found.el === recording.field?.el || !isBeside(layer, found.el, POPUP_REACH)) return;
  turnTo(recording, found);
  if (recording.field) recording.field.since = recording.focusedAt;
}

/** After a walk. @param {Recording} recording @param {Element} hit */
function pressedControl({ cells }, hit) {
  const listed = new Map(walk.items.filter(({ id, role }) => id && role !== "iframe").map((item) => [item.el, item]));
  const isControl = (/** @type {Element} */ at) => listed.has(at) && !listed.get(at)?.states.includes(" scrollable");
  const control = controlHolding(hit) ?? closest(hit, isControl) ?? (styleOf(hit).cursor === "pointer" ? hit : null);
  // A row is best named by the record's own cell in it.
  const isCell = !controlHolding(hit) && cells.some(([, cell]) => cell && cell === lineOf(hit));
  return control && isCell ? hit : control;
}

/** The elements that the pointer had to rest on for `el` to show, the outermost first. @param {Recording} recording @param {Element} el @returns {Element[]} */
function openedByHover(recording, el, depth = 0) {
  const isRevealed = (/** @type {Element} */ at) => walk.hoverRules.revealed.has(at) && floats(at);
  const byStyle = closest(el, isRevealed);
  const owner = byStyle && closest(parentOf(byStyle), (at) => walk.hoverRules.triggers.has(at));
  const caption = owner && childElementsOf(owner).find((child) => !isInside(byStyle, child) && hasBox(child));
  const menu = closest(
    el,
    (at) => floats(at) && !at.matches("dialog,[role=dialog]") && !!recording.changed.get(at)?.hovered,
  );
  // What the person has been working in was there before the pointer came.
  const isInUse = menu && queryIn(menu, FIELDS).some((field) => recording.touched.has(field));
  const hovered = menu && !isInUse ? recording.changed.get(menu)?.hovered : null;
  const byScript = hovered?.isConnected && menu && !isInside(hovered, menu) && isBeside(menu, hovered) ? hovered : null;
  const trigger = caption ?? owner ?? byScript;
  if (!trigger || depth >= MAX_MENU_DEPTH || isInside(recording.pressed.el, trigger)) return [];
  return [...openedByHover(recording, trigger, depth + 1), trigger];
}

/** @param {Recording} recording @param {Element} el @param {number} view @param {{key?: string, helps?: string, manner?: Manner}} more */
function tellPress(recording, el, view, more) {
  tellUntouched(recording, view);
  for (const trigger of more.key ? [] : openedByHover(recording, el))
    recording.tell({ hover: aimAt(recording, pressedControl(recording, trigger) ?? trigger, "pressable") });
  const aim = el === document.body ? null : aimAt(recording, el, "pressable");
  recording.tell({ press: { aim, view, said: messagesOnShow(recording), ...more } });
  recording.pressed = { el, at: performance.now() };
}

/** @param {Recording} recording @param {Element} hit */
export function notePress(recording, hit) {
  lookAfresh();
  turnToFocused(recording, hit);
  if (isInOwnPopup(recording, hit)) return;
  tellValue(recording);
  const view = currentView();
  const own = fieldAround(hit);
  if (own) return turnTo(recording, own, view);
  const control = pressedControl(recording, hit);
  const isHelper = !control || !!closestMatch(hit, "label") || !hasWords(lineOf(control)) || !controlHolding(hit);
  const helped = isHelper ? fieldHelpedBy(hit) : null;
  if (helped || control) turnTo(recording, helped, view);
  if (control) tellPress(recording, control, view, { helps: recording.field?.key });
}

/**
 * These open a row or its menu, which shows no sign of being pressable. One that did nothing is dropped later.
 * @param {Recording} recording @param {Element} hit @param {Manner} manner
 */
export function noteOtherClick(recording, hit, manner) {
  lookAfresh();
  // In a field it selects a word or pastes, and a button that is clicked twice is pressed twice.
  const isOfField = !!fieldAround(hit) || !!closestMatch(hit, "label") || isSearchOf(recording, hit);
  const control = controlHolding(hit);
  if (isOfField || (manner === "double" && control && /^(button|link)$/.test(roleOf(control)))) return;
  tellValue(recording);
  const view = currentView();
  const target = pressedControl(recording, hit) ?? (hasWords(lineOf(hit)) && !hit.childElementCount ? hit : null);
  if (!target) return;
  turnTo(recording, null, view);
  tellPress(recording, target, view, { manner });
}

/** Whether the field in hand has its list or calendar open, so that a key is for that. @param {Recording} recording @param {Element} focused */
function hasOpenPopup(recording, focused) {
  const { field } = recording;
  if (!field || /toggle|radio|files/.test(field.kind)) return false;
  if (closestMatch(field.el, "[aria-expanded=true]") && field.kind !== "text") return true;
  if (!isInside(focused, field.el))
    return (
      !!layerAround(recording, focused, field.since, field.el) && (field.kind !== "text" || !isNativeField(focused))
    );
  const { left, bottom } = field.el.getBoundingClientRect();
  const below = elementAt(left + NEARBY / 2, bottom + NEARBY / 2);
  return !!below && !!layerAround(recording, below, field.since, field.el);
}

/** @param {Recording} recording @param {KeyboardEvent} event @param {Element} focused */
export function noteKeyPress(recording, event, focused) {
  const { key, ctrlKey, metaKey, isComposing } = event;
  const isCommand = /^(Enter|Escape|F\d+)$/.test(key) || ((ctrlKey || metaKey) && key === "s");
  // An input method takes Enter for itself.
  if (isComposing || (!isCommand && !/^(Tab|Arrow)/.test(key) && recording.field?.el === focused)) return;
  lookAfresh();
  if (hasOpenPopup(recording, focused) && recording.field) {
    if (/^(Enter|ArrowDown|ArrowUp)$/.test(key) && recording.field.kind !== "date") {
      recording.field.isTyped = false;
      recording.field.picked.push("");
    }
    return;
  }
  const field =
    fieldAround(focused) ?? (isButton(focused) && !hasWords(lineOf(focused)) ? fieldHelpedBy(focused) : null);
  if (key !== "Tab" && field) turnTo(recording, field);
  const isLine = focused instanceof HTMLInputElement && field?.kind !== "choice";
  // A button or a link gets a click for its Enter.
  if (!isCommand || (key === "Enter" && !ctrlKey && !metaKey && !isLine)) return;
  tellValue(recording);
  const view = currentView();
  turnTo(recording, null);
  const chord = `${ctrlKey || metaKey ? "Control+" : ""}${key}`;
  tellPress(recording, field ? focused : document.body, view, { key: chord });
}

/** @param {Recording} recording @param {MutationRecord[]} records */
export function noteArrivals({ changed, hovered, pressed }, records) {
  const at = performance.now();
  const byHover = hovered && hovered.at > pressed.at && at - hovered.at < HOVER_MS ? hovered.el : null;
  for (const { target, attributeName, addedNodes } of records)
    for (const node of attributeName ? [target] : addedNodes) {
      // A menu that the pointer has gone into stays the doing of what opened it.
      const isEntered = node instanceof Element && isInside(byHover, node);
      changed.set(node, { at, hovered: isEntered ? (changed.get(node)?.hovered ?? null) : byHover });
    }
}

/** Whether `input` searches the list of the field in hand. @param {Recording} recording @param {Element} input */
export function isSearchOf(recording, input) {
  const { field } = recording;
  return (
    !!field &&
    (isInside(input, shellAround(field.el)?.box ?? field.el) || !!layerAround(recording, input, field.since, field.el))
  );
}
