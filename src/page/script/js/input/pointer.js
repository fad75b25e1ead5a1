// Finds a point at which the pointer really reaches an element.

/** @typedef {{x: number, y: number}} Point */

const SAMPLES = [0.5, 0.25, 0.75, 0.08, 0.92];
const NESTED_CONTROLS =
  "a[href],button,input,select,textarea,summary,[role=button],[role=link],[role=checkbox],[role=option],[role=menuitem],[role=tab],[role=treeitem],[onclick]";
/** After this long a target that never rests is clicked on the move; the guard catches a miss. */
const MOTION_PATIENCE_MS = 1200;

/** What a person would point at to use `el`, best first. @param {Element} el */
function surfacesOf(el) {
  const surfaces = [el];
  if (isToggleInput(el)) surfaces.push(...labelsOf(el), ...[drawingOf(el) ?? []].flat());
  else if (isFileInput(el)) surfaces.push(...labelsOf(el));
  // A floating label lies over its field.
  else if (el.matches("input,textarea"))
    surfaces.push(
      ...labelsOf(el).filter(
        (label) => !label.contains(el) && overlap(label.getBoundingClientRect(), el.getBoundingClientRect()),
      ),
    );
  // A custom select draws its value over its input.
  const shell = el.matches("select") ? null : shellAround(el);
  if (shell && shell.box !== el) surfaces.push(shell.box);
  const host = el.parentElement?.closest("button,a[href]");
  if (host && styleOf(el).pointerEvents === "none") surfaces.push(host);
  return surfaces;
}

/** @param {Element | null} hit @param {Element} el @returns {"direct" | "nested" | null} */
function reach(hit, el) {
  const surface = surfacesOf(el).find((candidate) => within(hit, candidate));
  if (!surface) return null;
  const control = closest(hit, (at) => at === surface || at === el || at.matches(NESTED_CONTROLS));
  if (control === surface || control === el || (control && control === shellAround(el)?.control)) return "direct";
  return surface === el ? "nested" : null;
}

/** @param {Element} el @returns {Element[]} the boxes around it that cut off and scroll their content, innermost first */
function clippersOf(el) {
  const clippers = [];
  for (let at = parentOf(el); at && at !== document.documentElement; at = parentOf(at)) {
    if (styleOf(at).overflow !== "visible" && (at.scrollHeight > at.clientHeight || at.scrollWidth > at.clientWidth))
      clippers.push(at);
  }
  return clippers;
}

/** @param {DOMRect} a @param {DOMRect} b */
function overlap(a, b) {
  const [x, y] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const [width, height] = [Math.min(a.right, b.right) - x, Math.min(a.bottom, b.bottom) - y];
  return width >= 1 && height >= 1 ? new DOMRect(x, y, width, height) : null;
}

/** @param {Element} el @returns {Generator<Point>} */
function* pointsOn(el) {
  const viewport = new DOMRect(0, 0, innerWidth, innerHeight);
  for (const surface of surfacesOf(el)) {
    const clips = clippersOf(surface).map((clipper) => clipper.getBoundingClientRect());
    for (const box of boxesOf(surface).slice(0, 8)) {
      const inView = overlap(box, viewport);
      if (!inView) continue;
      const area = clips.reduce((part, clip) => overlap(part, clip) ?? part, inView);
      for (const down of SAMPLES)
        for (const across of SAMPLES) yield { x: area.x + area.width * across, y: area.y + area.height * down };
    }
  }
}

/** @param {Element} el @param {number} skip how many good points to pass over @returns {{point?: Point, cover?: Element}} */
function probe(el, skip = 0) {
  let cover, direct, nested;
  for (const point of pointsOn(el)) {
    const hit = elementAt(point.x, point.y);
    const how = reach(hit, el);
    if (how === "direct") direct = point;
    else if (how) nested ??= point;
    else cover ??= hit ?? undefined;
    if (how === "direct" && skip-- <= 0) break;
  }
  // A row is not clicked through one of its buttons, but a wrapper is through its only one.
  return { point: direct ?? (el.querySelectorAll(NESTED_CONTROLS).length <= 1 ? nested : undefined), cover };
}

/** Ways to scroll, until one clears the sticky bars. @param {Element} surface @returns {(() => void)[]} */
function alignments(surface) {
  if (surface instanceof HTMLAreaElement) surface = imageOf(surface) ?? surface;
  const anchor = surface.getClientRects().length
    ? surface
    : (surface.firstElementChild ?? parentOf(surface) ?? surface);
  const align = (/** @type {ScrollLogicalPosition} */ block) =>
    anchor.scrollIntoView({ block, inline: block === "center" ? block : "nearest", behavior: "instant" });
  /** A bar may be in any of the scrollers around it. @param {Element | null} scroller */
  const offCentre = (scroller) =>
    [-0.2, 0.2, -0.35, 0.35, -0.275, 0.275].map((share) => () => {
      align("center");
      (scroller ?? window).scrollBy({ top: share * (scroller?.clientHeight ?? innerHeight), behavior: "instant" });
    });
  return [
    () => align("center"),
    () => align("end"),
    () => align("start"),
    ...[...clippersOf(anchor).slice(0, 3), null].flatMap(offCentre),
  ];
}

/** @param {Element} el */
const positionOf = (el) => JSON.stringify(surfacesOf(el).flatMap(boxesOf)[0]);

/** @param {Element} el */
async function isMoving(el) {
  const animated = closest(el, (at) => at.getAnimations().some(movesThings));
  takeMutations();
  if (!animated && performance.now() - changes.lastAt > 40) return false;
  const before = positionOf(el);
  await nextFrame();
  if (animated && positionOf(el) === before) await nextFrame();
  return positionOf(el) !== before;
}

/** @param {Element} el */
function requireUsable(el, evenDisabled = false) {
  if (!surfacesOf(el).some(isVisible)) throw notYet(`${describe(el)} is hidden`);
  if (!evenDisabled && isDisabled(el)) throw notYet(`${describe(el)} is disabled`);
}

/** A cover is named by its outermost positioned box: the banner, not a word in it. @param {Element} cover @param {Element} el */
function describeCover(cover, el) {
  if (within(el, cover)) return `${describe(el)} takes no pointer events; ${describe(cover)} gets them`;
  const layer = closest(cover, (at) => !within(el, at) && /fixed|absolute|sticky/.test(styleOf(at).position));
  return `${describe(el)} is covered by ${describe(layer ?? cover)}`;
}

/** Rings the element with an animation, which leaves the DOM as it is. @param {Element} el */
function ring(el) {
  const look = { outline: "3px solid #0a84ff", outlineOffset: "2px" };
  const animation = (surfacesOf(el).find(isVisible) ?? el).animate([look, look], 1);
  // A running animation would have the page drawn again for every frame.
  animation.pause();
  ownTimer(() => animation.cancel(), 700);
}

/** @param {{id: number, attempt: number, waitedMs: number, intent: "click" | "grab" | "point", highlight: boolean}} request */
async function aim({ id, attempt, waitedMs, intent, highlight }) {
  let el = element(id);
  const step = (/** @type {string} */ kind, /** @type {Point} */ point) => ({
    step: kind,
    ...point,
    width: innerWidth,
    height: innerHeight,
    description: describe(el),
    isButton: isButton(el),
  });
  const select = el instanceof HTMLOptionElement && !isVisible(el) ? el.closest("select") : null;
  if (select) {
    if (intent !== "click") throw wrongKind(el, "something to point at", "Use select on its list.");
    chooseOnClick(select, /** @type {HTMLOptionElement} */ (el));
    return step("chosen", { x: 0, y: 0 });
  }
  const row = surfacesOf(el).some((surface) => isVisible(surface) && !isParked(surface)) ? null : rowThatReveals(el);
  if (row && !row.matches(HOVERED)) {
    if (!probe(row).point) alignments(row)[0]();
    const point = probe(row).point ?? pointsOn(row).next().value;
    if (point) return step("hover", point);
  }
  requireUsable(el, intent === "point");
  const moves = alignments(surfacesOf(el).find(isVisible) ?? el);
  const framed = window !== top;
  // Only the enclosing frames know whether this one is in view, so each attempt shows it another way.
  if (framed && attempt > 0) moves[(attempt - 1) % moves.length]();
  let scrolled = framed && attempt > 0;
  for (const move of moves) {
    if (probe(el).point) break;
    move();
    scrolled = true;
  }
  if (scrolled) await nextFrame();
  if (waitedMs < MOTION_PATIENCE_MS && (await isMoving(el))) throw notYet(`${describe(el)} is still moving`);
  el = element(id);
  // Each round of those ways tries another point. Steps of four go to the far right, then the far left.
  const round = framed && attempt > 0 ? Math.floor((attempt - 1) / moves.length) : 0;
  const { point, cover } = probe(el, (round * 4) % SAMPLES.length ** 2);
  if (!point) {
    moves[0]();
    const named = probe(el).cover ?? cover;
    if (named) throw refuseCovered(named, el);
    throw notYet(`${describe(el)} cannot be scrolled into view, or is filled by other controls`);
  }
  if (intent === "click" && !framed) watchPress(id, highlight);
  else if (highlight) ring(el);
  return step("ready", point);
}

let drag = { dropped: false, moves: 0 };

function expectDrop() {
  takeMutations();
  drag = { dropped: false, moves: changes.moves };
  startGuard(["drop"], () => (drag.dropped = true));
}

/** Sortable lists move their rows while being dragged over, and never take a drop. */
async function dropLanded() {
  if (!drag.dropped) await nextFrame();
  return drag.dropped || changes.moves !== drag.moves;
}

/** Where a drag ends. The dragged thing may hide the place, so nothing is hit-tested. @param {{id: number}} request */
async function aimDrop({ id }) {
  const el = knownById.get(id)?.el.deref();
  if (!el?.isConnected)
    throw new Refusal("stale_ref", "The drop target left the page during the drag. Take a new snapshot.");
  const box = el.getBoundingClientRect();
  const inView = [
    new DOMRect(0, 0, innerWidth, innerHeight),
    ...clippersOf(el).map((clipper) => clipper.getBoundingClientRect()),
  ].every((clip) => overlap(box, clip));
  if (!inView) {
    alignments(el)[0]();
    await nextFrame();
  }
  const point = pointsOn(el).next().value;
  if (!point) throw new Refusal("not_actionable", `${describe(el)} cannot be scrolled into view.`);
  return { step: "ready", ...point, width: innerWidth, height: innerHeight, description: describe(el) };
}

/** @param {{at: Point}} request */
function describePoint({ at }) {
  const { x, y } = at;
  beginAction();
  const hit = elementAt(x, y);
  if (!hit)
    throw new Refusal("invalid_argument", `x, y: (${x}, ${y}) is outside the ${innerWidth}×${innerHeight} viewport.`);
  const el = closest(hit, (outer) => CONTROL_ROLES.has(roleOf(outer))) ?? hit;
  if (isDisabled(el)) throw notYet(`${describe(el)} is disabled`);
  return { description: describe(el), isButton: isButton(hit) };
}
