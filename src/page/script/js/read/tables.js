// Tables of data, whose rows keep their columns: "A-1 | | 5".

/** @typedef {{el: Element, items: Item[], isActionable: boolean}} Cell */
/** @typedef {{item: Item, cells: Cell[], isClickable: boolean}} TableRow */
/** @typedef {{el: Element, rows: TableRow[], header: string[]}} Table */

const TABLES = "table,[role=table],[role=grid],[role=treegrid]";
const CELL_ROLES = words("cell gridcell columnheader rowheader");
const MAX_SPAN = 50;

/** The tables of the current walk. @type {Table[]} */
let walkedTables = [];
/** Cells that lie under their copy in a fixed column. @type {WeakSet<Element>} */
let coveredCells = new WeakSet();
/** The elements that together make one row, where a table is drawn in several parts. @type {WeakMap<Element, Element[]>} */
let rowParts = new WeakMap();

/** Other tables only lay a page out, and their cells are no columns. @param {Element | null} table */
function isDataTable(table) {
  if (!table) return false;
  let isData = structure.dataTables.get(table);
  if (isData !== undefined) return isData;
  if (!(table instanceof HTMLTableElement)) isData = true;
  else if (table.querySelector("table") || /presentation|none/.test(table.role ?? ""))
    isData = !!table.closest("[role=grid],[role=treegrid]");
  else {
    const rows = [...table.rows].slice(0, 200);
    const isGap = (/** @type {HTMLTableCellElement} */ cell) =>
      cell.rowSpan > 1 ||
      cell.colSpan > 1 ||
      (!cell.textContent?.trim() && !cell.querySelector(`img,${NESTED_CONTROLS}`));
    const hasHeader = rows.slice(0, 2).some((row) => row.querySelectorAll("th").length > 1);
    const isForm =
      !hasHeader &&
      rows.filter((row) => row.querySelector("input[type=text],input:not([type]),select,textarea")).length * 2 >
        rows.length;
    const hasGaps =
      rows.filter((row) => row.cells.length > 2).length > 1 && rows.some((row) => [...row.cells].some(isGap));
    isData = hasHeader || table.matches("[role=grid]") || !!headerTableOf(table) || (hasGaps && !isForm);
  }
  structure.dataTables.set(table, isData);
  return isData;
}

/** A header that stays in view is a table of its own, just before its body. @param {Element} table */
function headerTableOf(table) {
  for (let at = table.parentElement, up = 0; at && up < 5 && !isShadowedForm(at); at = at.parentElement, up++) {
    const header = at.previousElementSibling?.querySelector("table");
    if (header) return header.querySelector("th") && !header.querySelector("td") ? header : null;
  }
  return null;
}

/** Whether a person can edit or choose a cell, and not only what is in it. @param {Element} el @param {boolean} isClickable */
function isActionableCell(el, isClickable) {
  if (isClickable || isEditable(el) || /^(text|cell)$/.test(styleOf(el).cursor)) return true;
  return !el.matches("th,[role=columnheader]") && !!el.closest("[role=grid],[role=treegrid]");
}

/** @param {Element} el @param {"col" | "row"} way */
const spanOf = (el, way) =>
  Math.min(MAX_SPAN, parseInt(el.getAttribute(`${way}span`) ?? el.getAttribute(`aria-${way}span`) ?? "") || 1);

/** Links and drawn controls are content too, and what appears only on hover is not. @param {Item[]} items @returns {string} */
function cellText(items) {
  const textOf = (/** @type {Item} */ item) =>
    item.role === "text"
      ? item.name
      : item.states.includes(" on-hover")
        ? ""
        : /^(link|generic|listitem|heading)$/.test(item.role)
          ? shorten((item.el.ariaLabel && readableText(item.el)) || item.name, 60) || cellText(item.children)
          : "";
  return items
    .map(textOf)
    .filter((text) => text && text !== "|")
    .join(" ")
    .replaceAll("|", "¦");
}

/** Gives a cell that can be acted on its own line, unless a control fills it. @param {Cell} cell @param {string} column @returns {Item[]} */
function linesOfCell({ el, items, isActionable }, column) {
  const isInert = isActionable && looksDisabled(el);
  const others = items.filter((item) => item.role !== "text" && !(isInert && item.role === "generic"));
  if (!isActionable || (refsAmong(others).some((item) => !isBareIcon(item)) && others.length === items.length))
    return others;
  if (
    el.matches("th") &&
    others.length === 1 &&
    others[0].role === "button" &&
    others[0].name.includes(cellText(items))
  )
    return others;
  const role = el.matches("th")
    ? "columnheader"
    : el.closest("[role=grid],[role=treegrid]") && roleOf(el) === "cell"
      ? "gridcell"
      : roleOf(el);
  const item = newItem(role, ownNameOf(el, "generic") || cellText(items), el, statesOf(el, role, true));
  if (column && role !== "columnheader") item.states += ` column=${quote(shorten(column, 30))}`;
  item.id = remember(el, role, item.name);
  item.children = others.filter((other) => !isBareIcon(other));
  // It was a `generic`, named by its text, in the first release.
  item.aliases = [cellText(items)];
  return [item];
}

/** Names each row by its cells. A cell that spans is repeated below, and holds its place to the right. @param {Table} table */
function nameRows(table) {
  /** @type {{text: string, rows: number}[]} */ const above = [];
  for (const { item, cells, isClickable } of table.rows) {
    /** @type {string[]} */ const texts = [];
    const fillFromAbove = () => {
      for (let span; (span = above[texts.length])?.rows > 0; span.rows--) texts.push(span.text);
    };
    const isPartly = cells.some((cell) => !cell.isActionable);
    item.children = item.children.filter((child) => !child.isInCell);
    for (const cell of cells) {
      fillFromAbove();
      const text = cellText(cell.items);
      const column = isPartly || !text ? (table.header[texts.length] ?? "") : "";
      item.children.push(...linesOfCell(cell, column).map((line) => Object.assign(line, { isInCell: true })));
      for (let n = 0; n < spanOf(cell.el, "col"); n++) {
        above[texts.length] = { text: n ? "" : shorten(text, 40), rows: spanOf(cell.el, "row") - 1 };
        texts.push(n ? "" : text);
      }
    }
    fillFromAbove();
    if (
      cells.length > 1 &&
      cells.every(({ el }) => el.matches("th,[role=columnheader]") || !el.textContent?.trim()) &&
      texts.some(Boolean)
    )
      table.header = texts;
    const name = texts.some(Boolean) ? texts.join(" | ").replace(/ {2,}/g, " ").trim() : "";
    const plain = cells.flatMap((cell) =>
      cell.items.filter((inner) => inner.role === "text").map((inner) => inner.name),
    );
    item.name = cells.length === 1 ? texts[0] : name;
    item.aliases = [plain.join(" "), ownNameOf(item.el, "row")];
    numberLookalikes(item.children);
    if (isClickable || item.children.some((child) => child.id)) item.id = remember(item.el, "row", item.name);
  }
}

/** Pinned columns are rows of their own that have the same index. @param {TableRow[]} rows */
function joinIndexedRows(rows) {
  const indexOf = (/** @type {Element} */ el, /** @type {string} */ way) => Number(el.getAttribute(`aria-${way}index`));
  if (!rows.every(({ item }) => indexOf(item.el, "row"))) return rows;
  const groups = [...Map.groupBy(rows, ({ item }) => indexOf(item.el, "row"))].sort(([a], [b]) => a - b);
  return groups.map(([, parts]) => {
    const byColumn = Map.groupBy(
      parts.flatMap((part) => part.cells),
      (cell) => indexOf(cell.el, "col") || cell.el,
    );
    const cells = [...byColumn.values()].map((copies) => copies[copies.length - 1]);
    cells.sort((a, b) => indexOf(a.el, "col") - indexOf(b.el, "col"));
    const main = parts.reduce((widest, part) => (part.cells.length > widest.cells.length ? part : widest));
    for (const part of parts)
      rowParts.set(
        part.item.el,
        parts.map(({ item }) => item.el),
      );
    return { ...main, cells };
  });
}

/** A fixed column is a copy that lies over its table. True where `copy` is one, and has been put in its place. @param {Table} copy */
function mergeFixedCopy(copy) {
  const layer = closest(copy.el, (at) => styleOf(at).position === "absolute");
  const topOf = (/** @type {Table} */ table) => table.rows[0].item.el.getBoundingClientRect().top;
  const original = walkedTables.findLast(
    (table) =>
      table.rows.length === copy.rows.length &&
      !!layer?.parentElement?.contains(table.el) &&
      !layer.contains(table.el) &&
      Math.abs(topOf(table) - topOf(copy)) < 4 &&
      isBeside(table.el, copy.el, -2),
  );
  if (!original || !layer?.parentElement) return false;
  const isLeft = layer.getBoundingClientRect().left - layer.parentElement.getBoundingClientRect().left < 10;
  original.rows.forEach((row, at) => {
    const { item, cells } = copy.rows[at];
    const shift = isLeft ? 0 : row.cells.length - cells.length;
    cells.forEach((cell, column) => {
      const under = row.cells[column + shift];
      if (!under || !cell.items.length) return;
      coveredCells.add(under.el);
      row.cells[column + shift] = cell;
    });
    const parts = [...(rowParts.get(row.item.el) ?? [row.item.el]), item.el];
    for (const part of parts) rowParts.set(part, parts);
  });
  nameRows(original);
  return true;
}

/** Puts the rows that a walk gathered into their table's item. @param {Item} item @param {TableRow[]} gathered */
function layOutTable(item, gathered) {
  const before = headerTableOf(item.el);
  const table = {
    el: item.el,
    rows: joinIndexedRows(gathered),
    header: walkedTables.findLast(({ el }) => el === before)?.header ?? [],
  };
  if (!table.rows.length || mergeFixedCopy(table)) return;
  nameRows(table);
  walkedTables.push(table);
  const rows = table.rows.map((row) => row.item).filter((row) => row.name || row.children.length);
  item.children = [
    ...rows,
    ...item.children.filter((child) => !isBareIcon(child) || child.states.includes(" scrollable")),
  ];
  const count = Number(item.el.getAttribute("aria-rowcount"));
  const headers = table.rows.filter((row) => row.cells.some(({ el }) => el.matches("th,[role=columnheader]"))).length;
  if (count < 0) item.states += ` rows=unknown shown=${table.rows.length - headers}`;
  else if (count > table.rows.length) item.states += ` rows=${count - headers} shown=${table.rows.length - headers}`;
}
