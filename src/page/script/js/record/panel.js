// The panel that shows a person their row. It is in a closed root, and built without markup or inline styles, which a
// page's policy may forbid.

import { recorder } from "../watch/recording.js";
import { nextFrame } from "../watch/waiting.js";

/** @typedef {{title: string, hint: string, finish: string, copied: string}} PanelWords */
/** @typedef {{words: PanelWords, cells: [string, string][], used: string[]}} PanelContent */
/** @typedef {{host: HTMLElement, root: ShadowRoot, box: HTMLElement, content: PanelContent | null, grip: {x: number, y: number} | null}} Panel */

const STYLE =
  `:host { all: initial !important; position: fixed !important; z-index: 2147483647 !important } @media print { :host { display: none !important } }`.concat(
    `section { position: fixed; right: 12px; bottom: 12px; width: 250px; border: 1px solid #8a94a3; border-radius: 8px; background: #fff; color: #1b2430;`,
    `font: 13px/1.35 system-ui, sans-serif; box-shadow: 0 4px 16px #0004; user-select: none; overflow: hidden }`,
    `header { padding: 7px 10px; background: #1b2430; color: #fff; font-weight: 600; cursor: move } header::before { content: "● "; color: #ff6b6b }`,
    `p { margin: 6px 10px; color: #55606e } ul { margin: 0; padding: 0; max-height: 40vh; overflow: auto }`,
    `li { display: grid; grid-template-columns: 14px 80px 1fr; gap: 4px; padding: 3px 10px; cursor: copy } li:hover { background: #eef2f7 }`,
    `li > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap } i { color: #13803a; font-style: normal } span { color: #55606e }`,
    `button { display: block; width: 230px; margin: 8px 10px 10px; padding: 6px; border: 0; border-radius: 5px; background: #1560d0; color: #fff; font: inherit; cursor: pointer }`,
  );

/** @param {string} tag @param {(Node | string)[]} children */
function make(tag, ...children) {
  const el = document.createElement(tag);
  el.append(...children);
  return el;
}

/** @returns {Panel} */
function newPanel() {
  const [host, box, sheet] = [make("div"), make("section"), new CSSStyleSheet()];
  const root = host.attachShadow({ mode: "closed" });
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  root.append(box);
  host.popover = "manual";
  return { host, root, box, content: null, grip: null };
}

/** @param {PanelContent} content */
export function showPanel(content) {
  const panel = (recorder.panel ??= newPanel());
  // A modal dialog makes all that is outside it inert.
  const parent = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.documentElement;
  if (panel.host.parentNode !== parent) parent.append(panel.host);
  if (panel.host.popover && !panel.host.matches(":popover-open")) panel.host.showPopover();
  if (JSON.stringify(content) === JSON.stringify(panel.content)) return;
  panel.content = content;
  const { words, cells, used } = content;
  const line = (/** @type {[string, string]} */ [column, cell]) =>
    Object.assign(make("li", make("i", used.includes(column) ? "✓" : ""), make("span", column), make("b", cell)), {
      title: `${column}: ${cell}`,
    });
  const scrollTop = panel.root.querySelector("ul")?.scrollTop ?? 0;
  const list = make("ul", ...cells.map(line));
  panel.box.replaceChildren(make("header", words.title), make("p", words.hint), list, make("button", words.finish));
  list.scrollTop = scrollTop;
}

export function removePanel() {
  recorder.panel?.host.remove();
  recorder.panel = null;
}

/** @param {{isHidden: boolean}} request */
export async function hidePanel({ isHidden }) {
  if (recorder.panel) recorder.panel.box.hidden = isHidden;
  await nextFrame();
}

/** The clipboard's own interface is missing on a page that is not served securely. @param {string} text */
function copy(text) {
  const put = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("copy", put, true);
  const isCopied = document.execCommand("copy");
  removeEventListener("copy", put, true);
  return isCopied;
}

/** @param {Panel} panel @param {MouseEvent} event */
function move({ box, grip }, { clientX, clientY }) {
  if (!grip) return;
  const within = (/** @type {number} */ place, /** @type {number} */ room) => `${Math.max(0, Math.min(place, room))}px`;
  box.style.inset = "auto";
  box.style.left = within(clientX - grip.x, innerWidth - box.offsetWidth);
  box.style.top = within(clientY - grip.y, innerHeight - box.offsetHeight);
}

/** Takes a real event that is the panel's, and keeps it from the page. @param {Event} event @param {() => void} finish */
export function takeForPanel(event, finish) {
  const { panel } = recorder;
  if (!panel || (event.target !== panel.host && !panel.grip)) return false;
  event.stopImmediatePropagation();
  if (!(event instanceof MouseEvent)) return true;
  // The field that is being filled in keeps the focus, for a paste.
  if (event.type === "mousedown") event.preventDefault();
  const isByKey = event.type === "click" && !event.detail;
  const part = (
    isByKey ? panel.root.activeElement : panel.root.elementFromPoint(event.clientX, event.clientY)
  )?.closest("header,li,button");
  const { x, y } = panel.box.getBoundingClientRect();
  if (event.type === "pointerdown" && part?.localName === "header")
    panel.grip = { x: event.clientX - x, y: event.clientY - y };
  if (event.type === "pointermove" && event.buttons) move(panel, event);
  else if (/^pointer(up|move)$/.test(event.type)) panel.grip = null;
  if (event.type === "click" && part?.localName === "button") finish();
  if (event.type === "click" && part?.localName === "li" && copy(part.lastChild?.textContent ?? ""))
    panel.root.querySelector("p")?.replaceChildren(`${panel.content?.words.copied}${part.children[1].textContent}`);
  return true;
}
