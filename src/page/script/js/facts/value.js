// What a field holds.

import { editorText } from "./editor-text.js";
import { isEditable } from "./kinds.js";
import { MASK, isPassword } from "./passwords.js";

/** The value as it may be shown. @param {Element} el @returns {string | null} */
export function shownValue(el) {
  if (el instanceof HTMLInputElement) {
    if (el.type === "file") return [...(el.files ?? [])].map((file) => file.name).join(", ") || null;
    if (el.matches("[type=checkbox],[type=radio],[type=button],[type=submit],[type=reset],[type=image]")) return null;
  }
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)
    return isPassword(el) && el.value ? MASK : el.value;
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => option.label).join(", ");
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return String(el.value);
  if (isEditable(el)) return editorText(el);
  return el.getAttribute("aria-valuetext") ?? el.getAttribute("aria-valuenow");
}
