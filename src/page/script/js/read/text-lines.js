// Gathers inline text into lines.

/** @typedef {{items: Item[], text: string, holder: Element}} Sink gathers inline text until something ends the line */

const MAX_TEXT_LINE = 2000;
/** Stand-ins that carry preformatted white space through `squeeze`. */
const KEPT_SPACES = { "\n": "\ufdd0", " ": "\ufdd1", "\t": "\ufdd2" };
const RESTORED_SPACES = Object.fromEntries(Object.entries(KEPT_SPACES).map(([space, standIn]) => [standIn, space]));

/** @param {string} text @param {string} collapse the value of `white-space-collapse` */
function asDrawn(text, collapse) {
  if (collapse === "collapse") return text;
  return text.replace(
    collapse === "preserve-breaks" ? /\n/g : /[\n \t]/g,
    (space) => KEPT_SPACES[/** @type {" "} */ (space)],
  );
}

/** @param {Sink} sink */
function endLine(sink) {
  if (!sink.text) return;
  let text = squeeze(sink.text);
  if (/[\ufdd0-\ufdd2]/.test(text)) {
    text = text.replace(/[\ufdd0-\ufdd2]/g, (standIn) => RESTORED_SPACES[standIn]).trim();
    if (!text.includes("\n")) text = squeeze(text);
  }
  sink.text = "";
  for (let start = 0, end; start < text.length; start = end) {
    end = start + MAX_TEXT_LINE;
    const space = end < text.length ? text.lastIndexOf(" ", end) : -1;
    if (space > start + MAX_TEXT_LINE / 2) end = space + 1;
    else if (/[\udc00-\udfff]/.test(text[end] ?? "")) end++;
    sink.items.push(newItem("text", text.slice(start, end).trim(), sink.holder));
  }
}

/** Rows and role-less controls are named by their text, which then needs no lines of its own. @param {Item} item @param {boolean} clickable */
function nameByText(item, clickable) {
  const isText = (/** @type {Item} */ child) =>
    (child.role === "text" && !child.states) || (clickable && child.role === "img" && !child.id);
  const texts =
    item.role === "listitem" && !clickable ? item.children.slice(0, 1).filter(isText) : item.children.filter(isText);
  const name = texts.map((child) => child.name).join(" ");
  if (name.length > MAX_NAME) return;
  item.name = name;
  item.isUrgent ||= texts.some((child) => child.isUrgent);
  item.children = item.children.filter((child) => !texts.includes(child));
}

/** @param {string} name @param {Item} child */
const isSaidBy = (name, child) =>
  (child.role === "text" || child.role === "img") &&
  !child.id &&
  !child.children.length &&
  name.toLowerCase().includes(child.name.toLowerCase());

/** Drops the text that only repeats the name of its holder or its neighbour, as a field's label does. @param {Item} item */
function dropRepeatedText(item) {
  item.children = item.children.filter((child, i, all) => {
    if (child.role !== "text") return true;
    const repeats = (/** @type {Item | undefined} */ other) =>
      other &&
      other.role !== "text" &&
      (other.name === child.name ||
        (child.name.length <= MAX_LABEL && LABELLED_ROLES.has(other.role) && other.name === bareLabel(child.name)));
    return !(repeats(item) || repeats(all[i - 1]) || repeats(all[i + 1]));
  });
}
