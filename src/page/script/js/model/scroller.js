// Which pane scrolls.

import { closest, queryAll, styleOf } from "../facts/dom.js";
import { canScroll } from "../facts/geometry.js";

/** A main pane takes at least these shares of the viewport. */
const MAIN_PANE = { height: 1 / 2, width: 1 / 3 };

/** @param {Element[]} panes @returns {Element | undefined} */
const largest = (panes) => panes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];

/** The document, or in an app that keeps it still, the largest pane that scrolls. @param {boolean} sideways */
export function mainScroller(sideways) {
  const page = document.scrollingElement ?? document.documentElement;
  if (canScroll(page, sideways)) return page;
  const panes = queryAll("*").filter((el) => canScroll(el, sideways) && /auto|scroll/.test(styleOf(el).overflow));
  return largest(panes) ?? page;
}

/** The pane that scrolling over `el` would move: itself, the largest one in it, or the one around it. @param {Element | null} el @param {boolean} sideways */
export function scrollerFor(el, sideways) {
  const inner =
    el && !canScroll(el, sideways)
      ? [...el.querySelectorAll("*")].filter(
          (part) => canScroll(part, sideways) && /auto|scroll/.test(styleOf(part).overflow),
        )
      : [];
  return largest(inner) ?? closest(el, (at) => canScroll(at, sideways)) ?? mainScroller(sideways);
}

/** The large pane that scrolls inside the page. */
export function mainPane() {
  const panes = queryAll("*").filter(
    (el) =>
      el !== document.scrollingElement &&
      el.clientHeight > innerHeight * MAIN_PANE.height &&
      el.clientWidth > innerWidth * MAIN_PANE.width,
  );
  return largest(panes.filter((el) => canScroll(el, false) && /auto|scroll/.test(styleOf(el).overflowY)));
}

/** How many pixels that pane holds beyond its box, which no picture of the page takes in. */
export function hiddenInMainPane() {
  const pane = mainPane();
  return pane ? pane.scrollHeight - pane.clientHeight : 0;
}
