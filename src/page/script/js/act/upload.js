// File inputs.

import { isDisabled } from "../facts/enabled.js";
import { isFileInput } from "../facts/kinds.js";
import { Refusal, notYet } from "../facts/refusal.js";
import { bytesOf } from "../facts/strings.js";
import { describe, wrongKind } from "../model/describe.js";
import { element, idOf } from "../model/identity.js";
import { controlFor } from "../model/toggle.js";
import { beginAction } from "../watch/mutations.js";
import { running } from "../watch/operations.js";
import { announce } from "./focus.js";

/** @param {{id: number}} request @returns {number | null} the file input that the target is, labels or wraps */
export function findFileInput({ id }) {
  const el = controlFor(element(id), "input[type=file]");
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
