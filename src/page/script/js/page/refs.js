// Which element an id stands for, and the ladder that finds a lost element's twin.

/**
 * @typedef {object} Known
 * @property {number} id
 * @property {WeakRef<Element>} el
 * @property {string} role
 * @property {string} name
 * @property {string} selector
 * @property {string[][]} surroundings
 * @property {Route} route where the page was when the caller last saw the element
 * @property {number} firstWalk
 * @property {number} lastWalk
 * @property {boolean} retired the element now stands for something else
 */
/** @typedef {{url: string, heading: string}} Route */

const MAX_LOST_REFS = 20000;
const RESCAN_WAIT_MS = 250;

/** @type {Map<number, Known>} */
const knownById = new Map();
/** @type {WeakMap<Element, Known>} */
const knownByElement = new WeakMap();
let lastId = 0;
let walkNumber = 0;
/** @type {Route} */
let route = { url: "", heading: "" };

const noStructure = () => ({
  /** @type {Map<Element, Row | null>} */ rows: new Map(),
  /** @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */ labels: new Map(),
  /** @type {Map<Element, string>} */ labelsBeside: new Map(),
  /** @type {Map<Node, Map<Element, Shell>>} */ shells: new Map(),
  /** @type {Map<Element, boolean>} */ dataTables: new Map(),
});
/** What has been worked out about the page since `lookAfresh`. */
let structure = noStructure();

function lookAfresh(known = noStructure()) {
  structure = known;
  const heading = document.querySelector("main h1, main h2") ?? document.querySelector("h1, h2");
  route = { url: location.href, heading: heading?.textContent ?? "" };
}

/** @param {Element} el */
function selectorOf(el) {
  const attribute = ["data-testid", "id", "name"].find((name) => el.hasAttribute(name));
  return attribute ? `${attribute}=${el.getAttribute(attribute)}` : "";
}

/** Frameworks reuse elements for other rows and other routes. @param {Known} known @param {Element} el */
function standsForSame(known, el) {
  if (known.retired || !hasSameSurroundings(known.surroundings, el, false)) return false;
  if (known.route.url === route.url) return true;
  const name = nameOf(el, known.role);
  if (name && name !== known.name) return false;
  return (
    known.route.heading === route.heading ||
    known.role === "link" ||
    !!el.closest("nav,header,aside,footer,[role=navigation],[role=tablist]")
  );
}

/** @param {Element} el @param {string} role @param {string} name @returns {number} the element's id */
function remember(el, role, name) {
  let known = knownByElement.get(el);
  if (known && !standsForSame(known, el)) {
    known.retired = true;
    known = undefined;
  }
  if (!known) {
    known = {
      id: ++lastId,
      el: new WeakRef(el),
      role,
      name,
      selector: selectorOf(el),
      surroundings: [],
      route,
      firstWalk: walkNumber,
      lastWalk: 0,
      retired: false,
    };
    knownById.set(known.id, known);
    knownByElement.set(el, known);
  }
  known.role = role;
  known.name = name;
  known.route = route;
  known.surroundings = surroundingsOf(el);
  known.lastWalk = walkNumber;
  return known.id;
}

/** @param {Element} el */
function idOf(el) {
  // A walk knows more of an element than its markup says.
  const known = knownByElement.get(el);
  const role = known?.role ?? (roleOf(el) || "generic");
  return remember(el, role, nameOf(el, role) || (known?.name ?? ""));
}

/** @param {number} present how many refs the latest walk met */
function forgetOldRefs(present) {
  for (const [id, known] of knownById) {
    if (knownById.size <= present + MAX_LOST_REFS) break;
    if (known.retired || !known.el.deref()?.isConnected) knownById.delete(id);
  }
}

/** @param {number} id */
function liveElement(id) {
  lookAfresh();
  const known = knownById.get(id);
  const el = known?.el.deref();
  return known && el?.isConnected && standsForSame(known, el) ? el : null;
}

/** @param {number} id */
function element(id) {
  const el = liveElement(id);
  if (!el) throw new Refusal("stale_ref", "the element keeps being replaced", { transient: true });
  return el;
}

/** "Inbox" may become "Inbox (3)", but "Delete" never "Delete all", nor "Row 1" "Row 12". @param {string} a @param {string} b */
function differsOnlyByCount(a, b) {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  const at = short ? long.indexOf(short) : -1;
  if (at < 0) return false;
  const [before, after] = [long.slice(0, at), long.slice(at + short.length)];
  const splitsNumber = (/\d$/.test(before) && /^\d/.test(short)) || (/\d$/.test(short) && /^[.,]?\d/.test(after));
  return !splitsNumber && withoutNumbers(before + after) === "";
}

/** @param {Known} lost @returns {Known[]} the elements on the page that could be its redrawn self */
function twinsOf(lost) {
  walkPage(false);
  const peers = [...knownById.values()].filter((known) => known !== lost && known.role === lost.role);
  const wasAlongside = (/** @type {Known} */ known) =>
    known.firstWalk <= lost.lastWalk && known.lastWalk >= lost.firstWalk;
  const place = JSON.stringify(lost.surroundings);
  const doubles = peers.filter(
    (known) => wasAlongside(known) && known.name === lost.name && JSON.stringify(known.surroundings) === place,
  );
  // Where only a selector told it from its doubles, only that selector can find it again.
  if (doubles.some((known) => known.selector === lost.selector)) return [];
  const candidates = peers.filter((known) => {
    const el = known.lastWalk === walkNumber && !wasAlongside(known) && known.el.deref();
    return (
      el && (!doubles.length || known.selector === lost.selector) && hasSameSurroundings(lost.surroundings, el, true)
    );
  });
  const lower = lost.name.toLowerCase();
  const formerNeighbours = new Set(peers.filter(wasAlongside).map((known) => known.name));
  /** @type {((name: string) => boolean)[]} */
  const tiers = [
    (name) => name === lost.name,
    (name) => !formerNeighbours.has(name) && name.toLowerCase() === lower,
    (name) => !formerNeighbours.has(name) && differsOnlyByCount(name.toLowerCase(), lower),
  ];
  return tiers.map((matches) => candidates.filter((known) => matches(known.name))).find((found) => found.length) ?? [];
}

/** @param {Known} known */
function isOnTop(known) {
  const el = known.el.deref();
  return !!el && boxesOf(el).some((box) => within(elementAt(box.x + box.width / 2, box.y + box.height / 2), el));
}

/** @param {{id: number, fallback: boolean}} request @returns {Promise<{id: number, recovered?: string}>} */
async function resolveRef({ id, fallback }) {
  if (liveElement(id)) return { id };
  const lost = knownById.get(id);
  /** @type {{step: string, outcome: string}[]} */ const tried = [];
  /** @type {Known[]} */ let twins = [];
  for (const step of ["text_or_selector", "rescan", "rescan", "coordinates"]) {
    if (step === "rescan") await nextChange(RESCAN_WAIT_MS);
    if (!lost || !fallback || lost.route.url !== location.href) {
      const cause =
        lost && lost.route.url !== location.href ? "the page has moved to another URL since" : "its element is gone";
      throw new Refusal("stale_ref", `The ref is stale: ${cause}. Take a new snapshot.`);
    }
    if (liveElement(id)) return { id };
    twins = step === "coordinates" ? twins.filter(isOnTop) : twinsOf(lost);
    const bySelector = twins.filter((twin) => lost.selector && twin.selector === lost.selector);
    if (bySelector.length === 1) twins = bySelector;
    if (twins.length === 1) return { id: twins[0].id, recovered: step };
    tried.push({ step, outcome: twins.length ? `${twins.length} matches` : "no match" });
  }
  throw new Refusal(
    "exhausted_fallback",
    `The ref is stale: its ${lost?.role} ${quote(shorten(lost?.name ?? "", 60))} is gone, and nothing on the page is clearly the same element. Take a new snapshot.`,
    { tried },
  );
}
