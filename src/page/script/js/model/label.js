// The name that a person gives an element: its own, or the label beside it where the markup ties none to it.

import { ancestorsOf, classOf, isShadowedForm } from "../facts/dom.js";
import { FIELDS, isEditable, isToggleInput } from "../facts/kinds.js";
import { controlOf, ownNameOf } from "../facts/name.js";
import { CHECKABLE_ROLES, LABELLED_ROLES, roleOf } from "../facts/role.js";
import { bareLabel, hasWords, squeeze, withoutGlyphs } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { isOutOfSight } from "../facts/visible.js";
import { ASKING_PLACEHOLDER, PLACEHOLDER_CLASS, SWITCH_CLASS, SWITCH_STATE } from "../facts/vocabulary.js";
import { look } from "../watch/look.js";
import { headingOver } from "./cell.js";
import { shellAround, shownChoices } from "./list.js";
import { holdsData, tableAround } from "./table.js";
import { drawingOf } from "./toggle.js";

export const MAX_LABEL = 60;

/** Hidden parts and white space may make a label's markup this much longer than its text. */
const MAX_LABEL_MARKUP = 240;
const MAX_SIBLINGS = 6;
const PRESSED = "a[href],button,[role=button],[role=tab]";
const MAX_LABEL_WRAPPERS = 7;
/** A box with more fields than this is a form, and not one item of it. */
const MAX_FIELDS_IN_ITEM = 6;
/** In pixels. A form's item is at most twice as high as its field, and this much more. */
const ITEM_PADDING = 30;

/** @param {Node} node @returns {string | null} "" for nothing to read, and null for what ends the search */
function textAsLabel(node) {
  if (node instanceof Text) return bareLabel(node.data);
  if (!(node instanceof HTMLElement) || isShadowedForm(node) || !node.checkVisibility({ visibilityProperty: true }))
    return "";
  const isControl = node.matches(`${FIELDS},button,a[href],table,form,hr`) || !!node.querySelector(`${FIELDS},table`);
  const labelled = controlOf(node);
  if (isControl || (labelled && !isOutOfSight(labelled))) return null;
  if ((node.textContent ?? "").length > MAX_LABEL_MARKUP) return node.querySelector("a,button") ? "" : null;
  // The tabs and buttons of an editor's toolbar are not its label.
  const isToolbar =
    !node.matches("label,legend") &&
    !!node.querySelector(PRESSED) &&
    !hasWords(lineOf(node, { instead: (el) => (el.matches(PRESSED) ? "" : null) }));
  return isToolbar ? "" : bareLabel(lineOf(node) || node.innerText);
}

/** @param {Node} start @param {"previousSibling" | "nextSibling"} way @returns {string | null} */
function nearestText(start, way) {
  for (let node = start[way], steps = 0; node && steps < MAX_SIBLINGS; node = node[way], steps++) {
    // What stands in for a hidden field is no other field, and its first part may come before it.
    if (node instanceof Element && node.matches(FIELDS) && isOutOfSight(node)) continue;
    const text = textAsLabel(node);
    if (text === null || text.length > MAX_LABEL) return null;
    if (/[\p{L}]/u.test(text)) return text;
  }
  return "";
}

/** In a table of data, the cell before is another column's value. @param {Element} el */
function isDataCell(el) {
  const table = el.matches("td,[role=gridcell],[role=cell]") ? tableAround(el) : null;
  return (
    !!table && holdsData(table) && (table.kind === "grid" || table.parts.some((part) => part === el.closest("table")))
  );
}

/** The label of the hidden textarea that an editor has taken the place of. @param {Element} editor */
export function labelOfReplaced(editor) {
  for (const at of [editor, ...ancestorsOf(editor, MAX_LABEL_WRAPPERS)]) {
    const replaced = [at.previousElementSibling, at.nextElementSibling].find(
      (other) => other?.matches("textarea") && isOutOfSight(other),
    );
    if (replaced) return bareLabel(ownNameOf(replaced, "textbox")) || labelBefore(replaced);
    if (
      at.matches("body,form") ||
      (at.parentElement?.querySelectorAll("iframe,[contenteditable=true]").length ?? 0) > 1
    )
      break;
  }
  return "";
}

/** Whether `box` has a label of its own, and the box before it is another item of the form. @param {Element} box */
function followsOtherItem(box) {
  const before = box.previousElementSibling;
  return !!before && [before, box].every((item) => item.querySelector("label")) && classOf(before) === classOf(box);
}

/** The text before a field in its own line, cell or form item. @param {Element} el */
export function labelBefore(el) {
  for (const at of [el, ...ancestorsOf(el, MAX_LABEL_WRAPPERS - 1)]) {
    if (isDataCell(at)) return bareLabel(headingOver(at));
    if (at.matches("body,form,tr,li,fieldset,dialog,[role=dialog],[role=row]")) break;
    if (followsOtherItem(at)) break;
    const text = nearestText(at, "previousSibling");
    if (text) return text;
    const parent = at.parentElement;
    if (!parent || isShadowedForm(parent) || parent.querySelectorAll(FIELDS).length > MAX_FIELDS_IN_ITEM) break;
    const itemHeight = el.getBoundingClientRect().height * 2 + ITEM_PADDING;
    if (text === null && parent.getBoundingClientRect().height > itemHeight) break;
  }
  return "";
}

/** @param {Element} el */
function labelOfToggle(el) {
  const drawing = isToggleInput(el) ? drawingOf(el) : null;
  const own = drawing && !SWITCH_CLASS.test(classOf(drawing)) ? bareLabel(withoutGlyphs(lineOf(drawing))) : "";
  return own || nearestText(drawing ?? el, "nextSibling") || labelBefore(el);
}

/** @param {Element} el */
function findLabel(el) {
  const replaced = isEditable(el) ? labelOfReplaced(el) : "";
  if (replaced) return replaced;
  const shell = shellAround(el);
  const hidden = shell?.hiddenSelect;
  if (hidden)
    return (
      ownNameOf(hidden, "combobox") ||
      labelBefore(hidden.parentElement === shell.box.parentElement ? hidden : shell.box)
    );
  return isToggleInput(el) || CHECKABLE_ROLES.has(roleOf(el))
    ? labelOfToggle(el)
    : labelBefore(shell?.box ?? el) || labelOfGroup(el);
}

/** The name of the group whose only field `el` is. @param {Element} el */
function labelOfGroup(el) {
  const group = el.closest("fieldset,[role=group]");
  const others = [...(group?.querySelectorAll(FIELDS) ?? [])].filter((other) => other !== el && !isOutOfSight(other));
  return group && !others.length ? bareLabel(ownNameOf(group, "group")) : "";
}

/** @param {Element} el */
export function labelBeside(el) {
  const known = look.structure.labelsBeside;
  if (!known.has(el)) known.set(el, findLabel(el));
  return known.get(el) ?? "";
}

/** Whether a control's own name only tells what it holds at the moment. @param {Element} el @param {string} role @param {string} own */
function isNamedByValue(el, role, own) {
  if (role === "switch") return SWITCH_STATE.test(own);
  const shell = role === "combobox" ? shellAround(el) : null;
  if (!shell) return false;
  const isPrompt = () => ASKING_PLACEHOLDER.test(own) || PLACEHOLDER_CLASS.test(classOf(el));
  return !!shell.hiddenSelect || (own === lineOf(shell.box) && (isPrompt() || shownChoices(shell).includes(own)));
}

/** The name that a person would give an element. A placeholder says less than a label does. @param {Element} el @param {string} role */
export function nameOf(el, role) {
  const own = ownNameOf(el, role);
  if (!LABELLED_ROLES.has(role)) return own;
  const placeholder = squeeze(el.getAttribute("placeholder") ?? "");
  const isOwnValue = !!own && isNamedByValue(el, role, own);
  if (own && own !== placeholder && !isOwnValue) return own;
  const label = labelBeside(el);
  if (!label || !placeholder) return label || own;
  // "From" and "To" under one label need both; "Please enter" adds nothing.
  return ASKING_PLACEHOLDER.test(placeholder) || placeholder.includes(label) || isOwnValue
    ? label
    : `${label} ${placeholder}`;
}
