// Pure functions on the text that a write changes.

/** @typedef {{prefix: string, selected: string, suffix: string}} Around a document, split at its selection */

/** The browser's own insertion takes quadratic time in lines, so more than these are put in by script. */
const MANY_LINES = 100;

/** @param {string} text */
export const hasManyLines = (text) => text.split("\n", MANY_LINES + 1).length > MANY_LINES;

/** Splits off the last character that is no line break, which is then sent as real input. @param {string} text */
export function splitLastCharacter(text) {
  const end = text.replace(/\n{1,100}$/, "").length;
  const at = new Intl.Segmenter().segment(text).containing(end - 1)?.index ?? 0;
  return [text.slice(0, at), text.slice(at)];
}

/** @param {string} text @param {number} start @param {number} end @returns {Around} */
export const splitAround = (text, start, end) => ({
  prefix: text.slice(0, start),
  selected: text.slice(start, end),
  suffix: text.slice(end),
});

/** The part of `old` that really changes, in whole words, so that the rest keeps its formatting. @param {string} old @param {string} text */
export function changedPart(old, text) {
  const [a, b] = [old, text].map((each) =>
    [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(each)].map((word) => word.segment),
  );
  // A word stays on both sides, so that the change is a replacement, with no space at its ends for an editor to tidy.
  let head = 0;
  let tail = 0;
  while (head < Math.min(a.length, b.length) - 1 && a[head] === b[head]) head++;
  while (head && !(a[head].trim() && b[head].trim())) head--;
  while (head + tail < Math.min(a.length, b.length) - 1 && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  while (tail && !(a.at(-1 - tail)?.trim() && b.at(-1 - tail)?.trim())) tail--;
  const middle = (/** @type {string[]} */ words) => words.slice(head, words.length - tail).join("");
  return { skipped: a.slice(0, head).join("").length, length: middle(a).length, text: middle(b) };
}

/** Where `part` stands in `whole` without splitting what a person sees as one character. @param {string} whole @param {string} part @param {number} limit */
export function placesOf(whole, part, limit) {
  const characters = new Intl.Segmenter().segment(whole);
  const isBoundary = (/** @type {number} */ at) => at === whole.length || characters.containing(at)?.index === at;
  const places = [];
  for (let at = whole.indexOf(part); at >= 0 && places.length < limit; at = whole.indexOf(part, at + 1))
    if (isBoundary(at) && isBoundary(at + part.length)) places.push(at);
  return places;
}
