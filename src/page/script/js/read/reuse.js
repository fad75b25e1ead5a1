// Lets a walk over a large page skip the parts that have not changed, so that a key costs what it changed.
// A snapshot that the caller asks for reuses nothing.

/**
 * @typedef {object} Part
 * @property {string} look what could alter it from outside: its size, its visibility, and what the elements around settled
 * @property {Item[]} items
 * @property {typeof walkedTables} tables
 * @property {number} elements
 */

/** A page this small is walked whole, even where nothing is known to have changed. */
const SMALL_PAGE = 3000;
const SMALLEST_PART = 12;

/** @type {WeakMap<Node, Part>} */
let parts = new WeakMap();
/** Changed since the last walk, with all that is inside them. @type {Set<Node>} */
const restyled = new Set();
/** What each field held. Scripts change that without a mutation. @type {WeakMap<Element, string>} */
const fieldStates = new WeakMap();
/** @type {{page: string, marked: (Element | null)[]}} */
let lastWalk = { page: "", marked: [] };
let insideRestyled = 0;
let shadowRootsMet = 0;

/** Something inside `node` has changed. @param {Node | null} node */
function touch(node) {
  for (let at = node; at; at = at instanceof ShadowRoot ? at.host : parentNodeOf(at)) parts.delete(at);
}

/** `node` itself has changed, which style rules pass on to what is in it and what follows it. @param {Node | null} node */
function restyle(node) {
  if (!(node instanceof Element)) return;
  if (restyled.size > SMALL_PAGE) return forgetParts();
  for (const el of [node, node.nextElementSibling]) if (el) restyled.add(el);
  touch(node);
}

function forgetParts() {
  parts = new WeakMap();
  restyled.clear();
}

/** @param {MutationRecord} record */
function touchBy({ type, target, addedNodes }) {
  if (document.head?.contains(target) || target.nodeName === "STYLE") return forgetParts();
  if (type === "attributes") return restyle(target);
  touch(target);
  for (const node of addedNodes) restyle(node);
}

/** @param {CSSStyleSheet} sheet */
function ruleCount(sheet) {
  try {
    return sheet.cssRules.length;
  } catch {
    return 0; // Another origin's sheet cannot be read.
  }
}

/** Finds the changes that raise no mutation. @param {boolean} mayReuse */
function beginReuse(mayReuse) {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].map(ruleCount);
  const page = JSON.stringify([route, innerWidth, innerHeight, sheets]);
  const marked = [topModal(), focusedElement(), hoveredElement()];
  const isFresh = !mayReuse || page !== lastWalk.page || marked[0] !== lastWalk.marked[0];
  if (isFresh) forgetParts();
  for (const el of [...marked, ...lastWalk.marked]) touch(el);
  lastWalk = { page, marked };
  for (const field of document.querySelectorAll("input,select,textarea")) {
    const { value, checked, indeterminate, selectedOptions } = /** @type {any} */ (field);
    const state = `${checked}${indeterminate}${selectedOptions?.length}${value}`;
    if (fieldStates.get(field) !== state) (isToggleInput(field) ? restyle : touch)(field);
    fieldStates.set(field, state);
  }
  return !isFresh;
}

/** @param {Element} el @param {Context} context */
const lookOf = (el, { muted, inControl, cursor, list }) =>
  `${el.scrollWidth} ${el.scrollHeight} ${styleOf(el).visibility} ${muted} ${inControl} ${cursor} ${!!list}`;

/** The elements around go on to change the items that they are given. @param {Item[]} items */
const copiesOf = (items) => items.map((item) => ({ ...item }));

/** @param {Item[]} items */
function markAsWalked(items) {
  for (const item of items) {
    const known = item.id && knownById.get(item.id);
    if (known) known.lastWalk = walkNumber;
    markAsWalked(item.children);
  }
}

/** @param {Element} el @param {Sink} sink @param {Context} context */
function visit(el, sink, context) {
  // Only what has lines of its own can be taken out and put back.
  const isApart = !context.rows && !context.cells && !!el.firstElementChild && !sink.text.trim();
  const part = isApart && !insideRestyled && !restyled.has(el) ? parts.get(el) : undefined;
  if (part && part.look === lookOf(el, context)) {
    for (const item of copiesOf(part.items)) sink.items.push(item);
    markAsWalked(part.items);
    walkedTables.push(...part.tables);
    walkedElements += part.elements;
    return;
  }
  const [first, tables, elements, roots] = [sink.items.length, walkedTables.length, walkedElements, shadowRootsMet];
  const depth = Number(restyled.size > 0 && restyled.has(el));
  insideRestyled += depth;
  visitAnew(el, sink, context);
  insideRestyled -= depth;
  const count = walkedElements - elements;
  // The fields in a shadow root are not watched.
  if (isApart && count >= SMALLEST_PART && !sink.text.trim() && roots === shadowRootsMet && el.scrollHeight)
    parts.set(el, {
      look: lookOf(el, context),
      items: copiesOf(sink.items.slice(first)),
      tables: walkedTables.slice(tables),
      elements: count,
    });
  else if (el.firstElementChild) parts.delete(el);
}
