// Finds a page's tables, grids and lists of cards, and reads the rows that each has drawn.

/** @typedef {{el: Element, index: number, cells: string[], isHeader: boolean}} DrawnRow `index` is 0 where none is declared; `cells` may have gaps */
/** @typedef {{root: Element, parts: Element[], kind: "table" | "grid" | "cards", fields: string[]}} Source `fields` are the paths to a card's texts */

const GRIDS = "[role=grid],[role=treegrid],[role=table]";
const GRID_CELLS = "[role=cell],[role=gridcell],[role=columnheader],[role=rowheader],td,th";
const MAX_COLUMNS = 500;

/** @param {Element} cell */
function textOfCell(cell) {
  const shown = cell instanceof HTMLElement && cell.firstElementChild ? cell.innerText : (cell.textContent ?? "");
  const field =
    cell.firstElementChild &&
    cell.querySelector(
      "input:not([type=checkbox],[type=radio],[type=hidden],[type=button],[type=submit]),select,textarea",
    );
  const value = field && isVisible(field) ? (shownValue(field) ?? "") : "";
  const text = field?.localName === "select" ? value : `${shown} ${value}`;
  return text
    .replace(/[\p{Co}\u200b]/gu, "")
    .replace(/[^\S\n]+/g, " ")
    .replace(/ ?\n\s*/g, "\n")
    .trim();
}

/** Lays cells out by their spans. One that spans rows is repeated, and so is a heading that spans columns. @param {Element[]} rowElements @param {(row: Element) => Element[]} cellsOf @returns {DrawnRow[]} */
function layOutRows(rowElements, cellsOf) {
  /** @type {{text: string, rows: number}[]} */ const above = [];
  let isPastHeader = false;
  return rowElements.map((el) => {
    const own = cellsOf(el).filter(
      (cell) => !cell.matches("[hidden]") && (cell.checkVisibility() || styleOf(cell).display === "contents"),
    );
    const isHeading = (/** @type {Element} */ cell) => cell.matches("th:not([scope=row]),[role=columnheader]");
    const isHeader =
      !!el.closest("thead") ||
      own.some((cell) => cell.role === "columnheader") ||
      (!isPastHeader && own.some(isHeading) && own.every((cell) => isHeading(cell) || !cell.textContent?.trim()));
    isPastHeader ||= !isHeader;
    /** @type {string[]} */ const cells = [];
    above.forEach((span, at) => span.rows-- > 0 && (cells[at] = span.text));
    let at = 0;
    for (const cell of own) {
      const declared = Number(cell.getAttribute("aria-colindex"));
      if (declared) at = declared - 1;
      else while (at in cells) at++;
      const [text, rows] = [
        textOfCell(cell),
        parseInt(cell.getAttribute("rowspan") ?? cell.getAttribute("aria-rowspan") ?? "") || 1,
      ];
      for (let n = 0; n < spanOf(cell, "col") && at < MAX_COLUMNS; n++, at++) {
        cells[at] = n && !isHeader ? "" : text;
        if (rows > 1) above[at] = { text: cells[at], rows: rows - 1 };
      }
    }
    return { el, index: Number(el.getAttribute("aria-rowindex")), cells, isHeader };
  });
}

/** @param {Element} el */
const isDrawnRow = (el) => el.checkVisibility() || styleOf(el).display === "contents";

/** @param {Element} table */
const rowsOfTable = (table) =>
  layOutRows([.../** @type {HTMLTableElement} */ (table).rows].filter(isDrawnRow), (row) =>
    [...row.children].filter((cell) => cell.matches("td,th")),
  );

/** Joins rows that are drawn in several parts: side by side, or as a pinned copy over the widest. @param {DrawnRow[][]} parts */
function joinParts(parts) {
  if (parts.length < 2) return parts[0] ?? [];
  const boxOf = (/** @type {DrawnRow[]} */ part) => part[0].el.getBoundingClientRect();
  const main = parts.reduce((widest, part) => (part[0].cells.length > widest[0].cells.length ? part : widest));
  const others = parts.filter((part) => part !== main);
  if (others.some((part) => part.length !== main.length)) return parts.flat();
  for (const part of others) {
    const layer = closest(part[0].el, (at) => floats(at) || at.contains(main[0].el));
    const isCopy =
      !!layer &&
      !layer.contains(main[0].el) &&
      !!overlap(boxOf(part), boxOf(main)) &&
      boxOf(part).right - boxOf(main).left > 8;
    const isLeft = isCopy
      ? layer.getBoundingClientRect().left - (layer.parentElement?.getBoundingClientRect().left ?? 0) < 10
      : boxOf(part).left < boxOf(main).left;
    main.forEach((row, at) => {
      const { cells } = part[at];
      if (!isCopy) row.cells = isLeft ? [...cells, ...row.cells] : [...row.cells, ...cells];
      else
        cells.forEach((text, column) => (row.cells[column + (isLeft ? 0 : row.cells.length - cells.length)] ||= text));
    });
  }
  return main;
}

/** @param {Element} grid */
function rowsOfGrid(grid) {
  const isOwn = (/** @type {Element} */ row) => parentOf(row)?.closest(GRIDS) === grid && isDrawnRow(row);
  const cellsOf = (/** @type {Element} */ row) =>
    [...row.querySelectorAll(GRID_CELLS)].filter(
      (cell) => !row.contains(cell.parentElement?.closest(GRID_CELLS) ?? null),
    );
  const rows = layOutRows([...grid.querySelectorAll("[role=row],tr")].filter(isOwn), cellsOf).filter(
    (row) => row.cells.length,
  );
  // A grid keeps its rows in any order, and pinned columns in rows of their own.
  const placeOf = rows.every((row) => row.index)
    ? (/** @type {DrawnRow} */ row) => row.index
    : (/** @type {DrawnRow} */ row) =>
        Math.round((row.el.firstElementChild ?? row.el).getBoundingClientRect().top) - (row.isHeader ? 1e9 : 0);
  const joined = (/** @type {DrawnRow[]} */ parts) =>
    parts[0].el.querySelector("[aria-colindex]")
      ? { ...parts[0], cells: Object.assign([], ...parts.map((part) => part.cells)) }
      : joinParts(parts.map((part) => [part]))[0];
  return [...Map.groupBy(rows, placeOf)].sort(([a], [b]) => a - b).map(([, parts]) => joined(parts));
}

/** @param {Element} el */
const kindOfCard = (el) => `${el.localName}.${el.classList[0] ?? ""}`;

/** @param {Element} list */
function cardsIn(list) {
  const groups = Map.groupBy(
    [...list.children].filter((el) => el.firstElementChild && isDrawnRow(el) && el.textContent?.trim()),
    kindOfCard,
  );
  return [...groups.values()].reduce((most, group) => (group.length > most.length ? group : most), []);
}

/** A card's texts, each by the path that leads to it. @param {Element} el @param {Map<string, string>} texts */
function textsOfCard(el, path = "", texts = new Map()) {
  /** @type {Map<string, number>} */ const seen = new Map();
  if (ownText(el) && (path || el.childElementCount < 2)) return texts.set(path, textOfCell(el));
  if (ownText(el)) texts.set("", ownText(el));
  for (const child of el.children) {
    if (UNDRAWN_TAGS.has(child.localName) || !isDrawnRow(child)) continue;
    const kind = kindOfCard(child);
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    textsOfCard(child, `${path} ${kind}#${seen.get(kind)}`, texts);
  }
  return texts;
}

/** @param {Source} source @returns {DrawnRow[]} */
function rowsOfCards({ root, fields }) {
  const rows = cardsIn(root).map((el) => {
    /** @type {string[]} */ const cells = [];
    for (const [path, text] of textsOfCard(el)) {
      if (!fields.includes(path) && fields.length < MAX_COLUMNS) fields.push(path);
      if (fields.includes(path)) cells[fields.indexOf(path)] = text;
    }
    return { el, index: Number(el.getAttribute("aria-posinset")), cells, isHeader: false };
  });
  const nameOfField = (/** @type {string} */ path) => /\.(?:\S*?(?:__|-))?([a-z]{3,})#\d+$/i.exec(path)?.[1] ?? "";
  return [{ el: root, index: 0, cells: fields.map(nameOfField), isHeader: true }, ...rows];
}

/** @param {Source} source @returns {DrawnRow[]} */
function drawnRows(source) {
  if (source.kind === "cards") return rowsOfCards(source);
  if (source.kind === "grid") return rowsOfGrid(source.root);
  const parts = source.parts.map(rowsOfTable);
  const those = (/** @type {boolean} */ isHeader) =>
    joinParts(parts.map((rows) => rows.filter((row) => row.isHeader === isHeader)).filter((rows) => rows.length));
  return [...those(true), ...those(false)];
}

/** Whether `table` is another part of the table that `first` begins: its body, or a pinned column. @param {Element} first @param {Element} table @param {Element[]} parts */
function isPartOf(first, table, parts) {
  const [wrapper] = [closest(parentOf(table), (at) => at.contains(first))];
  const isHeaderOnly = !first.querySelector("td") && !!first.querySelector("th");
  if (isHeaderOnly && parts.length === 1 && !table.querySelector("thead th") && isBeside(first, wrapper ?? table, 0))
    return true;
  const isLevel = (/** @type {Element} */ part) =>
    Math.abs(part.getBoundingClientRect().top - table.getBoundingClientRect().top) < 3 &&
    part.querySelectorAll("tr").length === table.querySelectorAll("tr").length;
  return (
    wrapper !== document.body &&
    parts.some(
      (part) =>
        isLevel(part) && (isBeside(part, table, 2) || !!closest(table, (at) => floats(at) && !at.contains(part))),
    )
  );
}

/** @returns {Source[]} */
function tablesOnPage() {
  /** @type {Source[]} */ const sources = [];
  for (const el of queryAll(`table,${GRIDS}`).filter((each) => each.checkVisibility())) {
    const isTable = el instanceof HTMLTableElement && !el.hasAttribute("aria-rowcount");
    const isLayout =
      el instanceof HTMLTableElement &&
      !el.tHead &&
      !!el.querySelector("table") &&
      ![...el.rows].some((row) => row.querySelector(":scope>th"));
    if (isLayout || (el.localName === "table" && parentOf(el)?.closest(GRIDS))) continue;
    const last = sources.at(-1);
    if (isTable && last?.kind === "table" && isPartOf(last.parts[0], el, last.parts)) {
      last.parts.push(el);
      last.root = closest(last.root, (at) => at.contains(el)) ?? last.root;
    } else sources.push({ root: el, parts: [el], kind: isTable ? "table" : "grid", fields: [] });
  }
  return sources;
}

/** @param {Element[]} among @returns {Source[]} */
function listsOfCards(among) {
  const isList = (/** @type {Element} */ el) => {
    const cards =
      el.childElementCount < 2 || el.closest("nav,header,footer,table,select,svg,[role=navigation]") ? [] : cardsIn(el);
    return cards.length >= (el === among[0] ? 2 : 3) && cards.slice(0, 3).every((card) => textsOfCard(card).size > 1);
  };
  const lists = among.filter(isList);
  return lists
    .filter(
      (el) => !lists.some((outer) => outer !== el && outer.contains(el) && cardsIn(outer).length >= cardsIn(el).length),
    )
    .map((root) => ({ root, parts: [root], kind: "cards", fields: [] }));
}
