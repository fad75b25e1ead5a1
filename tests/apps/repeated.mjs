// Saved jobs: one row is entered and drafted, and the job learns its request from the others.
import assert from "node:assert/strict";
import { forms, rowsOf } from "./records.mjs";

const LEAST_CHECKED = 0.8;

export const jobs = forms.map((form) => ({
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
