// Pure functions on text.

/** As much of a name as a message quotes. */
export const QUOTED_CHARS = 60;
const HEX = 16;
const ESCAPE_DIGITS = 4;

/** @param {string} list */
export const words = (list) => new Set(list.split(" "));

/** @param {string} text */
export const squeeze = (text) =>
  text
    .replace(/[\u00ad\u200b]/g, "")
    .replace(/[\s\u0085]+/g, " ")
    .trim();

/** @param {string} text @param {number} limit */
export const shorten = (text, limit) =>
  text.length > limit ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, "")}…` : text;

/** A part of a text with a little on either side. @param {string} text @param {number} start @param {number} end */
export function excerpt(text, start, end, margin = QUOTED_CHARS) {
  const from = Math.max(0, start - margin);
  const to = end + margin;
  return `${from ? "…" : ""}${text.slice(from, to).toWellFormed()}${to < text.length ? "…" : ""}`;
}

/** Quotes page text so that it can neither end its line nor reorder it. @param {string} text */
export const quote = (text) =>
  JSON.stringify(text.toWellFormed()).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (c) => `\\u${c.charCodeAt(0).toString(HEX).padStart(ESCAPE_DIGITS, "0")}`,
  );

/** A name as a message quotes it. @param {string} text */
export const quoteBriefly = (text) => quote(shorten(text, QUOTED_CHARS));

/** @param {string} text */
export const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

/** Icon fonts draw private-use characters, which say nothing. @param {string} text */
export const withoutGlyphs = (text) => text.replace(/\p{Co}/gu, "");

/** An option may begin with a flag or another emoji. @param {string} text */
export const withoutPictures = (text) =>
  squeeze(text.replace(/[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Co}]|\ufe0f/gu, ""));

/** A label without a required field's star, its closing colon, and the spaces that pad Chinese words. @param {string} text */
export const bareLabel = (text) =>
  squeeze(text)
    .replace(/^[*＊\s]+|[*＊:：\s]+$/g, "")
    .replace(/(?<=\p{Script=Han}) (?=\p{Script=Han})/gu, "");

/** @param {string} text */
export const withoutNumbers = (text) => text.replace(/[\d\p{P}\s]+/gu, "");

/** @param {string} text */
export const escapeHtml = (text) => text.replace(/[&<"]/g, (c) => `&#${c.charCodeAt(0)};`);

/** @param {string} base64 */
export function bytesOf(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  // `Uint8Array.from` would hold the page for seconds.
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** The texts that are left when each of `taken` has taken one equal text away. @param {string[]} texts @param {string[]} taken */
export function beyond(texts, taken) {
  const left = [...texts];
  for (const text of taken) if (left.includes(text)) left.splice(left.indexOf(text), 1);
  return left;
}
