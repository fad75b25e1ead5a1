import assert from "node:assert/strict";
import test from "node:test";
import {
  differsOnlyByCount,
  holdsAsWords,
  saysWords,
  likeness,
  matchersFor,
  piecesOf,
} from "../../../src/page/script/js/facts/matching.js";

test("a part of a name is whole words", () => {
  for (const [name, part] of [
    ["Save changes", "save"],
    ["Order 1 (open)", "Order 1"],
    ["保存并关闭", "保存"],
    ["订单12号", "订单12"],
  ])
    assert.ok(holdsAsWords(name, part), name);
  for (const [name, part] of [
    ["Order 12", "Order 1"],
    ["Order 1.5", "Order 1"],
    ["jo.ann@a.test", "ann@a.test"],
    ["Unsaved", "save"],
    ["Re-send", "send"],
    ["订单12", "订单1"],
  ])
    assert.ok(!holdsAsWords(name, part), name);
});

test("a part that the rest negates is none", () => {
  for (const [name, part] of [
    ["Don't save", "Save"],
    ["Do not send", "Send"],
    ["不保存", "保存"],
    ["Nicht speichern", "Speichern"],
  ])
    assert.ok(!holdsAsWords(name, part), name);
});

test("a label may lose its star, its colon and its case, but is then not exact", () => {
  const { exact, loose } = matchersFor("due date");
  assert.ok(loose("* Due date:") && !exact("* Due date:") && !loose("Due dates"));
});

test("a lost control is known again by another count, and by nothing else", () => {
  assert.ok(differsOnlyByCount("Inbox", "Inbox (3)"));
  assert.ok(!differsOnlyByCount("Delete", "Delete all") && !differsOnlyByCount("Row 1", "Row 12"));
});

test("an option falls into the pieces that punctuation sets apart", () => {
  assert.deepEqual(piecesOf("Ann Lee <ann@a.test>"), ["Ann Lee", "ann@a.test"]);
  assert.deepEqual(piecesOf("Non-resident"), ["Non-resident"]);
});

test("a near name is more alike than another", () => {
  assert.equal(likeness("Save", "save"), 1);
  assert.ok(likeness("Order 12", "Order 1") > likeness("Cancel", "Order 1"));
});

test("a report of success is neither a promise nor a count of none", () => {
  for (const [line, text] of [
    ["10 records saved", "saved"],
    ["Order A-0 was saved", "saved"],
    ["Saved 0042", "Saved"],
    ["Saved: 0.5 kg", "Saved"],
    ["成功 10 条，失败 0 条", "成功"],
  ])
    assert.ok(saysWords(line, text), line);
  for (const [line, text] of [
    ["It is being saved", "saved"],
    ["0 rows were saved", "saved"],
    ["成功 0 条，失败 1 条", "成功"],
    ["正在保存", "保存"],
  ])
    assert.ok(!saysWords(line, text), line);
});
