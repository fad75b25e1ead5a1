// The field that a person is at, and what it holds. However it got there, only its value is told.

import { writtenElement } from "../act/ladder.js";
import { describeOptions, presumedList } from "../act/select.js";
import { hasYear } from "../facts/dates.js";
import { ancestorsOf, classOf, closest, closestMatch, queryAll, queryIn } from "../facts/dom.js";
import { isDisabled } from "../facts/enabled.js";
import { FIELDS, isFileInput, isNativeField, TOGGLES } from "../facts/kinds.js";
import { controlOf } from "../facts/name.js";
import { isPassword, MASK } from "../facts/passwords.js";
import { LABELLED_ROLES, roleOf } from "../facts/role.js";
import { bareLabel, shorten } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { shownValue } from "../facts/value.js";
import { isRendered } from "../facts/visible.js";
import { MULTIPLE_CLASS, ONE_TIME_CODE, RADIO_CLASS } from "../facts/vocabulary.js";
import { textsBeside } from "../model/choices-beside.js";
import { checkedState } from "../model/chosen.js";
import { boxesOfCode } from "../model/code-boxes.js";
import { controlAround } from "../model/control.js";
import { dateSectionsOf, isFieldButton, shownDate } from "../model/date-field.js";
import { drawnText } from "../model/drawn-text.js";
import { idOf } from "../model/identity.js";
import { nameOf } from "../model/label.js";
import { isCarrier, shellAround } from "../model/list.js";
import { choicesOf } from "../model/options.js";
import { inputDrawnAs, toggleFor } from "../model/toggle.js";
import { lookAfresh } from "../watch/look.js";
import { walk } from "../watch/walk.js";
import { hasCalendar } from "../write/calendar.js";
import { aimAt, currentView } from "./aim.js";

/** @import {Wanted} from "../act/search.js" */
/** @import {Recording} from "../watch/recording.js" */

/** @typedef {"text" | "date" | "choice" | "toggle" | "radio" | "files" | "password" | "code"} FieldKind */
/**
 * @typedef {object} Field
 * @property {string} key tells it from the other fields, of every document
 * @property {Element} el
 * @property {FieldKind} kind
 * @property {ReturnType<typeof aimAt>} aim
 * @property {number} view
 * @property {number} since
 * @property {string[]} before
 * @property {string} told
 * @property {boolean} isTyped its text came by keys, and no option was taken since
 * @property {boolean} [listTakesSeveral] as its list said while it was open
 * @property {string[]} picked the options that were pressed
 * @property {string[]} branches those of them that changed nothing since the last that did
 * @property {string[]} [ancestry] the branches over the last of them in a tree, whoever opened those
 * @property {string[]} [offered] the options on show as the last was pressed
 */

/** @type {Record<FieldKind, Wanted>} */
const WANTED = {
  text: "field",
  date: "field",
  password: "field",
  code: "field",
  choice: "list",
  toggle: "toggle",
  radio: "toggle",
  files: "file",
};
const MAX_VALUE_CHARS = 32_000;
const MAX_STANDING_FIELDS = 200;
/** An icon or a label shares a box with its field at most this many levels up. */
const HELPER_LEVELS = 4;

/** @param {Element} el @returns {{el: Element, kind: FieldKind} | null} the field that it is, or is a part of */
export function fieldAround(el) {
  if (isFileInput(el)) return { el, kind: "files" };
  const [section] = dateSectionsOf(el);
  if (section) return { el: section.el, kind: "date" };
  const toggle = closest(el, (at) => at.matches(TOGGLES) || !!inputDrawnAs(at)) && toggleFor(el);
  const select = el.closest("select");
  if (toggle && !select) return { el: toggle, kind: roleOf(toggle).endsWith("radio") ? "radio" : "toggle" };
  const shell = closest(el, shellAround);
  const list = select ?? (shell && shellAround(shell)?.control) ?? closestMatch(el, "[aria-haspopup=listbox]");
  if (list)
    return {
      el: list,
      kind: list.ariaHasPopup === "dialog" && !list.matches("[aria-autocomplete=list]") ? "date" : "choice",
    };
  const button = closest(el, isFieldButton);
  if (button) return { el: button, kind: "date" };
  const control = controlAround(el);
  if (!control || control.kind === "sink") return null;
  const field = control.kind === "drawn" ? control.box : (boxesOfCode(control.el)[0] ?? control.el);
  if (isPassword(field)) return { el: field, kind: "password" };
  const isCode = field.matches("[autocomplete=one-time-code]") || ONE_TIME_CODE.test(nameOf(field, "textbox"));
  return {
    el: field,
    kind: isCode || boxesOfCode(field).length ? "code" : field.matches("[type=date]") ? "date" : "text",
  };
}

/** The field that a label, an icon or a drawn box may stand for. @param {Element} el */
export function fieldHelpedBy(el) {
  const labelled = controlOf(closestMatch(el, "label"));
  if (labelled) return fieldAround(labelled);
  for (const box of [el, ...ancestorsOf(el, HELPER_LEVELS)]) {
    const found = queryIn(box, `${FIELDS},[role=spinbutton]`)
      .filter((field) => isRendered(field) && !isCarrier(field))
      .slice(0, HELPER_LEVELS);
    const fields = found.flatMap((field) => fieldAround(field) ?? []);
    if (fields.length) return fields.every((field) => field.el === fields[0].el) ? fields[0] : null;
  }
  const drawn = toggleFor(el);
  return drawn && { el: drawn, kind: /** @type {FieldKind} */ (RADIO_CLASS.test(classOf(drawn)) ? "radio" : "toggle") };
}

/** @param {Element} radio */
function groupOf(radio) {
  const group = closestMatch(radio, "[role=radiogroup],fieldset");
  const name = radio.getAttribute("name");
  return (
    (name ? queryAll(`input[type=radio][name="${CSS.escape(name)}"]`) : group && queryIn(group, TOGGLES)) ?? [radio]
  );
}

/** What an editor or a text area suggests is a part of its text. @param {Element} el */
const mayBeList = (el) => el instanceof HTMLInputElement;

/** A password or a code leaves the page only where it is a cell of the row. @param {Recording} recording @param {Pick<Field, "el" | "kind" | "picked">} field @returns {string[]} */
function valuesOf({ cells }, { el, kind, picked }) {
  if (kind === "toggle") return [String(checkedState(el) === true)];
  if (kind === "radio") return checkedState(el) ? [nameOf(el, "radio") || lineOf(el)] : [];
  if (isFileInput(el)) return [...(el.files ?? [])].map(({ name }) => name);
  if (kind === "password" || kind === "code") {
    const text = isNativeField(el)
      ? (kind === "code" &&
          boxesOfCode(el)
            .map(({ value }) => value)
            .join("")) ||
        el.value
      : "";
    return text ? [cells.some(([, cell]) => cell === text) ? text : MASK] : [];
  }
  if (el instanceof HTMLSelectElement) return describeOptions([...el.selectedOptions]).labels;
  if (kind !== "choice" && (!picked.length || !mayBeList(el))) {
    const text = shownDate(el) ?? shownValue(el) ?? drawnText(el);
    return text ? [shorten(text, MAX_VALUE_CHARS)] : [];
  }
  lookAfresh();
  const list = presumedList(el);
  if (list instanceof HTMLSelectElement) return describeOptions([...list.selectedOptions]).labels;
  const own = choicesOf(list);
  const beside = own.some((text) => picked.includes(text))
    ? []
    : textsBeside(list.box, []).filter((text) => picked.includes(text));
  return beside.length ? beside : own;
}

/** Tells what the field in hand holds, where that is news. @param {Recording} recording */
export function tellValue(recording) {
  const { field } = recording;
  if (!field) return;
  if (!field.el.isConnected) field.el = writtenElement(field.aim.id) ?? field.el;
  if (!field.el.isConnected) return;
  const { key, el, aim, view, picked, isTyped } = field;
  const values = valuesOf(recording, field);
  const isText = isTyped && isNativeField(el) && values.at(-1) === el.value;
  const isListed = field.kind === "choice" || (field.kind === "text" && picked.length > 0 && mayBeList(el));
  const kind = isListed ? (isText ? "text" : "choice") : field.kind;
  const told = JSON.stringify([kind, values]);
  if (told === field.told) return;
  const isDate = kind !== "date" && values.length === 1 && hasYear(values[0]) && hasCalendar({ id: idOf(el) });
  const takesSeveral =
    !!field.listTakesSeveral ||
    !!closestMatch(el, "[multiple]") ||
    values.length > 1 ||
    !!closest(el, (at) => MULTIPLE_CLASS.test(classOf(at)));
  values.forEach((value) => recording.entered.add(value));
  recording.touched.add(el);
  recording.tell({
    value: {
      key,
      kind: isDate ? "date" : kind,
      aim,
      view,
      values,
      picked,
      path: field.branches,
      ancestry: field.ancestry ?? [],
      offered: field.offered ?? [],
      before: field.before,
      takesSeveral,
    },
  });
  Object.assign(field, { told, branches: isTyped ? field.branches : [] });
}

/** @param {Recording} recording @param {{el: Element, kind: FieldKind}} found @param {number} view @returns {Field} */
function newField(recording, { el, kind }, view) {
  const before = valuesOf(recording, { el, kind, picked: [] });
  const aim = aimAt(recording, el, WANTED[kind]);
  const key = `${performance.timeOrigin} ${kind === "radio" ? idOf(groupOf(el)[0] ?? el) : aim.id}`;
  const told = JSON.stringify([kind, before]);
  return { key, el, kind, aim, view, since: performance.now(), before, told, isTyped: false, picked: [], branches: [] };
}

/** Makes a field the one in hand. The one before is read for the last time. @param {Recording} recording @param {{el: Element, kind: FieldKind} | null} found @param {number} [view] */
export function turnTo(recording, found, view) {
  if (found?.el === recording.field?.el) return;
  tellValue(recording);
  recording.field = found && newField(recording, found, view ?? currentView());
  // A radio or a file input is first heard of once it has changed.
  if (recording.field && /radio|files/.test(recording.field.kind))
    Object.assign(recording.field, { before: [], told: "" });
}

/** A field that held its cell from the start is not touched, and the next row's cell may differ. After a walk. @param {Recording} recording @param {number} view */
export function tellUntouched(recording, view) {
  const plain = (/** @type {string} */ text) => bareLabel(text).toLowerCase();
  const isOfRow = (/** @type {string} */ name, /** @type {string} */ role) =>
    recording.cells.some(([column, cell]) =>
      role === "radio" ? plain(cell) === name : name.includes(plain(column)) || plain(column).includes(name),
    );
  const isOpen = (/** @type {Element} */ el) =>
    !recording.touched.has(el) && !isDisabled(el) && !(isNativeField(el) && el.readOnly && !shellAround(el));
  const items = walk.items.filter(
    ({ role, name, el }) =>
      (LABELLED_ROLES.has(role) || el.ariaHasPopup === "listbox" || isFieldButton(el) || role === "group") &&
      plain(name),
  );
  for (const { el, name, role } of items.slice(0, MAX_STANDING_FIELDS)) {
    const found = isOfRow(plain(name), role) ? fieldAround(el) : null;
    if (!found || !isOpen(found.el) || /password|code|files/.test(found.kind)) continue;
    // Another of its group may be a later line's cell.
    if (found.kind === "radio" && !checkedState(found.el)) continue;
    const { key, kind, aim, before: values } = newField(recording, found, view);
    recording.touched.add(found.el);
    recording.tell({ value: { key, kind, aim, view, values, before: values, isUntouched: true } });
  }
}
