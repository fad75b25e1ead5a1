// What an icon without a name is called, in its author's code.

import { classOf } from "../facts/dom.js";
import { iconNameIn } from "../facts/icon-names.js";
import { hasWords } from "../facts/strings.js";
import { ICON_WORDS } from "../facts/vocabulary.js";

/** An icon is made of at most this many elements. */
const ICON_PARTS = 7;

/** @param {Element} el */
const isGlyph = (el) => el.matches("i,span,svg") && !hasWords(el.textContent ?? "");

/** What its author called an unnamed icon. @param {Element} el */
export function iconNameOf(el) {
  const parts = [el, ...el.querySelectorAll("*")].slice(0, ICON_PARTS);
  const attribute = (/** @type {string} */ name) => parts.map((part) => part.getAttribute(name)).find(Boolean);
  const file = (attribute("href") ?? attribute("xlink:href") ?? attribute("src"))?.replace(
    /^(data|javascript):.*|[?].*/s,
    "",
  );
  const classes = parts.map(classOf).reverse().join(" ");
  const declared =
    el.querySelector("svg>title")?.textContent ??
    attribute("title") ??
    attribute("data-icon") ??
    attribute("data-testid");
  // A generated id says nothing.
  const id = /\d{3}|^:/.test(el.id) ? "" : el.id;
  return (
    declared ||
    parts.map((part) => iconNameIn(classOf(part), isGlyph(part))).findLast(Boolean) ||
    id ||
    file?.split(/[#/]/).findLast(Boolean) ||
    ICON_WORDS.exec(classes)?.[1] ||
    ""
  );
}
