// Where the pointer really reaches an element.

import { closest, elementAt, isInside, styleOf } from "../facts/dom.js";
import { boxesOf, clippersOf, overlap, viewportBox } from "../facts/geometry.js";
import { isEditable, isFileInput, isNativeField, isToggleInput, NESTED_CONTROLS } from "../facts/kinds.js";
import { indexOfWords } from "../facts/matching.js";
import { labelsOf } from "../facts/name.js";
import { CONTROL_ROLES, roleOf } from "../facts/role.js";
import { running } from "../watch/operations.js";
import { removesChoice, shellAround } from "./list.js";
import { drawingOf } from "./toggle.js";

/** @import {Point} from "../facts/geometry.js" */

/** The shares of a box's width and height at which it is tried, from its middle outwards. */

export const SAMPLES = [0.5, 0.25, 0.75, 0.08, 0.92];

/** Of an element that is broken over lines, this many are tried. */
const MAX_BOXES = 8;

/** What a person would point at to use `el`, best first. @param {Element} el */
export function surfacesOf(el) {
  const surfaces = [el];
  if (isToggleInput(el)) surfaces.push(...labelsOf(el), ...[drawingOf(el) ?? []].flat());
  else if (isFileInput(el)) surfaces.push(...labelsOf(el));
  // A floating label lies over its field.
  else if (el.matches("input,textarea"))
    surfaces.push(
      ...labelsOf(el).filter(
        (label) => !label.contains(el) && overlap(label.getBoundingClientRect(), el.getBoundingClientRect()),
      ),
    );
  // A custom select draws its value over its input.
  const shell = el.matches("select") ? null : shellAround(el);
  if (shell && shell.box !== el) surfaces.push(shell.box);
  const host = el.parentElement?.closest("button,a[href]");
  if (host && styleOf(el).pointerEvents === "none") surfaces.push(host);
  return surfaces;
}

/** @param {Element | null} hit @param {Element} el @returns {"direct" | "nested" | null} */
export function howReached(hit, el) {
  const surface = surfacesOf(el).find((candidate) => isInside(hit, candidate));
  if (!surface) return null;
  const shell = running.list?.shell.box === el ? running.list.shell : shellAround(el);
  if (shell && hit && removesChoice(hit, shell)) return null;
  const control = closest(hit, (at) => at === surface || at === el || at.matches(NESTED_CONTROLS));
  if (control === surface || control === el || (control && control === shellAround(el)?.control)) return "direct";
  if (shell && isNativeField(control)) return "direct";
  return surface === el ? "nested" : null;
}

/** Where the text by which `el` was found is drawn in it. A control is pressed in its middle. @param {Element} el */
function boxesOfPointedText(el) {
  if (running.pointedText?.el !== el || (CONTROL_ROLES.has(roleOf(el)) && !isEditable(el))) return [];
  const wanted = running.pointedText.text.toLowerCase();
  const nodes = document.createTreeWalker(el, NodeFilter.SHOW_TEXT);
  for (let node; (node = nodes.nextNode());) {
    const text = node.nodeValue ?? "";
    const at = indexOfWords(text, wanted);
    if (at < 0 || at + wanted.length > text.length) continue;
    const range = new Range();
    range.setStart(node, at);
    range.setEnd(node, at + wanted.length);
    return [...range.getClientRects()];
  }
  return [];
}

/** @param {Element} el @returns {Generator<Point>} */
export function* pointsOn(el) {
  const viewport = viewportBox();
  for (const surface of surfacesOf(el)) {
    const clips = clippersOf(surface).map((clipper) => clipper.getBoundingClientRect());
    for (const box of [...boxesOfPointedText(surface), ...boxesOf(surface)].slice(0, MAX_BOXES)) {
      const inView = overlap(box, viewport);
      if (!inView) continue;
      const area = clips.reduce((part, clip) => overlap(part, clip) ?? part, inView);
      for (const down of SAMPLES)
        for (const across of SAMPLES) yield { x: area.x + area.width * across, y: area.y + area.height * down };
    }
  }
}

/** @param {Element} el @param {number} skip how many good points to pass over @returns {{point?: Point, cover?: Element}} */
export function probe(el, skip = 0) {
  let cover, direct, nested;
  for (const point of pointsOn(el)) {
    const hit = elementAt(point.x, point.y);
    const how = howReached(hit, el);
    if (how === "direct") direct = point;
    else if (how) nested ??= point;
    else cover ??= hit ?? undefined;
    if (how === "direct" && skip-- <= 0) break;
  }
  // A row is not clicked through one of its buttons, but a wrapper is through its only one.
  return { point: direct ?? (el.querySelectorAll(NESTED_CONTROLS).length <= 1 ? nested : undefined), cover };
}

/** @param {Element} el */
export const firstBoxOf = (el) => surfacesOf(el).flatMap(boxesOf).at(0) ?? null;
