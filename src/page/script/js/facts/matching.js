// Pure rules for whether a name is the one that was asked for.

import { bareLabel, hasWords, squeeze, withoutNumbers } from "./strings.js";
import { NEGATES_NEXT, NEGATES_PREVIOUS, NONE_FOLLOWS, NOT_YET_OR_NONE } from "./vocabulary.js";

/** @typedef {(name: string) => boolean} Matcher */

/** Longer names are compared by their beginnings. */
const COMPARED_CHARS = 100;

/** A letter or a digit of a script that puts spaces between its words. */
const WORD_PART = "(?:(?![\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}])[\\p{L}\\p{N}\\p{M}])";
const ENDS_IN_WORD = new RegExp(`${WORD_PART}$`, "u");
const BEGINS_IN_WORD = new RegExp(`^${WORD_PART}`, "u");

/** Whether a cut between two texts would split a word ("re-send") or a number ("1.5"). @param {string} before @param {string} after */
function splitsWord(before, after) {
  const joins = (/** @type {string} */ left, /** @type {string} */ right) =>
    ENDS_IN_WORD.test(left) && BEGINS_IN_WORD.test(right);
  const joint = `${before.slice(-2)}\0${after.slice(0, 2)}`;
  if (/\d(?:[.,/:]\0|\0[.,/:])\d/.test(joint)) return true;
  // The end of one mail address is not another.
  if (/\w[.+]$/.test(before) && /^[\w.+-]+@/.test(after)) return true;
  return joins(before.replace(/[-_'’]$/, ""), after) || joins(before, after.replace(/^[-_'’]/, ""));
}

/** Where `name` holds `part` as whole words, with nothing beside them that negates them; -1 where it does not. @param {string} name @param {string} part */
export function indexOfWords(name, part) {
  const whole = name.toLowerCase();
  const wanted = part.toLowerCase();
  for (let at = whole.indexOf(wanted); wanted && at >= 0; at = whole.indexOf(wanted, at + 1)) {
    const before = whole.slice(Math.max(0, at - COMPARED_CHARS), at);
    const after = whole.slice(at + wanted.length);
    if (splitsWord(before, wanted) || splitsWord(wanted, after)) continue;
    const ownSentence = before.split(/(?<=\p{L}{3})[.!?;] |[。！？；]/u).at(-1) ?? "";
    if (!NEGATES_NEXT.test(ownSentence) && !NEGATES_PREVIOUS.test(after)) return at;
  }
  return -1;
}

/** @param {string} name @param {string} part */
export const holdsAsWords = (name, part) => indexOfWords(name, part) >= 0;

/**
 * Whether a line reports that `text` has happened. Its last word may go on, as "success" does in "successfully".
 * @param {string} line @param {string} text
 */
export function saysWords(line, text) {
  const wanted = squeeze(text).toLowerCase();
  const pieces = /[a-z]$/.test(wanted) ? line.toLowerCase().split(wanted).slice(1) : [];
  return ["", ...pieces.map((rest) => /^[a-z]*/.exec(rest)?.[0] ?? "")].some((ending) => {
    const at = indexOfWords(line, wanted + ending);
    const [before, after] = [
      line.slice(Math.max(0, at - COMPARED_CHARS), at),
      line.slice(at + (wanted + ending).length),
    ];
    return at >= 0 && !NOT_YET_OR_NONE.test(before) && !NONE_FOLLOWS.test(after);
  });
}

/** The parts of an option's text that could each stand for it: "Task #15: Paint" and "Ann <ann@a.test>" have two. @param {string} text */
export const piecesOf = (text) =>
  text
    .split(/[\n\t()<>[\]（）【】|·]|[:：] | [-–—] | (?=\S+@)/)
    .map(squeeze)
    .filter(hasWords);

/**
 * `exact` wants the very text, `loose` also takes another case and a label's star or colon, and `partial` whole words of a longer name.
 * @param {string} raw @returns {{exact: Matcher, loose: Matcher, partial: Matcher}}
 */
export function matchersFor(raw) {
  const text = squeeze(raw);
  const bare = bareLabel(raw).toLowerCase();
  return {
    exact: (name) => name === text,
    loose: (name) => name.toLowerCase() === text.toLowerCase() || (!!bare && bareLabel(name).toLowerCase() === bare),
    partial: (name) => holdsAsWords(name, text),
  };
}

/** "Inbox" may become "Inbox (3)", but "Delete" never "Delete all", nor "Row 1" "Row 12". @param {string} a @param {string} b */
export function differsOnlyByCount(a, b) {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  const at = short ? long.indexOf(short) : -1;
  if (at < 0) return false;
  const before = long.slice(0, at);
  const after = long.slice(at + short.length);
  const splitsNumber = (/\d$/.test(before) && /^\d/.test(short)) || (/\d$/.test(short) && /^[.,]?\d/.test(after));
  return !splitsNumber && withoutNumbers(before + after) === "";
}

/** A text's pairs of letters, and its Chinese characters, each of which is a word by itself. @param {string} text */
function pairsOf(text) {
  const letters = [...` ${text.slice(0, COMPARED_CHARS).toLowerCase()}`];
  return new Set(letters.map((c, at) => (/\p{Script=Han}/u.test(c) ? c : c + (letters[at + 1] ?? " "))));
}

/** From 0 for nothing in common to 1 for the same text. @param {string} a @param {string} b */
export function likeness(a, b) {
  const [one, other] = [a, b].map(pairsOf);
  return (2 * [...one].filter((pair) => other.has(pair)).length) / (one.size + other.size);
}
