// A page that scrolls in a pane of its own would print only what that pane shows.

import { ancestorsOf, ownText, queryAll, rootOf, styleOf } from "../facts/dom.js";
import { floats } from "../facts/geometry.js";
import { mainPane } from "../model/scroller.js";
import { lookAfresh } from "../watch/look.js";
import { running } from "../watch/operations.js";

const UNFOLDED = "height:auto;max-height:none;overflow:visible;flex-shrink:0;contain:none";
const IN_FLOW = "position:relative;inset:auto";
const MAX_WRAPPERS = 50;
/** In pixels. A pane with less to scroll loses no line. */
const MIN_LOSS = 30;

/** Whether it shows a part of itself, or of a document that cannot be looked into. @param {Element} el */
function isCutShort(el) {
  if (el instanceof HTMLIFrameElement) {
    const inner = el.contentDocument?.documentElement;
    return inner ? inner.scrollHeight > el.clientHeight + MIN_LOSS : el.clientHeight > innerHeight / 2;
  }
  return (
    !el.matches("html,body,select") &&
    el.clientHeight > 0 &&
    el.scrollHeight > el.clientHeight + MIN_LOSS &&
    /auto|scroll/.test(styleOf(el).overflowY)
  );
}

/** False where something stays cut short. The rules hold in print alone, so the page on the screen does not move. */
export function unfoldMainPane() {
  const pane = mainPane();
  const boxes = pane ? [pane, ...ancestorsOf(pane, MAX_WRAPPERS)] : [];
  const ruleFor = (/** @type {Element} */ el, /** @type {number} */ at) =>
    `[data-unfolded="${at}"]{${`${UNFOLDED};${floats(el) ? IN_FLOW : ""};`.replace(/;+/g, "!important;")}}`;
  const sheet = new CSSStyleSheet({ media: "print" });
  sheet.replaceSync(boxes.map(ruleFor).join(""));
  const roots = [...new Set(boxes.map(rootOf))];
  boxes.forEach((el, at) => el.setAttribute("data-unfolded", String(at)));
  for (const root of roots) root.adoptedStyleSheets.push(sheet);
  running.foldBack = () => {
    for (const el of boxes) el.removeAttribute("data-unfolded");
    for (const root of roots) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  };
  lookAfresh();
  const isVirtual = !!pane && drawsOnlyItsView(pane);
  return !isVirtual && !queryAll("*").some((el) => el !== pane && isCutShort(el));
}

/** Whether its text fills much less than its height, as that of a virtual list does. @param {Element} pane */
function drawsOnlyItsView(pane) {
  const holders = [...pane.querySelectorAll("*")].filter((el) => ownText(el) || el.matches("img,canvas,svg"));
  const boxes = holders.map((el) => el.getBoundingClientRect()).filter(({ height }) => height);
  const extent =
    boxes.reduce((most, box) => Math.max(most, box.bottom), -Infinity) -
    boxes.reduce((least, box) => Math.min(least, box.top), Infinity);
  return boxes.length > 0 && pane.scrollHeight - extent > pane.clientHeight;
}

export function foldMainPane() {
  running.foldBack?.();
  running.foldBack = null;
}
