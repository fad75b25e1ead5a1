// Finds the controls that turn a table's pages. One is offered for a press only where signs agree that it is a pager's:
// a run of page numbers, a stated range of rows, or a pager's markup. Any other control that may lead on is only named.

import { countsIn } from "../facts/counts.js";
import { ancestorsOf, classOf, HOVERED, styleOf } from "../facts/dom.js";
import { looksDisabled } from "../facts/enabled.js";
import { isNativeField, isSubmitButton } from "../facts/kinds.js";
import { controlOf } from "../facts/name.js";
import { hasWords, squeeze, withoutGlyphs } from "../facts/strings.js";
import {
  ENDS_FORM,
  ICON_WORDS,
  JUMP_CLASS,
  LOAD_MORE,
  MAY_SHOW_MORE,
  NO_PAGER,
  OTHER_ACTION,
  PAGE_IN_ADDRESS,
  PAGE_WORD,
  PAGER_CLASS,
  PAGER_FILLER,
  PAGER_ICONS,
  PAGER_SIGNS,
  PAGER_WORDS,
} from "../facts/vocabulary.js";
import { running } from "../watch/operations.js";
import { isCurrent, isSelected } from "./chosen.js";
import { describe } from "./describe.js";
import { iconNameOf } from "./icon.js";
import { nameOf } from "./label.js";
import { linesAround } from "./surroundings.js";

/** @import {Counts} from "../facts/counts.js" */
/** @import {Line, Token} from "./surroundings.js" */

/** @typedef {"first" | "previous" | "next" | "last"} Way */
/** @typedef {Partial<Record<Way, Token>>} Arrows */
/**
 * @typedef {object} Pager
 * @property {Counts} counts
 * @property {Element | null} back leads towards the first page
 * @property {Element | null} previous leads to the page before
 * @property {Element | null} forward leads to the next page
 * @property {Element | null} more adds rows
 * @property {boolean} isFirst nothing says that pages come before this one
 * @property {boolean} isLastNumber the numbers on show end with this page
 * @property {string | null} lead the name of a control that may lead to more rows, and is not pressed
 */

/** In pixels: how far from the table a stated total and an unknown button still speak of it, and buttons of one bar are apart. */
const REACH = { total: 160, lead: 70, more: 200, neighbour: 90 };
/** In pixels. A higher box with a pager's class is the page itself. */
const MAX_PAGER_HEIGHT = 150;
const MAX_PAGER_WRAPPERS = 5;
/** So many controls on each side of a drop-down of pages are its neighbours. */
const PAGE_LIST_REACH = 2;
const WAYS = /** @type {Way[]} */ (["first", "previous", "next", "last"]);
const ARROWS_AROUND_RANGE = [2, 4];

/** @param {Token} token */
const numberOf = ({ text, el }) => (isNativeField(el) ? 0 : Number(/^\[?(\d{1,6})\]?$/.exec(text)?.[1] ?? 0));
/** @param {Token} token */
const isEllipsis = ({ text }) => /^(?:…|\.\.\.|•••|⋯)$/.test(text);
/** @param {Token | undefined} token */
const isUsable = (token) =>
  !!token?.isPressable &&
  !looksDisabled(token.el) &&
  styleOf(token.el).pointerEvents !== "none" &&
  styleOf(token.el).cursor !== "not-allowed";
/** @param {Token[]} tokens */
const textOfTokens = (tokens) => tokens.map(({ text }) => text).join(" ");

/** What a button says, to the eye and to a screen reader. @param {Token} token */
function labelsOfToken({ el, text, isPressable }) {
  const parts = isPressable ? [el, ...el.querySelectorAll("[title],[alt],[aria-label]")] : [];
  const named = parts.flatMap((part) => ["aria-label", "title", "alt"].map((name) => part.getAttribute(name)));
  return [text, isPressable && el.textContent, ...named].flatMap((label) =>
    label ? squeeze(withoutGlyphs(label)) || [] : [],
  );
}

/** @param {string} label */
const withoutArrows = (label) => label.replace(/^[\s\p{P}\p{S}]+|[\s\p{P}\p{S}]+$|\s*\(\d+\)$/gu, "");

/** @param {Token} token @returns {Way | undefined} */
function wayOf(token) {
  const { el, text, isPressable } = token;
  const bare = labelsOfToken(token).map((label) =>
    squeeze(withoutArrows(label).replace(PAGE_WORD, "").replace(PAGER_FILLER, "")),
  );
  const byWords = WAYS.find((way) => bare.some((label) => PAGER_WORDS[way].test(label)));
  const byRel = WAYS.find((way) => el.matches(`[rel~=${way === "previous" ? "prev" : way}]`) && !numberOf(token));
  if (byWords || byRel) return byWords ?? byRel;
  const isLigature = /^[a-z]+_[a-z_]+$/.test(text);
  const names =
    isPressable && (!hasWords(text) || isLigature)
      ? `${classOf(el)} ${classOf(el.closest("li") ?? el)} ${iconNameOf(el)} ${text}`.replace(
          /([a-z])([A-Z])/g,
          "$1-$2",
        )
      : "";
  const bySign = WAYS.find((way) => PAGER_SIGNS[way].test(text));
  return JUMP_CLASS.test(names) ? undefined : (bySign ?? WAYS.find((way) => PAGER_ICONS[way].test(names)));
}

/** The boxes around a token that are no larger than a bar. @param {Token} token */
const barsAround = ({ el }) =>
  [el, ...ancestorsOf(el, MAX_PAGER_WRAPPERS)].filter(
    (at) => !at.matches("body,html") && at.getBoundingClientRect().height < MAX_PAGER_HEIGHT,
  );
/** @param {Token} token */
const markupOf = (token) =>
  barsAround(token)
    .map((at) => `${classOf(at)} ${at.id} ${at.ariaLabel ?? ""}`.replace(/[_-]/g, "$& "))
    .join(" ");
/** @param {Token} token */
const isInPagerMarkup = (token) =>
  barsAround(token).some((at) => PAGER_CLASS.test(`${classOf(at)} ${at.id} ${at.ariaLabel ?? ""}`));

/** @param {Token[]} tokens */
function isWizardOrRating(tokens) {
  const isStep = (/** @type {Token} */ { el }) =>
    !!el.closest("[aria-current=step],[role=radio],[role=radiogroup],[role=tab]");
  const buttons = tokens.filter((token) => token.isPressable);
  return NO_PAGER.test([...tokens.flatMap(labelsOfToken), ...buttons.map(markupOf)].join(" ")) || buttons.some(isStep);
}

/** Rising numbers side by side, two of which follow each other; or one number between two arrows. @param {Token[]} tokens */
function runIn(tokens) {
  /** @type {Token[][]} */
  const runs = [[]];
  for (const token of tokens) {
    const run = runs[runs.length - 1];
    const last = run.at(-1);
    const goesOn = !!last && numberOf(token) > numberOf(last) && token.box.left - last.box.right < REACH.neighbour;
    if (numberOf(token)) goesOn ? run.push(token) : runs.push([token]);
    else if (hasWords(token.text)) runs.push([]);
  }
  const hasSuccessor = (/** @type {Token[]} */ run) =>
    run.some((token, at) => at > 0 && numberOf(token) === numberOf(run[at - 1]) + 1);
  const isFlanked = (/** @type {Token[]} */ [only, other]) => {
    const at = tokens.indexOf(only);
    return !!only && !other && [tokens[at - 1], tokens[at + 1]].every((side) => side && wayOf(side));
  };
  return runs.find((run) => hasSuccessor(run) && run.some((token) => token.isPressable)) ?? runs.find(isFlanked) ?? [];
}

/** The number that is marked, or else the only one that is no link, or else the only one that looks different. @param {Token[]} run */
function currentIn(run) {
  const only = (/** @type {Token[]} */ tokens) => (tokens.length === 1 ? tokens[0] : undefined);
  const isMarked = (/** @type {Token} */ { el }) =>
    [el, ...el.children].some((part) => isCurrent(part, "generic") || isSelected(part));
  const lookOf = (/** @type {Token} */ { el }) =>
    [el, el.firstElementChild ?? el]
      .map((part) => styleOf(part))
      .map((style) => `${style.color}${style.backgroundColor}${style.fontWeight}${style.borderColor}`)
      .join();
  const unhovered = run.filter(({ el }) => !el.matches(HOVERED));
  const groups = [...Map.groupBy(unhovered, lookOf).values()];
  const odd = groups.length === 2 && unhovered.length > 2 ? groups.map(only).find(Boolean) : undefined;
  // Of three numbers, the pointer may happen to rest on one. The first is then marked if the other two look alike.
  const [first, ...later] = run;
  const isFirstOdd =
    later.length > 1 &&
    numberOf(first) === 1 &&
    unhovered.includes(first) &&
    later.every((token) => lookOf(token) === lookOf(later[0]) && lookOf(token) !== lookOf(first));
  // The pointer rests on the number that was pressed last, and changes its look.
  const hovered =
    groups.length === 1 && unhovered.length > 1 ? only(run.filter((token) => !unhovered.includes(token))) : undefined;
  return (
    only(run) ??
    only(run.filter(isMarked)) ??
    only(run.filter((token) => !isUsable(token))) ??
    odd ??
    (isFirstOdd ? first : undefined) ??
    (hovered && lookOf(hovered) !== lookOf(unhovered[0]) ? hovered : undefined)
  );
}

/** The buttons that say their way. Where there are only double arrows, those turn one page. @param {Token[]} tokens @returns {Arrows} */
function arrowsIn(tokens) {
  /** @type {Arrows} */
  const arrows = {};
  for (const token of tokens) {
    const way = wayOf(token);
    if (way && !(way === "next" && arrows.next?.isPressable)) arrows[way] = token;
  }
  const isBare = (/** @type {Token | undefined} */ token) => !!token && !labelsOfToken(token).some(hasWords);
  return arrows.next || arrows.previous || ![arrows.first, arrows.last].some(isBare)
    ? arrows
    : { previous: arrows.first, next: arrows.last };
}

/** Buttons that say nothing we know, told by their places: two or four beside a stated range. @param {Token[]} tokens @returns {Arrows} */
function arrowsByPlace(tokens) {
  const buttons = tokens.filter((token) => token.isPressable && !numberOf(token));
  const isUnnamed = (/** @type {Token} */ token) =>
    !labelsOfToken(token).some(hasWords) && !ICON_WORDS.test(iconNameOf(token.el));
  const pair = buttons.filter((token) => isUnnamed(token) || isInPagerMarkup(token));
  const isAlike = pair.every(
    ({ el, box }) => el.localName === pair[0].el.localName && Math.abs(box.height - pair[0].box.height) < 2,
  );
  const isOther = pair.some((token) =>
    labelsOfToken(token).some((label) => OTHER_ACTION.test(label) || ENDS_FORM.test(label)),
  );
  if (!ARROWS_AROUND_RANGE.includes(pair.length) || !isAlike || isOther) return {};
  return { previous: pair[pair.length / 2 - 1], next: pair[pair.length / 2] };
}

/**
 * The page that a drop-down of page numbers is on, and its last. It might be a quantity, so it must have no other name,
 * and stand beside two buttons that are arrows.
 * @param {Token[]} tokens @returns {Counts}
 */
function countsOfPageList(tokens) {
  const isArrow = (/** @type {Token} */ token) => token.isPressable && !hasWords(token.text) && !!wayOf(token);
  for (const [at, { el }] of tokens.entries()) {
    if (!(el instanceof HTMLSelectElement)) continue;
    const neighbours = tokens.slice(Math.max(0, at - PAGE_LIST_REACH), at + PAGE_LIST_REACH + 1);
    if (neighbours.filter(isArrow).length < 2) continue;
    const numbers = [...el.options].map(({ text }) => Number(text));
    const isRun = numbers[1] === 2 && numbers.every((number, nth) => number > (numbers[nth - 1] ?? 0));
    const name = nameOf(el, "combobox");
    if (isRun && (!hasWords(name) || PAGE_WORD.test(name)))
      return { page: numbers[el.selectedIndex], pages: numbers.at(-1) };
  }
  return {};
}

/** Whether a link's address is this page's with another number. @param {Token} token */
function linksToPage({ el }) {
  const withoutCounts = (/** @type {string} */ path) => path.replace(/(?:\/page)?[/_-]?\d*\/?$/, "");
  const isLink = el instanceof HTMLAnchorElement && withoutCounts(el.pathname) === withoutCounts(location.pathname);
  return isLink && PAGE_IN_ADDRESS.test(el.pathname + el.search);
}

/** @param {Line} line @param {Line[]} lines @param {number} shown how many rows the table shows */
function pagerOnLine(line, lines, shown) {
  const { tokens } = line;
  if (!tokens.some((token) => token.isPressable || wayOf(token)) || isWizardOrRating(tokens)) return null;
  const run = runIn(tokens);
  const current = currentIn(run);
  const named = arrowsIn(tokens);
  const words = tokens.filter(
    (token) => !run.includes(token) && !token.isPressable && !wayOf(token) && !isEllipsis(token),
  );
  const isMarked = [...run, ...Object.values(named)].some((token) => token && isInPagerMarkup(token));
  const counts = countsIn(textOfTokens(words), shown, run.length > 0 || !!(named.next && named.previous) || isMarked);
  const listed = countsOfPageList(tokens);
  Object.assign(counts, listed);
  const isStated = (/** @type {Line} */ other) =>
    other.gap < REACH.total && countsIn(textOfTokens(other.tokens), shown, false).from;
  const hasRange = !!counts.from || !!counts.page || lines.some(isStated);
  const arrows =
    named.next || named.previous || run.length || !(counts.from || counts.page) ? named : arrowsByPlace(tokens);
  const buttons = [arrows.previous, arrows.next].flatMap((token) => token ?? []);
  const saysPage = buttons.some(
    (token) =>
      labelsOfToken(token).some((label) => PAGE_WORD.test(label)) || token.el.matches("[rel]") || linksToPage(token),
  );
  if (!run.length) {
    const isMereSubmit =
      buttons.some(({ el }) => isSubmitButton(el)) && buttons.length < 2 && !counts.from && !listed.page && !isMarked;
    const lacksRows = (counts.total ?? 0) > shown;
    return buttons.length && !isMereSubmit && (saysPage || isMarked || hasRange || lacksRows)
      ? { line, run, current, arrows, counts }
      : null;
  }
  const total = Number(/^(\d+) \p{L}+(?: \p{L}+)?$/u.exec(textOfTokens(words))?.[1]);
  if (total >= shown && !PAGE_WORD.test(textOfTokens(words))) counts.total ??= total;
  const isIntroduced = lines.some(
    (other) => other.isBelow && other.gap < line.gap && other.tokens.some(({ text }) => /\p{L}/u.test(text)),
  );
  // Bare numbers right under a table, with the first one marked, or the one that has just been pressed.
  const isPlain =
    line.isBelow &&
    line.gap < REACH.lead &&
    !words.some(({ text }) => /\p{L}/u.test(text)) &&
    !isIntroduced &&
    !!current &&
    (numberOf(current) === 1 || isBeingPaged());
  const agrees =
    isMarked ||
    saysPage ||
    hasRange ||
    !!counts.total ||
    run.some(linksToPage) ||
    (buttons.length === 2 && line.isBelow) ||
    isPlain;
  return agrees ? { line, run, current, arrows, counts } : null;
}

/** A button like "next" and just before it may be the way back, in a word that we do not know. @param {Line} line @param {Token | undefined} next */
function mayLeadBack({ tokens }, next) {
  const before = next && tokens[tokens.indexOf(next) - 1];
  return (
    !!before &&
    isUsable(before) &&
    before.el.localName === next.el.localName &&
    next.box.left - before.box.right < REACH.neighbour &&
    !labelsOfToken(before).some((label) => OTHER_ACTION.test(label))
  );
}

const isBeingPaged = () => !!running.collection?.hasTurned;

/** @param {Line} line @param {Token} token */
function mayLeadOn(line, token) {
  const { el } = token;
  const labels = labelsOfToken(token);
  if (el instanceof HTMLSelectElement)
    return (
      el.length > 1 &&
      [...el.options].every((option, at) => parseInt(option.text.replace(/^\D+/, "")) === at + 1) &&
      !NO_PAGER.test(nameOf(el, "combobox"))
    );
  const speaksOfPages =
    isInPagerMarkup(token) ||
    !!numberOf(token) ||
    (labels.some((label) => PAGE_WORD.test(label)) && !line.tokens.some((other) => isNativeField(other.el)));
  if (!isUsable(token) || (isSubmitButton(el) && !speaksOfPages)) return false;
  const way = wayOf(token);
  if (way) return way === "next" || way === "last";
  if (numberOf(token)) return runIn(line.tokens).includes(token);
  if (linksToPage(token) && line.isBelow) return true;
  if (!line.isBelow || labels.some((label) => OTHER_ACTION.test(label) || ENDS_FORM.test(label))) return false;
  const isBlank =
    !labels.length &&
    !el.matches("a,button,svg,i,img,[role]") &&
    !el.querySelector("svg,i,img") &&
    token.box.width > REACH.more;
  const isOfField = !!controlOf(el.closest("label")) || el.matches("[role=checkbox],[role=switch],[role=radio]");
  const leavesPage = el instanceof HTMLAnchorElement && el.pathname !== location.pathname;
  return (
    labels.some((label) => MAY_SHOW_MORE.test(label)) ||
    (line.gap < REACH.lead &&
      !leavesPage &&
      !isOfField &&
      !isBlank &&
      !ICON_WORDS.test(labels.length ? "" : iconNameOf(el)))
  );
}

/** @param {Line[]} lines */
function leadAmong(lines) {
  const question = lines.find(({ isBelow, tokens }) => isBelow && /\p{L} ?[?？]$/u.test(textOfTokens(tokens)));
  const isAnswer = (/** @type {Line} */ line) =>
    !!question &&
    line.isBelow &&
    line.gap > question.gap &&
    line.gap - question.gap < REACH.lead &&
    !line.tokens.some(wayOf);
  for (const line of lines.filter(
    (each) => each.gap < REACH.more && !isWizardOrRating(each.tokens) && !isAnswer(each),
  )) {
    const token = line.tokens.find((each) => mayLeadOn(line, each));
    if (token) return describe(token.el);
  }
  return null;
}

/** @param {Element} root @param {Element[]} rows the table's own @param {number} shown how many of those hold data @returns {Pager} */
export function pagerOf(root, rows, shown) {
  const lines = linesAround(root, rows);
  const found = lines
    .values()
    .map((line) => pagerOnLine(line, lines, shown))
    .find(Boolean);
  const stated = lines
    .filter((line) => line.gap < REACH.total && line !== found?.line)
    .map(({ tokens }) => countsIn(textOfTokens(tokens.filter((token) => !token.isPressable)), shown, false));
  /** @type {Counts} */
  const counts = Object.assign({}, ...stated.reverse(), found?.counts);
  const loadsMore = (/** @type {Token} */ token) =>
    isUsable(token) && labelsOfToken(token).some((label) => LOAD_MORE.test(withoutArrows(label)));
  const more =
    lines
      .filter(({ isBelow, gap }) => isBelow && gap < REACH.more)
      .flatMap(({ tokens }) => tokens)
      .find(loadsMore)?.el ?? null;
  if (!found) {
    const isFirst =
      (counts.from ?? 1) === 1 &&
      (counts.page ?? 1) === 1 &&
      !lines.some(
        ({ gap, tokens }) =>
          gap < REACH.lead &&
          !isWizardOrRating(tokens) &&
          tokens.some((token) => isUsable(token) && !isSubmitButton(token.el) && wayOf(token) === "previous"),
      );
    return {
      counts,
      back: null,
      previous: null,
      forward: null,
      more,
      isFirst,
      isLastNumber: false,
      lead: more ? null : leadAmong(lines),
    };
  }
  const { run, current, arrows } = found;
  if (current) counts.page = numberOf(current);
  const { page, pages, from, to, total } = counts;
  const usable = (/** @type {Token | undefined} */ token) => (token && isUsable(token) ? token.el : null);
  const numbered = (/** @type {number} */ number) =>
    usable(page ? run.find((token) => numberOf(token) === number) : undefined);
  const isKnownFirst = page === 1 || from === 1;
  const isKnownLast = (!!page && page === pages) || (!!to && to === total);
  const previous = isKnownFirst ? null : (numbered((page ?? 0) - 1) ?? usable(arrows.previous));
  const back = isKnownFirst ? null : (numbered(1) ?? usable(arrows.first) ?? previous);
  const forward = isKnownLast ? null : (numbered((page ?? 0) + 1) ?? usable(arrows.next));
  const isLastNumber = !!page && run.every((token) => numberOf(token) <= page);
  // The end is seen where the way on is shut, or the numbers stop with nothing after them.
  const rest = lines.flatMap(({ tokens }) =>
    current && tokens.includes(current) ? tokens.slice(tokens.indexOf(current) + 1) : [],
  );
  const isShut =
    !!arrows.next || !rest.some((token) => isEllipsis(token) || (isUsable(token) && !hasWords(token.text)));
  const lead =
    forward || isKnownLast || (isShut && (isLastNumber || !run.length || (!page && !!arrows.next)))
      ? null
      : "its pager";
  const hasNoWayBack = !back && (!!arrows.previous || (!run.length && !mayLeadBack(found.line, arrows.next)));
  return {
    counts,
    back,
    previous,
    forward,
    more,
    isFirst: isKnownFirst || (!page && !from && hasNoWayBack),
    isLastNumber,
    lead,
  };
}
