// Some lists keep their caption, and show what is chosen under or after it.

import { ancestorsOf, isInside, ownText, precedes } from "../facts/dom.js";
import { FIELDS, LIST_ROLES, TEXT_FIELDS } from "../facts/kinds.js";
import { hasWords } from "../facts/strings.js";
import { hasBox, isSeen } from "../facts/visible.js";

/** The choices share a box with their list at most this many levels up. */
const SHARED_LEVELS = 6;
const MAX_TEXTS = 300;

/** The texts that follow a list in its own part of the form. @param {Element} box @param {Element[]} popups */
export function textsBeside(box, popups) {
  const isOwnPart = (/** @type {Element} */ at) =>
    !at.matches("body,form,dialog,[role=dialog],tr") &&
    [...at.querySelectorAll(`${TEXT_FIELDS},select,[role=combobox]`)].every(
      (el) => isInside(el, box) || isInside(box, el) || !hasBox(el),
    );
  const around = ancestorsOf(box, SHARED_LEVELS);
  const last = around.findIndex((at) => !isOwnPart(at));
  const part = (last < 0 ? around : around.slice(0, last)).at(-1) ?? box;
  // Where lists and their choices take turns in one box, its own reach up to the next list.
  const following = [];
  for (
    let at = part.nextElementSibling;
    at && !at.matches(`${FIELDS},label`) && !at.querySelector(`${FIELDS},label`);
    at = at.nextElementSibling
  )
    following.push(at);
  const holders = [part, ...following.slice(0, 1)]
    .flatMap((el) => [el, ...el.querySelectorAll("*")])
    .slice(0, MAX_TEXTS);
  const isOutside = (/** @type {Element} */ el) =>
    ![box, ...popups].some((other) => isInside(el, other)) && !el.closest(LIST_ROLES);
  return holders.filter((el) => hasWords(ownText(el)) && precedes(box, el) && isOutside(el) && isSeen(el)).map(ownText);
}
