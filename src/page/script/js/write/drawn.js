// The writer for editors whose document is not in the markup. It reads as a person would, by selecting and copying.
// Those keys and the copy are scripted events: they have no default action, and never touch the system's clipboard.

import { focusedElement, selectionIn } from "../facts/dom.js";
import { editContextOf, isNativeField } from "../facts/kinds.js";
import { drawnText } from "../model/drawn-text.js";
import { nextFrame } from "../watch/waiting.js";

/** @import {Control} from "../model/control.js" */
/** @import {Writer} from "./current.js" */

/** @type {Record<string, number>} */
const KEY_CODES = { a: 65, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };

const MAX_SELECTING_ROUNDS = 60;

/** @param {Element} el @param {string} key @param {{shiftKey?: boolean, ctrlKey?: boolean, metaKey?: boolean}} held @returns {boolean} whether the editor took it */
function scriptedKey(el, key, held = {}) {
  const init = {
    key,
    code: key === "a" ? "KeyA" : key,
    keyCode: KEY_CODES[key],
    bubbles: true,
    composed: true,
    cancelable: true,
    ...held,
  };
  const isTaken = !el.dispatchEvent(new KeyboardEvent("keydown", init));
  el.dispatchEvent(new KeyboardEvent("keyup", init));
  return isTaken;
}

/** @param {Element} el @param {"start" | "end"} end @param {boolean} shiftKey */
function jumpTo(el, end, shiftKey = false) {
  if (navigator.platform.startsWith("Mac"))
    return scriptedKey(el, end === "start" ? "ArrowUp" : "ArrowDown", { metaKey: true, shiftKey });
  return scriptedKey(el, end === "start" ? "Home" : "End", { ctrlKey: true, shiftKey });
}

/** Editors mirror their selection in the element that has the focus, for input methods. @param {Element} el */
export function hasSelection(el) {
  const mirror = isNativeField(el) ? el : editContextOf(el);
  return mirror ? mirror.selectionStart !== mirror.selectionEnd : selectionIn(el)?.collapsed === false;
}

/** With nothing selected an editor would copy the caret's line. @param {Element} el */
async function selectedText(el) {
  await nextFrame();
  if (!hasSelection(el)) return "";
  const clipboardData = new DataTransfer();
  el.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, composed: true, cancelable: true }));
  const mirrored = isNativeField(el) ? el.value.slice(el.selectionStart ?? 0, el.selectionEnd ?? 0) : "";
  return (clipboardData.getData("text/plain") || mirrored).replaceAll("\r\n", "\n");
}

/** @param {Control} control @param {string} text @returns {Promise<boolean>} whether the page took it */
export async function paste({ el, box }, text) {
  const clipboardData = new DataTransfer();
  const before = box.textContent;
  clipboardData.setData("text/plain", text);
  const init = { clipboardData, bubbles: true, composed: true, cancelable: true };
  if (!(focusedElement() ?? el).dispatchEvent(new ClipboardEvent("paste", init))) return true;
  await nextFrame();
  return box.textContent !== before;
}

/** Moves the free end of the selection until it holds as much as `wanted`, which starts at its anchor. @param {Element} el @param {string} wanted @param {string} all the text from the anchor on */
async function extendSelection(el, wanted, all) {
  for (let round = 0, has = 0; round < MAX_SELECTING_ROUNDS; round++) {
    if (has === wanted.length) return true;
    const [between, forward] =
      has < wanted.length ? [all.slice(has, wanted.length), true] : [all.slice(wanted.length, has), false];
    const lines = between.split("\n").length - 1;
    // Wrapped and folded lines make a jump fall short or go too far, so the last lines are walked.
    const [key, times] =
      lines > 1
        ? [forward ? "ArrowDown" : "ArrowUp", lines - 1]
        : [forward ? "ArrowRight" : "ArrowLeft", [...new Intl.Segmenter().segment(between)].length];
    for (let n = 0; n < times; n++) if (!scriptedKey(el, key, { shiftKey: true })) return false;
    has = (await selectedText(el)).length;
  }
  return false;
}

/** The text on either side of the selection's anchor, where the caret then is. @param {Control} control */
async function readAroundCaret({ el, box }) {
  const wentUp = jumpTo(el, "start", true);
  const before = await selectedText(el);
  if (before) scriptedKey(el, "ArrowRight");
  const wentDown = jumpTo(el, "end", true);
  const after = await selectedText(el);
  if (after) scriptedKey(el, "ArrowLeft");
  // An editor with nothing to select may leave those keys alone.
  return before || after || wentUp || wentDown || !drawnText(box) ? { before, after } : null;
}

/** @type {Writer} */
export const drawnWriter = {
  async read(control) {
    const text = await readAroundCaret(control);
    return text && text.before + text.after;
  },
  async around(control) {
    const selected = await selectedText(control.el);
    if (selected) scriptedKey(control.el, "ArrowLeft");
    const text = await readAroundCaret(control);
    if (!text || (selected && !(await extendSelection(control.el, selected, text.after)))) return null;
    return { prefix: text.before, selected, suffix: text.after.slice(selected.length) };
  },
  async select({ el }, start, end, whole) {
    if (start === whole.length) jumpTo(el, "end");
    else if (start === 0 && end === whole.length) {
      jumpTo(el, "start");
      jumpTo(el, "end", true);
    } else {
      jumpTo(el, "start");
      if (!(await extendSelection(el, whole.slice(0, start), whole))) return false;
      if (start) scriptedKey(el, "ArrowRight");
      await extendSelection(el, whole.slice(start, end), whole.slice(start));
    }
    return (await selectedText(el)) === whole.slice(start, end);
  },
  enter: async (control, text) => ((await paste(control, text)) ? null : text),
};

/** @type {Writer} */
export const sinkWriter = { read: () => null, around: () => null, select: () => false, enter: drawnWriter.enter };
