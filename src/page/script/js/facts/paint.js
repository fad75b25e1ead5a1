// Colours, borders and motion.

import { closest, styleOf } from "./dom.js";

const WHITE = [255, 255, 255];
/** Text that differs less from its background, as a mean over the channels, is as pale as #717171 on white, or paler. */
const FAINT_CONTRAST = 142;
const OPAQUE = 0.9;
/** An error's background is a pale tint of its text. */
const RED_LEAD = { text: 60, background: 10 };
const ORANGE_SHARE = 0.6;

const MOVING_PROPERTIES =
  /transform|translate|scale|rotate|opacity|visibility|display|height|width|top|left|right|bottom|margin|inset|grid/i;

/** @param {string} color as the browser computes it */
function parseColor(color) {
  const [red = 0, green = 0, blue = 0, alpha = 1] = (color.match(/[\d.]+/g) ?? []).map(Number);
  return { channels: [red, green, blue], alpha };
}

/** @param {Element} el */
export const hasBackground = (el) => parseColor(styleOf(el).backgroundColor).alpha > 0;

/** @param {Element} el */
export function hasFrame(el) {
  const style = styleOf(el);
  return (
    (parseFloat(style.borderBottomWidth) > 0 && style.borderBottomColor !== "rgba(0, 0, 0, 0)") ||
    style.boxShadow !== "none"
  );
}

/** Whether text is drawn as faintly as a placeholder is. @param {Element} el */
export function isFaint(el) {
  const backdrop = closest(el, (at) => parseColor(styleOf(at).backgroundColor).alpha > OPAQUE);
  const behind = backdrop ? parseColor(styleOf(backdrop).backgroundColor).channels : WHITE;
  const { channels, alpha } = parseColor(styleOf(el).color);
  const distance = channels.reduce((sum, value, at) => sum + Math.abs(value - behind[at]), 0) / channels.length;
  const contrast = distance * alpha * Number(styleOf(el).opacity);
  return contrast < FAINT_CONTRAST;
}

/** @param {Animation} animation */
export function movesThings(animation) {
  const { effect } = animation;
  return (
    animation.playState === "running" &&
    effect instanceof KeyframeEffect &&
    effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => MOVING_PROPERTIES.test(key)))
  );
}

/** Whether it only fades an element that has no text and no size, as the blinking of an editor's caret does. @param {Animation} animation */
export function fadesNothing({ effect }) {
  if (!(effect instanceof KeyframeEffect) || !effect.target || effect.target.textContent?.trim()) return false;
  const { width, height } = effect.target.getBoundingClientRect();
  const moved = effect
    .getKeyframes()
    .flatMap((frame) => Object.keys(frame).filter((key) => MOVING_PROPERTIES.test(key)));
  return width * height === 0 && moved.every((key) => key === "opacity");
}

/** A colour is red where that channel leads both others by `lead`, and they are close: orange is a warning, not an error. @param {string} color @param {number} lead */
function isRed(color, lead) {
  const {
    channels: [red, green, blue],
    alpha,
  } = parseColor(color);
  return alpha > 0 && red - Math.max(green, blue) >= lead && green - blue < (red - green) * ORANGE_SHARE;
}

/** @param {Element} el @param {"" | "::before" | "::after"} pseudo */
export const isRedText = (el, pseudo = "") => isRed(styleOf(el, pseudo).color, RED_LEAD.text);

/** @param {Element} el */
export function hasRedFrame(el) {
  const { borderBottomWidth, borderBottomColor, boxShadow, outlineStyle, outlineColor } = styleOf(el);
  const colors = [
    parseFloat(borderBottomWidth) > 0 && borderBottomColor,
    outlineStyle !== "none" && outlineColor,
    /rgba?\(.*?\)/.exec(boxShadow)?.[0],
  ];
  return colors.some((color) => !!color && isRed(color, RED_LEAD.text));
}
/** @param {Element} el */
export const hasRedBackground = (el) => isRed(styleOf(el).backgroundColor, RED_LEAD.background);
