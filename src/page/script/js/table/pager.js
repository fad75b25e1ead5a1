// Finds the controls that turn a table's pages. Nothing else is ever offered for a press.

import { classOf, closest, innermost, parentOf } from "../facts/dom.js";
import { looksDisabled } from "../facts/enabled.js";
import { isBeside } from "../facts/geometry.js";
import { squeeze } from "../facts/strings.js";
import { hasBox } from "../facts/visible.js";
import { LOAD_MORE, PAGER_CLASS, PAGER_SIGNS, PAGER_WORDS } from "../facts/vocabulary.js";
import { isCurrent } from "../model/chosen.js";
import { tablesOnPage } from "../model/table.js";
import { drawnRows } from "./source.js";

/** @import {Source} from "./source.js" */

const PRESSABLE = "a,button,input[type=button],input[type=submit],li,[role=button],[role=link],[onclick]";

/** @param {Element} el */
const pagerLabels = (el) =>
  [
    el.textContent,
    el.ariaLabel,
    el.getAttribute("title"),
    el.getAttribute("value"),
    el.querySelector("[title],[alt]")?.getAttribute("title"),
    el.querySelector("[alt]")?.getAttribute("alt"),
  ].flatMap((label) => (label ? [squeeze(label)] : []));

/** @param {string} label */
const withoutArrows = (label) => label.replace(/^[\s\p{P}\p{S}\p{Co}]+|[\s\p{P}\p{S}\p{Co}]+$|\s*\(\d+\)$/gu, "");

/** @param {Element} el */
const pageNumberOf = (el) => Number(/^\[?(\d{1,6})\]?$/.exec(squeeze(el.textContent ?? ""))?.[1] ?? 0);

/** What lies around a table, up to the next one, nearest first. @param {Source} source */
function* surroundingsOfTable(source) {
  const others = tablesOnPage().filter(
    ({ root }) =>
      !root.contains(source.root) && !source.root.contains(root) && root.querySelectorAll("tr,[role=row]").length > 2,
  );
  const follows = (/** @type {Element} */ a, /** @type {Element} */ b) =>
    !!(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);
  const isOthers = (/** @type {Element} */ el) =>
    others.some(({ root }) =>
      follows(source.root, root) ? follows(root, el) : follows(root, el) && !follows(source.root, el),
    );
  const rows = drawnRows(source).filter((row) => !row.isHeading && row.cells.filter(Boolean).length > 1);
  const inRows = new Set(rows.map((row) => row.el));
  for (let at = /** @type {Element | null} */ (source.root), up = 0; at && up < 10; at = parentOf(at), up++)
    yield [...at.querySelectorAll(`${PRESSABLE},[aria-current],[class*=cur],[class*=active],strong,b`)].filter(
      (el) => !closest(el, (row) => inRows.has(row)) && hasBox(el) && !isOthers(el),
    );
}

/** @param {Element} el */
const isInPager = (el) =>
  !!closest(
    el,
    (at) =>
      at.getBoundingClientRect().height < 150 &&
      PAGER_CLASS.test(`${classOf(at)} ${at.id} ${at.getAttribute("aria-label") ?? ""}`),
  );

/** @param {Element[]} near @param {"first" | "previous" | "next"} way */
function pagerButton(near, way) {
  const isBesideNumbers = (/** @type {Element} */ el) =>
    near.some((other) => pageNumberOf(other) && isBeside(el, other, 80));
  const stem = way.slice(0, 4);
  const opposite = PAGER_WORDS[way === "next" ? "previous" : "next"];
  const isButton = (/** @type {Element} */ el) => {
    const named = pagerLabels(el)
      .map(withoutArrows)
      .find((label) => PAGER_WORDS[way].test(label));
    // A wizard has a "Next" too, and submits a form with it.
    const isPaired = () =>
      /page \d|\d+ *(?:\/|of) *\d|[页頁]/i.test(el.parentElement?.textContent ?? "") ||
      (!el.closest("form") &&
        near.some(
          (other) =>
            isBeside(el, other, 200) && pagerLabels(other).some((label) => opposite.test(withoutArrows(label))),
        ));
    if (named)
      return (
        /page|页|頁/i.test(named) ||
        pagerLabels(el).some((label) => PAGER_SIGNS[way].test(label)) ||
        el.matches(`[rel~=${stem}]`) ||
        isInPager(el) ||
        isBesideNumbers(el) ||
        isPaired()
      );
    const isMarked =
      new RegExp(`(?:^|[\\s_-])${stem}(?:t|ious)?(?:$|[\\s_-])`, "i").test(classOf(el)) &&
      !/jump|quick|more/i.test(classOf(el)) &&
      !pageNumberOf(el);
    return (isMarked || PAGER_SIGNS[way].test(squeeze(el.textContent ?? ""))) && (isInPager(el) || isBesideNumbers(el));
  };
  return innermost(near.filter((el) => el.matches(PRESSABLE) && isButton(el))).at(-1) ?? null;
}

/** A "Next" that is too doubtful to press, and to overlook. @param {Element} el */
const mayTurnPage = (el) =>
  el.matches(PRESSABLE) &&
  !el.closest("form") &&
  !looksDisabled(el) &&
  pagerLabels(el).some((label) => PAGER_WORDS.next.test(withoutArrows(label)));

/** @param {Source} source */
export function pagerOf(source) {
  let hasLoneNext = false;
  for (const near of surroundingsOfTable(source)) {
    hasLoneNext ||= near.some(mayTurnPage);
    const numbers = near.filter(
      (el) =>
        pageNumberOf(el) &&
        (isInPager(el) || near.filter((other) => pageNumberOf(other) && isBeside(el, other, 40)).length > 1),
    );
    const page = pageNumberOf(
      numbers.find((el) => isCurrent(el, "generic") || el.matches("strong,b,:disabled")) ?? document.documentElement,
    );
    const numbered = (/** @type {number} */ number) =>
      (page && innermost(numbers.filter((el) => pageNumberOf(el) === number && el.matches(PRESSABLE))).at(-1)) || null;
    const more =
      innermost(near.filter((el) => pagerLabels(el).some((label) => LOAD_MORE.test(withoutArrows(label))))).at(-1) ??
      null;
    const [first, previous, next] = /** @type {const} */ (["first", "previous", "next"]).map((way) =>
      pagerButton(near, way),
    );
    if (!(more || previous || next || numbers.length > 1)) continue;
    const usable = (/** @type {Element | null} */ el) => (el && !looksDisabled(el) ? el : null);
    const isAtEnd =
      !!page &&
      numbers.length > 1 &&
      numbers.every((el) => pageNumberOf(el) <= page) &&
      !!next?.matches("a[href='#'],a:not([href])");
    const back = page === 1 ? null : (numbered(1) ?? usable(first) ?? usable(previous) ?? numbered(page - 1));
    const forward = isAtEnd ? null : (usable(next) ?? numbered(page + 1));
    return { page, back, forward, more: usable(more), isUnclear: !page && !next && !previous && numbers.length > 1 };
  }
  return { page: 0, back: null, forward: null, more: null, isUnclear: hasLoneNext };
}
