// Text fields: focusing, writing and reading back.

const TEXT_FIELDS =
  "textarea,[contenteditable]:not([contenteditable=false]),input:not([type=hidden],[type=checkbox],[type=radio],[type=file],[type=button],[type=submit],[type=reset],[type=image])";
const FOCUS_TRIES = 3;
/** @type {Record<string, string>} */
const VALUE_FORMATS = {
  date: "2026-03-09",
  time: "14:30",
  "datetime-local": "2026-03-09T14:30",
  month: "2026-03",
  week: "2026-W11",
  color: "#336699",
  range: "a number within its range and step",
  number: "a number",
};

/** The control that `el` is, labels, or wraps alone. @param {Element} el @param {string} selector */
function controlFor(el, selector) {
  if (el.matches(selector)) return el;
  const labelled = el.closest("label")?.control;
  if (labelled?.matches(selector)) return labelled;
  const inner = [...(shadowOf(el) ?? el).querySelectorAll(selector)];
  const shown = inner.length > 1 ? inner.filter(isVisible) : inner;
  return shown.length === 1 ? shown[0] : null;
}

/** @param {Element} el @param {string} wanted @param {string} advice */
const wrongKind = (el, wanted, advice) =>
  new Refusal("invalid_argument", `The target is ${describe(el)}, not ${wanted}. ${advice}`);

/** @param {Element} el */
function hasFocus(el) {
  const holder = focusedElement();
  return within(holder, el) || (!!holder && isEditable(holder) && within(el, holder));
}

/** @param {Element} el */
async function takeFocus(el) {
  if (el.closest("[inert]") || (document.querySelector(":modal") && !closest(el, (at) => at.matches(":modal"))))
    throw notYet(`${describe(el)} is covered by a modal dialog`);
  for (let tries = 0; tries < FOCUS_TRIES; tries++) {
    if (tries) await nextFrame();
    if (!el.isConnected) throw notYet("the element keeps being replaced");
    if (el instanceof HTMLElement || el instanceof SVGElement) el.focus();
    await nextTask();
    if (hasFocus(el)) return;
  }
  const holder = focusedElement();
  throw new Refusal(
    "focus_lost",
    `${describe(el)} would not take the focus${holder && holder !== document.body ? `; ${describe(holder)} has it` : ""}. Nothing was typed. Click it first, or take a new snapshot.`,
  );
}

/** A person cannot write under an overlay that hides the whole field, though a floating label is no obstacle. @param {Element} el */
function requireUncovered(el) {
  if (probe(el).point) return;
  alignments(el)[0]();
  const { point, cover } = probe(el);
  if (point || !cover || within(el, cover) || alignments(el).some((move) => (move(), probe(el).point))) return;
  const layer = closest(cover, (at) => !within(el, at) && /fixed|absolute/.test(styleOf(at).position));
  if (
    layer &&
    layer.localName !== "label" &&
    layer.getBoundingClientRect().height > el.getBoundingClientRect().height * 2
  )
    throw notYet(describeCover(cover, el));
}

let keys = { el: /** @type {Element | null} */ (null), blocked: false };

/** Swallows keys and text that would land anywhere but in `el`. @param {Element} el @param {string[]} types */
function guardKeys(el, types) {
  keys = { el, blocked: false };
  const state = keys;
  startGuard(types, (event) => {
    if (hasFocus(el)) return;
    state.blocked = true;
    swallow(event);
  });
}

const TEXT_EVENTS = ["keydown", "keypress", "beforeinput"];

/** @param {Element} el */
const rawValue = (el) =>
  el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement
    ? el.value
    : isEditable(el)
      ? editorText(el)
      : null;

/** @param {Element} el */
function announce(el) {
  for (const type of ["input", "change"])
    el.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/** @param {HTMLInputElement} input @param {string} text @returns {string} the value as the input spells it */
function requireFormat(input, text) {
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = text;
  const sameNumber = input.type === "range" && text !== "" && Number(trial.value) === Number(text);
  if (
    sameNumber ||
    trial.value.toLowerCase() === text.toLowerCase() ||
    (input.type === "datetime-local" && trial.value)
  )
    return trial.value;
  throw new Refusal(
    "invalid_argument",
    `value: ${describe(input)} is a ${input.type} input and cannot hold ${quote(shorten(text, 60))}. It takes ${/^a /.test(VALUE_FORMATS[input.type]) ? "" : "a value like "}${VALUE_FORMATS[input.type]}.`,
  );
}

/** @param {Element} el @returns {[string, string] | null} the text before and after the selection, where it can be known */
function aroundSelection(el) {
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) {
    return el.selectionStart === null
      ? null
      : [el.value.slice(0, el.selectionStart), el.value.slice(el.selectionEnd ?? 0)];
  }
  const selection = getSelection();
  const selected = selection?.rangeCount ? selection.getRangeAt(0) : null;
  if (!selected || !el.contains(selected.commonAncestorContainer)) return null;
  if (!editorText(el).trim()) return ["", ""];
  const [before, after] = [new Range(), new Range()];
  for (const range of [before, after]) range.selectNodeContents(el);
  before.setEnd(selected.startContainer, selected.startOffset);
  after.setStart(selected.endContainer, selected.endOffset);
  return [String(before), String(after)];
}

/** @param {Element} el @param {"replace" | "end" | "caret"} place @returns {[string, string]} the text that will stay on either side */
function placeSelection(el, place) {
  const kept = place === "caret" && aroundSelection(el);
  if (kept) return kept;
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) el.select();
  else getSelection()?.selectAllChildren(el);
  if (place === "replace") return ["", ""];
  // Email and number inputs have no selection range, but do obey this.
  if (isEditable(el)) getSelection()?.collapseToEnd();
  else getSelection()?.modify("move", "forward", "documentboundary");
  return [rawValue(el) ?? "", ""];
}

/**
 * Focuses a field and selects what the text will replace. Date, colour and range inputs are set here and now.
 * @param {{id: number, text: string, place: "replace" | "end" | "caret", byKeys: boolean, highlight: boolean}} request
 */
async function openField({ id, text, place, byKeys, highlight }) {
  const target = element(id);
  const el =
    controlFor(target, TEXT_FIELDS) ??
    (isEditable(target) || byKeys || ("editContext" in target && target.editContext) ? target : null);
  if (!el)
    throw target.matches("[contenteditable],[role=textbox]")
      ? notYet(`${describe(target)} is read-only`)
      : wrongKind(target, "a text field", "Use select, check, upload or click for other controls.");
  requireUsable(el);
  if (el.hasAttribute("readonly") || el.getAttribute("aria-readonly") === "true") {
    // Some fields are read-only just until they are focused, to keep autofill out.
    if (el instanceof HTMLElement) el.focus();
    if (el.hasAttribute("readonly") || el.getAttribute("aria-readonly") === "true")
      throw notYet(`${describe(el)} is read-only`);
  }
  requireUncovered(el);
  const formatted = el instanceof HTMLInputElement && FORMATTED_INPUTS.has(el.type);
  const value =
    el instanceof HTMLInputElement && (formatted || (el.type === "number" && place === "replace"))
      ? requireFormat(el, text)
      : text;
  if (highlight) ring(el);
  beginAction();
  const hasSelection = byKeys && hasFocus(el) && getSelection()?.type === "Range";
  await takeFocus(el);
  const before = rawValue(el);
  const [prefix, suffix] = formatted || before === null ? ["", ""] : placeSelection(el, hasSelection ? "caret" : place);
  if (formatted) {
    el.value = value;
    announce(el);
  }
  // An editor learns of a new selection from an event in the next frame.
  if (isEditable(el)) await nextFrame();
  guardKeys(el, TEXT_EVENTS);
  return {
    id: idOf(el),
    description: describe(el),
    isEmpty: before === "",
    prefix,
    suffix,
    value,
    isSet: formatted,
    isEditor: isEditable(el),
    isPassword: isPassword(el),
    isSingleLine: el instanceof HTMLInputElement,
  };
}

/** Asked before each character, once the page has had its say on the last one. */
async function checkFocus() {
  await nextTask();
  const { el, blocked } = keys;
  const holder = focusedElement();
  const focused = !!el && hasFocus(el);
  if (el && focused) guardKeys(el, TEXT_EVENTS);
  else guardLife?.abort();
  return { focused, blocked, holder: focused || !holder ? "" : describe(holder) };
}

/** The element just written to, or its twin where the write made the page redraw it. @param {number} id */
function writtenElement(id) {
  const known = knownById.get(id);
  const own = known?.el.deref();
  if (own?.isConnected) return own;
  const twins = known?.route.url === location.href ? twinsOf(known) : [];
  return twins.length === 1 ? twins[0].el.deref() : undefined;
}

/** @param {{id: number}} request */
function writtenId({ id }) {
  const el = writtenElement(id);
  return el ? idOf(el) : id;
}

/** @param {{id: number}} request */
function readField({ id }) {
  const el = writtenElement(id);
  return el ? rawValue(el) : null;
}

/** @param {{id: number, highlight: boolean}} request */
async function focusForKey({ id, highlight }) {
  const target = element(id);
  const el =
    target instanceof HTMLElement && target.tabIndex < 0 ? (controlFor(target, TEXT_FIELDS) ?? target) : target;
  requireUsable(el);
  if (highlight) ring(el);
  beginAction();
  if (el !== document.body) await takeFocus(el);
  guardKeys(el, ["keydown"]);
  return describe(el);
}

function liftKeyGuard() {
  guardLife?.abort();
  return keys.blocked;
}

function focusHolder() {
  lookAfresh();
  const el = focusedElement();
  return el && (el !== document.body || isEditable(el)) ? { id: idOf(el), isFrame: roleOf(el) === "iframe" } : null;
}
