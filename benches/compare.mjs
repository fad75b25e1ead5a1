// Times this server and its peers on the same pages and browser, and checks that each action took effect.
// Arguments narrow it to the servers whose names hold them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { median, scratch, serve, think, timed } from "./lib.mjs";
import { FIELDS, pageAt } from "./pages.mjs";
import { ours, PEERS } from "./peers.mjs";
import { printStolenTime } from "./stolen.mjs";

/** @typedef {import("./peers.mjs").Peer} Peer */
/** @typedef {import("./peers.mjs").Server} Server */

const [COLD_RUNS, SLOW_RUNS, RUNS] = [5, 21, 31];
/** A screenshot waits for a frame, so its time scatters most. */
const SCREENSHOT_RUNS = 151;
const site = await serve(pageAt);

/** Resident memory of the processes that run in `home`, but for the browser's. @param {string} home */
function megabytes(home) {
  const kilobytes = (/** @type {string} */ pid) => {
    const read = (/** @type {string} */ file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
    try {
      return read("environ").includes(`HOME=${home}\0`) &&
        !/^\S*chrom(ium|e_crashpad)/.test(read("cmdline").split("\0")[0])
        ? Number(/VmRSS:\s*(\d+)/.exec(read("status"))?.[1])
        : 0;
    } catch {
      return 0; // It has exited, or is no process.
    }
  };
  return readdirSync("/proc").reduce((sum, pid) => sum + kilobytes(pid), 0) / 1024;
}

/** @param {Peer} peer @param {Server} server */
function driver(peer, server) {
  const call = (/** @type {[string, object]} */ [name, args]) => server.call(name, args);
  /** Follows our paging to the end. @returns {Promise<string>} */
  async function snapshot(offset = 0) {
    if (peer !== ours) return call(peer.snapshot);
    const page = JSON.parse(await server.call("snapshot", { offset }));
    return page.truncated ? page.text + (await snapshot(page.next_offset)) : page.text;
  }
  /** @param {string} page @param {string} name */
  const refOf = (page, name) =>
    peer.ref.exec(page.split("\n").find((line) => new RegExp(`(box|button) "${name} ?"`).test(line)) ?? "")?.[1] ??
    assert.fail(`no ${name} in ${page}`);
  /** @param {string} path @param {number} run @param {boolean} inBulk */
  async function fillForm(path, run, inBulk) {
    await call(peer.navigate(`${site}${path}`));
    const page = await snapshot();
    /** @type {[string, string][]} */ const fields = FIELDS.map((name) => [refOf(page, name), `${name}${run}`]);
    /** @type {[string, string]} */ const choice = [refOf(page, "Plan"), "pro"];
    const oneByOne = [
      ...fields.map((field) => peer.fill(...field)),
      peer.select(...choice),
      peer.click(refOf(page, "Send")),
    ];
    for (const step of (inBulk && peer.inBulk?.(fields, choice, refOf(page, "Send"))) || oneByOne) await call(step);
    // A server that does not wait for the result has to look again.
    for (let looks = 0; !(await snapshot()).includes(`Sent ${fields.map(([, value]) => value).join(" ")} pro`); looks++)
      assert.ok(looks < 50, "the form was not sent");
  }
  const stop = async () => (peer.close && (await call(peer.close)), server.close());
  return { call, snapshot, refOf, fillForm, stop };
}

/** Measures one server, and yields after each timed step so that the next server has its turn. @param {Peer} peer @param {Record<string, number[]>} figures */
async function* measure(peer, figures) {
  const note = (/** @type {string} */ row, /** @type {number} */ value) => (figures[row] ??= []).push(value);
  /** @param {string} row @param {number} runs @param {(run: number) => Promise<unknown>} work @param {(run: number) => Promise<unknown>} [check] */
  async function* repeat(row, runs, work, check) {
    for (let run = 0; run < runs; run++) {
      await think();
      note(row, await timed(() => work(run)));
      await check?.(run);
      yield;
    }
  }
  const home = scratch();
  // The first run makes the profile, and is not counted.
  for (let run = 0; run <= COLD_RUNS; run++) {
    const started = performance.now();
    const server = await peer.start(home);
    const { tools } = await server.request("tools/list", {});
    if (run) note("Spawn to tool list (ms)", performance.now() - started);
    const { call, snapshot, stop } = driver(peer, server);
    await call(peer.navigate(`${site}/form`));
    assert.match(await snapshot(), /Sign up/);
    if (run) note("Spawn to first snapshot (ms)", performance.now() - started);
    note("Tool list (KB)", Buffer.byteLength(JSON.stringify(tools)) / 1000);
    await stop();
    yield;
  }
  const server = await peer.start(home);
  if (peer === ours) await server.call("start", { max_snapshot_chars: 200_000 });
  const { call, snapshot, refOf, fillForm, stop } = driver(peer, server);
  await call(peer.navigate(`${site}/form`));
  yield;
  yield* repeat(
    "Navigate, small page (ms)",
    RUNS,
    (run) => call(peer.navigate(`${site}/form?${run}`)),
    async () => assert.match(await snapshot(), /Sign up/),
  );
  yield* repeat("Snapshot, small form (ms)", RUNS, () => snapshot());
  let page = await snapshot();
  const isChecked = () => /checkbox.*Remember.*checked(?!=false)/.test(page);
  yield* repeat(
    "Click that starts nothing (ms)",
    RUNS,
    () => call(peer.click(refOf(page, "Remember"))),
    async (run) => ((page = await snapshot()), assert.equal(isChecked(), run % 2 === 0)),
  );
  yield* repeat(
    "Fill (ms)",
    RUNS,
    (run) => call(peer.fill(refOf(page, "Name"), `text${run}`)),
    async (run) => assert.ok((page = await snapshot()).includes(`text${run}`)),
  );
  yield* repeat("Screenshot (ms)", SCREENSHOT_RUNS, async () =>
    assert.match(await call(peer.screenshot), /\[image\]|\.png/),
  );
  yield* repeat("Form task, call by call (ms)", SLOW_RUNS, (run) => fillForm("/form", run, false));
  yield* repeat("React form task, in the fewest calls (ms)", SLOW_RUNS, (run) => fillForm("/react", run, true));
  await call(peer.navigate(`${site}/table?elements=5000`));
  yield;
  yield* repeat("Snapshot, 5,000 elements (ms)", SLOW_RUNS, async () =>
    assert.match(await snapshot(), /Order 999[^]*The end/),
  );
  note("Server memory (MB)", megabytes(home));
  await stop();
}

/** @template T @param {Iterable<T>} items */
const shuffled = (items) =>
  Array.from(items, (item) => ({ item, rank: Math.random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);

const wanted = process.argv.slice(2);
const peers = PEERS.filter(({ name }) => !wanted.length || wanted.some((part) => name.includes(part)));
/** @type {Record<string, number[]>[]} */ const results = peers.map(() => ({}));
// Taking turns, the servers share the machine's slow and fast moments. The order is drawn anew each time,
// as a browser can still be busy when its server has answered, and that slows whichever comes next.
const running = new Set(peers.map((peer, i) => measure(peer, results[i])));
while (running.size) for (const steps of shuffled(running)) if ((await steps.next()).done) running.delete(steps);
console.log(
  `| Work | ${peers.map(({ name }) => name).join(" | ")} | Share of the best peer |\n|---|${"---|".repeat(peers.length + 1)}`,
);
for (const row of Object.keys(results[0])) {
  const [own, ...others] = results.map((result) => median(result[row]));
  console.log(
    `| ${row} | ${[own, ...others].map((value) => value.toFixed(value < 20 ? 1 : 0)).join(" | ")} | ${(own / Math.min(...others)).toFixed(2)} |`,
  );
}
printStolenTime();
