// Finishes a node once its children are known: names it by its text, and decides whether it gets a ref, a line, or neither.

import { boxesOf } from "../facts/geometry.js";
import { LABELLED_ROLES } from "../facts/role.js";
import { bareLabel, hasWords, quote, shorten, withoutGlyphs, words } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { OWN_ACTION } from "../facts/vocabulary.js";
import { remember } from "../model/identity.js";
import { labelBefore, MAX_LABEL } from "../model/label.js";
import { hintOf, isWrapper, numberLookalikes } from "./clickables.js";
import { emit, endLine, isBareIcon, refsAmong } from "./item.js";

/** @import {Item} from "../watch/walk.js" */
/** @import {Context, Sink} from "./item.js" */

/** @typedef {{control: boolean, clickable: boolean, scrollable: boolean}} Traits */

export const MAX_NAME = 300;

/** As much of a longer name as is shown. */
export const SHORT_NAME = 80;
/** In pixels. A lower box around a field is that field's own frame. */
export const MAX_FIELD_HEIGHT = 80;

const KEPT_UNNAMED = words(
  "alert alertdialog banner complementary contentinfo dialog grid iframe main menu navigation search status table tablist tree treegrid",
);

/** Rows and role-less controls are named by their text, which then needs no lines of its own. @param {Item} item @param {boolean} clickable */
function nameByText(item, clickable) {
  const isText = (/** @type {Item} */ child) =>
    (child.role === "text" && !child.states) || (clickable && child.role === "img" && !child.id);
  const texts =
    item.role === "listitem" && !clickable ? item.children.slice(0, 1).filter(isText) : item.children.filter(isText);
  const name = texts.map((child) => child.name).join(" ");
  if (name.length > MAX_NAME) return;
  item.name = name;
  item.isUrgent ||= texts.some((child) => child.isUrgent);
  item.children = item.children.filter((child) => !texts.includes(child));
}

/** @param {string} name @param {Item} child */
const isSaidBy = (name, child) =>
  (child.role === "text" || child.role === "img") &&
  !child.id &&
  !child.children.length &&
  name.toLowerCase().includes(child.name.toLowerCase());

/** Drops the text that only repeats the name of its holder or its neighbour, as a field's label does. @param {Item} item */
export function dropRepeatedText(item) {
  item.children = item.children.filter((child, i, all) => {
    if (child.role !== "text") return true;
    const repeats = (/** @type {Item | undefined} */ other) =>
      other &&
      other.role !== "text" &&
      (other.name === child.name ||
        (child.name.length <= MAX_LABEL && LABELLED_ROLES.has(other.role) && other.name === bareLabel(child.name)));
    return !(repeats(item) || repeats(all[i - 1]) || repeats(all[i + 1]));
  });
}

/** Drops the children that are only parts of one control: its text, its icons, and boxes with its name. @param {Item} item @param {boolean} isControl @param {boolean} hasOwnIcons */
function dropOwnParts(item, isControl, hasOwnIcons) {
  if (isControl) item.children = item.children.filter((child) => !isSaidBy(item.name, child));
  if (hasOwnIcons) item.children = item.children.filter((child) => !isBareIcon(child) || OWN_ACTION.test(child.states));
  const isSame = (/** @type {Item} */ child) =>
    (child.role === "generic" || child.role === item.role) && child.name === item.name;
  if (isControl && item.name)
    item.children = item.children.flatMap((child) => (isSame(child) ? child.children : [child]));
}

/** Names a control that has no name and no children by what a person reads in it, or else hints at its icon. @param {Item} item @param {boolean} isControl */
function nameByLooks(item, isControl) {
  const text = isControl ? lineOf(item.el) : "";
  if (hasWords(text)) return void (item.name = shorten(text, SHORT_NAME));
  // What its page hides from screen readers has no name in code either, so the label beside it must tell.
  if (item.el.ariaHidden === "true") item.name = labelBefore(item.el);
  const hint = hintOf(item.el, item.role);
  if (!hint) return;
  item.states += ` hint=${quote(hint)}`;
  item.aliases = [hint];
}

/** @param {Item} item @param {string} role @param {Traits} is @param {boolean} clickable and no mere wrapper */
function needsRef({ el, name, children }, role, is, clickable) {
  if (is.control || is.scrollable) return true;
  if (role === "row" && name && children.some((child) => child.id)) return true;
  return clickable && (name !== "" || (boxesOf(el).length > 0 && (children.length > 0 || !el.querySelector("tr"))));
}

/** @param {Item} item @param {string} role @param {Sink} sink @param {Context} context @param {Traits} is */
export function finishNode(item, role, sink, context, is) {
  const { el } = item;
  const wraps = is.clickable && isWrapper(item);
  const clickable = is.clickable && !wraps;
  if (wraps && !is.scrollable) item.states = "";
  const isPlainTooltip = role === "tooltip" && !refsAmong(item.children).length;
  if (!item.name && !is.control && (clickable || role === "row" || role === "listitem" || isPlainTooltip))
    nameByText(item, clickable);
  if (!withoutGlyphs(item.name)) item.name = "";
  dropRepeatedText(item);
  const framesField =
    wraps &&
    refsAmong(item.children).some((inner) => LABELLED_ROLES.has(inner.role)) &&
    el.clientHeight < MAX_FIELD_HEIGHT;
  dropOwnParts(item, is.control || clickable, is.control ? role !== "listbox" : clickable || framesField);
  numberLookalikes(item.children);

  const withRef = needsRef(item, role, is, clickable);
  if (withRef && !item.name && !item.children.length && !LABELLED_ROLES.has(role)) nameByLooks(item, is.control);
  if (role === "iframe") item.id = remember(el, role, item.name);
  // A box with a tooltip, around the control that has the same name.
  if (!withRef && item.role === "generic" && item.children.length === 1 && item.children[0].name === item.name)
    item.name = "";

  const saysSomething = (item.name && !(context.muted && role === "img")) || item.states.includes("value=");
  const isStructure = KEPT_UNNAMED.has(role) || (item.children.length > 1 && item.role !== "generic" && role !== "img");
  if (withRef || role === "iframe" || saysSomething || (item.children.length && isStructure)) emit(sink, item, withRef);
  else if (item.children.length) {
    endLine(sink);
    for (const child of item.children) sink.items.push(child);
  }
}
