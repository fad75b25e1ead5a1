// Fields that a page marks as wrong without words of its own: by a red frame, an icon, or a style's text.

import { ancestorsOf, classOf, hasFocus } from "../facts/dom.js";
import { FIELDS } from "../facts/kinds.js";
import { generatedText } from "../facts/name.js";
import { hasRedFrame, isRedText } from "../facts/paint.js";
import { hasWords } from "../facts/strings.js";
import { isRendered, isSeen } from "../facts/visible.js";
import { ERROR_CLASS } from "../facts/vocabulary.js";

/** A field's frame and mark are at most this many boxes up, and among this many elements. */
const OWN_WRAPPERS = 3;
const MAX_PARTS = 20;

/** The field, and all in the boxes that hold no other. @param {Element} field */
function partsOf(field) {
  const isOwn = (/** @type {Element} */ box) => !box.matches("body,form") && box.querySelectorAll(FIELDS).length <= 1;
  const box = ancestorsOf(field, OWN_WRAPPERS).findLast(isOwn);
  const beside = field.nextElementSibling?.matches("i,svg,span,img") ? [field.nextElementSibling] : [];
  return box ? [box, ...box.querySelectorAll("*")].slice(0, MAX_PARTS) : [field, ...beside];
}

/** What a style writes beside a field, in red. A required field's star is no message. @param {Element} field */
export function drawnMessageOf(field) {
  const textsOf = (/** @type {Element} */ el) =>
    /** @type {const} */ (["::before", "::after"])
      .filter((pseudo) => isRedText(el, pseudo))
      .map((pseudo) => generatedText(el, pseudo));
  return partsOf(field).filter(isRendered).flatMap(textsOf).find(hasWords) ?? "";
}

/** @param {Element} field */
export function isMarkedWrong(field) {
  if (field.ariaInvalid === "true") return true;
  const isRedIcon = (/** @type {Element} */ el) =>
    el.matches("i,svg,span") && !/[\p{L}\p{N}*＊]/u.test(el.textContent ?? "") && isRedText(el);
  // Some kits draw the frame of the field that has the focus in their own colour, which may be red.
  const isMark = (/** @type {Element} */ el) =>
    (isRedIcon(el) || (hasRedFrame(el) && (!hasFocus(field) || ERROR_CLASS.test(classOf(el))))) && isSeen(el);
  return partsOf(field).some(isMark) || !!drawnMessageOf(field);
}
