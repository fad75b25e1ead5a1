// What a page does with a write: whether it takes the text for itself, and what it makes of it once the field is left.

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

/** @type {Effects | null} */
let latestEffects = null;
/** By the id of the field. @type {Map<number, Watch>} */
const watches = new Map();

/** @param {Element} field @param {Item[]} controlsBefore */
function recordEffects(field, controlsBefore) {
  takeMutations();
  return (latestEffects = { field, changed: new Set(), controlsBefore });
}

/** @param {MutationRecord[]} records */
function noteEffectsOfWrites(records) {
  const all = new Set([latestEffects, ...[...watches.values()].map((watch) => watch.effects)]);
  for (const effects of all)
    for (const { type, target, addedNodes } of effects ? records : []) {
      if (!effects || effects.changed.size >= MAX_CHANGED_NODES) break;
      const isTicker = (idleChanges.get(target)?.count ?? 0) >= 2;
      if (type === "attributes" || isTicker || effects.field.contains(target)) continue;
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
function effectsOfWrite({ text }) {
  const { effects } = openWrite();
  return { isShownElsewhere: showsElsewhere(effects, text), hasChangedPage: effects.changed.size > 0 };
}

/** What a person would call a button, and expect to send a form. @param {Element} el */
function isButton(el) {
  const control = closest(el, (at) => CONTROL_ROLES.has(roleOf(at)));
  if (!control) return styleOf(el).cursor === "pointer" && !el.closest("label") && !toggleFor(el);
  const role = roleOf(control);
  return role === "button" || (role === "link" && /^(#?|javascript:.*)$/.test(control.getAttribute("href") ?? ""));
}

/** Whether a press on `el` picks something that the write brought up. @param {Element} el @param {Effects} effects @param {string} value */
function isSuggestion(el, { field, controlsBefore }, value) {
  if (closest(el, (at) => at.matches(SUGGESTIONS))) return true;
  const control = closest(el, (at) => CONTROL_ROLES.has(roleOf(at))) ?? el;
  const name = squeeze(contentText(control, control));
  const wasThere = (/** @type {Item} */ item) => item.id > 0 && (item.el === control || item.name === name);
  if (name && controlsBefore.some(wasThere)) return false;
  const popup = closest(el, (at) => !within(field, at) && floats(at));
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
function watchField() {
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
async function reviewField({ id, held, awaitCommit }) {
  const read = () => /** @type {NativeField | undefined} */ (writtenElement(id))?.value;
  const started = watches.get(id);
  if (started?.isLeft && awaitCommit) await awaitTimersSince(started.timers, COMMIT_LIMIT_MS, () => read() !== held);
  const [watch, value, el] = [watches.get(id), read(), writtenElement(id)];
  if (!watch || watch.isLeft || !el) endWatch(id);
  if (!watch || value === undefined || !el?.checkVisibility()) return null;
  return {
    value,
    isLeft: watch.isLeft,
    isTaken: value === "" && (watch.gotEnter || showsElsewhere(watch.effects, held)),
  };
}
