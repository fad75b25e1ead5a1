// The error messages that a page shows.

import { allRoots, ancestorsOf, classOf, isShadowedForm, ownText, styleOf } from "../facts/dom.js";
import { floats, isBeside } from "../facts/geometry.js";
import { FIELDS, TEXT_FIELDS } from "../facts/kinds.js";
import { controlOf, labelsOf } from "../facts/name.js";
import { hasRedBackground, isRedText } from "../facts/paint.js";
import { hasWords } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { isRendered, isSeen } from "../facts/visible.js";
import { ERROR_CLASS, ERROR_TITLE, ERROR_WORDS, REFUSAL, TITLE_SELECTOR, URGENT_CLASS } from "../facts/vocabulary.js";
import { usesShadowRoots } from "../watch/mutations.js";

/**
 * @typedef {object} Message
 * @property {Element} el
 * @property {string} text
 * @property {boolean} isDeclared markup says that it is an error; otherwise only its colour or its words do
 * @property {boolean} isAtField it stands by a field, or is tied to one
 */

const MAX_MESSAGE_CHARS = 300;
/** Red text is looked for among this many pieces of text. */
const MAX_SCANNED_TEXTS = 3000;
/** A message's class may be on a box this many levels up, and its field in one. */
const MESSAGE_WRAPPERS = 4;
/** In pixels. */
const NEAR_FIELD = 60;
const ALERTS = "[role=alert],[aria-live=assertive]";
const DIALOGS = "dialog,[role=dialog],[role=alertdialog]";
const NO_MESSAGE =
  "button,option,nav,pre,code,script,style,textarea,select,[role=button],[role=option],[role=tab],[role=menu],[contenteditable=true]";

/** The elements that invalid fields name as their messages or descriptions. @param {string} attribute */
function namedByInvalidFields(attribute) {
  const ids = (/** @type {Element} */ field) => field.getAttribute(attribute)?.split(/\s+/) ?? [];
  const fields = [...document.querySelectorAll(`[aria-invalid=true][${attribute}]`)];
  return fields.flatMap((field) => ids(field).flatMap((id) => document.getElementById(id) ?? []));
}

/**
 * The boxes around a text that hold no field, and so belong to the message alone.
 * @param {Element} el @param {Map<Element, boolean>} isShared what is known of boxes: thousands of texts may be in one
 */
function ownBoxesOf(el, isShared) {
  const boxes = [];
  for (const at of [el, ...ancestorsOf(el, MESSAGE_WRAPPERS)]) {
    if (!isShared.has(at)) isShared.set(at, at.matches("body,main,form") || !!at.querySelector(`${FIELDS},table`));
    if (isShared.get(at)) break;
    boxes.push(at);
  }
  return boxes;
}

/** @param {Element} el */
function isBesideField(el) {
  const item = ancestorsOf(el, MESSAGE_WRAPPERS).find((at) => at.querySelector(FIELDS));
  return !!item && [...item.querySelectorAll(FIELDS)].some((field) => isBeside(el, field, NEAR_FIELD));
}

/** A refusal with no mark or colour of one: in a toast or a dialog, or by a field. @param {Element} el @param {Element[]} boxes */
function isPlainRefusal(el, boxes) {
  const dialog = el.closest(DIALOGS);
  const title = dialog && boxes.includes(dialog) ? dialog.querySelector(TITLE_SELECTOR) : null;
  if (title && !title.contains(el) && ERROR_TITLE.test(lineOf(title))) return true;
  return REFUSAL.test(ownText(el)) && (!!dialog || boxes.some(floats) || isBesideField(el));
}

/** @param {Element} el @param {Element[]} boxes its own @param {{messages: Element[], descriptions: Element[]}} tied @returns {Message | null} */
function messageIn(el, boxes, tied) {
  const isAlert = !!el.closest(ALERTS);
  const isNamed = boxes.some((box) => ERROR_CLASS.test(`${classOf(box)} ${box.id}`));
  const isTied = tied.messages.some((box) => box.contains(el));
  const isDescription = tied.descriptions.some((box) => box.contains(el));
  const isRed =
    isRedText(el) ||
    ((isAlert || boxes.some((box) => URGENT_CLASS.test(classOf(box)))) && boxes.some(hasRedBackground));
  const isRefusal = isPlainRefusal(el, boxes);
  if (!(isAlert || isNamed || isTied || isDescription || isRed || isRefusal) || !isSeen(el)) return null;
  const text = lineOf(el);
  if (!/\p{L}{2}/u.test(text) || text.length > MAX_MESSAGE_CHARS) return null;
  const readsAsError = isRed || isRefusal || ERROR_WORDS.test(text);
  const isDeclared = isNamed || isTied || ((isAlert || isDescription) && readsAsError);
  // Red is also the colour of a link that deletes, of a required field's label, and of an overdue date in a list.
  const isOther = !!el.closest("a[href],label,legend,th") || (!!el.closest("td,[role=gridcell]") && !isBesideField(el));
  if (!isDeclared && (!readsAsError || isOther)) return null;
  const labelled = controlOf(el);
  if (labelled && labelsOf(labelled)[0] === el) return null;
  return { el, text, isDeclared, isAtField: isTied || isDescription || isBesideField(el) };
}

/** The element whose line a piece of text is in: a message may have a bold word or a link. @param {Element} holder */
export function lineAround(holder) {
  let el = holder;
  while (
    styleOf(el).display === "inline" &&
    el.parentElement &&
    hasWords(ownText(el.parentElement)) &&
    !el.parentElement.querySelector(FIELDS) &&
    !isRedText(el)
  )
    el = el.parentElement;
  return el;
}

/** @param {Element[]} [boxes] where to look, if not in the whole page @returns {Message[]} */
export function errorMessages(boxes) {
  const tied = {
    messages: namedByInvalidFields("aria-errormessage"),
    descriptions: namedByInvalidFields("aria-describedby"),
  };
  const passOver = (/** @type {Node} */ node) => {
    if (!(node instanceof Element)) return node.nodeValue?.trim() ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP;
    if (isShadowedForm(node)) return NodeFilter.FILTER_SKIP;
    const isPlainTable =
      node.localName === "tbody" &&
      node.childElementCount > MESSAGE_WRAPPERS &&
      !node.querySelector(`select,${TEXT_FIELDS}`);
    return isPlainTable || node.matches(NO_MESSAGE) || !isRendered(node)
      ? NodeFilter.FILTER_REJECT
      : NodeFilter.FILTER_SKIP;
  };
  /** @type {Set<Element>} */
  const holders = new Set();
  for (const root of boxes ?? [
    ...document.querySelectorAll(ALERTS),
    ...(usesShadowRoots() ? allRoots() : [document]),
  ]) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, passOver);
    for (let node; holders.size < MAX_SCANNED_TEXTS && (node = texts.nextNode());)
      if (node.parentElement) holders.add(node.parentElement);
  }
  const isShared = new Map();
  const found = [...new Set([...holders].map(lineAround))].flatMap((el) =>
    isShadowedForm(el) ? [] : (messageIn(el, ownBoxesOf(el, isShared), tied) ?? []),
  );
  return found.filter(({ el }) => !found.some((outer) => outer.el !== el && outer.el.contains(el)));
}
