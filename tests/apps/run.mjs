// Runs the jobs, and prints what each cost. A job with a budget fails when it is over it in private mode.
import assert from "node:assert/strict";
import { startAgent } from "./agent.mjs";
import * as data from "./data.mjs";
import * as forms from "./forms.mjs";
import * as servers from "./servers.mjs";
import * as workbenches from "./workbenches.mjs";

const MODES = ["private", "bridge"];
const words = process.argv.slice(2);
const modes = MODES.includes(words[0]) ? [words.shift()] : MODES;
const jobs = [forms, servers, workbenches, data]
  .flatMap((file) => file.jobs)
  .filter(({ name }) => name.match(words[0] ?? ""));

console.log("| Job | Mode | Calls | Characters | Seconds |\n|---|---|---|---|---|");
for (const mode of modes) {
  for (const { name, budget, run } of jobs) {
    const agent = await startAgent(mode);
    try {
      await run(agent.begin());
      const seconds = ((performance.now() - agent.startedAt) / 1000).toFixed(1);
      console.log(`| ${name} | ${mode} | ${agent.calls} | ${agent.chars} | ${seconds} |`);
      if (budget && mode === "private")
        assert.ok(agent.calls <= budget.calls && agent.chars <= budget.chars, "over budget");
    } catch (error) {
      console.log(`FAILED ${name}, ${mode}: ${error.message.slice(0, 900)}`);
      process.exitCode = 1;
    }
    await agent.close();
  }
}
