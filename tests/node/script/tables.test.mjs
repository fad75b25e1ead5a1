import assert from "node:assert/strict";
import test from "node:test";
import { countsIn } from "../../../src/page/script/js/facts/counts.js";
import { joinHeadings, placeCells } from "../../../src/page/script/js/facts/spans.js";
import { longestRun, rowsAfter } from "../../../src/page/script/js/facts/stitching.js";

test("a stated range is read in any language", () => {
  for (const text of [
    "11–20 of 1,050",
    "Showing 11 to 20 of 1050 entries",
    "11-20 von 1.050",
    "第 11-20 条，共 1050 条",
    "1050 件中 11～20 件",
  ])
    assert.deepEqual(countsIn(text, 10, false), { from: 11, to: 20, total: 1050 }, text);
  assert.deepEqual(countsIn("Page 2 of 5", 10, false), { page: 2, pages: 5 });
});

test("dates, steps and a page's size are no counts", () => {
  for (const text of ["2026-03-09", "09:00-17:00", "Step 2 of 3", "20 rows per page", "每页 20 条"])
    assert.deepEqual(countsIn(text, 10, false), {}, text);
});

test("cells are laid out by their spans, and a span of 0 rows takes the rest", () => {
  const cell = (content, rows = 1, columns = 1) => ({ content, rows, columns, column: 0 });
  const placed = placeCells([[cell("a", 0), cell("b", 2), cell("c")], [cell("d")], [cell("e", 1, 2)]]);
  assert.deepEqual(
    placed.map((row) => row.map(({ content }) => content).join("")),
    ["abc", "abd", "aee"],
  );
  assert.deepEqual(
    joinHeadings([
      ["Site", "Fall"],
      ["Site", "Rain"],
    ]),
    ["Site", "Fall / Rain"],
  );
});

const rows = (keys, first, isIndexed = false) =>
  [...keys].map((key, at) => ({
    key,
    index: isIndexed ? first + at + 1 : 0,
    top: (first + at) * 20,
    left: 0,
    height: 20,
  }));
const keysOf = (some) => some?.map(({ key }) => key).join("") ?? null;

test("drawn rows are joined where they overlap the known ones, and never across a gap", () => {
  for (const isIndexed of [false, true]) {
    assert.equal(keysOf(rowsAfter(rows("abcd", 0, isIndexed), rows("cdef", 2, isIndexed))), "ef");
    assert.equal(keysOf(rowsAfter(rows("abcd", 0, isIndexed), rows("fgh", 5, isIndexed))), null);
  }
});

test("alike rows are told apart by their places", () => {
  assert.equal(keysOf(rowsAfter(rows("xxxx", 0), rows("xxxxy", 2))), "xxy");
});

test("a reused row that has its new index and its old text is not believed", () => {
  assert.equal(keysOf(rowsAfter(rows("abcd", 0, true), rows("abcd", 2, true))), null);
});

test("a row that is kept far from the others is left out", () => {
  assert.equal(keysOf(longestRun([...rows("a", 0), ...rows("klm", 10)])), "klm");
});
