// 5,000 mixed calls, 8 in flight over 20 tabs, some cancelled. Fails on a lost reply, a wrong result, or anything that grows.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { connect, inRepo, ourVariables, PROGRAM, serve } from "./lib.mjs";
import { pageAt } from "./pages.mjs";
import { confinedBrowser } from "./lib.mjs";

const [ROUNDS, CALLS, IN_FLIGHT, TABS] = [5, 1000, 8, 20];
const site = await serve(pageAt);
const env = ourVariables();
const census = join(env.HOME, "census");
const server = await connect(PROGRAM, [], {
  ...env,
  EDGE_AUTOMATION_BROWSER: inRepo("fixtures/browsers/faulty.mjs"),
  REAL_BROWSER: confinedBrowser(),
  FAULT: "none",
  CENSUS: census,
});
for (let tab = 0; tab < TABS; tab++) await server.call("new_tab", { url: `${site}/form` });

let seed = 7;
const random = (/** @type {number} */ below) => (seed = (seed * 48271) % 2147483647) % below;
/** @type {((n: number) => [string, object, RegExp])[]} */
const MIX = [
  () => ["snapshot", {}, /Sign up/],
  () => ["snapshot", { find: "Plan" }, /combobox/],
  (n) => ["fill", { css: "[name=Name]", value: `v${n}` }, new RegExp(`"readback":"v${n}"`)],
  () => ["click", { role: "checkbox" }, /\+ checkbox/],
  () => ["select", { css: "select", value: "pro" }, /pro/],
  () => ["hover", { css: "h1" }, /Sign up/],
  () => ["navigate", { url: `${site}/form` }, /200/],
  () => ["screenshot", {}, /image/],
  () => ["console", {}, /messages/],
  () => ["fetch_text", { url: `${site}/article`, save: false }, /twice a day/],
];

let cancelled = 0;

/** @param {number} n */
async function oneCall(n) {
  const [name, args, expected] = MIX[random(MIX.length)](n);
  const signal = random(20) ? undefined : AbortSignal.timeout(random(30));
  const call = server.call(name, name === "fetch_text" ? args : { ...args, tab_id: `tab-${random(TABS) + 1}` }, signal);
  const lost = setTimeout(() => assert.fail(`no reply to ${name}`), 60_000);
  const result = await call.finally(() => clearTimeout(lost));
  if (signal?.aborted && !result) cancelled++;
  else assert.match(result, expected, `${name}: ${result}`);
}

const samples = [];
for (let round = 0; round < ROUNDS; round++) {
  let next = 0;
  await Promise.all(
    Array.from({ length: IN_FLIGHT }, async () => {
      while (next < CALLS) await oneCall(round * CALLS + next++);
    }),
  );
  await server.call("list_tabs");
  const megabytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]) >> 10;
  samples.push({
    calls: (round + 1) * CALLS,
    cancelled,
    megabytes,
    descriptors: readdirSync(`/proc/${server.pid}/fd`).length,
    ...JSON.parse(readFileSync(census, "utf8")),
  });
}
await server.close();
console.table(samples);
const [first, last] = [samples[0], samples[ROUNDS - 1]];
assert.ok(last.megabytes <= first.megabytes + 5 && last.descriptors <= first.descriptors + 3, "the server grew");
assert.ok(last.targets <= TABS + 4 && last.remoteObjects <= 4 * TABS, "the browser's targets or objects grew");
