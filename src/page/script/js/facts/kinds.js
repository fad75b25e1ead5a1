// What kind of element something is, by its markup alone.

import { words } from "./strings.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} NativeField */

export const FIELDS =
  "input:not([type=hidden]),select,textarea,[contenteditable=true],[role=combobox],[role=slider],[role=switch],[role=checkbox],[role=radio]";

export const TEXT_FIELDS =
  "textarea,[contenteditable]:not([contenteditable=false]),input:not([type=hidden],[type=checkbox],[type=radio],[type=file],[type=button],[type=submit],[type=reset],[type=image])";

export const TOGGLES =
  "input[type=checkbox],input[type=radio],[aria-checked],[aria-pressed],[role=checkbox],[role=radio],[role=switch]";

export const NESTED_CONTROLS =
  "a[href],button,input,select,textarea,summary,[role=button],[role=link],[role=checkbox],[role=option],[role=menuitem],[role=tab],[role=treeitem],[onclick]";

export const LIST_ROLES = "[role=listbox],[role=menu],[role=tree]";

export const POPUP_ROLES = "dialog,[popover],[role=dialog],[role=alertdialog],[role=listbox],[role=menu],[role=tree]";

export const FORMATTED_INPUTS = words("date time datetime-local month week color range");

export const UNDRAWN_TAGS = words("script style noscript template head option optgroup datalist area");

/** @param {Element} el @returns {el is HTMLInputElement} */
export const isToggleInput = (el) => el instanceof HTMLInputElement && (el.type === "checkbox" || el.type === "radio");

/** @param {Element | null} el @returns {el is HTMLInputElement} */
export const isFileInput = (el) => el instanceof HTMLInputElement && el.type === "file";

/** @param {Element} el */
export const isEditable = (el) => el instanceof HTMLElement && el.isContentEditable;

/** @param {Element | null | undefined} el @returns {el is NativeField} */
export const isNativeField = (el) =>
  el instanceof HTMLTextAreaElement || (el instanceof HTMLInputElement && el.matches(TEXT_FIELDS));

/** @param {Element} el @returns {{selectionStart: number, selectionEnd: number} | null} */
export const editContextOf = (el) => /** @type {any} */ (el).editContext ?? null;

/** @param {Element} el */
export const isSubmitButton = (el) =>
  (el instanceof HTMLButtonElement || el instanceof HTMLInputElement) && !!el.form && /submit|image/.test(el.type);
