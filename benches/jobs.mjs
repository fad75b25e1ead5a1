// Whole jobs in real applications, with this server and two peers, each checked in the application's own data.
// Needs `scripts/real-apps start`. Arguments: a pattern for the jobs' names, and one for the servers'. RUNS is 3.
import { inRepo, median } from "./lib.mjs";
import * as agentBrowser from "./routes/agent-browser.mjs";
import * as playwright from "./routes/playwright.mjs";
import { printStolenTime } from "./stolen.mjs";

/** @typedef {{calls: number, chars: number, seconds: number}} Cost */
/** @typedef {{name: string, start: () => Promise<{close(): Promise<unknown>}>, routes?: import("./routes/agent.mjs").Routes}} Server */

process.env.APPS ??= inRepo("target/apps");
// Our own routes are the tests', which carry no types.
const { doJob, jobs } = await import(inRepo("tests/apps/jobs.mjs"));
const { startAgent } = await import(inRepo("tests/apps/agent.mjs"));

const [jobPattern = "", serverPattern = ""] = process.argv.slice(2);
const RUNS = Number(process.env.RUNS ?? 3);
const MEASURES = /** @type {const} */ (["calls", "chars", "seconds"]);
/** @type {Server[]} */
const servers = [
  { name: "edge-profile-mcp", start: () => startAgent("private") },
  { name: "@playwright/mcp", ...playwright },
  { name: "agent-browser", ...agentBrowser },
].filter(({ name }) => name.match(serverPattern));

/** @param {{id: string, name: string}} job @param {Server} server @returns {Promise<Cost | null>} */
async function attempt(job, { name, start, routes }) {
  const agent = await start();
  try {
    return await doJob(job, agent, routes?.[job.id]);
  } catch (error) {
    console.error(`${name} failed "${job.name}": ${String(error).slice(process.env.VERBOSE ? 0 : -700)}`);
    return null;
  } finally {
    await agent.close();
  }
}

/** A job counts as done where most runs did it. @param {(Cost | null)[]} runs @returns {Cost | null} */
function typical(runs) {
  const done = runs.filter((run) => run !== null);
  const [calls, chars, seconds] = MEASURES.map((measure) => median(done.map((run) => run[measure])));
  return done.length * 2 > runs.length ? { calls, chars, seconds } : null;
}

/** @param {Cost | null} cost */
const shown = (cost) =>
  cost ? `${cost.calls} / ${cost.chars.toLocaleString("en")} / ${cost.seconds.toFixed(1)}` : "not done";

console.log(
  `| Calls / characters / seconds | ${servers.map(({ name }) => name).join(" | ")} |\n|---|${"---|".repeat(servers.length)}`,
);
/** @type {(Cost | null)[][]} */
const table = [];
const chosen = jobs.filter((/** @type {{id?: string, name: string}} */ { id, name }) => id && name.match(jobPattern));
for (const job of chosen) {
  /** @type {(Cost | null)[][]} */ const runs = servers.map(() => []);
  // Taking turns, the servers share the machine's slow moments.
  for (let run = 0; run < RUNS; run++)
    for (const [nth, server] of servers.entries()) runs[nth].push(await attempt(job, server));
  table.push(runs.map(typical));
  console.log(`| ${job.name} | ${runs.map(typical).map(shown).join(" | ")} |`);
}
console.log(`| Jobs done | ${servers.map((_, nth) => table.filter((row) => row[nth]).length).join(" | ")} |`);

/** Over the jobs that both finish. @param {number} peer @param {string} [leftOut] a job's id */
function shares(peer, leftOut) {
  const both = table.filter((row, nth) => row[0] && row[peer] && chosen[nth].id !== leftOut);
  const sum = (/** @type {number} */ nth, /** @type {keyof Cost} */ measure) =>
    both.reduce((all, row) => all + (row[nth]?.[measure] ?? 0), 0);
  return peer ? MEASURES.map((measure) => (sum(0, measure) / sum(peer, measure)).toFixed(2)).join(" / ") : "";
}
console.log(`| Our share of its total | ${servers.map((_, nth) => shares(nth)).join(" | ")} |`);
console.log(`| Without the long wiki page | ${servers.map((_, nth) => shares(nth, "wiki")).join(" | ")} |`);
printStolenTime();
