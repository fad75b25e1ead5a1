// Shows one row of a generated form in each kit, runs the job for the others, and compares what the page has sent.
// SHOWN_ROWS=11 runs more rows, and KIT_SEEDS other forms.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { startAgent } from "../../apps/agent.mjs";
import { beginRecording, doByHand, finishRecording, runRecorded } from "../../apps/person.mjs";
import { seeds } from "../jobs/support.mjs";
import { KITS, serveKits } from "./pages.mjs";
import { sheetFor } from "./shown.mjs";

const HARD_SEEDS = {
  antd: [62], // a list whose search box asks for a new password
  mui: [27, 60], // a radio just under a text area, and a switch just under a text
  material: [26], // a list for several choices, in which the shown row has one
  fluent: [24],
  element: [42, 43], // a list just under a text, and one that does not say that it takes several choices
  arco: [22], // lists that are named by their value
  rsuite: [29], // a switch that is named by its state, and holds its cell already
  shoelace: [53], // an earlier choice that goes behind a "+1"
  primevue: [28], // a tree that opens with the shown row's branch unfolded
};

for (const kit of KITS) {
  for (const seed of new Set([...seeds("KIT_SEEDS", 1), ...(HARD_SEEDS[kit] ?? [])])) {
    test(`${kit} ${seed}: a row that is shown once becomes a job for the others`, async (t) => {
      const [site, agent] = [await serveKits(t), await startAgent("bridge")];
      t.after(agent.close);
      const { rows, steps, judge } = sheetFor(kit, seed, Number(process.env.SHOWN_ROWS ?? 2));
      await beginRecording(agent, "add", rows, site.addressOf(kit, seed));
      await doByHand(agent, steps);
      const { path, notes, unused } = await finishRecording(agent, "add");
      const summary = await runRecorded(agent, "add").catch((error) => ({ problems: [error.message] }));
      const told = JSON.stringify([judge(site.stored), rows[0], notes, summary.problems]) + readFileSync(path, "utf8");
      assert.deepEqual(
        [judge(site.stored), unused, summary.counts?.done],
        [{ right: rows.length, wrong: 0 }, [], rows.length - 1],
        told,
      );
    });
  }
}
