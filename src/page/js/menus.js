// Menus made of CSS alone: the elements that reveal another when hovered.

/** @type {WeakMap<CSSStyleSheet, string[]>} */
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
  let selectors = hoverSelectorCache.get(sheet);
  if (!selectors) {
    try {
      selectors = scan(sheet.cssRules).filter((selector) => CSS.supports(`selector(${selector.trim()})`));
    } catch {
      selectors = []; // Another origin's sheet cannot be read.
    }
    hoverSelectorCache.set(sheet, selectors);
  }
  return selectors;
}

function findHoverTriggers() {
  const selectors = [...document.styleSheets].flatMap(hoverSelectors);
  return new Set(selectors.length ? document.querySelectorAll(selectors.join()) : []);
}
