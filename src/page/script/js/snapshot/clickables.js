// Which elements without a control's role get a ref. One control has one: its wrappers, icons and handles get none.

import { classOf, isShadowedForm, ownText, parentNodeOf, styleOf } from "../facts/dom.js";
import { NESTED_CONTROLS } from "../facts/kinds.js";
import { controlOf } from "../facts/name.js";
import { CHECKABLE_ROLES, LABELLED_ROLES } from "../facts/role.js";
import { hasWords, shorten, squeeze, words } from "../facts/strings.js";
import { OPTION_CLASS } from "../facts/vocabulary.js";
import { iconNameOf } from "../model/icon.js";
import { hoverListeners, pointerListeners } from "../watch/listeners.js";
import { walk } from "../watch/walk.js";
import { isBareIcon, refsAmong } from "./item.js";

/** @import {Item} from "../watch/walk.js" */
/** @import {Context} from "./item.js" */

const ACTING_CURSORS = words("pointer grab move");

const MAX_LIST_WRAPPERS = 4;
/** Items that nothing names as such are a list once they are this many, judged by the first few. */
const MIN_PLAIN_ITEMS = 3;
const COMPARED_ITEMS = 10;
/** In pixels. What is higher is a pane, and what is wider is more than a checkbox's own box. */
const MAX_CONTROL_HEIGHT = 240;
const MAX_TOGGLE_WIDTH = 200;
const MAX_HINT = 40;

/** The list of like items that a wrapper takes presses for. A press on the wrapper itself would pick one of them. @param {Element} el */
export function listDelegatedBy(el) {
  let list = el;
  for (let depth = 0; list.childElementCount === 1 && depth < MAX_LIST_WRAPPERS && !ownText(list); depth++)
    list = list.children[0];
  const first = list.firstElementChild;
  const count = list.childElementCount;
  if (!first || count < 2 || isShadowedForm(list) || ownText(list) || first.matches("tr,tbody,thead,td,th,p,br"))
    return null;
  const isNamedItem = first.matches("li,dd") || OPTION_CLASS.test(first.classList[0] ?? "");
  if (!isNamedItem && (count < MIN_PLAIN_ITEMS || styleOf(first).display === "inline")) return null;
  const isLike = (/** @type {Element} */ child) =>
    child.localName === first.localName &&
    (isNamedItem || classOf(child) === classOf(first)) &&
    !!child.textContent?.trim();
  return [...list.children].slice(0, COMPARED_ITEMS).every(isLike) && !first.querySelector(NESTED_CONTROLS)
    ? list
    : null;
}

/** Whether an element without a control's role reacts to the pointer. @param {Element} el @param {string} cursor @param {Context} context */
export function reactsToPointer(el, cursor, context) {
  const tag = el.localName;
  if (tag === "body" || tag === "html" || controlOf(el)) return false;
  if (cursor.endsWith("-resize") && !el.textContent?.trim()) return false;
  if (pointerListeners.has(el) || el.hasAttribute("onclick") || context.list === parentNodeOf(el)) return true;
  if (context.inControl) return false;
  if (
    cursor !== context.cursor &&
    (ACTING_CURSORS.has(cursor) || (cursor === "not-allowed" && !!el.textContent?.trim()))
  )
    return true;
  if (el.getAttribute("draggable") === "true" || walk.hoverRules.triggers.has(el)) return true;
  const list = tag === "li" || tag === "tr" ? el.closest("ul,ol,tbody,table") : null;
  const hearsPresses = (/** @type {Node} */ node) => pointerListeners.has(node) && !hoverListeners.has(node);
  return !!list && (hearsPresses(list) || (list.localName === "tbody" && hearsPresses(parentNodeOf(list))));
}

/** Whether a clickable element is no more than the box around other controls. @param {Item} item before it is named by its text */
export function isWrapper({ el, name, role, children }) {
  const refs = refsAmong(children).filter((inner) => !isBareIcon(inner));
  if (!refs.length || el.getAttribute("draggable") === "true") return false;
  if (hoverListeners.has(el) && !walk.hoverRules.triggers.has(el) && styleOf(el).cursor !== "pointer") return true;
  const texts = children.filter((child) => !child.id && child.name);
  if (!texts.length) return !(name && styleOf(el).cursor === "pointer" && role === "generic" && refs.length > 1);
  const { width, height } = el.getBoundingClientRect();
  // A pane that takes presses for all that is in it, as an application's root does.
  if (
    styleOf(el).cursor !== "pointer" &&
    (height > MAX_CONTROL_HEIGHT || refs.some((inner) => inner.role === "iframe"))
  )
    return true;
  if (refs.length > 1 || role === "row" || role === "listitem")
    return refs.every((inner) => LABELLED_ROLES.has(inner.role) && !CHECKABLE_ROLES.has(inner.role)) && role !== "row";
  const [only] = refs;
  return CHECKABLE_ROLES.has(only.role)
    ? width < MAX_TOGGLE_WIDTH || el.localName === "label"
    : LABELLED_ROLES.has(only.role);
}

/** @param {Element} el @param {string} role */
export function hintOf(el, role) {
  const classesOf = (/** @type {Element} */ icon) =>
    [icon.firstElementChild ?? icon, icon].flatMap((part) => classOf(part).split(/\s+/));
  const isIcon = (/** @type {Element} */ other) =>
    other.localName === el.localName && !hasWords(other.textContent ?? "");
  const beside = (/** @type {Element} */ at) =>
    [at.previousElementSibling, at.nextElementSibling].flatMap((other) => other ?? []);
  const wrapper = beside(el).length ? null : el.parentElement;
  const wrapped = wrapper ? beside(wrapper).flatMap((other) => other.firstElementChild ?? []) : [];
  // What a neighbour shares says nothing of this one. A copy of it, as in the next row of a list, is no neighbour.
  const neighbours = [...beside(el), ...wrapped].filter((other) => isIcon(other) && other.outerHTML !== el.outerHTML);
  const name = iconNameOf(el);
  if (name && !neighbours.some((other) => iconNameOf(other) === name)) return shorten(squeeze(name), MAX_HINT);
  const shared = new Set(neighbours.flatMap(classesOf));
  const own = role === "generic" || name ? classOf(el.firstElementChild ?? el) || classOf(el) : "";
  return shorten(
    squeeze(
      own
        .split(/\s+/)
        .filter((each) => !shared.has(each))
        .join(" "),
    ),
    MAX_HINT,
  );
}

/** Numbers the unnamed controls of one row or bar that nothing else tells apart. @param {Item[]} items */
export function numberLookalikes(items) {
  const unnamed = items.filter((item) => item.id && !item.name && item.role === "button");
  const isVague = (/** @type {Item} */ item) =>
    !item.aliases || unnamed.some((other) => other !== item && other.states === item.states);
  if (unnamed.length < 2) return;
  for (const [at, item] of unnamed.entries())
    if (isVague(item) && !item.states.includes(" nth=")) item.states += ` nth=${at + 1}`;
}
