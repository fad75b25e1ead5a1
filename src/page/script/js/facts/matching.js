// Pure rules for whether a name is the one that was asked for.

import { bareLabel, squeeze, withoutNumbers } from "./strings.js";

/** @typedef {(name: string) => boolean} Matcher */

/** Longer names are compared by their beginnings. */
const COMPARED_CHARS = 100;

/**
 * `exact` wants the very text, `loose` also takes another case and a label's star or colon, and `partial` a part.
 * @param {string} raw @returns {{exact: Matcher, loose: Matcher, partial: Matcher}}
 */
export function matchersFor(raw) {
  const text = squeeze(raw);
  const bare = bareLabel(raw).toLowerCase();
  return {
    exact: (name) => name === text,
    loose: (name) => name.toLowerCase() === text.toLowerCase() || (!!bare && bareLabel(name).toLowerCase() === bare),
    partial: (name) => name.toLowerCase().includes(text.toLowerCase()),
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
