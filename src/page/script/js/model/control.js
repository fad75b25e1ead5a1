// Tells what kind of control a target is. Each kind has a writer of its own.

import { ancestorsOf, classOf, closest, hasFocus, isInside, parentOf, rootOf, styleOf } from "../facts/dom.js";
import { hidesLines } from "../facts/editor-text.js";
import { FORMATTED_INPUTS, TEXT_FIELDS, editContextOf, isEditable, isNativeField } from "../facts/kinds.js";
import { controlHolding, roleOf } from "../facts/role.js";
import { hasBox, isOutOfSight, isTransparent } from "../facts/visible.js";
import { CODE_FONT, TERMINAL_WORDS } from "../facts/vocabulary.js";
import { boxesOfCode } from "./code-boxes.js";
import { controlFor, toggleFor } from "./toggle.js";

/**
 * - `native`: an input or textarea that holds its own text
 * - `valued`: a date, time or colour input, which takes a value and no text
 * - `rich`: editable content
 * - `drawn`: an editor that draws its own text, and catches keys in a helper that nobody sees
 * - `boxes`: one code split over several inputs
 * - `slider`: a native or ARIA slider
 * - `sink`: takes text and has none to read back, as a terminal or a sheet does
 * @typedef {"native" | "valued" | "rich" | "drawn" | "boxes" | "slider" | "sink"} Kind
 */

/** @typedef {{kind: Kind, el: Element, box: Element}} Control `el` takes the focus, and `box` is what a person sees */

/** What may take typed text though it is no field. */
const TEXT_SINKS =
  "canvas,select,[role=application],[role=grid],[role=treegrid],[role=gridcell],[role=textbox],[role=searchbox],[role=combobox],[role=spinbutton],td";

/** In pixels. A box no larger than this hides the key catcher in it. */
const CATCHER_BOX = 3;
const MIN_EDITOR = { width: 40, height: 12 };
const MAX_EDITOR_WRAPPERS = 4;

/** Whether `el` only catches keys for something drawn elsewhere. @param {Element} el */
export function isKeyCatcher(el) {
  if (!el.checkVisibility({ visibilityProperty: true })) return false;
  if (editContextOf(el)) return true;
  if (!(el instanceof HTMLTextAreaElement) || (el.readOnly && el.tabIndex < 0)) return false;
  const parent = parentOf(el);
  const { color, zIndex } = styleOf(el);
  const isClipped =
    parent && styleOf(parent).overflow === "hidden" && Math.min(parent.clientWidth, parent.clientHeight) <= CATCHER_BOX;
  return isOutOfSight(el) || !!isClipped || (color === "rgba(0, 0, 0, 0)" && Number(zIndex) < 0);
}

/** The box in which a key catcher's text is drawn. @param {Element} catcher */
function boxAround(catcher) {
  for (const at of [catcher, ...ancestorsOf(catcher, MAX_EDITOR_WRAPPERS)]) {
    if (at === document.body) break;
    const { width, height } = at.getBoundingClientRect();
    const isTooSmall = width < MIN_EDITOR.width || height < MIN_EDITOR.height;
    if (at instanceof HTMLTextAreaElement || isTooSmall || (at === catcher && !at.textContent)) continue;
    // A copy helper that happens to lie in a form is no editor.
    const fields = [...at.querySelectorAll("input,select,button")].filter((el) => !isOutOfSight(el));
    return at.matches("form,main") || (fields.length && !hasFocus(catcher) && !isCodeLike(at)) ? null : at;
  }
  return null;
}

/** @param {Element} box */
const isCodeLike = (box) =>
  !!box.querySelector("pre") ||
  !!box.closest("[role=code]") ||
  [box, ...box.children].some((el) => CODE_FONT.test(styleOf(el).fontFamily));

/** @param {Document | ShadowRoot | Element} root @returns {Map<Element, Element>} each editor's box, and its key catcher */
export function drawnEditorsIn(root) {
  const editors = new Map();
  for (const catcher of [...root.querySelectorAll("textarea,[role=textbox]")].filter(isKeyCatcher)) {
    const box = boxAround(catcher);
    if (box && !editors.has(box) && !isSheet(box)) editors.set(box, catcher);
  }
  return editors;
}

/** @param {Element} box */
const isSheet = (box) =>
  !!box.querySelector("[role=grid],[role=treegrid],table tr+tr") || box.matches("[role=grid],[role=treegrid]");

/** @param {Element} el @param {Element} box */
const isTerminal = (el, box) =>
  TERMINAL_WORDS.test(`${el.getAttribute("aria-label")} ${box === el ? "" : `${classOf(el)} ${classOf(box)}`}`);

/** @param {Element} el an element that takes the focus @returns {Control | null} */
export function classify(el) {
  const as = (/** @type {Kind} */ kind, box = el) => ({ kind, el, box });
  if (roleOf(el) === "slider") return as("slider", hasBox(el) ? el : (closest(el, hasBox) ?? el));
  if (isKeyCatcher(el)) {
    const box = boxAround(el);
    if (box && !isSheet(box) && !isTerminal(el, box)) return as("drawn", box);
    return as("sink", box ?? closest(parentOf(el), hasBox) ?? el);
  }
  if (el instanceof HTMLInputElement && FORMATTED_INPUTS.has(el.type)) return as("valued");
  if (isNativeField(el))
    return as(el instanceof HTMLTextAreaElement && isTerminal(el, el) && !el.value ? "sink" : "native");
  return isEditable(el) ? as(hasFocus(el) && !el.textContent && isTransparent(el) ? "sink" : "rich") : null;
}

/** The control that `el` is, or is drawn as a part of. @param {Element} el @returns {Control | null} */
export function controlAround(el) {
  const own = classify(el);
  if (own && (own.kind !== "native" || hasBox(el))) return own;
  const editors = drawnEditorsIn(rootOf(el));
  // An editor that replaces a textarea stands right after it, and an editor's frame has nothing else to say.
  const replacement = own ? el.nextElementSibling : null;
  const isIt = (/** @type {Element} */ box) =>
    isInside(el, box) || !!replacement?.contains(box) || (el.contains(box) && el.textContent === box.textContent);
  const catcher = [...editors].find(([box]) => isIt(box))?.[1];
  const editable = (replacement ?? el).querySelector("[contenteditable=true]");
  if (catcher) return classify(catcher);
  return editable && (replacement || (hidesLines(editable) && el.clientHeight < editable.clientHeight))
    ? classify(editable)
    : own;
}

/** The control that `target` is, is a part of, labels, or wraps alone. @param {Element} target @returns {Control | null} */
export function findControl(target) {
  const around = controlAround(target);
  if (around) return around;
  const catchers = [...drawnEditorsIn(target).values()];
  const inner = catchers.length === 1 ? catchers[0] : controlFor(target, `${TEXT_FIELDS},[role=slider]`);
  if (inner) return controlAround(inner);
  const first = target.querySelector("input");
  return first && boxesOfCode(first).length ? classify(first) : null;
}

/** Buttons, links and the like take no text: a space would press them. @param {Element} el @param {boolean} isNamed the caller gave it as the target @returns {Control | null} */
export function sinkFor(el, isNamed) {
  const isPlainPane = isNamed && !roleOf(el) && el instanceof HTMLElement && el.hasAttribute("tabindex");
  return (el.matches(TEXT_SINKS) && !el.matches("button,a")) || isPlainPane ? { kind: "sink", el, box: el } : null;
}

/** What a person would call a button, and expect to send a form. @param {Element} el */
export function isButton(el) {
  const control = controlHolding(el);
  if (!control) return styleOf(el).cursor === "pointer" && !el.closest("label") && !toggleFor(el);
  const role = roleOf(control);
  return role === "button" || (role === "link" && /^(#?|javascript:.*)$/.test(control.getAttribute("href") ?? ""));
}
