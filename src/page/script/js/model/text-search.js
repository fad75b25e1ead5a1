// Finds the elements that show a text.

import { allRoots, childrenOf, isShadowedForm } from "../facts/dom.js";
import { UNDRAWN_TAGS } from "../facts/kinds.js";
import { bareLabel } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { isReadable } from "./hover.js";

/** @import {Matcher} from "../facts/matching.js" */

/** Without white space and case, for a quick look at whether an element can hold a text at all. @param {string} text */
const packed = (text) => text.replace(/[\s\u00ad\u200b]+/g, "").toLowerCase();

/** The innermost elements whose text matches. @param {string} text @param {Matcher} matches @param {(Element | Document | ShadowRoot)[]} roots */
export function holdersOfText(text, matches, roots = allRoots()) {
  const wanted = packed(bareLabel(text) || text);
  /** @param {Element} el @returns {Element[]} */
  const search = (el) => {
    if (isShadowedForm(el)) return childrenOf(el).flatMap((child) => (child instanceof Element ? search(child) : []));
    if (UNDRAWN_TAGS.has(el.localName) || el.matches("select,textarea")) return [];
    if (!packed(el.textContent ?? "").includes(wanted)) return [];
    const inner = [...el.children].flatMap(search);
    return inner.length || !isReadable(el) || !matches(lineOf(el)) ? inner : [el];
  };
  return roots.flatMap((root) => (root instanceof Element ? search(root) : [...root.children].flatMap(search)));
}
