// The writer for one code that is split over several inputs.

const MAX_BOX_CHARS = 6;

/** How many characters one box takes; 0 for an ordinary field. @param {Element} el */
function capacityOf(el) {
  if (!(el instanceof HTMLInputElement) || !isNativeField(el)) return 0;
  const { width, height } = el.getBoundingClientRect();
  if (width <= height * 1.7 && width > 0) return 1;
  return el.size === 1 ? 1 : el.maxLength > 0 && el.maxLength <= MAX_BOX_CHARS ? el.maxLength : 0;
}

/** The boxes of one code, from `input` on. @param {Element} input @returns {HTMLInputElement[]} */
function boxesOfCode(input) {
  const capacity = capacityOf(input);
  /** @type {HTMLInputElement[]} */ let boxes = [];
  for (let at = parentOf(input), up = 0; capacity && at && up < 4; at = parentOf(at), up++) {
    const all = [...at.querySelectorAll("input")].filter((el) => isNativeField(el) && !isOutOfSight(el));
    const top = input.getBoundingClientRect().top;
    const inRow = all.filter((el) => Math.abs(el.getBoundingClientRect().top - top) < 8);
    if (inRow.some((el) => capacityOf(el) !== capacity)) break;
    boxes = inRow;
  }
  return boxes.length >= 3 ? boxes.slice(boxes.findIndex((box) => box === input)) : [];
}

/** @type {Writer} */
const boxesWriter = {
  read: (control) =>
    boxesOfCode(control.el)
      .map((box) => box.value)
      .join(""),
  around: () => null,
  select: () => true,
  enter: (_, text) => text,
};

/** Readies the box that takes the next character, unless the focus has left the code. @param {Control} control @param {number} typed */
function readyNextBox(control, typed) {
  const [boxes, capacity] = [boxesOfCode(control.el), capacityOf(control.el)];
  const box = boxes[Math.floor(typed / capacity)];
  if (!box || !boxes.some(hasFocus)) return null;
  box.focus();
  if (typed % capacity === 0) box.select();
  return box;
}
