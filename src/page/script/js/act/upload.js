// File inputs, and what takes files without one: a drop zone, and `showOpenFilePicker`.

import { isDisabled } from "../facts/enabled.js";
import { isFileInput } from "../facts/kinds.js";
import { Refusal, notYet } from "../facts/refusal.js";
import { bytesOf } from "../facts/strings.js";
import { describe, wrongKind } from "../model/describe.js";
import { element, idOf } from "../model/identity.js";
import { probe } from "../model/surface.js";
import { controlFor } from "../model/toggle.js";
import { beginAction } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import { pageTimerCount, signalOf } from "../watch/timers.js";
import { recordEffects, showsElsewhere } from "../write/aftermath.js";
import { announce } from "./focus.js";

/** @param {{id: number}} request @returns {number | null} the file input that the target is, labels, wraps or lies under */
export function findFileInput({ id }) {
  const target = element(id);
  const cover = probe(target).cover;
  // A transparent input may lie over the button that is drawn for it.
  const el = controlFor(target, "input[type=file]") ?? (cover && isFileInput(cover) ? cover : null);
  return el && idOf(el);
}

/** Pages often empty the input as soon as it changes, so the names are noted on the way in. @param {{count: number}} request @param {Element} input */
export function expectFiles({ count }, input) {
  if (!isFileInput(input)) throw wrongKind(input, "a file input", "");
  if (isDisabled(input)) throw notYet(`${describe(input)} is disabled`);
  if (count > 1 && !input.multiple)
    throw new Refusal("invalid_argument", `files: ${describe(input)} takes one file, not ${count}.`);
  beginAction();
  running.receivedFiles = [];
  // Errors that stand from an earlier submit are no answer to these files.
  running.submission = { ...running.submission, by: null, isExplicit: false, invalid: [] };
  input.addEventListener("input", () => (running.receivedFiles = [...(input.files ?? [])].map((file) => file.name)), {
    capture: true,
    once: true,
  });
}

/** @param {unknown} _ @param {HTMLInputElement} input */
export const filesReceived = (_, input) =>
  input.files?.length ? [...input.files].map((file) => file.name) : running.receivedFiles;

/** For a browser that refuses paths: the files are made in the page. @param {{files: {name: string, type: string, base64: string}[]}} request @param {HTMLInputElement} input */
export function giveFiles({ files }, input) {
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files) transfer.items.add(new File([bytesOf(base64)], name, { type }));
  input.files = transfer.files;
  announce(input);
}

export function catchFilePicker() {
  endUpload();
  const life = new AbortController();
  running.upload = { life, stage: Object.assign(document.createElement("input"), { type: "file", multiple: true }) };
  return new Promise((resolve) => {
    addEventListener(signalOf("picker"), (event) => resolve(event.preventDefault()), { signal: life.signal });
    life.signal.addEventListener("abort", () => resolve(undefined));
  });
}

export function endUpload() {
  running.upload?.life.abort();
  running.upload = null;
}

function currentStage() {
  if (!running.upload) throw new Refusal("stale_snapshot", "The page was left before it took the files.");
  return running.upload.stage;
}

export const stageFiles = () => idOf(currentStage());

/** From now on, what the page draws may be the files' names. */
function stagedTransfer() {
  const dataTransfer = new DataTransfer();
  for (const file of currentStage().files ?? []) dataTransfer.items.add(file);
  recordEffects(currentStage(), []);
  return dataTransfer;
}

export const handFilesToPicker = () =>
  void dispatchEvent(new DragEvent(signalOf("files"), { dataTransfer: stagedTransfer() }));

/** A page takes a drop by cancelling it. Many cancel every drop at their top, only to stay where they are. @param {{id: number}} request */
export function dropFiles({ id }) {
  const zone = element(id);
  const { x, y, width, height } = zone.getBoundingClientRect();
  const given = { dataTransfer: stagedTransfer(), clientX: x + width / 2, clientY: y + height / 2 };
  const send = (/** @type {string} */ type) =>
    zone.dispatchEvent(new DragEvent(type, { ...given, bubbles: true, cancelable: true, composed: true }));
  let isTakenBelowTop = true;
  const atTop = (/** @type {Event} */ event) => (isTakenBelowTop = event.defaultPrevented);
  send("dragenter");
  send("dragover");
  document.documentElement.addEventListener("drop", atTop, { signal: running.upload?.life.signal });
  return !send("drop") && (isTakenBelowTop || showsFileNames() || pageTimerCount() > (running.effects?.timers ?? 0));
}

export function showsFileNames() {
  const { effects } = running;
  return !!effects && [...(currentStage().files ?? [])].every(({ name }) => showsElsewhere(effects, name));
}
