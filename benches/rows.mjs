// Saved jobs, each checked in the application's own data. The argument is a pattern for how the parts' names begin.
// `django` needs `scripts/real-apps start`, and `dialog` the kits that it installs. ROWS overrides a part's size.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { confinedBrowser, connect, inRepo, median, ourVariables, PROGRAM, scratch, serve, timed } from "./lib.mjs";

/** @typedef {Record<string, string>} Row */
/** @typedef {Record<string, unknown>} Step */

const APPS = (process.env.APPS ??= inRepo("target/apps"));
const RUNS = Number(process.env.RUNS ?? 3);
const UNTIL_DONE = { wait_ms: 3_600_000 };
/** A page tells the size of its heap, once that is collected, with every so many rows. */
const HEAP_PROBE = `<script>const send = fetch; let sent = 0;
  fetch = (url, options) => send(sent++ % 20 ? url : (gc(), url + "&heap=" + performance.memory.usedJSHeapSize), options)</script>`;
const HEAP_FLAGS = ["--js-flags=--expose-gc", "--enable-precise-memory-info"];

/** @param {number} usual @param {(nth: number) => Row} rowAt */
const rowsOf = (usual, rowAt) => Array.from({ length: Number(process.env.ROWS ?? usual) }, (_, nth) => rowAt(nth));
/** @param {string} target @param {string} value */
const fill = (target, value) => ({ action: "fill", target, value });
/** @param {string} target */
const click = (target) => ({ action: "click", target });
/** @param {number} pid @param {string} field */
const megabytes = (pid, field) =>
  Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s+(\\d+)`)?.[1]) >> 10;

/** A server whose calls and characters are counted, with `rows` in its cache as rows.csv. @param {Row[]} rows */
async function start(rows, more = {}) {
  const [folder, env] = [scratch(), ourVariables()];
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.map((cell) => `"${cell}"`));
  writeFileSync(join(folder, "rows.csv"), lines.join("\n"));
  env.EDGE_AUTOMATION_BROWSER_ARGS += ` ${HEAP_FLAGS.join(" ")}`;
  const server = await connect(PROGRAM, [], { ...env, EDGE_AUTOMATION_DOWNLOAD_DIR: folder, ...more });
  const cost = { calls: 0, chars: 0 };
  /** @param {string} tool @param {object} args */
  async function call(tool, args = {}) {
    const text = await server.call(tool, args);
    if (process.env.VERBOSE) console.error(`${tool}: ${text}`);
    cost.calls++;
    cost.chars += text.length;
    return JSON.parse(text);
  }
  return { server, cost, call };
}

/** An application of one page, which keeps what it is sent. @param {string} page */
async function application(page) {
  /** @type {Row[]} */
  const stored = [];
  const url = await serve((path) => {
    if (path.startsWith("/kit/"))
      return readFileSync(join(APPS, "client/npm/node_modules", path.slice("/kit/".length)));
    if (!path.startsWith("/store?")) return readFileSync(inRepo(`fixtures/jobs/${page}.html`)) + HEAP_PROBE;
    stored.push(Object.fromEntries(new URLSearchParams(path.slice("/store?".length))));
    return "It was added";
  });
  const heaps = () => stored.flatMap(({ heap }) => (heap ? (Number(heap) / 1e6).toFixed(1) : []));
  return { url, stored, heap: () => `the page's heap from ${heaps()[1]} to ${heaps().at(-1)} MB` };
}

/**
 * The six calls of a model: it opens the form, looks, enters the first row, drafts, saves and runs.
 * @param {Awaited<ReturnType<typeof start>>} client @param {string} url @param {Row[]} rows @param {Step[]} steps
 * @param {(drafted: Step[]) => object} sorted
 */
async function teachAndRun({ call, cost }, url, rows, steps, sorted) {
  Object.assign(cost, { calls: 0, chars: 0 });
  await call("navigate", { url });
  await call("snapshot", { mode: "interactive" });
  await call("batch", { steps, brief: true });
  const draft = await call("job", { do: "draft", example: rows[0] });
  await call("job", { do: "save", name: "add", job: sorted(draft.steps.slice(-steps.length - 1)) });
  const ms = await timed(async () => {
    const summary = await call("job", { do: "run", name: "add", rows: "rows.csv", from_row: 3, ...UNTIL_DONE });
    assert.equal(summary.counts.done, rows.length - 1, JSON.stringify(summary));
  });
  return ms / (rows.length - 1);
}

async function django() {
  const [admin, batch] = ["http://127.0.0.1:8303/admin/", Date.now().toString(36).slice(-5)];
  const rows = rowsOf(500, (nth) => ({
    Receipt: `${batch}-${nth}`,
    Title: `出差 <${nth}> & more`,
    Day: `2026-03-${13 + (nth % 15)}`,
    Amount: `${nth + 1}.25`,
    Kind: ["Travel", "Meals", "办公用品"][nth % 3],
    Customer: ["Acme", "Acme 4", "Delta & Sons 3", "北京办事处"][nth % 4],
    Billable: nth % 2 ? "no" : "yes",
  }));
  const client = await start(rows);
  await client.call("navigate", { url: admin });
  await client.call("batch", {
    steps: [fill("Username", "admin"), fill("Password", "Test-pass-12345"), click("Log in")],
  });
  const steps = [
    ...["Receipt", "Title", "Day", "Amount"].map((column) => fill(column, rows[0][column])),
    ...["Kind", "Customer"].map((column) => ({ action: "select", target: column, option: rows[0][column] })),
    { action: "check", target: "Billable" },
    click("Save and add another"),
    { action: "wait", text: "was added successfully" },
  ];
  const ms = await teachAndRun(client, `${admin}shop/expense/add/`, rows, steps, (drafted) => ({
    key: ["Receipt"],
    prepare: drafted.slice(0, -2),
    commit: drafted.slice(-2, -1),
    confirm: drafted.slice(-1),
    rejected: { css: ".errornote" },
    lookup: {
      steps: [{ action: "navigate", url: `${admin}shop/expense/?receipt={{Receipt}}` }],
      row: ["{{Receipt}}", "{{Title}}"],
    },
  }));
  await client.server.close();
  const query = `select receipt, title, day, amount, kind, name, iif(billable, 'yes', 'no') from shop_expense e
    join shop_customer c on c.id = customer_id where receipt like '${batch}-%' order by e.id`;
  const stored = execFileSync(inRepo("fixtures/apps/office-apps"), ["django_sql", query], { encoding: "utf8" });
  assert.deepEqual(
    stored.trim().split("\n"),
    rows.map((row) => Object.values(row).join("|")),
  );
  console.log(
    `Django, ${rows.length} rows: ${client.cost.calls} calls, ${client.cost.chars} characters, ${Math.round(ms)} ms a row`,
  );
}

/** With the same checks: each value is read back, and the row is confirmed by a message that is new. @param {string} url @param {Row[]} rows */
async function byPlaywright(url, rows) {
  const { chromium } = await import(inRepo("benches/node_modules/playwright/index.mjs"));
  const browser = await chromium.launch({ executablePath: confinedBrowser(), args: HEAP_FLAGS });
  const page = await browser.newPage();
  await page.goto(url);
  const form = page.getByRole("dialog");
  const ms = await timed(async () => {
    for (const row of rows) {
      await page.getByRole("button", { name: "新增" }).click();
      for (const label of ["编号", "名称", "额度"]) await form.getByLabel(label).fill(row[label]);
      await form.locator(".el-select").click();
      await page.getByRole("option", { name: row.城市 }).click();
      if (row.启用 === "是") await form.locator(".el-switch").click();
      for (const label of ["编号", "名称", "额度"]) assert.equal(await form.getByLabel(label).inputValue(), row[label]);
      assert.equal(await form.locator(".el-select").innerText(), row.城市);
      assert.equal(await form.getByRole("switch").isChecked(), row.启用 === "是");
      await page.evaluate(
        "document.querySelectorAll('.el-message').forEach((old) => old.setAttribute('data-old', ''))",
      );
      await form.getByRole("button", { name: "确定" }).click();
      await page.locator(".el-message:not([data-old])", { hasText: "保存成功" }).waitFor();
    }
  });
  await browser.close();
  return ms / rows.length;
}

async function dialog() {
  const rows = rowsOf(100, (nth) => ({
    编号: `00${nth}`,
    名称: `客户 ${nth}`,
    城市: ["北京", "上海", "杭州"][nth % 3],
    额度: `${1000 + nth}`,
    启用: nth % 2 ? "否" : "是",
  }));
  const assertStored = (/** @type {Row[]} */ stored) =>
    assert.deepEqual(
      stored.map(({ code, name, city, credit, active }) => [code, name, city, credit, active === "true" ? "是" : "否"]),
      rows.map(Object.values),
    );
  const steps = [
    click("新增"),
    ...["编号", "名称", "额度"].map((column) => fill(column, rows[0][column])),
    { action: "select", target: "城市", option: rows[0].城市 },
    { action: "check", target: "启用" },
    click("确定"),
    { action: "wait", text: "保存成功" },
  ];
  const times = { ours: /** @type {number[]} */ ([]), playwright: /** @type {number[]} */ ([]) };
  for (let run = 0; run < RUNS; run++) {
    const [ours, theirs, client] = [await application("kit"), await application("kit"), await start(rows)];
    const sorted = (/** @type {Step[]} */ [visit, ...rest]) => ({
      key: ["编号"],
      setup: [visit],
      prepare: rest.slice(0, -2),
      commit: rest.slice(-2, -1),
      confirm: rest.slice(-1),
    });
    times.ours.push(await teachAndRun(client, ours.url, rows, steps, sorted));
    await client.server.close();
    times.playwright.push(await byPlaywright(theirs.url, rows));
    [ours, theirs].forEach(({ stored }) => assertStored(stored));
    console.log(
      `Dialog, ${rows.length} rows: ${client.cost.calls} calls, ${client.cost.chars} characters, ${ours.heap()}; under Playwright, ${theirs.heap()}`,
    );
  }
  const [ours, playwright] = [median(times.ours), median(times.playwright)].map(Math.round);
  console.log(`Dialog: ${ours} ms a row, ${(ours / playwright).toFixed(2)} of a Playwright script's ${playwright}`);
}

const COLUMNS = ["Code", "Name", "Street", "Town", "Phone"];

/** A form that posts, and a list to search. @param {number} answerMs @param {number} count */
async function postingSite(answerMs, count) {
  const rows = rowsOf(count, (nth) => Object.fromEntries(COLUMNS.map((column) => [column, `${column} ${1000 + nth}`])));
  /** @type {{row: Row, at: number}[]} */
  const stored = [];
  const url = await serve(async (path) => {
    const query = new URLSearchParams(path.split("?")[1]);
    if (path.startsWith("/list")) {
      const found = stored.filter(({ row }) => row.Code === query.get("q"));
      return `<table><tr><th>Code<th>Name${found.map(({ row }) => `<tr><td>${row.Code}<td>${row.Name}`).join("")}</table>`;
    }
    if (!path.startsWith("/store")) {
      const fields = COLUMNS.map((column) => `<p><label>${column} <input name=${column}></label>`).join("");
      const send = `event.preventDefault(); fetch('/store?' + new URLSearchParams(new FormData(this)), {method: 'POST'}).then((answer) => answer.text()).then(() => said.value = 'Saved')`;
      return `<!doctype html><form onsubmit="${send}">${fields}<p><button>Save</button></form><output id=said></output>`;
    }
    stored.push({ row: Object.fromEntries(query), at: performance.now() });
    await sleep(answerMs);
    return "It was added";
  });
  /** From the third row on, by when the request has been learned. */
  function rowMs() {
    assert.deepEqual(
      stored.map(({ row }) => row).sort((a, b) => a.Code.localeCompare(b.Code)),
      rows,
    );
    return (stored[stored.length - 1].at - stored[2].at) / (stored.length - 3);
  }
  return { url, rows, rowMs };
}

/** @param {Awaited<ReturnType<typeof postingSite>>} site @param {object} parts of the job @param {object} options of its run */
async function postByOurs({ url, rows, rowMs }, parts = {}, options = {}) {
  const { server, call } = await start(rows);
  const job = {
    prepare: [{ action: "navigate", url }, ...COLUMNS.map((column) => fill(column, `{{${column}}}`))],
    commit: [click("Save")],
    confirm: [{ action: "wait", text: "Saved" }],
    lookup: { steps: [{ action: "navigate", url: `${url}/list?q={{Code}}` }], row: ["{{Code}}", "{{Name}}"] },
  };
  await call("job", { do: "save", name: "add", job: { ...job, ...parts } });
  const { counts } = await call("job", { do: "run", name: "add", rows: "rows.csv", ...options, ...UNTIL_DONE });
  assert.equal(counts.done, rows.length);
  const peak = megabytes(server.pid, "VmHWM");
  await server.close();
  return { ms: rowMs(), peak };
}

/** @param {Awaited<ReturnType<typeof postingSite>>} site */
async function postByPlaywright({ url, rows, rowMs }) {
  const { chromium } = await import(inRepo("benches/node_modules/playwright/index.mjs"));
  const browser = await chromium.launch({ executablePath: confinedBrowser() });
  const page = await browser.newPage();
  for (const row of rows) {
    await page.goto(url);
    for (const label of COLUMNS) await page.getByLabel(label).fill(row[label]);
    for (const label of COLUMNS) assert.equal(await page.getByLabel(label).inputValue(), row[label]);
    await page.getByRole("button", { name: "Save" }).click();
    await page.getByText("Saved").waitFor();
    await page.goto(`${url}/list?q=${row.Code}`);
    await page.getByRole("row", { name: `${row.Code} ${row.Name}` }).waitFor();
  }
  await browser.close();
  return rowMs();
}

async function lookup() {
  const [ours, unheld, theirs] = /** @type {number[][]} */ ([[], [], []]);
  for (let run = 0; run < RUNS; run++) {
    ours.push((await postByOurs(await postingSite(0, 60))).ms);
    unheld.push((await postByOurs(await postingSite(0, 60), { request: false })).ms);
    theirs.push(await postByPlaywright(await postingSite(0, 60)));
  }
  const [ms, without, script] = [ours, unheld, theirs].map(median).map(Math.round);
  console.log(
    `A form and a lookup: ${ms} ms a row, ${(ms / script).toFixed(2)} of a Playwright script's ${script}; ${without} without holding`,
  );
}

async function tabs() {
  const [one, four] = /** @type {{ms: number, peak: number}[][]} */ ([[], []]);
  for (let run = 0; run < RUNS; run++) {
    one.push(await postByOurs(await postingSite(1000, 12)));
    four.push(await postByOurs(await postingSite(1000, 42), {}, { tabs: 4 }));
  }
  const [alone, together] = [one, four].map((runs) => Math.round(60_000 / median(runs.map(({ ms }) => ms))));
  console.log(
    `A slow server: ${alone} rows a minute in one tab, and ${together} in four, in ${median(four.map(({ peak }) => peak))} MB`,
  );
}

/** @param {number} count */
const customers = (count) => rowsOf(count, (nth) => ({ Code: `C${nth}`, Name: `Customer ${nth}` }));
/** @param {string} url */
const plainJob = (url) => ({
  setup: [{ action: "navigate", url: `${url}/?replace` }],
  prepare: [click("Add"), fill("Code", "{{Code}}"), fill("Name", "{{Name}}")],
  commit: [click("Save")],
  confirm: [{ action: "wait", text: "Saved" }],
});

async function long() {
  const [rows, app] = [customers(5000), await application("dialog")];
  const { server, call } = await start(rows);
  await call("job", { do: "save", name: "add", job: plainJob(app.url) });
  let summary = await call("job", { do: "run", name: "add", rows: "rows.csv", wait_ms: 30_000 });
  const sizes = [];
  for (; summary.running; summary = await call("job", { do: "status", name: "add", wait_ms: 30_000 }))
    sizes.push(megabytes(server.pid, "VmRSS"));
  assert.deepEqual(
    [summary.counts.done, app.stored.map(({ code }) => code)],
    [rows.length, rows.map(({ Code }) => Code)],
  );
  console.log(
    `${rows.length} rows: the server from ${sizes[0]} to ${sizes.at(-1)} MB, at most ${megabytes(server.pid, "VmHWM")}; ${app.heap()}`,
  );
  await server.close();
}

async function check() {
  const [rows, app] = [customers(100_000), await application("dialog")];
  const { server, call } = await start(rows);
  await call("job", { do: "save", name: "add", job: plainJob(app.url) });
  const one = { do: "run", name: "add", dry_run: true, limit: 1 };
  // The results of values are a workbook.
  const workbook = (await call("job", { ...one, values: rows, ...UNTIL_DONE })).results;
  for (const file of ["rows.csv", workbook]) {
    const times = [];
    for (let run = 0; run < RUNS; run++) {
      times.push(
        await timed(async () =>
          assert.equal((await call("job", { ...one, rows: file, wait_ms: 0 })).total, rows.length),
        ),
      );
      await call("job", { do: "status", name: "add", ...UNTIL_DONE });
    }
    console.log(
      `${rows.length} rows of a ${file.split(".").pop()} are checked in ${(median(times) / 1000).toFixed(1)} s`,
    );
  }
  await server.close();
}

async function log() {
  const [rows, app] = [customers(40), await application("dialog")];
  const rowTime = async (/** @type {object} */ variables) => {
    const { server, call } = await start(rows, variables);
    await call("job", { do: "save", name: "add", job: plainJob(app.url) });
    await call("navigate", { url: app.url });
    const ms = await timed(async () =>
      assert.equal(
        (await call("job", { do: "run", name: "add", rows: "rows.csv", ...UNTIL_DONE })).counts.done,
        rows.length,
      ),
    );
    await server.close();
    return ms / rows.length;
  };
  const [without, logged] = /** @type {number[][]} */ ([[], []]);
  for (let run = 0; run < RUNS; run++) {
    without.push(await rowTime({}));
    logged.push(await rowTime({ EDGE_AUTOMATION_ACTION_LOG: scratch() }));
  }
  console.log(
    `A row of four actions takes ${Math.round(median(without))} ms, and ${Math.round(median(logged))} with the action log`,
  );
}

for (const part of [django, dialog, lookup, tabs, long, check, log])
  if (part.name.match(`^(${process.argv[2] ?? ""})`)) await part();
