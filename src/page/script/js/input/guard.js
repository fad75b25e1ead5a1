// Checks real input as it arrives, and swallows what would land in the wrong place.

const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
/** A guard lifts itself, so that a caller that died cannot leave the page deaf to its user. */
const GUARD_MS = 3000;

/** @type {AbortController | null} */
let guardLife = null;

/** Listens ahead of the page to trusted events, until the next guard or `GUARD_MS`. @param {string[]} types @param {(event: Event) => void} listener */
function startGuard(types, listener) {
  guardLife?.abort();
  const life = (guardLife = new AbortController());
  ownTimer(() => life.abort(), GUARD_MS);
  for (const type of types)
    addEventListener(type, (event) => event.isTrusted && listener(event), { capture: true, signal: life.signal });
  return life.signal;
}

/** Swallows the rest of a press that is being held, so that no click follows. */
function withholdClick() {
  startGuard(PRESS_EVENTS, swallow);
}

const liftGuard = () => guardLife?.abort();

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

const newPress = (id = 0) => ({ id, seen: false, miss: "", clicked: false, position: "" });
let press = newPress();
/** @type {PromiseWithResolvers<boolean>} */
let landing = Promise.withResolvers();

/** Whether the next guarded press lands. It settles inside the first event, before a navigation can take the document away. */
function nextLanding() {
  landing.resolve(false);
  landing = Promise.withResolvers();
  return landing.promise;
}

/** @param {{id?: number | null}} request */
const guardPress = ({ id }) => watchPress(id ?? 0, false);

/** Checks the real press and swallows a miss. With id 0, every press in this frame is one. @param {number} id @param {boolean} highlight */
function watchPress(id, highlight) {
  beginAction();
  const state = (press = newPress(id));
  const target = id ? element(id) : null;
  const hitBy = (/** @type {MouseEvent} */ event) => {
    const first = /** @type {Element} */ (event.composedPath()[0]);
    return closedRoots.has(first) ? elementAt(event.clientX, event.clientY) : first;
  };
  const tellLanding = landing.resolve;
  const life = startGuard(PRESS_EVENTS, (event) => {
    const hit = hitBy(/** @type {MouseEvent} */ (event));
    if (!state.seen) {
      state.seen = true;
      if (!target) state.miss = `its frame is covered by ${hit ? describe(hit) : "another element"}`;
      else if (!liveElement(id) || isDisabled(target)) state.miss = "the element changed as it was pressed";
      else if (!reach(hit, target)) state.miss = hit ? describeCover(hit, target) : "the element moved away";
      else state.position = positionOf(target);
      tellLanding(!state.miss);
      // Drawn any earlier, the ring would make the press wait for a frame of its own.
      if (highlight && target && !state.miss) ring(target);
    }
    if (state.miss) return swallow(event);
    if (!target || state.clicked || !/click|contextmenu/.test(event.type)) return;
    state.clicked = !!reach(hit, target);
    if (!state.clicked && event.type === "click") swallow(event);
  });
  life.addEventListener("abort", () => tellLanding(false));
}

/** Lifts the guard and tells what became of the press. */
function pressVerdict() {
  guardLife?.abort();
  const el = press.id ? liveElement(press.id) : null;
  // A listener older than the guard can hide the events from it; the hover state still shows where they went.
  const hidden = !press.seen && !!el && !!reach(hoveredElement(), el);
  const slipped =
    press.seen &&
    !press.miss &&
    !press.clicked &&
    !!el &&
    !el.matches("[aria-haspopup],[aria-expanded]") &&
    isVisible(el) &&
    positionOf(el) !== press.position;
  return {
    seen: press.seen || hidden,
    clicked: press.clicked || hidden,
    miss: slipped ? "the element moved between press and release" : press.miss || null,
  };
}

/** @param {{id: number}} request @returns {{cover: string | null} | null} null where the pointer is over the element */
function hoverMiss({ id }) {
  const [el, hovered] = [knownById.get(id)?.el.deref(), hoveredElement()];
  // A frame's element is not told of a pointer that is in another process.
  if (el && (reach(hovered, el) || (roleOf(el) === "iframe" && !hovered))) return null;
  return { cover: hovered && describe(hovered) };
}

let hoverWasSeen = false;
const hoverLanded = () => hoverWasSeen;

/** @param {{id: number}} request */
function guardHover({ id }) {
  beginAction();
  const el = element(id);
  hoverWasSeen = false;
  startGuard(
    ["pointerover", "pointermove"],
    (event) => (hoverWasSeen ||= !!reach(/** @type {Element} */ (event.composedPath()[0]), el)),
  );
}
