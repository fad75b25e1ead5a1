// Reads a page for `fetch_text`: when its text has settled, and what of it is drawn.

import { childrenOf, classOf, parentOf, queryAll, styleOf } from "../facts/dom.js";
import { escapeHtml, shorten, squeeze, words } from "../facts/strings.js";
import { hasBox } from "../facts/visible.js";
import { CODE_FONT, FOLDED_CLASS } from "../facts/vocabulary.js";
import { idOf } from "../model/identity.js";
import { nameOf } from "../model/label.js";
import { mainScroller } from "../model/scroller.js";
import { changes } from "../watch/mutations.js";
import { pageFrameCount, pageTimerCount } from "../watch/timers.js";
import { nextChange, nextFrame, nextTask } from "../watch/waiting.js";

const SUBSTANTIAL_TEXT = 400;

const TEXT_QUIET_MS = 500;

const MAX_COPY_DEPTH = 250;

/** A clock or a counter changes no more characters than this, and is not content arriving. */
const TICKING_CHARS = 8;
/** Hidden text with a link for fewer characters than this is a menu. */
const CHARS_PER_MENU_LINK = 40;
/** A frame that covers less of the viewport is an advertisement. */
const ARTICLE_FRAME_SHARE = 0.2;
/** A smaller picture is no body of a page. */
const LARGE_PICTURE_PX = 300;
const MAX_COPIED_VALUE = 300;
/** A page is scrolled to its end in about this many steps, and a few more where it grows meanwhile. */
const SCROLL_STEPS = 8;
const MAX_SCROLL_STEPS = 10;

const COPIED_ATTRIBUTES = [
  "id",
  "class",
  "role",
  "itemprop",
  "alt",
  "colspan",
  "rowspan",
  "rel",
  "alttext",
  "encoding",
  "start",
  "name",
  "property",
  "content",
];

const UNCOPIED_TAGS = words(
  "script style noscript template svg canvas video audio object embed link select textarea input",
);

function proseLength() {
  const length = (/** @type {Element} */ el) => (el instanceof HTMLElement ? el.innerText.length : 0);
  return document.body
    ? [...document.body.querySelectorAll("a")].reduce((sum, link) => sum - length(link), length(document.body))
    : 0;
}

/** Waits for the text to change. A page that set no timer has nothing left to change it. @param {{budgetMs: number}} request @returns {Promise<boolean>} true where it did not */
export async function textSettles({ budgetMs }) {
  await nextTask();
  if (pageFrameCount()) await nextFrame();
  const refreshes = /^\s*[0-2]\b/.test(
    document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? "",
  );
  if (!pageTimerCount() && !refreshes) return true;
  const before = proseLength();
  const end = performance.now() + Math.min(budgetMs, before < SUBSTANTIAL_TEXT ? budgetMs : TEXT_QUIET_MS);
  while (performance.now() < end) {
    const seen = changes.version;
    await nextChange(end - performance.now());
    if (changes.version !== seen && Math.abs(proseLength() - before) > TICKING_CHARS) return false;
    await nextFrame();
  }
  return true;
}

/** An answer that a click would unfold is text of the page; a menu is not. @param {Element} el */
function isFolded(el) {
  if (el.closest("nav,header,footer,dialog,form,[role=menu],[role=dialog],[role=listbox]")) return false;
  const opener =
    el.id &&
    document.querySelector(`[aria-expanded=false][aria-controls~="${CSS.escape(el.id)}"]:not([aria-haspopup])`);
  const isNamedSo = FOLDED_CLASS.test(`${classOf(el)} ${classOf(el.parentElement ?? el)}`);
  const isMenu = el.querySelectorAll("a").length * CHARS_PER_MENU_LINK > (el.textContent ?? "").length;
  return (
    el.getAttribute("hidden") === "until-found" ||
    ((!!opener || isNamedSo) && !isMenu && !el.querySelector("input,textarea"))
  );
}

/** Highlighters make code of any element, and a question may be the button that unfolds its answer. @param {Element} el @param {CSSStyleDeclaration | null} style */
function tagAsDrawn(el, style) {
  const isCode = (/** @type {CSSStyleDeclaration} */ drawn) =>
    drawn.whiteSpaceCollapse !== "collapse" && CODE_FONT.test(drawn.fontFamily);
  if (el.matches("button[aria-expanded]:not([aria-haspopup])") && /[?？]\s*\S?\s*$/.test(el.textContent ?? ""))
    return "div";
  if (style?.display !== "block" || el.localName === "pre" || !isCode(style)) return el.localName;
  return isCode(styleOf(parentOf(el) ?? el)) ? "div" : "pre";
}

/** @param {HTMLIFrameElement} frame */
const isStillLoading = ({ src, contentDocument }) =>
  /^https?:/.test(src) && (contentDocument?.URL === "about:blank" || !contentDocument?.body?.innerText.trim());

/** Names what a frame shows, since that may be a file. @param {Element} el */
function markOfEmbedded(el) {
  const isFrame = el instanceof HTMLIFrameElement || el instanceof HTMLEmbedElement;
  const address = el instanceof HTMLObjectElement ? el.data : isFrame ? el.src : "";
  if (!/^https?:/.test(address) || !hasBox(el)) return "";
  return `<embed src="${escapeHtml(address)}" type="${escapeHtml(el.getAttribute("type") ?? "")}">`;
}

/** The drawn page as plain HTML, with shadow roots flattened and hidden parts marked. @param {Element} el @returns {string} */
function copyDrawn(el, depth = 0, hiddenAbove = false) {
  if (el.matches("script[type^='math/tex']"))
    return `<script type="math/tex">${(el.textContent ?? "").replaceAll("</", "< /")}</script>`;
  let tag = el.localName;
  if (UNCOPIED_TAGS.has(tag)) return "";
  if (depth > MAX_COPY_DEPTH) return escapeHtml(el.textContent ?? "");
  // The engine puts the document of another site, or one that has not come yet, in this mark's place.
  if (el instanceof HTMLIFrameElement && (!el.contentDocument || isStillLoading(el)))
    return !hiddenAbove && el.clientWidth * el.clientHeight > innerWidth * innerHeight * ARTICLE_FRAME_SHARE
      ? `<!--frame ${idOf(el)}-->`
      : "";
  if (el instanceof HTMLIFrameElement)
    return el.contentDocument?.body && hasBox(el) ? `<div>${el.contentDocument.body.innerHTML}</div>` : "";
  let attributes = "";
  for (const name of COPIED_ATTRIBUTES) {
    const value = el.getAttribute(name);
    if (value) attributes += ` ${name}="${escapeHtml(shorten(value, MAX_COPIED_VALUE))}"`;
  }
  if (el instanceof HTMLAnchorElement && el.href) attributes += ` href="${escapeHtml(el.href)}"`;
  if (el instanceof HTMLImageElement && Math.min(el.width, el.height) >= LARGE_PICTURE_PX) {
    const address = /^https?:/.test(el.currentSrc || el.src) ? ` src="${escapeHtml(el.currentSrc || el.src)}"` : "";
    attributes += `${address} width="${el.width}" height="${el.height}"`;
  }
  const style = hiddenAbove || tag === "html" || tag === "body" ? null : styleOf(el);
  const hidden = !!style && (style.display === "none" || style.visibility === "hidden") && !isFolded(el);
  tag = tagAsDrawn(el, style);
  if (hidden && tag !== "head") attributes += " hidden";
  if (style?.position === "fixed") attributes += " data-fixed";
  let inner = "";
  for (const child of childrenOf(el)) {
    if (child instanceof Text) inner += escapeHtml(child.data);
    else if (child instanceof Element)
      inner += markOfEmbedded(child) + copyDrawn(child, depth + 1, hiddenAbove || hidden);
  }
  return /^(br|hr|img|meta)$/.test(tag) ? `<${tag}${attributes}>` : `<${tag}${attributes}>${inner}</${tag}>`;
}

/** Scrolls to the end, for content that loads only then. True where the page reacted. */
export async function scrollToEnd() {
  const pane = mainScroller(false);
  if (!document.scripts.length || pane.scrollHeight <= pane.clientHeight) return false;
  const length = document.body.textContent?.length;
  const timers = pageTimerCount();
  const step = Math.max(pane.clientHeight, pane.scrollHeight / SCROLL_STEPS);
  for (let steps = 0, before = -1; steps < MAX_SCROLL_STEPS && before !== pane.scrollTop; steps++) {
    before = pane.scrollTop;
    pane.scrollBy({ top: step, behavior: "instant" });
    await nextFrame();
  }
  await nextFrame();
  return length !== document.body.textContent?.length || timers !== pageTimerCount();
}

/** Makes the browser download an address of this document's own site, or a blob of its own. @param {{url: string}} request */
export function downloadAddress({ url }) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

export function drawnLinks() {
  return queryAll("a[href],area[href]").flatMap((el) => {
    const href = el instanceof HTMLAnchorElement || el instanceof HTMLAreaElement ? el.href : "";
    if (!href) return [];
    const [text, title] = [
      squeeze(el.textContent ?? "") || nameOf(el, "link"),
      squeeze(el.getAttribute("title") ?? ""),
    ];
    const isShown = el instanceof HTMLAreaElement || el.checkVisibility({ visibilityProperty: true });
    return [{ href, text: shorten(text, MAX_COPIED_VALUE), title: shorten(title, MAX_COPIED_VALUE), isShown }];
  });
}

/** The PDF that this document shows, as Base64. Null where it is too large. @param {{maxBytes: number}} request */
export async function shownFile({ maxBytes }) {
  const file = await (await fetch(location.href, { cache: "force-cache" })).blob();
  if (file.size > maxBytes) return null;
  const reader = new FileReader();
  await new Promise((resolve) => Object.assign(reader, { onloadend: resolve }).readAsDataURL(file));
  return String(reader.result).replace(/^[^,]*,/, "");
}

export const showsPdf = () => document.contentType === "application/pdf";

export const drawnHtml = () => `<!doctype html>${copyDrawn(document.documentElement)}`;

export const pageSource = () => document.documentElement.outerHTML;

export const ownOrigin = () => (/^https?:$/.test(location.protocol) ? location.origin : self.origin);

export const pageTitle = () => document.title;

export const isLoaded = () => document.readyState === "complete";

export const hasModelContext = () => "modelContext" in document || "modelContext" in navigator;
