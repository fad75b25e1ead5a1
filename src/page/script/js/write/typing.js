// A write from its first input to reading it back. The engine sends the real input in between.

import { guardKeys, liftGuard } from "../act/guard.js";
import { writtenElement } from "../act/ladder.js";
import { focusedElement, hasFocus } from "../facts/dom.js";
import { editorText } from "../facts/editor-text.js";
import { isBeside } from "../facts/geometry.js";
import { isEditable, isNativeField, TEXT_FIELDS } from "../facts/kinds.js";
import { Refusal } from "../facts/refusal.js";
import { hasWords } from "../facts/strings.js";
import { isOutOfSight } from "../facts/visible.js";
import { classify, isKeyCatcher } from "../model/control.js";
import { describe } from "../model/describe.js";
import { frameOf, shellAround, tagsOf } from "../model/list.js";
import { lookAfresh } from "../watch/look.js";
import { running } from "../watch/operations.js";
import { nextFrame, nextTask } from "../watch/waiting.js";
import { readyNextBox } from "./boxes.js";
import { openWrite } from "./current.js";
import { drawnWriter, paste } from "./drawn.js";
import { fieldOf } from "./native.js";
import { richWriter } from "./rich.js";
import { isPartOfForm } from "./watching.js";
import { writerOf } from "./writers.js";

/** @import {Write} from "./current.js" */

const TEXT_EVENTS = ["keydown", "keypress", "beforeinput"];

/** Gives the text that is left for real input; null where it has all gone in. @param {{text: string, isPaste: boolean}} request */
export async function enterText({ text, isPaste }) {
  const { control, holder } = openWrite();
  if (!hasFocus(holder))
    throw new Refusal(
      "focus_lost",
      `The focus left ${describe(control.box)} before the text arrived, so the text was withheld. Take a snapshot and try again.`,
    );
  const writer = writerOf(control);
  const pastesAnyway = writer.enter === drawnWriter.enter || (writer === richWriter && text.includes("\n"));
  if (isPaste && !pastesAnyway && (await paste(control, text))) return null;
  const rest = await writer.enter(control, text);
  if (rest !== null && control.kind === "sink" && !isNativeField(holder) && !isEditable(holder))
    throw new Refusal(
      "not_actionable",
      "Nothing took the paste, and nothing was written. Click the cell or field first.",
    );
  return rest;
}

/** Text that goes in at once ends with no key, and some pages read a field only as a key is released. */
export function releaseKey() {
  const { holder } = openWrite();
  if (hasFocus(holder))
    holder.dispatchEvent(new KeyboardEvent("keyup", { key: "Unidentified", bubbles: true, composed: true }));
}

/** Selects all of a field again, for a key that deletes. False where it has nothing left to delete. */
export function selectAllAgain() {
  const { control } = openWrite();
  const field = fieldOf(control);
  if (!hasFocus(field)) return false;
  field.select();
  return hasWords(field.value);
}

/** The fields and editors that have appeared since the write began. @param {Write} write */
const newFields = ({ fields }) => [...document.querySelectorAll(TEXT_FIELDS)].filter((el) => !fields.has(el));

/** The first key that a sheet gets opens its cell's editor, which then has the focus. @param {Write} write */
function isInSink({ control, holder, fields }) {
  const focused = focusedElement();
  if (!focused || focused === holder) return !!focused;
  const isInSameDialog = focused.closest("dialog,[role=dialog]") === control.box.closest("dialog,[role=dialog]");
  const isEditor =
    !!classify(focused) && (!fields.has(focused) || isKeyCatcher(focused) || isBeside(control.box, focused, 0));
  return (
    isInSameDialog && (isEditor || (control.box.matches("td,[role=gridcell]") && focused.matches("td,[role=gridcell]")))
  );
}

/** @param {Write} write */
export const guardWrite = (write) =>
  guardKeys(() => (write.control.kind === "sink" ? isInSink(write) : hasFocus(write.holder)), TEXT_EVENTS);

/** Where the next key belongs, if the focus has moved as a part of the write. @param {Write} write @param {number} typed @param {boolean} afterEnter */
function nextHolder(write, typed, afterEnter) {
  const { control, holder } = write;
  if (control.kind === "boxes") return readyNextBox(control, typed);
  if (hasFocus(holder) && control.kind !== "sink") return holder;
  const focused = focusedElement();
  // Enter makes a new block in a block editor.
  const isNextBlock =
    control.kind === "rich" && afterEnter && !!focused && isEditable(focused) && newFields(write).includes(focused);
  if (control.kind === "sink" ? isInSink(write) : isNextBlock) return focused;
  const twin = holder.isConnected ? null : writtenElement(write.id);
  return twin && hasFocus(twin) ? twin : null;
}

/** Asked before each character, once the page has had its say on the last one. @param {{typed: number, afterEnter: boolean}} request */
export async function checkFocus({ typed, afterEnter }) {
  const current = openWrite();
  await (afterEnter || current.control.kind === "boxes" ? nextFrame() : nextTask());
  const { blocked } = running.keys;
  const next = nextHolder(current, typed, afterEnter);
  if (next) {
    current.holder = next;
    guardWrite(current);
  } else liftGuard();
  const thief = next ? null : focusedElement();
  return { focused: !!next, blocked, holder: thief ? describe(thief) : "" };
}

/** What the application holds now; null where that cannot be known. */
export async function readField() {
  const current = openWrite();
  const { id, control } = current;
  if (control.kind === "sink") return null;
  const el = control.el.isConnected ? control.el : control.el === control.box ? writtenElement(id) : null;
  const now = el && { ...control, el };
  const writer = now && writerOf(now);
  if (!now || !writer || (writer === drawnWriter && !hasFocus(now.el))) return null;
  return writer.read(now);
}

/** The text of the blocks that a write of several lines has added after its own. */
export function readNewBlocks() {
  const current = openWrite();
  const blocks = newFields(current).filter(
    (el) => isEditable(el) && !el.parentElement?.isContentEditable && !isOutOfSight(el),
  );
  return blocks.length ? blocks.map(editorText).join("\n") : null;
}

/** Whether its list is open, so that its text may be no value until an option is chosen. @param {Element} el */
const isSearching = (el) =>
  el instanceof HTMLInputElement &&
  !!el.closest("[role=combobox][aria-expanded=true]:not([aria-haspopup=dialog],[aria-haspopup=grid])") &&
  isPartOfForm(el);

/** `tags` stand in one box with the field, as a mail's earlier recipients do. */
export function readBesideText() {
  const { el, kind } = openWrite().control;
  if (kind !== "native" || !el.isConnected) return { tags: [], isSearching: false };
  lookAfresh();
  const tags = tagsOf(shellAround(el) ?? { box: frameOf(el), control: el, hiddenSelect: null });
  return { tags, isSearching: isSearching(el) };
}
