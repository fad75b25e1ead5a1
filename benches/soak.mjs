// 5,000 mixed calls, 8 in flight over 20 tabs, some cancelled. Fails on a lost reply, a wrong result, or anything that grows.
// With the argument `bridge` they go through the extension, whose daemon lets go of a tab after one idle second, and is
// killed in each round.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { connectToBridge } from "./everyday.mjs";
import { confinedBrowser, connect, inRepo, ourVariables, PROGRAM, serve } from "./lib.mjs";
import { pageAt } from "./pages.mjs";

const [ROUNDS, CALLS, IN_FLIGHT, TABS] = [5, 1000, 8, 20];
const isBridge = process.argv[2] === "bridge";
const site = await serve(pageAt);
const env = ourVariables();
const census = join(env.HOME, "census");
const counting = {
  EDGE_AUTOMATION_BROWSER: inRepo("fixtures/browsers/faulty.mjs"),
  REAL_BROWSER: confinedBrowser(),
  FAULT: "none",
  CENSUS: census,
};
const server = isBridge
  ? await connectToBridge(env, { settings: ["--idle-seconds", "1"] })
  : await connect(PROGRAM, [], { ...env, ...counting });
const prefix = isBridge ? "edge_" : "";

/** @type {{own: object, clicks: number, unsure: number}[]} */
const tabs = [];
for (let nth = 0; nth < TABS; nth++) {
  const opened = await server.call(isBridge ? "edge_tab_new" : "new_tab", { url: `${site}/soak?${nth}` });
  tabs.push({ own: isBridge ? { tabId: JSON.parse(opened).tab.id } : { tab_id: opened }, clicks: 0, unsure: 0 });
}

let seed = 7;
const random = (/** @type {number} */ below) => (seed = (seed * 48271) % 2147483647) % below;
/** @type {((n: number) => [string, object, RegExp])[]} */
const MIX = [
  () => ["snapshot", {}, /Sign up/],
  () => ["snapshot", { find: "Plan" }, /combobox/],
  (n) => ["fill", { target: "Name", [isBridge ? "text" : "value"]: `v${n}` }, new RegExp(`"readback":"v${n}"`)],
  () => ["edit", { target: "Note", old: "boiler" }, /boiler/],
  () => ["click", { target: "Count" }, /Count/],
  () => ["select", { target: "Plan", option: "pro" }, /pro/],
  () => ["hover", { target: "h1" }, /Sign up/],
  () => ["navigate", { url: `${site}/soak` }, /200/],
  () => ["screenshot", {}, /image/],
  () => ["console", {}, /messages/],
  () => ["table", {}, /Ningbo/],
  () => ["network", {}, /requests/],
  () => (isBridge ? ["text", {}, /Sign up/] : ["fetch_text", { url: `${site}/article`, save: false }, /twice a day/]),
];

const totals = { cancelled: 0, interrupted: 0 };
let restarts = 0;

/** @param {number} n */
async function oneCall(n) {
  const [[name, args, expected], tab, restartsBefore] = [MIX[random(MIX.length)](n), tabs[random(TABS)], restarts];
  const signal = random(20) ? undefined : AbortSignal.timeout(random(30));
  const call = server.call(prefix + name, name === "fetch_text" ? args : { ...args, ...tab.own }, signal);
  const lost = setTimeout(() => assert.fail(`no reply to ${name}`), 60_000);
  const result = await call.catch((error) => {
    if (restarts === restartsBefore && restarts % 2 === 0) throw error;
    assert.match(error.message, /extension_offline/);
    return null;
  });
  clearTimeout(lost);
  if (result) assert.match(result, expected, `${name}: ${result}`);
  else totals[result === null ? "interrupted" : "cancelled"]++;
  if (name === "click") tab[result ? "clicks" : "unsure"]++;
}

const daemonId = async () => JSON.parse(await server.call("edge_status")).daemon.pid;

/** `restarts` is odd while no daemon may be there. */
async function restartDaemon() {
  const former = await daemonId();
  restarts++;
  process.kill(former, "SIGKILL");
  while ((await daemonId().catch(() => former)) === former);
  restarts++;
}

const samples = [];
for (let round = 0; round < ROUNDS; round++) {
  let next = 0;
  const work = async () => {
    while (next < CALLS) await (++next === CALLS / 10 && isBridge ? restartDaemon() : oneCall(round * CALLS + next));
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, work));
  await server.call(isBridge ? "edge_tabs" : "list_tabs");
  const pid = isBridge ? await daemonId() : server.pid;
  const megabytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) >> 10;
  const inBrowser = isBridge ? {} : JSON.parse(readFileSync(census, "utf8"));
  samples.push({
    calls: (round + 1) * CALLS,
    ...totals,
    megabytes,
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    ...inBrowser,
  });
}
console.table(samples);
for (const { own, clicks, unsure } of tabs) {
  const seen = Number(JSON.parse(await server.call(`${prefix}text`, { target: "output", ...own })).text);
  assert.ok(
    seen >= clicks && seen <= clicks + unsure,
    `${clicks} clicks were reported and ${unsure} left open, but the page saw ${seen}`,
  );
}
await server.close();
const [first, last] = [samples[0], samples[ROUNDS - 1]];
assert.ok(last.megabytes <= first.megabytes + 5 && last.descriptors <= first.descriptors + 3, "the server grew");
assert.ok(
  isBridge || (last.targets <= TABS + 4 && last.remoteObjects <= 4 * TABS),
  "the browser's targets or objects grew",
);
