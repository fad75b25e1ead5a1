// Draws refs onto a screenshot. The picture is changed, and never the page.

/** @typedef {{label: string, x: number, y: number, width: number, height: number}} Mark in the picture's own pixels */

const MAX_MARKS = 500;

/** The boxes of the elements that have refs and can be seen. @param {{wholePage: boolean}} request */
function boxesOfRefs({ wholePage }) {
  const viewport = new DOMRect(0, 0, innerWidth, innerHeight);
  const boxes = [];
  for (const { id, el, role } of walkedItems) {
    const surface =
      id && role !== "iframe" ? (shellAround(el)?.box ?? surfacesOf(el).find((each) => !isOutOfSight(each))) : null;
    const box = surface && boxesOf(surface)[0];
    if (!box || isParked(surface)) continue;
    const isSeen = overlap(box, viewport)
      ? [...pointsOn(el).take(9)].some(({ x, y }) => reach(elementAt(x, y), el))
      : wholePage;
    if (isSeen && boxes.push({ id, rect: { x: box.x, y: box.y, width: box.width, height: box.height } }) === MAX_MARKS)
      break;
  }
  return boxes;
}

/** @param {{base64: string, mime: string, quality: number, marks: Mark[]}} request @returns {Promise<string>} */
async function drawMarks({ base64, mime, quality, marks }) {
  const picture = await createImageBitmap(new Blob([bytesOf(base64)]));
  const canvas = new OffscreenCanvas(picture.width, picture.height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.drawImage(picture, 0, 0);
  [pen.font, pen.textBaseline, pen.strokeStyle] = ["bold 11px sans-serif", "top", "#e6007e"];
  for (const { x, y, width, height } of marks) pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
  for (const { label, x, y } of marks) {
    const [left, top] = [Math.max(0, x), Math.max(0, y - 8)];
    pen.fillStyle = "#e6007e";
    pen.fillRect(left, top, pen.measureText(label).width + 4, 13);
    pen.fillStyle = "white";
    pen.fillText(label, left + 2, top + 1);
  }
  const reader = new FileReader();
  reader.readAsDataURL(await canvas.convertToBlob({ type: mime, quality: quality / 100 }));
  await new Promise((resolve) => (reader.onloadend = resolve));
  return String(reader.result).replace(/^[^,]*,/, "");
}
