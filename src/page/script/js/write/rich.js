// The writer for editable content, which maps its text to its nodes.

/** @typedef {{node: Node, offset: number, start: number, length: number}} Piece `length` characters of `node`, which stand at `start` in the text */

/** Placeholders and the like are drawn in an editor, but are no part of its document. @param {Element} el */
const isEditorFurniture = (el) =>
  el.getAttribute("aria-hidden") === "true" ||
  (el.getAttribute("contenteditable") === "false" &&
    (styleOf(el).pointerEvents === "none" ||
      /placeholder/i.test(classOf(el)) ||
      !el.checkVisibility({ opacityProperty: true })));

/** An editor's text, a line for each block, and where each piece of it is. @param {Element} root */
function mapText(root) {
  /** @type {string[]} */ const parts = [];
  /** @type {Piece[]} */ const pieces = [];
  let [length, last] = [0, "\n"];
  const add = (/** @type {string} */ text) => {
    parts.push(text);
    length += text.length;
    last = text[text.length - 1];
  };
  const endLine = () => last !== "\n" && add("\n");
  /** @param {Text} node @param {boolean} collapses */
  const addText = (node, collapses) => {
    const runs = collapses ? /[^ \t\n\r\u200b\ufeff]+(?: [^ \t\n\r\u200b\ufeff]+)*|[ \t\n\r]+/g : /[^\u200b\ufeff]+/g;
    for (const { 0: run, index } of node.data.matchAll(runs)) {
      const isGap = collapses && /^[ \t\n\r]/.test(run);
      if (isGap && (last === "\n" || last === " ")) continue;
      pieces.push({ node, offset: index, start: length, length: isGap ? 1 : run.length });
      add(isGap ? " " : run);
    }
  };
  const walk = (/** @type {Element} */ el) => {
    const collapses = styleOf(el).whiteSpaceCollapse === "collapse";
    for (const child of childrenOf(el)) {
      if (child instanceof Text) addText(child, collapses);
      if (!(child instanceof Element)) continue;
      if (child.localName === "br") add("\n");
      else if (!isEditorFurniture(child) && styleOf(child).display !== "none") {
        const isBlock = !/^(inline|contents)/.test(styleOf(child).display);
        if (isBlock) endLine();
        walk(child);
        if (isBlock) endLine();
      }
    }
  };
  walk(root);
  return { text: parts.join("").replace(/\n$/, "").replaceAll("\u00a0", " "), pieces };
}

/** @param {Element} el */
const editorText = (el) => mapText(el).text;

/** Whether an editor leaves lines out of its markup: those far from view, or folded. @param {Element} el */
function hidesLines(el) {
  if (styleOf(el).whiteSpaceCollapse === "collapse") return false;
  const isGap = (/** @type {Element} */ part) =>
    part instanceof HTMLElement &&
    !part.firstChild &&
    !part.matches("img,iframe,hr,br,video") &&
    (part.offsetHeight > 40 || part.offsetWidth > 1000);
  const isFold = (/** @type {Element} */ part) => /^(…|\.\.\.)$/.test(part.textContent ?? "");
  return (
    [...el.querySelectorAll("[style*=height],[style*=width]")].some(isGap) ||
    [...el.querySelectorAll("[contenteditable=false]")].some(isFold)
  );
}

/** @param {Piece[]} pieces @param {number} at @param {boolean} isEnd @returns {[Node, number] | null} */
function pointAt(pieces, at, isEnd) {
  const piece = isEnd
    ? pieces.findLast(({ start }) => start < at)
    : pieces.find(({ start, length }) => start + length > at);
  return piece ? [piece.node, piece.offset + Math.max(0, Math.min(at - piece.start, piece.length))] : null;
}

/** @param {{text: string, pieces: Piece[]}} map @param {Node} node @param {number} offset */
function offsetOf({ text, pieces }, node, offset) {
  const point = new Range();
  point.setStart(node, offset);
  const before = pieces.findLast((piece) => point.comparePoint(piece.node, piece.offset) <= 0);
  if (!before) return 0;
  if (before.node === node) return before.start + Math.min(offset - before.offset, before.length);
  // The point is between nodes: at the end of the last piece's line, or on a later one.
  const end = before.start + before.length;
  point.setStart(before.node, before.offset);
  point.setEnd(node, offset);
  return Math.min(
    text.length,
    end + Number(text[end] === "\n" && !!point.cloneContents().querySelector("p,div,li,br")),
  );
}

/** @param {Element} el */
function selectionIn(el) {
  const root = /** @type {any} */ (el.getRootNode());
  /** @type {Selection | null} */ const selection = root.getSelection?.() ?? getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
  return range && el.contains(range.startContainer) && el.contains(range.endContainer) ? range : null;
}

/** @type {Writer} */
const richWriter = {
  read: ({ el }) => editorText(el),
  around({ el }) {
    const [range, map] = [selectionIn(el), mapText(el)];
    return (
      range &&
      splitAround(
        map.text,
        offsetOf(map, range.startContainer, range.startOffset),
        offsetOf(map, range.endContainer, range.endOffset),
      )
    );
  },
  async select({ el }, start, end) {
    const [timers, { text, pieces }] = [pageTimerCount(), mapText(el)];
    const [from, to] = [pointAt(pieces, start, start === end && start > 0), pointAt(pieces, end, true)];
    if (start === 0 && end === text.length && text) getSelection()?.selectAllChildren(el);
    else if (from && (start < text.length || !text.endsWith("\n")))
      getSelection()?.setBaseAndExtent(...from, ...(start < end && to ? to : from));
    else if (text || !selectionIn(el)) {
      getSelection()?.selectAllChildren(el);
      getSelection()?.collapseToEnd();
    }
    // An editor learns of a new selection from an event in the next frame, and may put off looking at it.
    await awaitTimersSince(timers, 120);
    return !!selectionIn(el);
  },
  async enter(control, text) {
    if (!text.includes("\n")) return text;
    if (await paste(control, text)) return null;
    const range = selectionIn(control.el);
    if (!range || !hasManyLines(text)) return text;
    const [bulk, last] = splitLastCharacter(text);
    const keepsSpaces = styleOf(control.el).whiteSpaceCollapse !== "collapse";
    const lines = document.createDocumentFragment();
    for (const line of bulk.split("\n")) {
      if (lines.firstChild) lines.append(document.createElement("br"));
      lines.append(keepsSpaces ? line : line.replace(/^ | (?= )| $/g, "\u00a0"));
    }
    range.deleteContents();
    range.insertNode(lines);
    getSelection()?.collapseToEnd();
    return last;
  },
};
