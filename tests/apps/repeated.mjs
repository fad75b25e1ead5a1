// Saved jobs: one row is entered and drafted, and the job learns its request from the others. Or it is shown by hand.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { beginRecording, doByHand, finishRecording, runRecorded } from "./person.mjs";
import { forms, rowsOf } from "./records.mjs";

const LEAST_CHECKED = 0.8;

const draftedJobs = forms.map((form) => ({
  name: `${form.name}: a saved job learns its request`,
  login: form.login,
  prepare: () => rowsOf(form, 5),
  async run(agent, [first, ...values]) {
    await agent.open(form.address);
    await agent.batch(...form.steps(first));
    const { job } = JSON.parse(await agent.call("job", { do: "draft", example: first }));
    await agent.call("job", { do: "save", name: "add", job: { ...job, request: undefined } });
    const summary = JSON.parse(await agent.call("job", { do: "run", name: "add", values, wait_ms: 600_000 }));
    assert.equal(summary.counts.done, values.length, JSON.stringify([summary.problems[0], job]));
    const checked = form.typed.filter((column) => !summary.unchecked.includes(column));
    assert.ok(checked.length >= LEAST_CHECKED * form.typed.length, `unchecked: ${summary.unchecked}`);
  },
  check: (rows) => assert.deepEqual(rows.map(form.stored), rows.map(Object.values)),
}));

const shownJobs = forms.map((form) => ({
  name: `${form.name}: a row that is shown once`,
  modes: ["bridge"],
  login: form.login,
  prepare: () => rowsOf(form, 11),
  async run(agent, rows) {
    await beginRecording(agent, "add", rows, `http://127.0.0.1:${form.address}`);
    await doByHand(agent, form.steps(rows[0]));
    const { path, notes } = await finishRecording(agent, "add");
    const { counts, problems } = await runRecorded(agent, "add").catch((error) => ({ problems: [error.message] }));
    assert.equal(counts?.done, rows.length - 1, JSON.stringify([notes, problems[0]]) + readFileSync(path, "utf8"));
  },
  check: (rows) => assert.deepEqual(rows.map(form.stored), rows.map(Object.values)),
}));

export const jobs = [...draftedJobs, ...shownJobs];
