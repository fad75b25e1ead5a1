// Checkboxes, radios and switches, by the state that a person sees.

const TOGGLES =
  "input[type=checkbox],input[type=radio],[aria-checked],[aria-pressed],[role=checkbox],[role=radio],[role=switch]";
/** How class names, across libraries, say what a drawing is and what state it is in. */
const TOGGLE_CLASS = /check(?:box|ed|mark)?(?:$|[^a-z])|switch|toggle(?!r)|radio/i;
const ON_CLASS = /(?:^|[\s_-])(?:checked|radioed|selected|active|on|onswitch)(?=$|\s)/i;
const OFF_CLASS = /(?:^|[\s_-])(?:unchecked|not-checked|off)(?=$|\s)/i;
const MIXED_CLASS = /(?:^|[\s_-])(?:indeterminate|mixed|half-?checked)(?=$|\s)/i;

/** Drawings that have shown their state by a class, so that its absence means "off". @type {WeakSet<Element>} */
const drawnByClass = new WeakSet();

/** Whether a native control is kept out of sight, for something else to be drawn in its place. @param {Element} el */
function isOutOfSight(el) {
  if (!el.checkVisibility({ visibilityProperty: true }) || Number(styleOf(el).opacity) < 0.05) return true;
  const box = el.getBoundingClientRect();
  return box.width <= 2 || box.height <= 2 || box.right + scrollX < 0 || /rect\(0px,? 0px/.test(styleOf(el).clip);
}

/** What is drawn in place of a hidden checkbox or radio: its neighbour, or its wrapper. @param {Element} input */
function drawingOf(input) {
  if (!isOutOfSight(input)) return null;
  const parent = input.parentElement;
  const wrappers = [parent, parent?.parentElement].filter((el) => el?.querySelectorAll("input").length === 1);
  const isDrawing = (/** @type {Element | null | undefined} */ el) =>
    !!el && !el.matches("input,form,body") && TOGGLE_CLASS.test(classOf(el)) && isVisible(el);
  return wrappers.findLast(isDrawing) ?? [input.nextElementSibling].find(isDrawing) ?? null;
}

/** The hidden checkbox or radio that `el` is drawn for. @param {Element} el */
function inputDrawnAs(el) {
  const before = el.previousElementSibling;
  const drawing = before?.localName === "input" && isToggleInput(before) ? drawingOf(before) : null;
  const isTick = !!drawing?.contains(el) && TOGGLE_CLASS.test(classOf(el)) && !el.textContent?.trim();
  return drawing === el || isTick ? /** @type {HTMLInputElement} */ (before) : null;
}

/** A checkbox that is no more than a box with a telling class. @param {Element} el */
const isDrawnToggle = (el) =>
  /checkbox|switch(?!er)|radio(?!-?group)/i.test(classOf(el)) &&
  !el.querySelector(TOGGLES) &&
  el.getBoundingClientRect().height < 60;

/** @param {Element} drawing @returns {boolean | "mixed" | null} null where no class tells */
function stateByClass(drawing) {
  const classes = [drawing, ...[...drawing.children].slice(0, 4)].map(classOf).join(" ");
  if (MIXED_CLASS.test(classes)) return "mixed";
  if (OFF_CLASS.test(classes)) return false;
  if (ON_CLASS.test(classes)) return !!drawnByClass.add(drawing);
  return drawnByClass.has(drawing) ? false : null;
}

/** A page that declares or draws a state may leave its native input behind. @param {Element} el @returns {boolean | "mixed"} */
function checkedState(el) {
  const declared = el.getAttribute("aria-checked") ?? el.getAttribute("aria-pressed");
  if (!isToggleInput(el)) {
    if (declared) return declared === "mixed" ? declared : declared === "true";
    return (isDrawnToggle(el) && stateByClass(el)) || false;
  }
  if (declared && el.role === "switch") return declared === "true";
  const drawing = drawingOf(el);
  const drawn = drawing && stateByClass(drawing);
  if (drawn !== null) return drawn;
  if (el.indeterminate || declared === "mixed") return "mixed";
  return declared && drawing ? declared === "true" : el.checked;
}

/** @param {Element} target */
function toggleFor(target) {
  const near = closest(target, (at) => at.matches(TOGGLES) || !!inputDrawnAs(at));
  if (near) return inputDrawnAs(near) ?? near;
  const inner = controlFor(target, TOGGLES) ?? controlFor(target, "input[type=checkbox],input[type=radio]");
  if (inner) return inner;
  const parent = target.parentElement;
  return (
    [target, parent, parent?.parentElement].findLast((el) => el && isDrawnToggle(el) && !hasToggleTwins(el)) ?? null
  );
}

/** A group's class is often its members' with a suffix. @param {Element} el */
const hasToggleTwins = (el) =>
  [...el.children].some(
    (child) => isDrawnToggle(child) && neighboursOf(child).some((other) => other.classList[0] === child.classList[0]),
  );

/** Finds the checkbox or radio meant: with `value`, the one of the target's group that has it. @param {{id: number, value?: string | null}} request */
function findToggle({ id, value = null }) {
  const target = element(id);
  let el = toggleFor(target);
  if (value !== null) {
    const named = el instanceof HTMLInputElement && el.name ? el : null;
    const group = named
      ? queryAll("input").filter(
          (other) => isToggleInput(other) && other.name === named.name && other.form === named.form,
        )
      : [...(el?.closest("[role=radiogroup]") ?? target).querySelectorAll(TOGGLES), ...(el ? [el] : [])];
    el =
      group.find((other) => other.getAttribute("value") === value) ??
      group.find((other) => nameOf(other, roleOf(other)) === value) ??
      null;
    if (!el)
      throw new Refusal(
        "target_not_found",
        `no choice in that group has the value or label ${quote(shorten(value, 60))}`,
        { transient: true },
      );
  }
  if (!el) throw wrongKind(target, "a checkbox, radio or switch", "Use click.");
  return { id: idOf(el), state: checkedState(el), isRadio: roleOf(el).endsWith("radio"), description: describe(el) };
}

/** @param {{id: number}} request */
function toggleState({ id }) {
  const el = writtenElement(id);
  return el ? checkedState(el) : null;
}
