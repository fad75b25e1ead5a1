// Reads an icon's name from its classes.

import { ICON_PREFIX, ICON_STYLE } from "./vocabulary.js";

/** A set's short name may stand by itself too, with a letter for its style: `xy xy-trash`, `xys xy-trash`. */
const MAX_SET_NAME = 3;

/** @param {string} classes those of the icon itself @param {boolean} isGlyph it is drawn as a picture, and holds no text */
export function iconNameIn(classes, isGlyph) {
  const all = classes.split(/\s+/).filter(Boolean);
  for (const each of all) {
    const parts = each.split(/[_-]+/);
    const isShortSet = () =>
      isGlyph && parts[0].length <= MAX_SET_NAME && all.some((other) => other !== each && other.startsWith(parts[0]));
    const prefixAt = parts.findIndex((part) => ICON_PREFIX.test(part));
    const name = prefixAt >= 0 || isShortSet() ? parts.slice(Math.max(prefixAt, 0) + 1).join("-") : "";
    if (/^[a-z]/i.test(name) && !ICON_STYLE.test(name)) return name;
  }
  return "";
}
