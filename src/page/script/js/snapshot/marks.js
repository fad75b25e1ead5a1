// Draws refs onto a screenshot. The picture is changed, and never the page.

import { elementAt } from "../facts/dom.js";
import { boxesOf, overlap, viewportBox } from "../facts/geometry.js";
import { bytesOf } from "../facts/strings.js";
import { isOutOfSight, isParked } from "../facts/visible.js";
import { shellAround } from "../model/list.js";
import { howReached, pointsOn, surfacesOf } from "../model/surface.js";
import { walk } from "../watch/walk.js";

/** @typedef {{label: string, x: number, y: number, width: number, height: number}} Mark in the picture's own pixels */

const MAX_MARKS = 500;

/** An element is on top if one of its first points is. */
const TRIED_POINTS = 9;
/** A label's look, in pixels. It rises above its element's corner, so that it hides little of it. */
const LABEL = { color: "#e6007e", font: "bold 11px sans-serif", height: 13, padding: 2, rise: 8 };
/** A line along the middle of its pixels is drawn sharp. */
const HALF_PIXEL = 0.5;
const PERCENT = 100;

/** The boxes of the elements that have refs and can be seen. @param {{wholePage: boolean}} request */
export function boxesOfRefs({ wholePage }) {
  const viewport = viewportBox();
  const boxes = [];
  for (const { id, el, role } of walk.items) {
    const surface =
      id && role !== "iframe" ? (shellAround(el)?.box ?? surfacesOf(el).find((each) => !isOutOfSight(each))) : null;
    const box = surface && boxesOf(surface)[0];
    if (!box || isParked(surface)) continue;
    const isOnShow = overlap(box, viewport)
      ? [...pointsOn(el).take(TRIED_POINTS)].some(({ x, y }) => howReached(elementAt(x, y), el))
      : wholePage;
    if (
      isOnShow &&
      boxes.push({ id, rect: { x: box.x, y: box.y, width: box.width, height: box.height } }) === MAX_MARKS
    )
      break;
  }
  return boxes;
}

/** @param {{base64: string, mime: string, quality: number, marks: Mark[]}} request @returns {Promise<string>} */
export async function drawMarks({ base64, mime, quality, marks }) {
  const picture = await createImageBitmap(new Blob([bytesOf(base64)]));
  const canvas = new OffscreenCanvas(picture.width, picture.height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.drawImage(picture, 0, 0);
  pen.font = LABEL.font;
  pen.textBaseline = "top";
  pen.strokeStyle = LABEL.color;
  for (const { x, y, width, height } of marks) pen.strokeRect(x + HALF_PIXEL, y + HALF_PIXEL, width - 1, height - 1);
  for (const { label, x, y } of marks) {
    const left = Math.max(0, x);
    const top = Math.max(0, y - LABEL.rise);
    pen.fillStyle = LABEL.color;
    pen.fillRect(left, top, pen.measureText(label).width + 2 * LABEL.padding, LABEL.height);
    pen.fillStyle = "white";
    pen.fillText(label, left + LABEL.padding, top + 1);
  }
  const reader = new FileReader();
  reader.readAsDataURL(await canvas.convertToBlob({ type: mime, quality: quality / PERCENT }));
  await new Promise((resolve) => (reader.onloadend = resolve));
  return String(reader.result).replace(/^[^,]*,/, "");
}
