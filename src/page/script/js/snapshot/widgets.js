// The lines of what is drawn as one control, whatever it is made of.

import { imageOf } from "../facts/geometry.js";
import { contentText, ownNameOf } from "../facts/name.js";
import { roleOf } from "../facts/role.js";
import { shorten, squeeze } from "../facts/strings.js";
import { hasBox } from "../facts/visible.js";
import { drawnText, scrollsItsText } from "../model/drawn-text.js";
import { labelBefore, labelOfReplaced, nameOf } from "../model/label.js";
import { choiceHolders, hangsOutside } from "../model/list.js";
import { MAX_TEXT_LINE, emit, endLine, newItem, sinkInto } from "./item.js";
import { controlItem, valueState } from "./states.js";

/** @import {Shell} from "../model/list.js" */
/** @import {Context, Sink, Visit} from "./item.js" */

const MAX_OPTIONS = 300;

/** In pixels. A smaller canvas without a name is an icon. */
const MIN_CANVAS = 40;

/** @param {HTMLSelectElement} select */
export function optionItems(select) {
  const options = [...select.options].filter((option) => !option.hidden);
  const statesOfOption = (/** @type {HTMLOptionElement} */ option) =>
    (option.selected ? " selected" : "") + (option.disabled ? " disabled" : "");
  const items = options
    .slice(0, MAX_OPTIONS)
    .map((option) => newItem("option", squeeze(option.label), option, statesOfOption(option)));
  if (options.length > MAX_OPTIONS) items.push(newItem("text", `${options.length - MAX_OPTIONS} more options`, select));
  return items;
}

/** @param {HTMLImageElement} image @param {Sink} sink */
export function emitAreas(image, sink) {
  for (const area of document.querySelectorAll("area")) {
    if (area.href && imageOf(area) === image) emit(sink, newItem("link", nameOf(area, "link"), area), true);
  }
}

/** One line for the whole editor, with the controls that it has open below it. @param {Element} box @param {Element} catcher @param {Sink} sink @param {Context} context @param {Visit} visit */
export function visitDrawnEditor(box, catcher, sink, context, visit) {
  const text = drawnText(box);
  const name = ownNameOf(catcher, "textbox") || labelOfReplaced(box) || labelBefore(box);
  const item = newItem("textbox", name, box, valueState(text) + (text && scrollsItsText(box) ? " partial" : ""));
  item.aliases = [labelOfReplaced(box)];
  for (const popup of box.querySelectorAll("[role=listbox],[role=menu],[role=dialog]"))
    if (hasBox(popup)) visit(popup, sinkInto(item), context);
  emit(sink, item, true);
}

/** One line with the value that it shows. Below it come its own list where that is open, and its named buttons. @param {Shell} shell @param {Sink} sink @param {Context} context @param {Visit} visit */
export function visitCustomSelect({ box, control }, sink, context, visit) {
  const item = controlItem(control, "combobox");
  item.aliases = [ownNameOf(control, roleOf(control))];
  const inner = sinkInto(item);
  const search = (/** @type {Element} */ el) => {
    if (!el.checkVisibility() || el.matches("select,svg")) return;
    const isOwnButton =
      el !== control &&
      el.matches("button") &&
      /\p{L}{2}/u.test(el.textContent ?? "") &&
      !!control.closest("input") &&
      !choiceHolders({ box }).length;
    if (el !== box && !el.contains(control) && (hangsOutside(el, box) || isOwnButton))
      visit(el, inner, { ...context, depth: context.depth + 1 });
    else [...el.children].forEach(search);
  };
  search(box);
  endLine(inner);
  emit(sink, item, true);
}

/** What a canvas shows takes a screenshot to see. Its fallback content is its author's word on that. @param {Element} el @param {Sink} sink @param {Context} context */
export function visitCanvas(el, sink, context) {
  const { width, height } = el.getBoundingClientRect();
  const name = nameOf(el, "img");
  const fallback = shorten(squeeze(contentText(el, el, true)), MAX_TEXT_LINE);
  if (!name && !fallback && (context.inControl || width < MIN_CANVAS || height < MIN_CANVAS)) return;
  const item = newItem(roleOf(el) || "canvas", name, el, ` size=${Math.round(width)}x${Math.round(height)}`);
  if (fallback && fallback !== name) item.children.push(newItem("text", fallback, el));
  emit(sink, item, true);
}
