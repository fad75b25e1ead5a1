// What style rules show only on hover: menus made of CSS alone, and the actions of a row.

/** @typedef {{trigger: string, revealed: string}} HoverRule */

/** @type {WeakMap<CSSStyleSheet, {count: number, rules: HoverRule[]}>} */
const hoverRuleCache = new WeakMap();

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

function findHoverRules() {
  const rules = [...document.styleSheets].flatMap(hoverRulesOf);
  const matching = (/** @type {string[]} */ selectors) =>
    new Set(selectors.length ? document.querySelectorAll(selectors.join()) : []);
  return {
    triggers: matching(rules.map((rule) => rule.trigger)),
    revealed: matching(rules.map((rule) => rule.revealed)),
  };
}

/** The row that has to be hovered for `el` to appear. @param {Element} el */
function rowThatReveals(el) {
  const row = closest(
    parentOf(el),
    (at) =>
      at.matches("tr,li,[role=row],[role=listitem],[role=treeitem]") ||
      hoverRules.triggers.has(at) ||
      (isRow(at) && !isParked(at) && at.getBoundingClientRect().width > 100),
  );
  return row && isVisible(row) && !isParked(row) ? row : null;
}

/** Whether an element is kept far off the left or top of the page. @param {Element} el */
function isParked(el) {
  const { right, bottom } = el.getBoundingClientRect();
  return (
    document.dir !== "rtl" &&
    (right + scrollX < -999 || bottom + scrollY < -999) &&
    !clippersOf(el).some((pane) => pane.scrollLeft || pane.scrollTop)
  );
}

/** The few buttons that a hidden part of a row shows on hover. A submenu is not listed until it is open. @param {Element} el */
function actionsOnHover(el) {
  if (!hoverRules.revealed.has(el) || el.matches("ul,ol") || el.querySelector("ul,ol")) return [];
  const row = parentOf(el)?.closest("tr,li,[role=row],[role=listitem]") ?? rowOf(parentOf(el))?.el;
  if (!row || row.closest("nav,header,[role=menubar]")) return [];
  const selector = "a[href],button,[role=button],[onclick]";
  const actions = el.matches(selector) ? [el] : [...el.querySelectorAll(selector)];
  return actions.length <= 6 ? actions : [];
}
