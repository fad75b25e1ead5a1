// The page as it is drawn: through slots and shadow roots, closed ones too.

/** Why a step cannot be done. A transient refusal is tried again until the time runs out. */
class Refusal {
  /** @param {string} code @param {string} error @param {{transient?: boolean, tried?: object[]}} [more] */
  constructor(code, error, more) {
    this.refusal = { code, error, ...more };
  }
}

/** @param {string} reason */
const notYet = (reason) => new Refusal("not_actionable", reason, { transient: true });

/** @type {WeakMap<Node, ShadowRoot>} */
const closedRoots = new WeakMap();

/** A form's fields shadow its properties, so a form is read through the prototype. @param {Node} form @param {string} name */
const unshadowed = (form, name) => Reflect.get(Node.prototype, name, form);
/** @type {(node: Node) => any} */
const parentNodeOf = (node) => (node instanceof HTMLFormElement ? unshadowed(node, "parentNode") : node.parentNode);
/** @type {(node: Node) => any} */
const firstChildOf = (node) => (node instanceof HTMLFormElement ? unshadowed(node, "firstChild") : node.firstChild);
/** @type {(node: Node) => any} */
const nextSiblingOf = (node) => (node instanceof HTMLFormElement ? unshadowed(node, "nextSibling") : node.nextSibling);

const SHADOWABLE =
  "checkVisibility children classList closest contains getAttribute hasAttribute localName matches parentElement querySelector querySelectorAll textContent".split(
    " ",
  );

/** A form whose fields are named like these cannot be asked anything, so it is looked through. @param {Node} node */
const isShadowedForm = (node) =>
  node instanceof HTMLFormElement && SHADOWABLE.some((name) => Object.hasOwn(node, name));

const STYLE_KEYS = { "": Symbol(), "::before": Symbol(), "::after": Symbol() };

/** The object is live and costly to make, so it is kept on the element, where the page cannot see it. @param {any} el @param {keyof STYLE_KEYS} pseudo @returns {CSSStyleDeclaration} */
const styleOf = (el, pseudo = "") => (el[STYLE_KEYS[pseudo]] ??= getComputedStyle(el, pseudo));

/** @param {Element} el */
const shadowOf = (el) => (el instanceof HTMLFormElement ? null : (el.shadowRoot ?? closedRoots.get(el) ?? null));

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  if (isShadowedForm(parent)) return parentOf(parent);
  const slots = shadowOf(parent)?.querySelectorAll("slot");
  return (slots && [...slots].find((slot) => slot.assignedNodes().includes(node))) ?? parent;
}

/** @param {Element} el @returns {Node[]} */
function childrenOf(el) {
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
const leafText = (el) => (el.firstElementChild || el.localName === "slot" || shadowOf(el) ? null : el.textContent);

/** @param {Element | null} start @param {(el: Element) => unknown} test */
function closest(start, test) {
  for (let el = start; el; el = parentOf(el)) if (test(el)) return el;
  return null;
}

/** @param {Element | null} inner @param {Element} outer */
const within = (inner, outer) => closest(inner, (el) => el === outer) !== null;

/** @param {Document | ShadowRoot} root @returns {(Document | ShadowRoot)[]} */
function allRoots(root = document) {
  const roots = [root];
  for (const el of root.querySelectorAll("*")) {
    const shadow = shadowOf(el);
    if (shadow) roots.push(...allRoots(shadow));
  }
  return roots;
}

/** @param {string} selector */
const queryAll = (selector) =>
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

const focusedElement = () => descend((root) => root.activeElement);
/** In a page without a doctype, `:hover` by itself matches only links. */
const HOVERED = ":hover:nth-child(n)";
const hoveredElement = () => descend((root) => [...root.querySelectorAll(HOVERED)].at(-1));
/** @param {number} x @param {number} y */
const elementAt = (x, y) => descend((root) => root.elementFromPoint(x, y));

/** @param {HTMLAreaElement} area */
function imageOf(area) {
  const name = area.closest("map")?.name;
  return [...document.images].find((image) => image.useMap === `#${name}`);
}

/** An area has no box of its own, only coordinates on its image. @param {HTMLAreaElement} area */
function boxesOfArea(area) {
  const image = imageOf(area)?.getClientRects()[0];
  const numbers = area.coords.split(/[\s,;]+/).map(Number);
  if (!image || numbers.length < 3) return image ? [image] : [];
  const along = (/** @type {number} */ axis) =>
    numbers.length === 3
      ? [numbers[axis] - numbers[2], numbers[axis] + numbers[2]]
      : numbers.filter((_, i) => i % 2 === axis);
  const [left, top] = [Math.min(...along(0)), Math.min(...along(1))];
  return [new DOMRect(image.x + left, image.y + top, Math.max(...along(0)) - left, Math.max(...along(1)) - top)];
}

/** @param {Element} el @returns {DOMRect[]} */
function boxesOf(el) {
  if (el instanceof HTMLAreaElement) return boxesOfArea(el);
  const drawn = (/** @type {DOMRectList} */ rects) => [...rects].filter((rect) => rect.width > 0 && rect.height > 0);
  const own = drawn(el.getClientRects());
  if (own.length || styleOf(el).overflow !== "visible") return own;
  // `display: contents`, and parents of floats, are drawn only as their children.
  const range = document.createRange();
  range.selectNodeContents(shadowOf(el) ?? el);
  return drawn(range.getClientRects());
}

/** @param {Element} el */
const isVisible = (el) =>
  boxesOf(el).length > 0 &&
  (el.checkVisibility({ visibilityProperty: true }) ||
    el instanceof HTMLAreaElement ||
    styleOf(el).display === "contents");

/** Whether two boxes touch, or nearly. @param {Element} a @param {Element} b */
function isBeside(a, b, gap = 40) {
  const [one, other] = [a.getBoundingClientRect(), b.getBoundingClientRect()];
  return (
    other.left < one.right + gap &&
    other.right > one.left - gap &&
    other.top < one.bottom + gap &&
    other.bottom > one.top - gap
  );
}

/** @param {Element} el */
const isDisabled = (el) =>
  closest(
    el,
    (at) =>
      at.getAttribute("aria-disabled") === "true" ||
      (at.localName !== "fieldset" && at.matches(":disabled")) ||
      (styleOf(at).cursor === "not-allowed" && looksDisabled(at)),
  ) !== null;

/** @param {Element} el @returns {el is HTMLInputElement} */
const isToggleInput = (el) => el instanceof HTMLInputElement && (el.type === "checkbox" || el.type === "radio");
/** @param {Element | null} el @returns {el is HTMLInputElement} */
const isFileInput = (el) => el instanceof HTMLInputElement && el.type === "file";
/** @param {Element} el */
const isEditable = (el) => el instanceof HTMLElement && el.isContentEditable;

/** @param {string} text */
const squeeze = (text) =>
  text
    .replace(/[\u00ad\u200b]/g, "")
    .replace(/[\s\u0085]+/g, " ")
    .trim();

/** @param {string} text @param {number} limit */
const shorten = (text, limit) =>
  text.length > limit ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, "")}…` : text;

/** A part of a text with a little on either side. @param {string} text @param {number} start @param {number} end */
function excerpt(text, start, end, margin = 60) {
  const [from, to] = [Math.max(0, start - margin), end + margin];
  return `${from ? "…" : ""}${text.slice(from, to).toWellFormed()}${to < text.length ? "…" : ""}`;
}

/** Quotes page text so that it can neither end its line nor reorder it. @param {string} text */
const quote = (text) =>
  JSON.stringify(text.toWellFormed()).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** The text that a person sees in an element, a line for each block. @param {Element} el @returns {string} */
function visibleText(el) {
  if (
    el instanceof HTMLElement &&
    !el.querySelector("slot") &&
    ![el, ...el.querySelectorAll("*")].some(shadowOf) &&
    el.localName !== "slot"
  )
    return el.innerText;
  let text = "";
  for (const child of childrenOf(el)) {
    if (child instanceof Text) text += child.data.replace(/\s+/g, " ");
    if (!(child instanceof Element)) continue;
    const { display } = styleOf(child);
    if (display === "none") continue;
    text += display.startsWith("inline") || display === "contents" ? visibleText(child) : `\n${visibleText(child)}\n`;
  }
  return text.replace(/\s*\n\s*/g, "\n");
}
