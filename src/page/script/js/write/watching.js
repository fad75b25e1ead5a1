// Follows the controls that were written, chosen in or checked, until their form is sent. The engine judges what they
// hold; here a watch ends when its control is changed on purpose.

import { twinsInLastWalk, writtenElement } from "../act/ladder.js";
import { describeOptions, listFor } from "../act/select.js";
import { closest, hasFocus, isInside } from "../facts/dom.js";
import { editorText, hidesLines } from "../facts/editor-text.js";
import { floats, isBeside } from "../facts/geometry.js";
import { FIELDS, isEditable, isNativeField, isSubmitButton } from "../facts/kinds.js";
import { contentText } from "../facts/name.js";
import { notYet } from "../facts/refusal.js";
import { controlHolding, roleOf } from "../facts/role.js";
import { squeeze } from "../facts/strings.js";
import { hasBox, isRendered } from "../facts/visible.js";
import { checkedState } from "../model/chosen.js";
import { dateSectionsOf, shownDate } from "../model/date-field.js";
import { choicesOf } from "../model/options.js";
import { surfacesOf } from "../model/surface.js";
import { toggleFor } from "../model/toggle.js";
import { walkPage } from "../snapshot/walker.js";
import { lookAfresh } from "../watch/look.js";
import { beginAction } from "../watch/mutations.js";
import { running, watches } from "../watch/operations.js";
import { knownByElement, knownById } from "../watch/refs.js";
import { pageFrameCount, pageTimerCount } from "../watch/timers.js";
import { awaitTimersSince, nextFrame, nextTask } from "../watch/waiting.js";
import { walk } from "../watch/walk.js";
import { recordEffects, showsElsewhere } from "./aftermath.js";

/** @import {Item} from "../watch/walk.js" */
/** @import {Effects} from "./aftermath.js" */

/**
 * @typedef {object} Watch
 * @property {Element} el
 * @property {"text" | "choice" | "toggle"} kind
 * @property {string} held
 * @property {string} url
 * @property {Effects} effects
 * @property {boolean} isInUse nothing else has been turned to since, so a suggestion or a calendar is this control's
 * @property {boolean} wasJustLeft
 * @property {number} timers the page's count of timers as it was left
 * @property {number} frames and of frames
 * @property {boolean} isExcused the running action may change it on purpose: its stepper was pressed, or it got Enter
 */

/** @typedef {"before" | "pressing" | "pressingElsewhere" | "after"} Moment */

/** A press is held at most this long for what leaving a field has started. */
const COMMIT_LIMIT_MS = 300;
/** And this long for a field in another frame to be left. */
const FOCUS_LIMIT_MS = 1000;
const MAX_WATCHES = 200;
const SUGGESTIONS = "[role=option],[role=listbox],[role=menu],[role=menuitem],[role=treeitem]";

/** @param {Pick<Watch, "el" | "kind">} watch @returns {string | null} */
function heldBy({ el, kind }) {
  if (kind === "toggle") return String(checkedState(el));
  if (kind === "choice") {
    const list = listFor(el);
    return (
      list instanceof HTMLSelectElement ? describeOptions([...list.selectedOptions]).labels : choicesOf(list)
    ).join(", ");
  }
  if (isEditable(el) && !dateSectionsOf(el).length) return hidesLines(el) ? null : editorText(el);
  return shownDate(el) ?? (isNativeField(el) ? el.value : el.getAttribute("aria-valuenow"));
}

/** @param {{id: number, wanted: string}} request */
export function valueOf({ id, wanted }) {
  const el = writtenElement(id);
  if (!el) return null;
  if (wanted === "toggle") return heldBy({ el: toggleFor(el) ?? el, kind: "toggle" });
  return heldBy({ el, kind: wanted === "list" ? "choice" : "text" });
}

/** Gives what the control is taken to hold; null where it cannot be watched. @param {{id: number, kind: Watch["kind"], verified: string | null}} request */
export function watchControl({ id, kind, verified }) {
  const el = writtenElement(id);
  const held = el ? (verified ?? heldBy({ el, kind })) : null;
  if (!el || held === null) return null;
  leaveWatched(el);
  const effects = running.write?.id === id ? running.write.effects : recordEffects(el, walk.items);
  watches.set(id, {
    el,
    kind,
    held,
    url: location.href,
    effects,
    isInUse: true,
    wasJustLeft: false,
    timers: 0,
    frames: 0,
    isExcused: false,
  });
  for (const oldest of watches.keys()) if (watches.size > MAX_WATCHES) watches.delete(oldest);
  return held;
}

/** @param {(watch: Watch) => unknown} isOver */
function endWatches(isOver) {
  for (const [id, watch] of watches) if (isOver(watch)) watches.delete(id);
}

/** Whether `hit` is the control itself, its drawing or label, or another radio of its group. @param {Watch} watch @param {Element} hit */
function isOwnPart({ el, kind }, hit) {
  if (surfacesOf(el).some((surface) => isInside(hit, surface))) return true;
  const other = kind === "toggle" && roleOf(el) === "radio" ? toggleFor(hit) : null;
  if (!other || roleOf(other) !== "radio") return false;
  const group = el.closest("[role=radiogroup]");
  return group ? group.contains(other) : other.getAttribute("name") === el.getAttribute("name");
}

/** The agent turns to `next`, which is about to get a new value. True where a watched field loses the focus to it. @param {Element} next */
export function leaveWatched(next) {
  const leaves = [...watches.values()].some(({ el, kind }) => kind === "text" && el !== next && hasFocus(el));
  endWatches((watch) => isOwnPart(watch, next));
  for (const watch of watches.values()) watch.isInUse = false;
  return leaves;
}

/**
 * Leaves the written field before `next` is used. A page that redraws as the field is left would otherwise replace
 * `next` between the press and the release, and lose the click.
 * @param {Element} next
 */
export async function leaveFieldFor(next) {
  const left = [...watches.values()].find(({ el, kind }) => kind === "text" && isNativeField(el) && hasFocus(el));
  if (!left || !isNativeField(left.el) || isInside(left.el, next) || closest(next, (at) => at.matches(SUGGESTIONS)))
    return;
  beginAction();
  left.el.blur();
  if (pageTimerCount() > left.timers) await awaitTimersSince(left.timers, COMMIT_LIMIT_MS, () => !next.isConnected);
  if (!next.isConnected) throw notYet("the element keeps being replaced");
}

/** A lone field, such as a search or a name that is edited in place, may take leaving for giving up. @param {HTMLInputElement} field */
export function isPartOfForm(field) {
  const { form } = field;
  if (field.type === "password") return false;
  if (form) {
    const isOther = (/** @type {Element} */ el) => el !== field && el.matches(FIELDS) && isRendered(el);
    return [...form.elements].some(isSubmitButton) && [...form.elements].some(isOther);
  }
  // Without a form's markup, it is known by the other values that were entered.
  const isInPlace = !!closest(field, (at) => at.matches("td,li,[role=gridcell],[role=treeitem]"));
  return !isInPlace && field.type !== "search" && [...watches.values()].some(({ el }) => el !== field && hasBox(el));
}

/** @param {HTMLInputElement} field */
export const isWrittenPartOfForm = (field) =>
  isPartOfForm(field) && [...watches.values()].some(({ el }) => el === field);

/** @param {HTMLInputElement} field */
export async function leaveAndReturn(field) {
  field.blur();
  await awaitCommits();
  await nextFrame();
  field.focus({ preventScroll: true });
}

/** Whether a press on `el` picks something that the write brought up. @param {Element} el @param {Watch} watch */
function isSuggestion(el, { el: field, effects, held }) {
  if (closest(el, (at) => at.matches(SUGGESTIONS))) return true;
  const control = controlHolding(el) ?? el;
  const name = squeeze(contentText(control, control));
  const wasThere = (/** @type {Item} */ item) => item.id > 0 && (item.el === control || item.name === name);
  if (name && effects.controlsBefore.some(wasThere)) return false;
  const popup = closest(el, (at) => !isInside(field, at) && floats(at));
  const repeatsValue = !!held && name.toLowerCase().includes(held.toLowerCase());
  return (!!popup && isBeside(field, popup)) || repeatsValue || !!el.closest("li");
}

/** A stepper, or an icon that clears the field or opens its calendar. @param {Element} field @param {Element} el */
function isHelperOf(field, el) {
  const button = el.closest("button,a") ?? el;
  const [box, own] = [el, field].map((each) => each.getBoundingClientRect());
  const isOnLine = box.top < own.bottom && box.bottom > own.top;
  return (
    isOnLine &&
    isBeside(field, el) &&
    !el.matches(FIELDS) &&
    !isSubmitButton(button) &&
    !/\p{L}{2}/u.test(button.textContent ?? "")
  );
}

/** @param {Element} hit what a press, the agent's or the user's, has landed on */
function notePressOnWatched(hit) {
  for (const [id, watch] of watches) {
    const isOwn = isOwnPart(watch, hit);
    if ((isOwn && watch.kind !== "text") || (!isOwn && watch.isInUse && isSuggestion(hit, watch))) watches.delete(id);
    watch.isExcused = isHelperOf(watch.el, hit);
    if (isOwn || watch.isExcused) watch.effects.controlsBefore = walk.items;
    watch.isInUse = isOwn || watch.isExcused;
  }
}

/** @param {KeyboardEvent} event @param {Element} target */
function noteKey({ key }, target) {
  if (/^(Tab|Shift|Control|Alt|Meta)$/.test(key)) return;
  endWatches((watch) => isOwnPart(watch, target) && (key !== "Enter" || watch.kind !== "text"));
  // Enter may take the text as a tag, or pick a suggestion in its place.
  for (const watch of watches.values()) watch.isExcused ||= key === "Enter" && isOwnPart(watch, target);
}

/** A field that is left gets `change` before `blur`, and the page may set its timers at either. @param {Element} target */
function noteLeft(target) {
  for (const watch of watches.values())
    if (watch.el === target && !watch.wasJustLeft)
      Object.assign(watch, { wasJustLeft: true, timers: pageTimerCount(), frames: pageFrameCount() });
}

export function listenForWatched() {
  /** @param {string} type @param {(event: any, target: Element) => unknown} listener */
  const on = (type, listener) => {
    const filtered = (/** @type {Event} */ event) => {
      const [target] = event.composedPath();
      if (watches.size && event.isTrusted && target instanceof Element) listener(event, target);
    };
    addEventListener(type, filtered, true);
  };
  on("pointerdown", (_, target) => notePressOnWatched(target));
  on("keydown", noteKey);
  on("beforeinput", ({ inputType }, target) =>
    endWatches(
      (watch) => isOwnPart(watch, target) && !(inputType === "insertLineBreak" && target instanceof HTMLInputElement),
    ),
  );
  for (const type of ["change", "blur"]) on(type, (_, target) => noteLeft(target));
  for (const type of ["submit", "reset"])
    on(
      type,
      (event, form) =>
        holdsBackSubmit(event) || endWatches(({ el }) => isInside(el, form) || ("form" in el && el.form === form)),
    );
}

/** Keeps the submit that an Enter causes from the page, where that same Enter has made it change a value. @param {Event} event */
export function holdsBackSubmit(event) {
  const guard = running.enterGuard;
  const { target } = event;
  const hasChanged = () => [...watches.values()].some((watch) => watch.el.isConnected && heldBy(watch) !== watch.held);
  if (!guard || guard.resume || !(guard.searching || hasChanged())) return false;
  if (event.type === "submit" && target instanceof HTMLFormElement)
    guard.resume = () => HTMLFormElement.prototype.requestSubmit.call(target);
  else if (event.type === "click" && target instanceof HTMLElement && isSubmitButton(target))
    guard.resume = () => target.click();
  else return false;
  event.preventDefault();
  event.stopImmediatePropagation();
  // The Enter has picked nothing from the field's list, so its text may have been only a search.
  guard.searching?.blur();
  for (const watch of watches.values()) watch.isExcused = false;
  return true;
}

/** Finds the controls that have been drawn anew. */
function followRedraws() {
  const lost = [...watches].filter(([, watch]) => !watch.el.isConnected);
  if (lost.length) walkPage(false);
  for (const [id, watch] of lost) {
    const known = knownByElement.get(watch.el) ?? knownById.get(id);
    const twins = known ? twinsInLastWalk(known) : [];
    if (twins.length === 1) watch.el = twins[0].el.deref() ?? watch.el;
  }
}

/** A frame in another process hears late that a press has taken its focus. A page may also keep the press from doing so. */
async function awaitLossOfFocus() {
  const end = performance.now() + FOCUS_LIMIT_MS;
  const isInUse = (/** @type {Watch} */ { el, kind, wasJustLeft }) =>
    kind === "text" && isNativeField(el) && hasFocus(el) && !wasJustLeft;
  while (document.hasFocus() && [...watches.values()].some(isInUse) && performance.now() < end) await nextFrame();
}

/** Gives the fields that were just left a moment to be committed. */
async function awaitCommits() {
  for (const watch of [...watches.values()].filter(({ wasJustLeft }) => wasJustLeft)) {
    await nextTask();
    await nextTask();
    if (pageTimerCount() > watch.timers || pageFrameCount() > watch.frames)
      await awaitTimersSince(watch.timers, COMMIT_LIMIT_MS, () => heldBy(watch) !== watch.held);
  }
}

/**
 * The controls that are still watched, each with what it holds where that has changed.
 * `pressed` says that the action was a click or a key, and `sent` what the page then sent.
 * @param {{moment: Moment, pressed: boolean, sent: "nothing" | "query" | "data"}} request
 */
export async function reviewWatches({ moment, pressed, sent }) {
  if (moment === "pressingElsewhere") await awaitLossOfFocus();
  if (moment === "pressing" || moment === "pressingElsewhere") await awaitCommits();
  endWatches(({ url }) => new URL(url).pathname !== location.pathname);
  const isButton = pressed && running.submission.isNew;
  if (moment === "after") running.submission.isNew = false;
  if (isButton && (sent === "data" || running.submission.isExplicit)) watches.clear();
  followRedraws();
  lookAfresh();
  // A button that has taken a text out of its field, and shows it elsewhere, has sent the form.
  const wasTaken = (/** @type {Watch} */ watch) =>
    watch.kind === "text" && heldBy(watch) === "" && showsElsewhere(watch.effects, watch.held);
  if (isButton && [...watches.values()].some(wasTaken)) endWatches((watch) => heldBy(watch) !== watch.held);
  const reviews = [];
  for (const [id, watch] of watches) {
    const isThere = watch.el.isConnected && surfacesOf(watch.el).some(isRendered);
    const now = isThere ? (heldBy(watch) ?? watch.held) : watch.held;
    // A field that cannot read a date forgets it, and shows that at the form's next redraw.
    const hasLostDate = now === "" && /^\d{1,4}([-/.])\d{1,2}\1\d{1,4}/.test(watch.held);
    const isMeant =
      watch.isExcused ||
      (isButton && sent === "query" && !hasLostDate) ||
      (now === "" && showsElsewhere(watch.effects, watch.held));
    if ((now !== watch.held && isMeant) || (!isThere && pressed)) watches.delete(id);
    else reviews.push({ id, now: now === watch.held ? null : now });
    if (moment === "after") Object.assign(watch, { isExcused: false, wasJustLeft: false });
  }
  return reviews;
}

/** The engine has let a change stand. @param {{id: number}} request */
export const unwatch = ({ id }) => void watches.delete(id);
