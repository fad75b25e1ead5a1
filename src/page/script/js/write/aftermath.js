// What a page does with a write: whether it takes the text for itself, and what it makes of it once the field is left.

import { writtenElement } from "../act/ladder.js";
import { closest, hasFocus, isInside } from "../facts/dom.js";
import { floats, isBeside } from "../facts/geometry.js";
import { contentText } from "../facts/name.js";
import { CONTROL_ROLES, roleOf } from "../facts/role.js";
import { squeeze } from "../facts/strings.js";
import { isTicker, takeMutations } from "../watch/mutations.js";
import { running, watches } from "../watch/operations.js";
import { pageTimerCount } from "../watch/timers.js";
import { awaitTimersSince } from "../watch/waiting.js";
import { openWrite } from "./current.js";
import { fieldOf } from "./native.js";

/** @import {NativeField} from "../facts/kinds.js" */
/** @import {Item} from "../watch/walk.js" */

/**
 * @typedef {object} Effects
 * @property {Element} field
 * @property {Set<Node>} changed the nodes outside the field whose content came or changed
 * @property {Item[]} controlsBefore what the page showed before the write
 */

/**
 * @typedef {object} Watch
 * @property {Effects} effects
 * @property {AbortController} life
 * @property {boolean} isLeft
 * @property {boolean} gotEnter
 * @property {number} timers the page's count of timers as the field was left
 */

const MAX_CHANGED_NODES = 2000;

/** A press is held at most this long for what leaving a field has started. */
const COMMIT_LIMIT_MS = 300;

const SUGGESTIONS = "[role=option],[role=listbox],[role=menu],[role=menuitem],[role=treeitem]";

/** @param {Element} field @param {Item[]} controlsBefore */
export function recordEffects(field, controlsBefore) {
  takeMutations();
  return (running.effects = { field, changed: new Set(), controlsBefore });
}

/** @param {MutationRecord[]} records */
export function noteEffectsOfWrites(records) {
  const all = new Set([running.effects, ...[...watches.values()].map((watch) => watch.effects)]);
  for (const effects of all)
    for (const { type, target, addedNodes } of effects ? records : []) {
      if (!effects || effects.changed.size >= MAX_CHANGED_NODES) break;
      if (type === "attributes" || isTicker(target) || effects.field.contains(target)) continue;
      for (const node of addedNodes.length ? addedNodes : [target]) effects.changed.add(node);
    }
}

/** Whether every word of `text` has come to be shown outside the field, as a tag or a message. @param {Effects} effects @param {string} text */
function showsElsewhere({ changed }, text) {
  takeMutations();
  const isShown = (/** @type {Node} */ node) =>
    (node instanceof Element ? node : node.parentElement)?.checkVisibility();
  const shown = [...changed]
    .map((node) => (isShown(node) ? node.textContent : ""))
    .join("")
    .toLowerCase();
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.length > 0 && words.slice(0, 50).every((word) => shown.includes(word));
}

/** @param {{text: string}} request */
export function effectsOfWrite({ text }) {
  const { effects } = openWrite();
  return { isShownElsewhere: showsElsewhere(effects, text), hasChangedPage: effects.changed.size > 0 };
}

/** Whether a press on `el` picks something that the write brought up. @param {Element} el @param {Effects} effects @param {string} value */
function isSuggestion(el, { field, controlsBefore }, value) {
  if (closest(el, (at) => at.matches(SUGGESTIONS))) return true;
  const control = closest(el, (at) => CONTROL_ROLES.has(roleOf(at))) ?? el;
  const name = squeeze(contentText(control, control));
  const wasThere = (/** @type {Item} */ item) => item.id > 0 && (item.el === control || item.name === name);
  if (name && controlsBefore.some(wasThere)) return false;
  const popup = closest(el, (at) => !isInside(field, at) && floats(at));
  const repeatsValue = !!value && name.toLowerCase().includes(value.toLowerCase());
  return (!!popup && isBeside(field, popup)) || repeatsValue || !!el.closest("li");
}

/** A stepper, or an icon that clears the field. @param {Element} field @param {Element} el */
const isHelperOf = (field, el) =>
  el instanceof Element &&
  isBeside(field, el) &&
  !/\p{L}{2}/u.test(el.closest("button,a")?.textContent ?? el.textContent ?? "");

/** @param {number} id */
function endWatch(id) {
  watches.get(id)?.life.abort();
  watches.delete(id);
}

/** Watches the field just written until it is left. Whatever changes it on purpose ends the watch. */
export function watchField() {
  const { id, control, effects } = openWrite();
  const field = fieldOf(control);
  endWatch(id);
  /** @type {Watch} */ const watch = {
    effects,
    life: new AbortController(),
    isLeft: !hasFocus(field),
    gotEnter: false,
    timers: 0,
  };
  watches.set(id, watch);
  /** @type {string | null} */ let valueAtPress = null;
  /** @param {string} type @param {(event: any, target: Element) => void} listener */
  const on = (type, listener) =>
    addEventListener(
      type,
      (event) => event.isTrusted && !watch.isLeft && listener(event, /** @type {Element} */ (event.composedPath()[0])),
      { capture: true, signal: watch.life.signal },
    );
  on("beforeinput", () => endWatch(id));
  on("keydown", ({ key }) => {
    if (key === "Enter") watch.gotEnter = true;
    else if (!/^(Tab|Shift|Control|Alt|Meta)$/.test(key)) endWatch(id);
  });
  on("pointerdown", (_, target) => {
    valueAtPress = isHelperOf(field, target) ? field.value : null;
    if (target !== field && target instanceof Element && isSuggestion(target, effects, field.value)) endWatch(id);
  });
  // A press that keeps the focus in the field is on one of its own helpers, such as a button that clears it.
  on("pointerup", (_, target) => target !== field && hasFocus(field) && endWatch(id));
  for (const type of ["change", "blur"])
    on(type, (_, target) => {
      if (target !== field || (type === "change" && hasFocus(field))) return;
      // A helper has changed it already, as it was pressed.
      if (valueAtPress !== null && valueAtPress !== field.value) return endWatch(id);
      watch.isLeft = true;
      watch.timers = pageTimerCount();
    });
}

/**
 * What has become of a watched field. Null where it is watched no more.
 * @param {{id: number, held: string, awaitCommit: boolean}} request `held` is what it held after the write
 */
export async function reviewField({ id, held, awaitCommit }) {
  const read = () => /** @type {NativeField | undefined} */ (writtenElement(id))?.value;
  const started = watches.get(id);
  if (started?.isLeft && awaitCommit) await awaitTimersSince(started.timers, COMMIT_LIMIT_MS, () => read() !== held);
  const watch = watches.get(id);
  const value = read();
  const el = writtenElement(id);
  if (!watch || watch.isLeft || !el) endWatch(id);
  if (!watch || value === undefined || !el?.checkVisibility()) return null;
  return {
    value,
    isLeft: watch.isLeft,
    isTaken: value === "" && (watch.gotEnter || showsElsewhere(watch.effects, held)),
  };
}
