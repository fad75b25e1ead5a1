// Menus made of CSS alone: the elements that reveal another when hovered.

/** @type {WeakMap<CSSStyleSheet, {rules: number, selectors: string[]}>} */
const hoverSelectorCache = new WeakMap();

/** @param {CSSStyleSheet} sheet */
function hoverSelectors(sheet) {
  /** @param {CSSRuleList} rules @returns {string[]} */
  const scan = (rules) =>
    [...rules].flatMap((rule) => {
      if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule ? scan(rule.cssRules) : [];
      const reveals =
        rule.selectorText.includes(":hover") &&
        ((rule.style.display && rule.style.display !== "none") || rule.style.visibility === "visible");
      return reveals
        ? rule.selectorText.split(",").flatMap((selector) => /^([^()]+):hover[\s>+~]/.exec(selector)?.[1] ?? [])
        : [];
    });
  try {
    // Style libraries add rules to one sheet as the page grows.
    const rules = sheet.cssRules.length;
    const known = hoverSelectorCache.get(sheet);
    if (known?.rules === rules) return known.selectors;
    const selectors = scan(sheet.cssRules).filter((selector) => CSS.supports(`selector(${selector.trim()})`));
    hoverSelectorCache.set(sheet, { rules, selectors });
    return selectors;
  } catch {
    return []; // Another origin's sheet cannot be read.
  }
}

function findHoverTriggers() {
  const selectors = [...document.styleSheets].flatMap(hoverSelectors);
  return new Set(selectors.length ? document.querySelectorAll(selectors.join()) : []);
}
