// Reads a page as text: when that has settled, and what of it is drawn.

const SUBSTANTIAL_TEXT = 400;
const TEXT_QUIET_MS = 500;
const MAX_COPY_DEPTH = 250;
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
async function textSettles({ budgetMs }) {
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
    // A clock or a counter changes a few characters, and is not content arriving.
    if (changes.version !== seen && Math.abs(proseLength() - before) > 8) return false;
    await nextFrame();
  }
  return true;
}

/** @param {string} text */
const escapeHtml = (text) => text.replace(/[&<"]/g, (c) => `&#${c.charCodeAt(0)};`);

/** An answer that a click would unfold is text of the page; a menu is not. @param {Element} el */
function isFolded(el) {
  if (el.closest("nav,header,footer,dialog,form,[role=menu],[role=dialog],[role=listbox]")) return false;
  const opener =
    el.id &&
    document.querySelector(`[aria-expanded=false][aria-controls~="${CSS.escape(el.id)}"]:not([aria-haspopup])`);
  const isNamedSo = /accordion|faq|spoiler|answer|(?:^|\s)collapse(?:$|\s)/i.test(
    `${classOf(el)} ${classOf(el.parentElement ?? el)}`,
  );
  const isMenu = el.querySelectorAll("a").length * 40 > (el.textContent ?? "").length;
  return (
    el.getAttribute("hidden") === "until-found" ||
    ((!!opener || isNamedSo) && !isMenu && !el.querySelector("input,textarea"))
  );
}

/** Highlighters make code of any element, and a question may be the button that unfolds its answer. @param {Element} el @param {CSSStyleDeclaration | null} style */
function tagAsDrawn(el, style) {
  const isCode = (/** @type {CSSStyleDeclaration} */ drawn) =>
    drawn.whiteSpaceCollapse !== "collapse" && /mono|courier|consolas/i.test(drawn.fontFamily);
  if (el.matches("button[aria-expanded]:not([aria-haspopup])") && /[?？]\s*\S?\s*$/.test(el.textContent ?? ""))
    return "div";
  if (style?.display !== "block" || el.localName === "pre" || !isCode(style)) return el.localName;
  return isCode(styleOf(parentOf(el) ?? el)) ? "div" : "pre";
}

/** The drawn page as plain HTML, with shadow roots flattened and hidden parts marked. @param {Element} el @returns {string} */
function copyDrawn(el, depth = 0, hiddenAbove = false) {
  if (el.matches("script[type^='math/tex']"))
    return `<script type="math/tex">${(el.textContent ?? "").replaceAll("</", "< /")}</script>`;
  let tag = el.localName;
  if (UNCOPIED_TAGS.has(tag)) return "";
  if (depth > MAX_COPY_DEPTH) return escapeHtml(el.textContent ?? "");
  // The engine puts another site's document in this mark's place. A small frame is an advertisement.
  if (el instanceof HTMLIFrameElement && !el.contentDocument)
    return !hiddenAbove && el.clientWidth * el.clientHeight > innerWidth * innerHeight * 0.2
      ? `<!--frame ${idOf(el)}-->`
      : "";
  if (el instanceof HTMLIFrameElement)
    return el.contentDocument?.body && isVisible(el) ? `<div>${el.contentDocument.body.innerHTML}</div>` : "";
  let attributes = "";
  for (const name of COPIED_ATTRIBUTES) {
    const value = el.getAttribute(name);
    if (value) attributes += ` ${name}="${escapeHtml(shorten(value, 300))}"`;
  }
  if (el instanceof HTMLAnchorElement && el.href) attributes += ` href="${escapeHtml(el.href)}"`;
  const style = hiddenAbove || tag === "html" || tag === "body" ? null : styleOf(el);
  const hidden = !!style && (style.display === "none" || style.visibility === "hidden") && !isFolded(el);
  tag = tagAsDrawn(el, style);
  if (hidden && tag !== "head") attributes += " hidden";
  if (style?.position === "fixed") attributes += " data-fixed";
  let inner = "";
  for (const child of childrenOf(el)) {
    if (child instanceof Text) inner += escapeHtml(child.data);
    else if (child instanceof Element) inner += copyDrawn(child, depth + 1, hiddenAbove || hidden);
  }
  return /^(br|hr|img|meta)$/.test(tag) ? `<${tag}${attributes}>` : `<${tag}${attributes}>${inner}</${tag}>`;
}

/** Scrolls to the end, for content that loads only then. True where the page reacted. */
async function scrollToEnd() {
  const pane = mainScroller(false);
  if (!document.scripts.length || pane.scrollHeight <= pane.clientHeight) return false;
  const [length, timers] = [document.body.textContent?.length, pageTimerCount()];
  const step = Math.max(pane.clientHeight, pane.scrollHeight / 8);
  for (let steps = 0, before = -1; steps < 10 && before !== pane.scrollTop; steps++) {
    before = pane.scrollTop;
    pane.scrollBy({ top: step, behavior: "instant" });
    await nextFrame();
  }
  await nextFrame();
  return length !== document.body.textContent?.length || timers !== pageTimerCount();
}

/** Makes the browser download an address of this document's own site, or a blob of its own. @param {{url: string}} request */
function downloadAddress({ url }) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

function drawnLinks() {
  return queryAll("a[href],area[href]").flatMap((el) => {
    const href = el instanceof HTMLAnchorElement || el instanceof HTMLAreaElement ? el.href : "";
    return href ? [{ href, text: shorten(squeeze(el.textContent ?? "") || nameOf(el, "link"), 300) }] : [];
  });
}

const drawnHtml = () => `<!doctype html>${copyDrawn(document.documentElement)}`;
const pageSource = () => document.documentElement.outerHTML;
const ownOrigin = () => (/^https?:$/.test(location.protocol) ? location.origin : self.origin);
const pageTitle = () => document.title;
const isLoaded = () => document.readyState === "complete";

/** @param {{text: string}} request */
const showsText = ({ text }) => !!document.body && squeeze(visibleText(document.body)).includes(squeeze(text));

/** A field's or editor's whole document, or else the visible text. @param {{id?: number | null, limit: number}} request */
async function readText({ id, limit }) {
  const el = id ? element(id) : (document.body ?? document.documentElement);
  const control = id ? controlAround(el) : null;
  const whole = control && control.kind !== "boxes" ? await wholeValue(control) : null;
  const value = whole ?? (el.matches("input,select") ? shownValue(el) : null);
  const isPartial = whole === null && control?.kind === "drawn";
  return { text: (value ?? (isPartial ? drawnText(control.box) : visibleText(el))).slice(0, limit), isPartial };
}

/** Lines for the fields that hold `text` where their snapshot line does not show it. @param {{text: string}} request */
async function findInValues({ text }) {
  const items = [];
  for (const item of walkedItems.filter((item) => item.id && / (chars=\d+|partial)\b[^"]*$/.test(item.states))) {
    const control = controlAround(item.el);
    const whole = (control && (await wholeValue(control))) ?? "";
    const at = whole.toLowerCase().indexOf(text.toLowerCase());
    if (at >= 0)
      items.push({
        ...item,
        children: [],
        states: ` value=${quote(excerpt(whole, at, at + text.length))} chars=${whole.length}`,
      });
  }
  return encodeLines(items).join("\n");
}
