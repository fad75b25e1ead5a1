// Follows a person who enters a row by hand. Only real input begins a step, so a page can forge none.

import { hitBy } from "../act/guard.js";
import { focusedElement, hasFocus } from "../facts/dom.js";
import { isFileInput } from "../facts/kinds.js";
import { roleOf } from "../facts/role.js";
import { lookAfresh } from "../watch/look.js";
import { recorder } from "../watch/recording.js";
import { ownTimer } from "../watch/timers.js";
import { fieldAround, tellValue, turnTo } from "./fields.js";
import { tellMessages, watchMessages } from "./messages.js";
import { removePanel, showPanel, takeForPanel } from "./panel.js";
import { isSearchOf, noteArrivals, noteKeyPress, noteOtherClick, notePress } from "./presses.js";

/** @import {Recording} from "../watch/recording.js" */
/** @import {PanelContent} from "./panel.js" */

/** A field is read this long after it may have changed. */
const READING_MS = 50;
const RIGHT_BUTTON = 2;
const EVENTS =
  "pointerdown pointerup pointermove pointerover mousedown mouseup click keydown keyup beforeinput change focus".split(
    " ",
  );

/** @param {Recording} recording */
function readSoon(recording) {
  if (!recording.field) return;
  recording.readingTimer ||= ownTimer(() => {
    recording.readingTimer = 0;
    if (recorder.current === recording) tellValue(recording);
  }, READING_MS);
}

/** @param {Recording} recording @param {Element} target @param {InputEvent} event */
function noteTyping(recording, target, { inputType }) {
  // Enter in a field of one line is a press.
  if (inputType === "insertLineBreak" && target instanceof HTMLInputElement) return;
  const { field } = recording;
  // A list's own search box is a part of it.
  if (field?.el !== target && !(field?.kind === "choice" && isSearchOf(recording, target))) {
    lookAfresh();
    turnTo(recording, fieldAround(target));
  }
  if (recording.field?.el === target) recording.field.isTyped = true;
  // The page's messages are an answer to the last press only until the person goes on.
  recording.pressed = { el: recording.pressed.el, at: -Infinity };
}

/** @param {Recording} recording @param {Event} event */
function noteEvent(recording, event) {
  const first = /** @type {Element} */ (event.composedPath()[0]);
  if (!(first instanceof Element)) return;
  const target = event instanceof MouseEvent && event.type !== "click" ? (hitBy(event) ?? first) : first;
  const focused = () => focusedElement() ?? document.body;
  if (event.type === "focus") return void (recording.focusedAt = performance.now());
  if (event.type === "pointerover") recording.hovered = { el: target, at: performance.now() };
  else if (event instanceof MouseEvent && event.type === "pointerdown" && !event.button) notePress(recording, target);
  else if (event instanceof MouseEvent && event.type === "pointerdown" && event.button === RIGHT_BUTTON)
    noteOtherClick(recording, target, "right");
  // A grid may act on the second press, before there is a `dblclick`.
  else if (event instanceof MouseEvent && event.type === "mousedown" && event.detail === 2 && !event.button)
    noteOtherClick(recording, target, "double");
  else if (event instanceof KeyboardEvent && event.type === "keydown") noteKeyPress(recording, event, focused());
  else if (event instanceof InputEvent && event.type === "beforeinput") noteTyping(recording, focused(), event);
  else if (event.type === "change" && isFileInput(target)) turnTo(recording, fieldAround(target));
  // A key on a button or a radio gives it a click. Enter in a field gives one to the form's button, and is told already.
  else if (
    event instanceof MouseEvent &&
    event.type === "click" &&
    !event.detail &&
    (hasFocus(target) || roleOf(target) === "radio")
  )
    notePress(recording, target);
  if (!/^pointer(over|move)$/.test(event.type)) readSoon(recording);
}

/** @param {MutationRecord[]} records */
export function noteChangesWhileRecording(records) {
  const recording = recorder.current;
  if (!recording) return;
  noteArrivals(recording, records);
  readSoon(recording);
  watchMessages(recording);
}

/** Begins, unless it has. Only the main frame has the panel. @param {{binding: string, content: PanelContent}} request */
export function record({ binding, content }) {
  const send = /** @type {(text: string) => void} */ (Reflect.get(globalThis, binding));
  const tell = (/** @type {object} */ happening) =>
    send(JSON.stringify(happening, (_, value) => value?.toWellFormed?.() ?? value));
  if (window === top) showPanel(content);
  if (recorder.current) return void (recorder.current.tell = tell);
  /** @type {Recording} */
  const recording = (recorder.current = {
    tell,
    cells: content.cells,
    life: new AbortController(),
    field: null,
    touched: new WeakSet(),
    entered: new Set(),
    changed: new WeakMap(),
    hovered: null,
    pressed: { el: null, at: performance.now() },
    messages: { at: -Infinity, timer: 0, told: "[]" },
    readingTimer: 0,
    focusedAt: 0,
  });
  const finish = () => (tellValue(recording), recording.tell({ finish: null }));
  const listener = (/** @type {Event} */ event) =>
    event.isTrusted && (takeForPanel(event, finish) || noteEvent(recording, event));
  for (const type of EVENTS) addEventListener(type, listener, { capture: true, signal: recording.life.signal });
  watchMessages(recording);
}

export function stopRecording() {
  if (recorder.current) tellMessages(recorder.current);
  if (recorder.current) tellValue(recorder.current);
  recorder.current?.life.abort();
  recorder.current = null;
  removePanel();
}
