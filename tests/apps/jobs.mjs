// Every job, and the way one is done. A job's `prepare` gives the facts that its `run` and `check` need, and its
// `login` is left out of its cost. One with an `id` is also a benchmark.
import * as data from "./data.mjs";
import * as forms from "./forms.mjs";
import * as office from "./office.mjs";
import * as repeated from "./repeated.mjs";
import * as servers from "./servers.mjs";
import { eventually } from "./stored.mjs";
import * as workbenches from "./workbenches.mjs";

export const jobs = [forms, servers, workbenches, data, office, repeated].flatMap((file) => file.jobs);

/** Gives what the job cost. The agent's browser is running already. */
export async function doJob(job, agent, route = job.run) {
  const facts = await job.prepare?.();
  await (job.login ? agent.signIn(job.login) : agent.open("8200/oa-top.html"));
  const startedAt = performance.now();
  const gathered = await route(Object.assign(agent, { calls: 0, chars: 0 }), facts);
  const cost = { calls: agent.calls, chars: agent.chars, seconds: (performance.now() - startedAt) / 1000 };
  await eventually(() => job.check?.(facts, gathered));
  return cost;
}
