// Takes the focus, and tells who has it.

import { closest, focusedElement, hasFocus } from "../facts/dom.js";
import { isEditable } from "../facts/kinds.js";
import { Refusal, notYet } from "../facts/refusal.js";
import { roleOf } from "../facts/role.js";
import { findControl } from "../model/control.js";
import { describe } from "../model/describe.js";
import { element, idOf } from "../model/identity.js";
import { lookAfresh } from "../watch/look.js";
import { beginAction } from "../watch/mutations.js";
import { nextFrame, nextTask } from "../watch/waiting.js";
import { ring } from "./align.js";
import { refuseCovered, requireUsable } from "./cover.js";
import { guardKeys } from "./guard.js";

const FOCUS_TRIES = 3;

/** @param {Element} el */
export async function takeFocus(el) {
  if (el.closest("[inert]") || (document.querySelector(":modal") && !closest(el, (at) => at.matches(":modal"))))
    throw refuseCovered(document.querySelector(":modal") ?? el.closest("[inert]") ?? el, el);
  for (let tries = 0; tries < FOCUS_TRIES; tries++) {
    if (tries) await nextFrame();
    if (!el.isConnected) throw notYet("the element keeps being replaced");
    if (el instanceof HTMLElement || el instanceof SVGElement) el.focus();
    await nextTask();
    if (hasFocus(el)) return;
  }
  const holder = focusedElement();
  // A field may have one element at rest, and another while it is written.
  if (!el.checkVisibility() && holder?.parentElement === el.parentElement)
    throw notYet("the field has given way to another");
  throw new Refusal(
    "focus_lost",
    `${describe(el)} would not take the focus${holder && holder !== document.body ? `; ${describe(holder)} has it` : ""}. Nothing was typed. Click it first, or take a new snapshot.`,
  );
}

/** @param {Element} el */
export function announce(el) {
  for (const type of ["input", "change"])
    el.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/** @param {{id: number, highlight: boolean}} request */
export async function focusForKey({ id, highlight }) {
  const target = element(id);
  const control = target instanceof HTMLElement && target.tabIndex < 0 ? findControl(target) : null;
  const el = control?.el ?? target;
  requireUsable(control?.box ?? el);
  if (highlight) ring(control?.box ?? el);
  beginAction();
  if (el !== document.body) await takeFocus(el);
  guardKeys(() => hasFocus(el), ["keydown"]);
  return describe(el);
}

export function focusHolder() {
  lookAfresh();
  const el = focusedElement();
  return el && (el !== document.body || isEditable(el)) ? { id: idOf(el), isFrame: roleOf(el) === "iframe" } : null;
}

/** @param {{id: number}} request */
export const isFrame = ({ id }) => roleOf(element(id)) === "iframe";
