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

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

const newPress = (id = 0) => ({
  id,
  seen: false,
  miss: "",
  clicked: false,
  releases: 0,
  mayRunScript: false,
  position: "",
});
let press = newPress();
/** @type {PromiseWithResolvers<boolean>} */
let landing = Promise.withResolvers();

/** Whether the next guarded press lands. It settles inside the first event, before a navigation can take the document away. */
function nextLanding() {
  landing.resolve(false);
  landing = Promise.withResolvers();
  return landing.promise;
}

/** A link's or a form's address may be a script, which runs without any listener. @param {Element} el */
const isFollowed = (el) =>
  el.matches("a,area") ||
  ((el instanceof HTMLButtonElement || el instanceof HTMLInputElement) && !!el.form && /submit|image/.test(el.type));

/** Checks the real press and swallows a miss. With id 0, every press in this frame is one. @param {{id: number, highlight?: boolean, scrolled?: boolean}} request */
function guardPress({ id, highlight, scrolled = false }) {
  beginAction();
  const state = (press = newPress(id));
  // What comes into view may get its listeners only then.
  state.mayRunScript = scrolled;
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
    if (event.type === "pointerup") state.releases++;
    if (state.miss) return swallow(event);
    if (event.type === "click") state.mayRunScript ||= !!closest(hit, isFollowed);
    if (!target || state.clicked || !/click|contextmenu/.test(event.type)) return;
    state.clicked = !!reach(hit, target);
    if (!state.clicked && event.type === "click") swallow(event);
  });
  life.addEventListener("abort", () => tellLanding(false));
}

/** Lifts the guard and tells what became of the press. If asked, adds a capture where the press left no trace. @param {{known: number} | null} [captureRequest] */
function pressVerdict(captureRequest) {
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
    miss: slipped ? "the element moved between press and release" : press.miss,
    capture: captureRequest && press.clicked && !press.mayRunScript && leftNoTrace() ? capture(captureRequest) : null,
  };
}

/** Null until the last release has come. Its click is part of the same task. @param {{releases: number, along?: {known: number} | null}} request */
function verdictIfReleased({ releases, along }) {
  return press.releases >= releases ? pressVerdict(along) : null;
}

/** @param {{id: number}} request @returns {string | null} what the pointer is over, where that is not the element */
function hoverMiss({ id }) {
  const [el, hovered] = [knownById.get(id)?.el.deref(), hoveredElement()];
  // A frame's element is not told of a pointer that is in another process.
  if (el && (reach(hovered, el) || (roleOf(el) === "iframe" && !hovered))) return null;
  return hovered ? describe(hovered) : "";
}

let hoverLanded = false;

/** @param {{id: number}} request */
function guardHover({ id }) {
  beginAction();
  const el = element(id);
  hoverLanded = false;
  startGuard(
    ["pointerover", "pointermove"],
    (event) => (hoverLanded ||= !!reach(/** @type {Element} */ (event.composedPath()[0]), el)),
  );
}
