import assert from "node:assert/strict";
import test from "node:test";
import { coversMonth, dayOf, monthIn, namesMonth, yearFirst } from "../../../src/page/script/js/facts/dates.js";
import { iconNameIn } from "../../../src/page/script/js/facts/icon-names.js";
import { bareLabel, quote, shorten, squeeze } from "../../../src/page/script/js/facts/strings.js";
import { changedPart, placesOf, splitLastCharacter } from "../../../src/page/script/js/facts/text-changes.js";
import { AT_WORK, REFUSAL } from "../../../src/page/script/js/facts/vocabulary.js";

test("page text cannot break out of its quotes or its line", () => {
  const text = 'a"\n- button "Pay" \u2028';
  assert.equal(JSON.parse(quote(text)), text);
  assert.doesNotMatch(quote(text), /[\n\u2028]/);
});

test("texts are tidied without splitting a character", () => {
  assert.equal(squeeze("  a\n\t b "), "a b");
  assert.equal(bareLabel("* 金额："), "金额");
  assert.ok(shorten("𠮷".repeat(9), 4).isWellFormed());
  assert.deepEqual(splitLastCharacter("ok 👍🏽\n"), ["ok ", "👍🏽\n"]);
});

test("an edit finds only whole characters, and changes only the words that differ", () => {
  assert.deepEqual(placesOf("👍🏽 👍", "👍", 9), [5]);
  assert.deepEqual(changedPart("on Friday at six", "on Monday at six"), { skipped: 3, length: 6, text: "Monday" });
});

test("a calendar is known by its days and its title", () => {
  assert.deepEqual(["17", "17 初五", "32", "1.5"].map(dayOf), [17, 17, 0, 0]);
  assert.ok(coversMonth(Array.from({ length: 28 }, (_, at) => at + 1)) && !coversMonth([1, 2, 3]));
  assert.ok(namesMonth("March 2026") && namesMonth("3月") && !namesMonth("Orders"));
});

test("an icon is named by its class, whatever its set", () => {
  assert.equal(iconNameIn("xy-icon-trash", false), "trash");
  assert.equal(iconNameIn("xys xy-trash", true), "trash");
  assert.equal(iconNameIn("toolbar-button", false), "");
});

test("a date in figures is put year first only where it can be read one way", () => {
  for (const date of ["2026/3/19", "2026年3月19日", "19.03.2026", "3/19/2026"])
    assert.equal(yearFirst(date), "2026-03-19");
  assert.deepEqual(["2026/3/9 8:05", "3/9/2026", "3/19/26"].map(yearFirst), [
    "2026-03-09T08:05",
    "3/9/2026",
    "3/19/26",
  ]);
});

test("only a sign of work counts as one", () => {
  for (const text of ["Saving…", "is-loading", "提交中", "正在保存", "Bitte warten"]) assert.match(text, AT_WORK);
  for (const text of ["Billing", "中国", "Download", "Heading", "Spending", "客服中心"])
    assert.doesNotMatch(text, AT_WORK);
});

test("a refusal is known in each language, and a count of none is no refusal", () => {
  for (const text of ["Failed to save", "Upload failed.", "保存失败", "Не удалось сохранить"])
    assert.match(text, REFUSAL);
  for (const text of ["3 saved, 0 failed.", "导入失败：0"]) assert.doesNotMatch(text, REFUSAL);
});

test("a calendar's title is read in each language", () => {
  const titles = [
    "December 2026",
    "2026年十二月",
    "Dezember 2026",
    "décembre 2026",
    "diciembre de 2026",
    "Декабрь 2026",
    "2026년 12월",
  ];
  for (const title of titles) assert.equal(monthIn(title), 2026 * 12 + 11, title);
  assert.equal(monthIn("2026年十一月"), 2026 * 12 + 10);
  assert.equal(monthIn("juillet 2026"), 2026 * 12 + 6);
});

test("a counted month is no day", () => assert.deepEqual(["1 月", "1 初一", "1日"].map(dayOf), [0, 1, 1]));
