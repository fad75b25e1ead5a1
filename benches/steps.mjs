// Single steps on large pages and in real applications, with this server and @playwright/mcp in turn.
// Needs `scripts/real-apps start`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { inRepo, median, scratch, serve, think, timed } from "./lib.mjs";
import { pageAt } from "./pages.mjs";
import { ours, playwright } from "./peers.mjs";
import { urlOf } from "./routes/agent.mjs";
import { printStolenTime } from "./stolen.mjs";

/** @typedef {import("./peers.mjs").Call} Call */
/** @typedef {[ours: Call, theirs: Call]} Pair */

const RUNS = 9;
const { PASSWORD } = await import(inRepo("tests/apps/stored.mjs"));
const site = await serve(pageAt);
const peers = [ours, playwright];
const servers = await Promise.all(peers.map((peer) => peer.start(scratch())));
const [own] = servers;

/** @param {(peer: import("./peers.mjs").Peer) => Call} call @returns {Pair} */
const inBoth = (call) => [call(ours), call(playwright)];
const onBoth = (/** @type {Pair} */ pair) => Promise.all(servers.map((server, nth) => server.call(...pair[nth])));
const open = (/** @type {string} */ url) => onBoth(inBoth((peer) => peer.navigate(url)));
const waitFor = (/** @type {string} */ text) =>
  onBoth([
    ["wait", { text, timeout_ms: 50_000 }],
    ["browser_wait_for", { text }],
  ]);
/** @param {string} target @returns {Pair} */
const click = (target) => [["click", { target }], playwright.click(target)];
const SNAPSHOT = inBoth((peer) => peer.snapshot);

/** The first round is not counted. @param {string} row @param {(run: number) => Pair} pairOf @param {RegExp} expected in our result */
async function compare(row, pairOf, expected) {
  /** @type {number[][]} */ const times = [[], []];
  for (let run = 0; run <= RUNS; run++)
    for (const [nth, server] of servers.entries()) {
      await think();
      const time = await timed(async () => assert.match(await server.call(...pairOf(run)[nth]), nth ? /./ : expected));
      if (run) times[nth].push(time);
    }
  const [mine, theirs] = times.map(median);
  console.log(`| ${row} | ${mine.toFixed(0)} | ${theirs.toFixed(0)} | ${(mine / theirs).toFixed(2)} |`);
}

await own.call("start", { max_snapshot_chars: 200_000, timeout_ms: 50_000 });
console.log("| Work (ms) | edge-profile-mcp | @playwright/mcp | Share |\n|---|---|---|---|");
await open(urlOf("8200/element.html"));
await compare("A click in Element Plus, its effects included", () => click(".el-switch"), /\+ switch/);
await open(urlOf("8210/lab?token=test&reset"));
await waitFor("Other");
await own.call("wait", { idle: true });
await compare("Snapshot of JupyterLab", () => SNAPSHOT, /Terminal/);
await open(urlOf("8101/wp-login.php"));
for (const [target, text] of [
  ["#user_login", "admin"],
  ["#user_pass", PASSWORD],
])
  await onBoth([["fill", { target, value: text }], playwright.fill(target, text)]);
// In turn: of two sign-ins at one moment, WordPress keeps one.
for (const [nth, server] of servers.entries()) await server.call(...click("#wp-submit")[nth]);
await open(urlOf("8101/wp-admin/edit.php"));
await compare("Snapshot of WordPress's post list", () => SNAPSHOT, /Field note/);
await open(`${site}/listeners`);
// Ours comes in parts, and all of them are read.
const inParts = async () => {
  for (let part = { truncated: true, next_offset: 0 }; part.truncated;)
    part = JSON.parse(await own.call("snapshot", { offset: part.next_offset }));
  return "all";
};
servers[0] = { ...own, call: inParts };
await compare("Later snapshots of 20,000 elements that each have a listener", () => SNAPSHOT, /all/);
servers[0] = own;
await onBoth(click("input"));
await compare(
  "A key on that page, with our `changes`",
  () => [
    ["press", { key: "a" }],
    ["browser_press_key", { key: "a" }],
  ],
  /\+ textbox/,
);
await open(`${site}/frames`);
await own.call("wait", { load: true });
await compare("Snapshot of 300 frames", () => SNAPSHOT, /\[f\d+e\d+\]/);
await Promise.all(servers.map((server) => server.close()));

console.log("\n| `table` with `all`, into a workbook | Seconds | The server's peak (MB) |\n|---|---|---|");
for (const [row, url, rows] of /** @type {const} */ ([
  ["A virtual grid of 10,000 rows", urlOf("8200/grid.html"), 10_000],
  ["100,000 rows on 50 pages", `${site}/rows`, 100_000],
])) {
  const [times, peaks] = /** @type {number[][]} */ ([[], []]);
  for (let run = 0; run < 3; run++) {
    const server = await ours.start(scratch());
    await server.call("navigate", { url });
    const collect = () => server.call("table", { all: true, file: "rows.xlsx", timeout_ms: 120_000 });
    times.push(await timed(async () => assert.match(await collect(), new RegExp(`"total":${rows},"complete":true`))));
    peaks.push(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]) >> 10);
    await server.close();
  }
  console.log(`| ${row} | ${(median(times) / 1000).toFixed(1)} | ${median(peaks)} |`);
}
printStolenTime();
