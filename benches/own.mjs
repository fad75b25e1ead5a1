// Times each page tool through MCP, the bridge and a command, on a small page and a large one. The argument is a pattern for tools.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { inRepo, median, PROGRAM, serve, think, timed } from "./lib.mjs";
import { pageAt } from "./pages.mjs";
import { printStolenTime } from "./stolen.mjs";

// The tests' agent knows both modes' names, and carries no types.
const { forBridge, startAgent } = await import(inRepo("tests/apps/agent.mjs"));

/** @typedef {{nth: number, url: string, folder: string}} Turn */
/** @typedef {[tool: string, given: (turn: Turn) => object, expected: RegExp]} Work */
/** @typedef {{call: (tool: string, given: object) => Promise<string>, folder: string}} Way */

const RUNS = Number(process.env.RUNS ?? 5);
const SIZES = (process.env.SIZES ?? "200,20000").split(",").map(Number);

/** @type {Work[]} */
const IN_BOTH_MODES = [
  ["navigate", ({ url }) => ({ url }), /board/],
  ["snapshot", () => ({ find: "The end" }), /The end/],
  ["text", () => ({}), /Berth 19/],
  ["screenshot", () => ({}), /image|screenshots/],
  ["wait", () => ({ text: "The end" }), /success/],
  ["click", () => ({ target: "Count" }), /\+ text/],
  ["hover", ({ nth }) => ({ target: nth % 2 ? "Count" : "Crate" }), /success/],
  ["drag", () => ({ from: "Crate", to: "Cargo hold" }), /\+ text/],
  ["fill", ({ nth }) => ({ target: "Vessel", value: `Nordlys ${nth}` }), /"match":true/],
  ["type", () => ({ target: "Vessel", text: "Ro-ro" }), /"match":true/],
  ["edit", ({ nth }) => ({ target: "Remarks", old: "Crane", new: `Crane ${nth}` }), /"match":true/],
  ["press", () => ({ target: "Vessel", key: "x" }), /x/],
  ["select", ({ nth }) => ({ target: "Quay", option: `Quay ${(nth + 1) % 2}` }), /"selected":\["Quay/],
  ["check", ({ nth }) => ({ target: "Pilot", checked: nth % 2 === 0 }), /"checked"/],
  ["upload", ({ folder }) => ({ target: "Papers", files: [join(folder, "receipt.txt")] }), /receipt/],
  ["scroll", ({ nth }) => ({ y: nth % 2 ? -100 : 100 }), /success/],
  ["table", () => ({ target: "table" }), /Bergen/],
  ["console", () => ({}), /./],
  ["network", () => ({}), /./],
  ["save", ({ nth }) => ({ file: `board ${nth}.md` }), /board/],
];
/** @type {Work[]} */
const IN_PRIVATE_MODE = [
  ["click_and_wait_download", () => ({ target: "Export" }), /board/],
  ["fetch_text", ({ url }) => ({ url }), /Berth 19|Ship 9019/],
  ["fetch_links", ({ url }) => ({ url }), /Export/],
];

const site = await serve(pageAt);
const [alone, bridged] = [await startAgent("private"), await startAgent("bridge")];
/** A process for each call, which sends it as a batch of one. @type {Way} */
const byCommand = {
  folder: bridged.folder,
  async call(action, given) {
    const steps = JSON.stringify([forBridge({ action, ...given })]);
    const options = { env: bridged.env, maxBuffer: Infinity };
    return (await promisify(execFile)(PROGRAM, ["bridge", "batch", steps, "--json"], options)).stdout;
  },
};

/** @param {Way} way @param {Work} work @param {string} url */
async function medianTime({ call, folder }, [tool, given, expected], url) {
  const times = [];
  // The first run warms the page up, and is not counted.
  for (let nth = 0; nth <= RUNS; nth++) {
    await think();
    times.push(await timed(async () => assert.match(await call(tool, given({ nth, url, folder })), expected)));
  }
  return Math.round(median(times.slice(1)));
}

/** @type {Map<string, string[]>} */
const table = new Map();
for (const elements of SIZES) {
  const url = `${site}/board?elements=${elements}`;
  for (const agent of [alone, bridged]) await agent.call("navigate", { url });
  for (const work of [...IN_BOTH_MODES, ...IN_PRIVATE_MODE].filter(([tool]) => tool.match(process.argv[2] ?? ""))) {
    const times = [];
    for (const way of IN_BOTH_MODES.includes(work) ? [alone, bridged, byCommand] : [alone])
      times.push(await medianTime(way, work, url));
    table.set(work[0], [...(table.get(work[0]) ?? []), times.join(" / ")]);
  }
}
await Promise.all([alone.close(), bridged.close()]);
const headings = SIZES.map((elements) => `${elements.toLocaleString("en")} elements`);
console.log(`| MCP / bridge / command (ms) | ${headings.join(" | ")} |\n|---|${"---|".repeat(SIZES.length)}`);
for (const [tool, cells] of table) console.log(`| \`${tool}\` | ${cells.join(" | ")} |`);
printStolenTime();
