// The page's tree as it is drawn: through slots and shadow roots, closed ones too.

import { usesShadowRoots } from "../watch/mutations.js";
import { recorder } from "../watch/recording.js";
import { closedRoots } from "../watch/shadow-roots.js";
import { squeeze } from "./strings.js";

/** Among more elements than this, nesting is not looked for: it takes quadratic time. */
const MAX_NESTING_CHECKS = 500;

/** A form's fields shadow its properties, so a form is read through the prototype. @param {Node} form @param {string} name */
const unshadowed = (form, name) => Reflect.get(Node.prototype, name, form);

/** @type {(node: Node) => any} */
export const parentNodeOf = (node) =>
  node instanceof HTMLFormElement ? unshadowed(node, "parentNode") : node.parentNode;

/** @type {(node: Node) => any} */
const firstChildOf = (node) => (node instanceof HTMLFormElement ? unshadowed(node, "firstChild") : node.firstChild);

/** @type {(node: Node) => any} */
const nextSiblingOf = (node) => (node instanceof HTMLFormElement ? unshadowed(node, "nextSibling") : node.nextSibling);

const SHADOWABLE =
  "checkVisibility children classList closest contains getAttribute hasAttribute localName matches parentElement querySelector querySelectorAll textContent".split(
    " ",
  );

/** A form whose fields are named like these cannot be asked anything, so it is looked through. @param {Node} node */
export const isShadowedForm = (node) =>
  node instanceof HTMLFormElement && SHADOWABLE.some((name) => Object.hasOwn(node, name));

const STYLE_KEYS = { "": Symbol(), "::before": Symbol(), "::after": Symbol() };

/** The object is live and costly to make, so it is kept on the element, where the page cannot see it. @param {any} el @param {keyof STYLE_KEYS} pseudo @returns {CSSStyleDeclaration} */
export const styleOf = (el, pseudo = "") => (el[STYLE_KEYS[pseudo]] ??= getComputedStyle(el, pseudo));

/** @param {Element} el */
export const classOf = (el) => el.getAttribute("class") ?? "";

/** Our own panel is no part of the page. @param {Element} el */
export const shadowOf = (el) =>
  el instanceof HTMLFormElement || el === recorder.panel?.host ? null : (el.shadowRoot ?? closedRoots.get(el) ?? null);

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  if (isShadowedForm(parent)) return parentOf(parent);
  const slots = shadowOf(parent)?.querySelectorAll("slot");
  return (slots && [...slots].find((slot) => slot.assignedNodes().includes(node))) ?? parent;
}

/** @param {Element} el @returns {Node[]} */
export function childrenOf(el) {
  const assigned = el instanceof HTMLSlotElement ? el.assignedNodes() : [];
  if (assigned.length) return assigned;
  const children = [];
  for (let child = firstChildOf(shadowOf(el) ?? el); child; child = nextSiblingOf(child)) {
    if (isShadowedForm(child)) children.push(...childrenOf(child));
    else children.push(child);
  }
  return children;
}

/**
 * The whole text of an element that has no other content. Reading it spares making an object for each text node,
 * which is what slows a large page down.
 * @param {Element} el @returns {string | null}
 */
export const leafText = (el) =>
  el.firstElementChild || el.localName === "slot" || shadowOf(el) ? null : el.textContent;

/** @param {Element | null} start @param {(el: Element) => unknown} test */
export function closest(start, test) {
  for (let el = start; el; el = parentOf(el)) if (test(el)) return el;
  return null;
}

/** The elements around `el`, nearest first. @param {Element} el @param {number} limit how many at most */
export function ancestorsOf(el, limit) {
  const ancestors = [];
  for (let at = parentOf(el); at && ancestors.length < limit; at = parentOf(at)) ancestors.push(at);
  return ancestors;
}

/** @param {Element | null} inner @param {Element} outer */
export const isInside = (inner, outer) => closest(inner, (el) => el === outer) !== null;

/** Whether `later` comes after `earlier` in the document, or inside it. @param {Element} earlier @param {Element} later */
export const precedes = (earlier, later) =>
  !!(earlier.compareDocumentPosition(later) & Node.DOCUMENT_POSITION_FOLLOWING);

/** @param {Element} el */
export const rootOf = (el) => /** @type {Document | ShadowRoot} */ (el.getRootNode());

/** Those that hold none of the others. @param {Element[]} found */
export const innermost = (found) =>
  [...new Set(found)].filter(
    (el) => found.length > MAX_NESTING_CHECKS || !found.some((other) => other !== el && el.contains(other)),
  );

/** @param {Document | ShadowRoot | Element} root @returns {(Document | ShadowRoot | Element)[]} */
export function allRoots(root = document) {
  const roots = [root];
  for (const el of root.querySelectorAll("*")) {
    const shadow = shadowOf(el);
    if (shadow) roots.push(...allRoots(shadow));
  }
  return roots;
}

/** @param {Element} el */
export const childElementsOf = (el) => childrenOf(el).filter((child) => child instanceof Element);

/** All that is drawn inside `el`, through slots and shadow roots. @param {Element} el @returns {Element[]} */
export function elementsIn(el) {
  if (!usesShadowRoots()) return [...el.querySelectorAll("*")];
  return childElementsOf(el).flatMap((child) => [child, ...elementsIn(child)]);
}

/** @param {Element} el @param {string} selector */
export const queryIn = (el, selector) =>
  usesShadowRoots() ? elementsIn(el).filter((inner) => inner.matches(selector)) : [...el.querySelectorAll(selector)];

/** @param {Element} el @param {string} selector */
export const closestMatch = (el, selector) => closest(el, (at) => at.matches(selector));

/** All of its text, drawn or not. @param {Element} el @returns {string} */
export function flatText(el) {
  if (!usesShadowRoots()) return el.textContent ?? "";
  const textOf = (/** @type {Node} */ child) =>
    child instanceof Element
      ? child.localName === "style"
        ? ""
        : flatText(child)
      : child instanceof Text
        ? child.data
        : "";
  return childrenOf(el).map(textOf).join("");
}

/** @param {string} selector */
export const queryAll = (selector) =>
  allRoots()
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((el) => !isShadowedForm(el));

/** @param {(root: Document | ShadowRoot) => Element | null | undefined} pick */
function descend(pick) {
  let el = pick(document) ?? null;
  for (let shadow; el && (shadow = shadowOf(el));) {
    const inner = pick(shadow);
    if (!inner || inner.getRootNode() !== shadow) break;
    el = inner;
  }
  return el;
}

export const focusedElement = () => descend((root) => root.activeElement);

/** In a page without a doctype, `:hover` by itself matches only links. */
export const HOVERED = ":hover:nth-child(n)";

export const hoveredElement = () => descend((root) => [...root.querySelectorAll(HOVERED)].at(-1));

/** @param {number} x @param {number} y */
export const elementAt = (x, y) => descend((root) => root.elementFromPoint(x, y));

/** @param {Element} el */
export function hasFocus(el) {
  const holder = focusedElement();
  return isInside(holder, el) || (holder instanceof HTMLElement && holder.isContentEditable && isInside(el, holder));
}

/** @param {Element} el */
export const neighboursOf = (el) =>
  /** @type {Element[]} */ (
    [el.previousElementSibling, el.nextElementSibling].filter((other) => other?.localName === el.localName)
  );

/** @param {Element} el */
export const ownText = (el) =>
  squeeze(
    childrenOf(el)
      .map((child) => (child instanceof Text ? child.data : ""))
      .join(""),
  );

/** @param {Element} el */
export function selectionIn(el) {
  const root = /** @type {any} */ (el.getRootNode());
  /** @type {Selection | null} */ const selection = root.getSelection?.() ?? getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
  return range && el.contains(range.startContainer) && el.contains(range.endContainer) ? range : null;
}
