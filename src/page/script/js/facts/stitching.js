// Joins the rows that a virtual list draws at one moment to those that were read before. It knows nothing of the page.

/**
 * @typedef {object} SeenRow
 * @property {string} key its text
 * @property {number} index 0 where none is declared
 * @property {number} top how far down its pane's content it lay
 * @property {number} left
 * @property {number} height
 */

/** Where alike rows leave a choice, or only one row overlaps, its place must agree within this many rows. */
const PLACE_SLACK = 1.5;

/** @template {SeenRow} T @param {T[]} known @param {T[]} drawn */
function afterByIndex(known, drawn) {
  const last = known[known.length - 1];
  const overlaps = drawn.filter(({ index }) => index <= last.index && index > last.index - 2);
  // A reused row may get its new index before its new text.
  const agree = overlaps.every((row) => known.at(row.index - last.index - 1)?.key === row.key);
  const later = drawn.filter(({ index }) => index > last.index);
  const gap = later.findIndex((row, at) => row.index !== last.index + 1 + at);
  if (!agree || !overlaps.length) return null;
  return gap < 0 ? later : later.slice(0, gap);
}

/** @template {SeenRow} T @param {T[]} known @param {T[]} drawn */
function afterByText(known, drawn) {
  const last = known[known.length - 1];
  const endsKnown = (/** @type {number} */ end) =>
    drawn
      .slice(Math.max(0, end + 1 - known.length), end + 1)
      .reverse()
      .every((row, back) => row.key === known.at(-1 - back)?.key);
  const distance = (/** @type {number} */ at) =>
    Math.abs(drawn[at].top - last.top) + Math.abs(drawn[at].left - last.left);
  const ends = [...drawn.keys()].filter(endsKnown).sort((a, b) => distance(a) - distance(b));
  const [end] = ends;
  const isTelling = ends.length === 1 && end > 0;
  return ends.length && (isTelling || distance(end) <= last.height * PLACE_SLACK) ? drawn.slice(end + 1) : null;
}

/**
 * The drawn rows that follow the known ones. Null where the two do not overlap, so that rows may lie between them.
 * @template {SeenRow} T @param {T[]} known @param {T[]} drawn in their order on the screen @returns {T[] | null}
 */
export function rowsAfter(known, drawn) {
  if (!known.length) return drawn;
  return drawn.length && drawn.every((row) => row.index) && known[0].index
    ? afterByIndex(known, drawn)
    : afterByText(known, drawn);
}

/** The longest run of rows that touch. A grid keeps a focused row drawn far from the others. @template {SeenRow} T @param {T[]} drawn */
export function longestRun(drawn) {
  /** @type {T[][]} */
  const runs = [];
  drawn.forEach((row, at) => {
    const before = drawn[at - 1];
    const touches =
      before &&
      (row.index && before.index
        ? row.index === before.index + 1
        : row.top - before.top < before.height + Math.max(before.height, row.height) - 1);
    if (touches) runs[runs.length - 1].push(row);
    else runs.push([row]);
  });
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest), []);
}
