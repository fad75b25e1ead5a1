// Runs the jobs, and prints what each cost. A job with a budget fails when it is over it in private mode.
// It also fails where a batch warns of other errors than the job expects.
import assert from "node:assert/strict";
import { startAgent } from "./agent.mjs";
import { doJob, jobs } from "./jobs.mjs";

const MODES = ["private", "bridge"];
const words = process.argv.slice(2);
const modes = MODES.includes(words[0]) ? [words.shift()] : MODES;
const chosen = jobs.filter(({ name }) => name.match(words[0] ?? ""));

console.log("| Job | Mode | Calls | Characters | Seconds |\n|---|---|---|---|---|");
for (const mode of modes) {
  for (const job of chosen.filter(({ modes = MODES }) => modes.includes(mode))) {
    const [{ name, budget }, agent] = [job, await startAgent(mode)];
    try {
      const { calls, chars, seconds } = await doJob(job, agent);
      console.log(`| ${name} | ${mode} | ${calls} | ${chars} | ${seconds.toFixed(1)} |`);
      const errors = agent.warnings.flatMap((warning) => warning.errors ?? []);
      assert.deepEqual(errors, job.errors ?? [], `wrong errors: ${errors}`);
      if (budget && mode === "private") assert.ok(calls <= budget.calls && chars <= budget.chars, "over budget");
    } catch (error) {
      console.log(`FAILED ${name}, ${mode}: ${error.message.slice(0, 2500)}`);
      process.exitCode = 1;
    }
    await agent.close();
  }
}
