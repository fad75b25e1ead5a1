// Whether a page is still at work.

import { FIELDS } from "../facts/kinds.js";
import { hasWords } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { isSeen } from "../facts/visible.js";
import { GOES_ON, LOADING_SELECTOR, LOADING_TEXT } from "../facts/vocabulary.js";
import { changes, takeMutations } from "../watch/mutations.js";
import { mayHaveTimers } from "../watch/timers.js";

/** A page is at rest once nothing but its tickers has changed for this long. */
const QUIET_MS = 300;
/** A page that has set timers may go on drawing itself for this long after it began to load. */
const STARTING_MS = 2000;
const MAX_SIGNS = 200;

/** A class alone may be left on what has long been loaded, so a sign must move, or have nothing else to show. @param {Element} el */
function isSignOfLoading(el) {
  if (!isSeen(el)) return false;
  if (el.ariaBusy === "true" || el.role === "progressbar") return true;
  const spins = el
    .getAnimations({ subtree: true })
    .some((each) => each.effect?.getComputedTiming().iterations === Infinity);
  return spins && !hasWords(lineOf(el).replace(LOADING_TEXT, ""));
}

/** The spinners and the words "Loading…" that are on show. @param {Element} root */
export function signsOfLoading(root) {
  const signs = [...root.querySelectorAll(LOADING_SELECTOR)].slice(0, MAX_SIGNS).filter(isSignOfLoading);
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; signs.length < MAX_SIGNS && (node = texts.nextNode());) {
    const text = node.nodeValue?.trim() ?? "";
    // Dots alone also stand for the page numbers that a pager leaves out, and "Loading bay" is a place.
    const saysSo = LOADING_TEXT.test(text) && hasWords(text) && (GOES_ON.test(text) || !text.includes(" "));
    if (saysSo && node.parentElement && isSeen(node.parentElement)) signs.push(node.parentElement);
  }
  return signs;
}

export function isAtRest() {
  takeMutations();
  const now = performance.now();
  if (document.readyState !== "complete" || now - changes.lastNewsAt < QUIET_MS) return false;
  return !(now < STARTING_MS && mayHaveTimers()) && !signsOfLoading(document.documentElement).length;
}

/** A page with less text than this has not drawn its content yet. */
const BARE_PAGE_CHARS = 20;
/** A bare page with scripts may be filled for this long after it began to load. */
const BARE_PAGE_MS = 10_000;

/** Whether a page that shows little is going to show more. */
export function isStarting() {
  if (document.readyState === "loading" || !document.body) return true;
  const isBare =
    document.body.innerText.trim().length < BARE_PAGE_CHARS &&
    !document.querySelector(`${FIELDS},button,a[href],iframe,canvas,img`);
  const mayDraw =
    document.scripts.length > 0 && (document.readyState !== "complete" || performance.now() < BARE_PAGE_MS);
  return (isBare && mayDraw) || signsOfLoading(document.documentElement).length > 0;
}
