// One job, repeated for a list by this program and three other replayers: rows a minute, and duplicates under kills.
// The argument is a pattern for their names. OPENADAPT_PYTHON names a Python that has `openadapt-flow[browser]`.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { confinedBrowser, inRepo, median, ourVariables, PROGRAM, scratch, serve } from "./lib.mjs";

/** @typedef {{name: string, command: (url: string) => string[], rows: number}} Replayer */

const RUNS = Number(process.env.RUNS ?? 3);
const KILLS = Number(process.env.KILLS ?? 20);
/** The application stores a record at once, and answers this much later. */
const ANSWER_MS = 50;
const GOLDEN_RATIO = 0.618;

/** @param {string} file @returns {Replayer["command"]} */
const script = (file) => (url) => [process.execPath, inRepo(`benches/replayers/${file}.mjs`), url];
const python = process.env.OPENADAPT_PYTHON;
/** @type {Replayer[]} */
const replayers = [
  { name: "edge-profile-mcp", rows: 100, command: () => [PROGRAM, "job", "run", "add.job.json", "rows.csv"] },
  { name: "A Playwright script", rows: 100, command: script("playwright") },
  { name: "@puppeteer/replay", rows: 100, command: script("puppeteer") },
];
if (python)
  replayers.push({
    name: "openadapt-flow",
    rows: 5,
    command: (url) => [python, inRepo("benches/replayers/openadapt.py"), url],
  });

/** A new application, and a folder with the rows and our job. @param {Replayer} replayer @param {number} count */
async function prepare(replayer, count) {
  const [stored, events] = [/** @type {{code: string, at: number}[]} */ ([]), new EventEmitter()];
  const site = await serve(async (path) => {
    if (!path.startsWith("/store?")) return readFileSync(inRepo("fixtures/jobs/dialog.html"));
    const code = new URLSearchParams(path.slice("/store?".length)).get("code") ?? "";
    // A recorder enters a row of its own first.
    if (code !== "SAMPLE") events.emit("stored", stored.push({ code, at: performance.now() }));
    await sleep(ANSWER_MS);
    return "It was added";
  });
  const [url, home] = [`${site}/?replace`, scratch()];
  const rows = Array.from({ length: count }, (_, nth) => `C${1000 + nth},Customer ${nth}`);
  writeFileSync(join(home, "rows.csv"), ["Code,Name", ...rows].join("\n"));
  const job = {
    format: 1,
    key: ["Code"],
    setup: [{ action: "navigate", url }],
    prepare: [
      { action: "click", target: "Add" },
      ...["Code", "Name"].map((target) => ({ action: "fill", target, value: `{{${target}}}` })),
    ],
    commit: [{ action: "click", target: "Save" }],
    confirm: [{ action: "wait", text: "Saved" }],
  };
  writeFileSync(join(home, "add.job.json"), JSON.stringify(job));
  const env = { ...ourVariables(home), PATH: process.env.PATH, BROWSER: confinedBrowser(), DO_NOT_TRACK: "1" };
  const [program, ...args] = replayer.command(url);
  const start = () => spawn(program, args, { cwd: home, env, stdio: process.env.VERBOSE ? "inherit" : "ignore" });
  return { stored, events, start };
}

/** From the first stored row to the last, so that starting a browser is left out. @param {Replayer} replayer */
async function rowTime(replayer) {
  const { stored, start } = await prepare(replayer, replayer.rows);
  await once(start(), "exit");
  if (stored.length !== replayer.rows) throw new Error(`${replayer.name} stored ${stored.length} rows`);
  return (stored[stored.length - 1].at - stored[0].at) / (stored.length - 1);
}

/** Each is killed at the same points of a row, and started again. @param {Replayer} replayer @param {number} rowMs */
async function underKills(replayer, rowMs) {
  const { stored, events, start } = await prepare(replayer, 2000);
  for (let kill = 1; kill <= KILLS + 1; kill++) {
    const child = start();
    const exited = once(child, "exit");
    const isUnderWay = await Promise.race([once(events, "stored").then(() => true), exited.then(() => false)]);
    if (!isUnderWay) throw new Error(`${replayer.name} did not go on after kill ${kill - 1}`);
    // The last start only shows what the last kill led to.
    if (kill <= KILLS) await sleep(((kill * GOLDEN_RATIO) % 1) * rowMs);
    child.kill("SIGKILL");
    await exited;
  }
  const codes = new Set(stored.map(({ code }) => Number(code.slice(1))));
  return { twice: stored.length - codes.size, missing: Math.max(...codes) - 999 - codes.size };
}

console.log(`| | Rows a minute | Stored twice, in ${KILLS} kills | Passed over, and not stored |\n|---|---|---|---|`);
for (const replayer of replayers.filter(({ name }) => name.match(process.argv[2] ?? ""))) {
  const times = [];
  for (let run = 0; run < RUNS; run++) times.push(await rowTime(replayer));
  const { twice, missing } = await underKills(replayer, median(times));
  console.log(`| ${replayer.name} | ${Math.round(60_000 / median(times))} | ${twice} | ${missing} |`);
}
