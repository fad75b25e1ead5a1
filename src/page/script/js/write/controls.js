// Tells what kind of control a target is. Each kind has a writer of its own.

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
/** @typedef {HTMLInputElement | HTMLTextAreaElement} NativeField */

const TEXT_FIELDS =
  "textarea,[contenteditable]:not([contenteditable=false]),input:not([type=hidden],[type=checkbox],[type=radio],[type=file],[type=button],[type=submit],[type=reset],[type=image])";
const TERMINAL_WORDS = /terminal|term\b|\btty\b|终端/i;
/** What may take typed text though it is no field. */
const TEXT_SINKS =
  "canvas,select,[role=application],[role=grid],[role=treegrid],[role=gridcell],[role=textbox],[role=searchbox],[role=combobox],[role=spinbutton],td";

/** @param {Element | null | undefined} el @returns {el is NativeField} */
const isNativeField = (el) =>
  el instanceof HTMLTextAreaElement || (el instanceof HTMLInputElement && el.matches(TEXT_FIELDS));

/** @param {Element} el @returns {{selectionStart: number, selectionEnd: number} | null} */
const editContextOf = (el) => /** @type {any} */ (el).editContext ?? null;

/** Whether `el` only catches keys for something drawn elsewhere. @param {Element} el */
function isKeyCatcher(el) {
  if (!el.checkVisibility({ visibilityProperty: true })) return false;
  if (editContextOf(el)) return true;
  if (!(el instanceof HTMLTextAreaElement) || (el.readOnly && el.tabIndex < 0)) return false;
  const [parent, { color, zIndex }] = [parentOf(el), styleOf(el)];
  const isClipped =
    parent && styleOf(parent).overflow === "hidden" && Math.min(parent.clientWidth, parent.clientHeight) <= 3;
  return isOutOfSight(el) || !!isClipped || (color === "rgba(0, 0, 0, 0)" && Number(zIndex) < 0);
}

/** The box in which a key catcher's text is drawn. @param {Element} catcher */
function boxAround(catcher) {
  for (
    let at = /** @type {Element | null} */ (catcher), up = 0;
    at && at !== document.body && up < 5;
    at = parentOf(at), up++
  ) {
    const { width, height } = at.getBoundingClientRect();
    if (at instanceof HTMLTextAreaElement || width < 40 || height < 12 || (!up && !at.textContent)) continue;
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
  [box, ...box.children].some((el) => /mono|courier|consol|menlo|monaco/i.test(styleOf(el).fontFamily));

/** @param {Document | ShadowRoot | Element} root @returns {Map<Element, Element>} each editor's box, and its key catcher */
function drawnEditorsIn(root) {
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

/** Keys that only select in an editor would be input to a terminal. @param {Element} el @param {Element} box */
const isTerminal = (el, box) =>
  TERMINAL_WORDS.test(`${el.getAttribute("aria-label")} ${box === el ? "" : `${classOf(el)} ${classOf(box)}`}`);

/** @param {Element} el an element that takes the focus @returns {Control | null} */
function classify(el) {
  const as = (/** @type {Kind} */ kind, box = el) => ({ kind, el, box });
  if (roleOf(el) === "slider") return as("slider", isVisible(el) ? el : (closest(el, isVisible) ?? el));
  if (isKeyCatcher(el)) {
    const box = boxAround(el);
    if (box && !isSheet(box) && !isTerminal(el, box)) return as("drawn", box);
    return as("sink", box ?? closest(parentOf(el), isVisible) ?? el);
  }
  if (el instanceof HTMLInputElement && FORMATTED_INPUTS.has(el.type)) return as("valued");
  if (isNativeField(el))
    return as(el instanceof HTMLTextAreaElement && isTerminal(el, el) && !el.value ? "sink" : "native");
  return isEditable(el)
    ? as(hasFocus(el) && !el.textContent && Number(styleOf(el).opacity) < 0.05 ? "sink" : "rich")
    : null;
}

/** The control that `el` is, or is drawn as a part of. @param {Element} el @returns {Control | null} */
function controlAround(el) {
  const own = classify(el);
  if (own && (own.kind !== "native" || isVisible(el))) return own;
  const editors = drawnEditorsIn(/** @type {Document | ShadowRoot} */ (el.getRootNode()));
  // An editor that replaces a textarea stands right after it, and an editor's frame has nothing else to say.
  const replacement = own ? el.nextElementSibling : null;
  const isIt = (/** @type {Element} */ box) =>
    within(el, box) || !!replacement?.contains(box) || (el.contains(box) && el.textContent === box.textContent);
  const catcher = [...editors].find(([box]) => isIt(box))?.[1];
  const editable = (replacement ?? el).querySelector("[contenteditable=true]");
  if (catcher) return classify(catcher);
  return editable && (replacement || (hidesLines(editable) && el.clientHeight < editable.clientHeight))
    ? classify(editable)
    : own;
}

/** The control that `target` is, is a part of, labels, or wraps alone. @param {Element} target @returns {Control | null} */
function findControl(target) {
  const around = controlAround(target);
  if (around) return around;
  const catchers = [...drawnEditorsIn(target).values()];
  const inner = catchers.length === 1 ? catchers[0] : controlFor(target, `${TEXT_FIELDS},[role=slider]`);
  if (inner) return controlAround(inner);
  const first = target.querySelector("input");
  return first && boxesOfCode(first).length ? classify(first) : null;
}

/** Buttons, links and the like take no text: a space would press them. @param {Element} el @param {boolean} isNamed the caller gave it as the target @returns {Control | null} */
function sinkFor(el, isNamed) {
  const isPlainPane = isNamed && !roleOf(el) && el instanceof HTMLElement && el.hasAttribute("tabindex");
  return (el.matches(TEXT_SINKS) && !el.matches("button,a")) || isPlainPane ? { kind: "sink", el, box: el } : null;
}
