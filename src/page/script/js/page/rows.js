// An element's surroundings: the rows, items and dialogs that say which "Delete" this is.

/** @typedef {{el: Element, texts: string[], outer: Row | null, surroundings?: string[][]}} Row */

const ROW_SELECTOR =
  "tr,li,article,dialog,[role=row],[role=listitem],[role=option],[role=treeitem],[role=article],[role=dialog],[role=alertdialog]";
const ROW_TEXTS = 6;
/** @type {string[][]} */
const NO_ROWS = [];

/** @param {Element} el */
function shapeOf(el) {
  let shape = `${el.localName}.${el.classList[0] ?? ""}`;
  for (let child = el.firstElementChild, n = 0; child && n < 8; child = child.nextElementSibling, n++)
    shape += ` ${child.localName}`;
  return shape;
}

/** @param {Element} el */
const neighboursOf = (el) =>
  /** @type {Element[]} */ (
    [el.previousElementSibling, el.nextElementSibling].filter((other) => other?.localName === el.localName)
  );

/** Many lists are plain `div`s, known only by looking like their neighbours. @param {Element} el */
function isRow(el) {
  if (el.matches(ROW_SELECTOR)) return true;
  if (el.matches("td,th,input,select,textarea,form") || isEditable(el)) return false;
  // A few buttons side by side are a toolbar, whose labels may toggle.
  if (el.matches("a,button,[role]") && (el.parentElement?.childElementCount ?? 0) < 8) return false;
  const neighbours = neighboursOf(el);
  if (!neighbours.length) return false;
  const shape = shapeOf(el);
  return neighbours.some((other) => shapeOf(other) === shape);
}

/** The first pieces of text in a row. Buttons count only where nothing else is said. @param {Element} row */
function textsOf(row) {
  /** @type {string[]} */ const plain = [];
  /** @type {string[]} */ const buttons = [];
  const walker = document.createTreeWalker(shadowOf(row) ?? row, NodeFilter.SHOW_TEXT);
  for (let node, seen = 0; plain.length < ROW_TEXTS && seen < 60 && (node = walker.nextNode()); seen++) {
    const text = node.nodeValue?.trim();
    const holder = text ? node.parentElement?.closest("button,style,script,select,textarea,[contenteditable]") : null;
    if (text && (!holder || !row.contains(holder))) plain.push(text);
    else if (text && holder?.localName === "button") buttons.push(text);
  }
  return plain.length ? plain : buttons;
}

/** @param {Element | null} el @returns {Row | null} */
function rowOf(el) {
  if (!el || el === document.body) return null;
  let row = structure.rows.get(el);
  if (row === undefined) {
    const outer = rowOf(parentOf(el));
    row = isRow(el) ? { el, texts: textsOf(el), outer } : outer;
    structure.rows.set(el, row);
  }
  return row;
}

/** The texts of the enclosing rows, innermost first. @param {Element} el */
function surroundingsOf(el) {
  const row = rowOf(el);
  return row
    ? (row.surroundings ??= [row, row.outer, row.outer?.outer].flatMap((each) => (each ? [each.texts] : [])))
    : NO_ROWS;
}

/** @param {string} text */
const withoutNumbers = (text) => text.replace(/[\d\p{P}\s]+/gu, "");

/**
 * Whether a row still stands for the same thing. Its key is its first text that its neighbours do not share;
 * a status or a quantity further on may change.
 * @param {string[]} before @param {Row} row @param {boolean} strict forbids a changed number inside the key
 */
function isSameRow(before, row, strict) {
  const now = row.texts;
  if (before.length === now.length && before.every((text, i) => text === now[i])) return true;
  const others = neighboursOf(row.el).flatMap(textsOf);
  const keys = before.filter((text) => !(now.includes(text) && others.includes(text)));
  // A short number may be no more than the row's position.
  const needed = /^#?\d{1,3}\.?$/.test(keys[0] ?? "") ? keys.slice(0, 2) : keys.slice(0, 1);
  return needed.every((key) => {
    if (now.includes(key)) return true;
    const stem = withoutNumbers(key);
    const sharesStem = (/** @type {string} */ text) => withoutNumbers(text) === stem;
    return !strict && stem !== "" && now.some(sharesStem) && !others.some(sharesStem);
  });
}

/** @param {string[][]} before @param {Element} el @param {boolean} strict true for a stand-in, false for the very same element */
function hasSameSurroundings(before, el, strict) {
  if (before === surroundingsOf(el)) return true;
  /** @type {Row[]} */ const rows = [];
  for (let row = rowOf(el); row; row = row.outer) rows.push(row);
  if (rows.length >= before.length && before.every((texts, i) => isSameRow(texts, rows[i], strict)))
    return rows.length > 0 === before.length > 0 || !strict;
  if (rows.length === before.length) return false;
  // A plain row stops looking like one when its last neighbour goes, and starts when it gains one.
  /** @type {Row[]} */ const holders = [];
  for (
    let at = /** @type {Element | null} */ (el);
    at && at !== document.body && holders.length < 12;
    at = parentOf(at)
  )
    holders.push({ el: at, texts: textsOf(at), outer: null });
  return !strict && before.every((texts) => holders.some((holder) => isSameRow(texts, holder, false)));
}
