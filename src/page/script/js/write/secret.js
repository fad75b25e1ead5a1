// The fields that take stored secrets, and keeping those out of pictures.

import { hasFocus, queryAll } from "../facts/dom.js";
import { isEditable } from "../facts/kinds.js";
import { Refusal } from "../facts/refusal.js";
import { textOf } from "../facts/text.js";
import { boxesOfCode } from "../model/code-boxes.js";
import { findControl } from "../model/control.js";
import { element } from "../model/identity.js";
import { holdersOfText } from "../model/text-search.js";
import { pagePurpose, passwordFields, secretFields } from "../watch/marks.js";
import { running } from "../watch/operations.js";

const CODE_TYPES = ["text", "password", "number", "tel"];
const AS_DOTS = "-webkit-text-security";
const MAX_PICTURED_CHARS = 2_000_000;

/** @param {number} id */
const fieldOf = (id) => findControl(element(id))?.el;

/** @param {{id: number, isCode: boolean}} request */
export function takesSecret({ id, isCode }) {
  const field = fieldOf(id);
  return field instanceof HTMLInputElement && (isCode ? CODE_TYPES.includes(field.type) : field.type === "password");
}

/** @param {{id: number}} request */
export function markSecretField({ id }) {
  const field = fieldOf(id);
  for (const box of field ? [field, ...boxesOfCode(field)] : []) {
    secretFields.add(box);
    passwordFields.add(box);
  }
}

/** The browser edits the field as it does for a key, and in this document alone. @param {{text: string}} request */
export function insertSecret({ text }) {
  const field = running.write?.control.el;
  if (!field || !secretFields.has(field) || !hasFocus(field) || !document.execCommand("insertText", false, text))
    throw new Refusal("focus_lost", "The field lost the focus, so the secret was not typed.");
}

/** @param {{purpose: string}} request */
export const dedicatePage = ({ purpose }) => (pagePurpose.served ??= purpose) === purpose;

/** @param {Element} el */
const valueOf = (el) => (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el.value : null);

/** @param {{id: number}} request */
export function fieldContents({ id }) {
  const field = fieldOf(id) ?? element(id);
  const text = valueOf(field) ?? (isEditable(field) ? field.textContent : null);
  return text ? { text: text.slice(0, MAX_PICTURED_CHARS), wasGivenSecret: secretFields.has(field) } : null;
}

/** What is drawn of it and is not among its children. @param {Element} el */
const ownWords = (el) =>
  `${el.matches("[type=password],[type=hidden]") ? "" : (valueOf(el) ?? el.textContent)}\n${el.getAttribute("placeholder") ?? ""}\n${el.getAttribute("alt") ?? ""}`;

const fieldsAndPictures = () => queryAll("input,textarea,select,img[alt]");

export const picturedText = () =>
  [textOf(document.documentElement), ...fieldsAndPictures().map(ownWords)].join("\n").slice(0, MAX_PICTURED_CHARS);

/** @param {{texts: string[]}} request */
export function conceal({ texts }) {
  const fields = fieldsAndPictures();
  const holdersOf = (/** @type {string} */ text) => {
    const holders = [...holdersOfText(text, () => true), ...fields.filter((el) => ownWords(el).includes(text))];
    return holders.length ? holders : [document.documentElement];
  };
  const given = fields.filter((el) => secretFields.has(el) && valueOf(el) && !el.matches("[type=password]"));
  for (const el of new Set([...texts.flatMap(holdersOf), ...given])) {
    if (!(el instanceof HTMLElement || el instanceof SVGElement) || running.concealed.has(el)) continue;
    running.concealed.set(el, el.hasAttribute("style"));
    el.style.setProperty(AS_DOTS, "disc", "important");
  }
  return running.concealed.size;
}

export function reveal() {
  for (const [el, hadStyle] of running.concealed) {
    el.style.removeProperty(AS_DOTS);
    if (!hadStyle && el.getAttribute("style") === "") el.removeAttribute("style");
  }
  running.concealed.clear();
}
