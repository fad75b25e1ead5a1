// Makes a control ready for a write: finds it, focuses it, and selects what the text will replace.

import { ring } from "../act/align.js";
import { requireUncovered, requireUsable } from "../act/cover.js";
import { takeFocus } from "../act/focus.js";
import { hasYear, inFormat } from "../facts/dates.js";
import { focusedElement, hasFocus } from "../facts/dom.js";
import { isDisabled } from "../facts/enabled.js";
import { isEditable, TEXT_FIELDS } from "../facts/kinds.js";
import { controlOf } from "../facts/name.js";
import { isPassword } from "../facts/passwords.js";
import { notYet, Refusal } from "../facts/refusal.js";
import { excerpt, quote, quoteBriefly } from "../facts/strings.js";
import { changedPart, placesOf, splitAround } from "../facts/text-changes.js";
import { shownValue } from "../facts/value.js";
import { PERCENT } from "../facts/vocabulary.js";
import { headingOver, textOfCell } from "../model/cell.js";
import { boxesOfCode, capacityOf } from "../model/code-boxes.js";
import { classify, findControl, isButton, sinkFor } from "../model/control.js";
import { dateSectionsOf, isFieldButton, shownDate } from "../model/date-field.js";
import { describe, wrongKind } from "../model/describe.js";
import { element, idOf } from "../model/identity.js";
import { nameOf } from "../model/label.js";
import { keyListeners } from "../watch/listeners.js";
import { beginAction } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import { leftRunning } from "../watch/timers.js";
import { walk } from "../watch/walk.js";
import { recordEffects } from "./aftermath.js";
import { plainCellAround } from "./cell.js";
import { hasSelection } from "./drawn.js";
import { requireFormat } from "./native.js";
import { requireSliderValue } from "./slider.js";
import { guardWrite } from "./typing.js";
import { leaveWatched } from "./watching.js";
import { writerOf } from "./writers.js";

/** @import {Around} from "../facts/text-changes.js" */
/** @import {Control, Kind} from "../model/control.js" */
/** @import {Place} from "./current.js" */

/** The places where `old` stands are counted up to this, and an error shows the first few, each with a little around it. */
const PLACES = { counted: 100, listed: 5, shownChars: 40, margin: 25 };

/** @param {Element} target @param {Place} place @param {"whole" | "keys" | "paste"} entry @param {boolean} isNamed */
function requireControl(target, place, entry, isNamed) {
  const control = isNamed ? findControl(target) : classify(target);
  if (control) return control;
  const sink = entry === "whole" ? null : sinkFor(target, isNamed);
  if (sink) return sink;
  // A sheet listens for a paste on the whole document.
  if (entry === "paste" && !isButton(target)) return { kind: /** @type {Kind} */ ("sink"), el: target, box: target };
  if (!isNamed)
    throw new Refusal(
      "focus_lost",
      `${target === document.body ? "No element has the focus" : `The focus is on ${describe(target)}, which takes no text`}, so nothing was typed. Give a target.`,
    );
  if (target.matches("[contenteditable],[role=textbox]")) throw notYet(`${describe(target)} is read-only`);
  throw wrongKind(
    target,
    "a text field",
    `Use ${typeof place === "object" ? "a field or an editor" : "select, check, upload or click for other controls"}.`,
  );
}

/** Some fields are read-only just until they are focused, to keep autofill out. @param {Element} el */
function staysReadOnly(el) {
  const isReadOnly = () => el.hasAttribute("readonly") || el.getAttribute("aria-readonly") === "true";
  if (isReadOnly() && el instanceof HTMLElement) el.focus();
  return isReadOnly();
}

/** @param {Control} control */
function requireWritable({ el, box, kind }) {
  if (box === document.body && kind === "sink") return;
  requireUsable(box);
  if (isDisabled(el)) throw notYet(`${describe(el)} is disabled`);
  if (staysReadOnly(el)) throw notYet(`${describe(el)} is read-only`);
  requireUncovered(box);
}

/** @param {Control} control @param {string} whole @param {string} old */
function findOnce({ box }, whole, old) {
  const wanted = isEditable(box) ? old.replaceAll("\u00a0", " ") : old;
  const places = placesOf(whole, wanted, PLACES.counted);
  if (places.length === 1) return places[0];
  if (!places.length && whole.includes(wanted))
    throw new Refusal(
      "target_not_found",
      `${describe(box)} holds old only as a part of a larger character, such as an emoji. Nothing was changed; give the whole character.`,
    );
  if (!places.length)
    throw new Refusal(
      "target_not_found",
      `${describe(box)} does not hold old; read it with the text tool, and copy the words exactly`,
      { transient: true },
    );
  const shown = isPassword(box)
    ? []
    : places
        .slice(0, PLACES.listed)
        .map((at) => quote(excerpt(whole, at, at + Math.min(old.length, PLACES.shownChars), PLACES.margin)));
  throw new Refusal(
    "ambiguous_target",
    `old is there ${places.length} times. Give more of the text around it: ${shown.join("; ")}`,
  );
}

/** Selects what the text will replace. @param {Control} control @param {Place} place @param {string} text @returns {Promise<{around: Around | null, text: string}>} */
async function placeSelection(control, place, text) {
  const writer = writerOf(control);
  const atCaret = place === "caret" ? await writer.around(control) : null;
  if (atCaret) return { around: atCaret, text };
  const whole = await writer.read(control);
  const cannotSelect = () =>
    new Refusal(
      "not_actionable",
      `The text of ${describe(control.box)} cannot be selected, so nothing was written. Use type to add to it.`,
    );
  if (whole === null) {
    if (typeof place === "object" || (place === "replace" && control.kind !== "sink")) throw cannotSelect();
    return { around: null, text };
  }
  let start = place === "replace" ? 0 : whole.length;
  let end = whole.length;
  if (typeof place === "object") {
    const { old, new: replacement = null } = place.edit;
    const part =
      replacement && control.kind === "rich"
        ? changedPart(old, replacement)
        : { skipped: 0, length: old.length, text: replacement ?? "" };
    start = findOnce(control, whole, old) + part.skipped;
    [end, text] = [start + part.length, part.text];
  }
  if (!(await writer.select(control, start, end, whole))) throw cannotSelect();
  return { around: splitAround(whole, start, end), text };
}

/** Some controls take only a whole value, and a long text makes a narrow input the first box of a code. @param {Control} control @param {Place} place @param {string} text */
function fitToControl(control, place, text) {
  const { el, kind } = control;
  if (typeof place === "object") {
    if (kind === "valued" || kind === "slider") throw wrongKind(el, "a text", "Use fill.");
    return { control, place, text };
  }
  const whole = /** @type {Place} */ ("replace");
  if (kind === "slider") return { control, place: whole, text: requireSliderValue(el, text) };
  if (el instanceof HTMLInputElement && (kind === "valued" || (el.type === "number" && place === "replace")))
    return { control, place: whole, text: requireFormat(el, text) };
  if (el instanceof HTMLInputElement && place === "replace") text = inFormat(text, el.placeholder);
  const boxes = kind === "native" && text.length > capacityOf(el) ? boxesOfCode(el) : [];
  if (!boxes.length) return { control, place, text };
  const code = text.length > boxes.length * capacityOf(el) ? text.replace(/[ -]/g, "") : text;
  return { control: { ...control, kind: /** @type {Kind} */ ("boxes") }, place: whole, text: code };
}

/** @param {Control} control */
function describeEditor({ el, box }) {
  const name = el === box ? "" : nameOf(el, "textbox");
  return el === box ? describe(el) : `textbox${name && ` ${quoteBriefly(name)}`}`;
}

/** @param {Element} el */
function usesDecimalComma(el) {
  try {
    return (1 / 2).toLocaleString(el.closest("[lang]")?.getAttribute("lang") || "en").includes(",");
  } catch {
    return false; // The page's language tag is malformed.
  }
}

/** A date that takes no text as a whole. @param {Element} target @param {string} text @returns {{el: Element, kind: string} | null} */
function dateControl(target, text) {
  const named = controlOf(target.closest("label")) ?? target;
  const [section] = dateSectionsOf(named);
  if (!hasYear(text) || isDisabled(named)) return null;
  // A year alone is for its own section.
  if (section) return /^\s*\d+\s*$/.test(text) ? null : { el: section.el, kind: "sections" };
  const field = findControl(target)?.el;
  if (field instanceof HTMLInputElement)
    return !isDisabled(field) && staysReadOnly(field) ? { el: field, kind: "calendar" } : null;
  return isFieldButton(named) ? { el: named, kind: "calendar" } : null;
}

/** Such a date and a grid's cell get their value from the engine, by its clicks and keys. @param {Element} target @param {string} text */
function openedByClicks(target, text) {
  const date = dateControl(target, text);
  const cell = date || findControl(target) ? null : plainCellAround(target);
  if (cell) running.cell = cell;
  const el = date?.el ?? cell?.el;
  if (!el) return null;
  requireUsable(el);
  leaveWatched(el);
  const held = date ? (shownDate(el) ?? shownValue(el) ?? "") : textOfCell(el);
  const named = date?.kind === "sections" ? (el.closest("[role=group]") ?? el) : el;
  return {
    id: idOf(el),
    kind: date?.kind ?? "cell",
    description: date ? describe(named) : `cell ${quoteBriefly(headingOver(el) || held)}`,
    around: splitAround(held, 0, held.length),
    text,
    takesOnlyKeys: false,
    isPassword: false,
    leavesWatched: false,
    isNumber: false,
    showsPercent: false,
    isSingleLine: true,
    usesDecimalComma: usesDecimalComma(el),
  };
}

/**
 * Focuses a control and selects what the text will replace. Without an id, it takes whatever has the focus.
 * @param {{id?: number | null, text: string, place: Place, entry: "whole" | "keys" | "paste", highlight: boolean}} request
 */
export async function openField({ id, text, place, entry, highlight }) {
  const byClicks = id && place === "replace" && entry === "whole" ? openedByClicks(element(id), text) : null;
  if (byClicks) return byClicks;
  const found = requireControl(id ? element(id) : (focusedElement() ?? document.body), place, entry, !!id);
  requireWritable(found);
  // Typing into a field replaces what was selected in it, and a paste goes to its caret.
  const keepsCaret =
    place === "end" && entry !== "whole" && hasFocus(found.el) && (entry === "paste" || hasSelection(found.el));
  const { control, ...wanted } = fitToControl(found, keepsCaret ? "caret" : place, text);
  const { el, box, kind } = control;
  if (el instanceof HTMLInputElement && (entry === "keys" ? /\n[^]/ : /\n/).test(text) && entry !== "paste")
    throw new Refusal(
      "invalid_argument",
      `text: ${describe(el)} holds one line. To press Enter after it, use type with a final newline.`,
    );
  if (highlight) ring(box);
  const controlsBefore = walk.items;
  const leavesWatched = leaveWatched(el);
  beginAction();
  // This write's own wait for pollers ends later, and so covers the earlier values.
  leftRunning.pollsUntil = 0;
  if (el !== document.body || kind !== "sink") await takeFocus(el);
  const placed = await placeSelection(control, wanted.place, wanted.text);
  if (!el.isConnected) throw notYet("the element keeps being replaced");
  const fields = new Set(document.querySelectorAll(TEXT_FIELDS));
  const write = { id: idOf(box), control, holder: el, fields, effects: recordEffects(box, controlsBefore) };
  running.write = write;
  guardWrite(write);
  return {
    id: write.id,
    kind,
    description: kind === "drawn" || kind === "sink" ? describeEditor(control) : describe(el),
    ...placed,
    takesOnlyKeys: kind === "native" && keyListeners.has(el),
    isPassword: isPassword(el),
    leavesWatched,
    showsPercent: text.includes("%") && showsPercent(el),
    isNumber: el.matches("[type=number],[role=spinbutton],[inputmode=decimal]"),
    isSingleLine: el instanceof HTMLInputElement,
    usesDecimalComma: usesDecimalComma(el),
  };
}

/** Whether its label, or what stands with it alone, says that it holds a percentage. @param {Element} field */
function showsPercent(field) {
  let box = field;
  while (box.parentElement?.querySelectorAll("input,select,textarea").length === 1) box = box.parentElement;
  return PERCENT.test(`${describe(field)} ${field.getAttribute("placeholder")} ${box.textContent}`);
}
