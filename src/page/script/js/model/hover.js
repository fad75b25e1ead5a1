// What a page shows only on hover: menus made of CSS alone, and the actions of a row.

import { closest, parentOf } from "../facts/dom.js";
import { concealmentOf, hasBox, isParked } from "../facts/visible.js";
import { hoverRuleCache } from "../watch/marks.js";
import { walk } from "../watch/walk.js";
import { isRow, rowOf } from "./row.js";

/** @typedef {{trigger: string, revealed: string}} HoverRule */

/** A narrower element, in pixels, is a button of a bar and no row. */
const MIN_ROW_WIDTH = 100;
/** More hidden links than this are a menu, and not a row's actions. */
const MAX_ROW_ACTIONS = 6;

/** @param {CSSStyleSheet} sheet */
function hoverRulesOf(sheet) {
  /** @param {CSSRuleList} rules @returns {HoverRule[]} */
  const scan = (rules) =>
    [...rules].flatMap((rule) => {
      if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule ? scan(rule.cssRules) : [];
      const reveals =
        rule.selectorText.includes(":hover") &&
        ((rule.style.display && rule.style.display !== "none") || rule.style.visibility === "visible");
      return (reveals ? rule.selectorText.split(",") : []).flatMap((selector) => {
        const trigger = /^([^()]+):hover[\s>+~]/.exec(selector)?.[1];
        return trigger ? [{ trigger, revealed: selector.replaceAll(":hover", "") }] : [];
      });
    });
  const isValid = (/** @type {string} */ selector) => CSS.supports(`selector(${selector.trim()})`);
  try {
    // Style libraries add rules to one sheet as the page grows.
    const count = sheet.cssRules.length;
    const known = hoverRuleCache.get(sheet);
    if (known?.count === count) return known.rules;
    const rules = scan(sheet.cssRules).filter(({ trigger, revealed }) => isValid(trigger) && isValid(revealed));
    hoverRuleCache.set(sheet, { count, rules });
    return rules;
  } catch {
    return []; // Another origin's sheet cannot be read.
  }
}

export function findHoverRules() {
  const rules = [...document.styleSheets].flatMap(hoverRulesOf);
  const matching = (/** @type {string[]} */ selectors) =>
    new Set(selectors.length ? document.querySelectorAll(selectors.join()) : []);
  return {
    triggers: matching(rules.map((rule) => rule.trigger)),
    revealed: matching(rules.map((rule) => rule.revealed)),
  };
}

/** The row that has to be hovered for `el` to appear. @param {Element} el */
export function rowThatReveals(el) {
  const row = closest(
    parentOf(el),
    (at) =>
      at.matches("tr,li,[role=row],[role=listitem],[role=treeitem]") ||
      walk.hoverRules.triggers.has(at) ||
      (isRow(at) && !isParked(at) && at.getBoundingClientRect().width > MIN_ROW_WIDTH),
  );
  return row && hasBox(row) && !isParked(row) ? row : null;
}

/** The few buttons that a hidden part of a row shows on hover. A submenu is not listed until it is open. @param {Element} el */
export function actionsOnHover(el) {
  if (!walk.hoverRules.revealed.has(el) || el.matches("ul,ol") || el.querySelector("ul,ol")) return [];
  const row = parentOf(el)?.closest("tr,li,[role=row],[role=listitem]") ?? rowOf(parentOf(el))?.el;
  if (!row || row.closest("nav,header,[role=menubar]")) return [];
  const selector = "a[href],button,[role=button],[onclick]";
  const actions = el.matches(selector) ? [el] : [...el.querySelectorAll(selector)];
  return actions.length <= MAX_ROW_ACTIONS ? actions : [];
}

/** Whether a person can read an element, if need be by scrolling or by hovering its row. @param {Element} el */
export function isReadable(el) {
  const concealment = concealmentOf(el);
  return !concealment || ((concealment === "faded" || concealment === "parked") && !!rowThatReveals(el));
}
