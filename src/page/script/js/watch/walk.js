// What the latest walk over the page found, and which of its parts have changed since.

/** @import {Shell} from "../model/list.js" */
/** @import {Structure} from "./look.js" */

/**
 * @typedef {object} Item
 * @property {string} role
 * @property {string} name
 * @property {Element} el
 * @property {number} id 0 for a line without a ref
 * @property {string} states
 * @property {Item[]} children
 * @property {string[]} [aliases] other names by which a target finds it
 * @property {boolean} [isUrgent] it is drawn as an error or a notice
 * @property {string} [calendar] the summary of the calendar that it is a part of
 */

/** @typedef {Required<Omit<Item, "el" | "children" | "aliases">> & {depth: number}} Line an item as the engine gets it */

/**
 * @typedef {object} Part
 * @property {string} look what could alter it from outside: its size, its visibility, and what the elements around settled
 * @property {Item[]} items
 * @property {number} elements
 */

export const walk = {
  /** Counts the walks. */
  number: 0,
  ended: { at: 0, version: -1 },
  /** Its lines, other than text. @type {Item[]} */
  items: [],
  elements: 0,
  /** Counts what was met whose changes cannot be followed, so that the part around it is not kept for reuse. */
  unwatched: 0,
  /** How many restyled elements the walk is now inside of. */
  insideRestyled: 0,
  hasFileInputs: false,
  hoverRules: { triggers: /** @type {Set<Element>} */ (new Set()), revealed: /** @type {Set<Element>} */ (new Set()) },
  /** Each editor's box, and its key catcher. @type {Map<Element, Element>} */
  drawnEditors: new Map(),
  /** @type {Map<Element, Shell>} */
  shells: new Map(),
  /** Kept until the DOM changes, which only a walk can vouch for: it observes every root that it enters. @type {Structure | null} */
  structure: null,
  /** The address, size and style sheets that the page had, and its modal, focused and hovered elements. */
  conditions: { page: "", marked: /** @type {(Element | null)[]} */ ([]) },
  /** What can be put into the next walk as it is. @type {WeakMap<Node, Part>} */
  parts: new WeakMap(),
  /** The lines that the engine was last sent. */
  capture: { lines: /** @type {Line[]} */ ([]), serial: 1, version: -1, walk: 0 },
  /** The new parts of the page, which the engine asks for by number. @type {Node[]} */
  grownParts: [],
};

/** A page this small is walked whole, even where nothing is known to have changed. */
export const SMALL_PAGE = 3000;

/** Changed since the last walk, with all that is inside them. @type {Set<Node>} */
export const restyled = new Set();

/** What each field held. Scripts change that without a mutation. @type {WeakMap<Element, string>} */
export const fieldStates = new WeakMap();

/** A form's fields shadow its properties, so the parent is read through the prototype. @param {Node} node @returns {Node | null} */
const holderOf = (node) => (node instanceof ShadowRoot ? node.host : Reflect.get(Node.prototype, "parentNode", node));

/** @param {Node | null} node */
export function noteChangeInside(node) {
  for (let at = node; at; at = holderOf(at)) walk.parts.delete(at);
}

/** `node` itself has changed, which style rules pass on to what is in it and what follows it. @param {Node | null} node */
export function noteRestyled(node) {
  if (!(node instanceof Element)) return;
  if (restyled.size > SMALL_PAGE) return forgetParts();
  for (const el of [node, node.nextElementSibling]) if (el) restyled.add(el);
  noteChangeInside(node);
}

export function forgetParts() {
  walk.parts = new WeakMap();
  restyled.clear();
}

/** @param {MutationRecord} record */
export function noteChangeOfPart({ type, target, addedNodes }) {
  if (document.head?.contains(target) || target.nodeName === "STYLE") return forgetParts();
  if (type === "attributes") return noteRestyled(target);
  noteChangeInside(target);
  for (const node of addedNodes) noteRestyled(node);
}
