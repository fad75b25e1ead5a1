// Times what no peer has: growth with page size, fetch_text, and what the bridge adds.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { connectToBridge } from "./everyday.mjs";
import { connect, median, ourVariables, PROGRAM, serve, think, timed } from "./lib.mjs";
import { pageAt } from "./pages.mjs";
import { printStolenTime } from "./stolen.mjs";

const site = await serve(pageAt);
const env = ourVariables();

/** The rows take turns, so that a busy moment weighs on all alike. @param {number} runs @param {Record<string, () => Promise<unknown>>} rows */
async function report(runs, rows) {
  const all = Object.entries(rows).map(([row, work]) => ({ row, work, times: /** @type {number[]} */ ([]) }));
  for (let run = 0; run < runs; run++)
    for (const { work, times } of all) times.push(await think().then(() => timed(work)));
  for (const { row, times } of all) console.log(`| ${row} | ${median(times).toFixed(1)} |`);
}

/** Opens a page in both modes, to click its first control of a role. @param {string} path @param {string} role */
const inBothModes = async (path, role) => [await open(server, "", path, role), await open(bridge, "edge_", path, role)];

/** @param {import("./peers.mjs").Server} server @param {string} prefix @param {string} path @param {string} role */
async function open(server, prefix, path, role) {
  await server.call(`${prefix}navigate`, { url: `${site}${path}` });
  const snapshot = () => server.call(`${prefix}snapshot`, { mode: "full" });
  const ref = new RegExp(`${role}.*?\\[(e\\d+)\\]`).exec(await snapshot())?.[1];
  const click = async () => assert.ok((await server.call(`${prefix}click`, { ref })).includes(`+ ${role}`));
  return { snapshot, click };
}

const command = (/** @type {string[]} */ ...args) => execFileSync(PROGRAM, ["bridge", ...args], { env, stdio: "pipe" });
const bridge = await connectToBridge(env);
const server = await connect(PROGRAM, [], env);
console.log("| Work | Median (ms) |\n|---|---|");
const [form, bridgedForm] = await inBothModes("/form", "checkbox");
await report(61, {
  "Snapshot, small form, private": form.snapshot,
  "Snapshot, small form, bridge": bridgedForm.snapshot,
  "Snapshot, small form, as a `bridge` command": async () => command("snapshot", "--full"),
  "Click that starts nothing, private": form.click,
  "Click that starts nothing, bridge": bridgedForm.click,
});
const [counter, bridgedCounter] = await inBothModes("/counter", "button");
await report(201, {
  "Click that a script answers, private": counter.click,
  "Click that a script answers, bridge": bridgedCounter.click,
});
await bridge.close();

await report(21, {
  "`fetch_text`, small static article": async () =>
    assert.match(await server.call("fetch_text", { url: `${site}/article` }), /twice a day/),
});
const other = await connect(PROGRAM, [], ourVariables());
/** @param {import("./peers.mjs").Server} server @param {number} elements */
async function table(server, elements) {
  await server.call("navigate", { url: `${site}/table?elements=${elements}` });
  const find = async () => assert.match(await server.call("snapshot", { find: "The end" }), /The end/);
  return { [`Snapshot with \`find\`, ${elements.toLocaleString("en")} elements`]: find };
}
await report(21, { ...(await table(server, 5000)), ...(await table(other, 50_000)) });
await Promise.all([server.close(), other.close()]);
printStolenTime();
