// Whole documents: lines, stages, updates and a person's turn. STAGE_KILLS and UPDATE_ROWS make two of these larger.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { PROGRAM } from "../../../benches/lib.mjs";
import { LAYOUTS, startShop } from "./shop.mjs";
import { chance, click, csvOf, fill, go, startClerk, waitFor } from "./support.mjs";

const COLUMNS = ["Order", "Customer", "Item", "Quantity"];
const linesOf = ({ lines }) => lines.map(({ item, quantity }) => `${quantity} ${item}`).join();

for (const layout of Object.keys(LAYOUTS)) {
  test(`an order's lines go into a ${layout}, whole or not at all, and it is then posted`, async (t) => {
    const [shop, clerk] = [await startShop(t, layout), await startClerk(t, layout === "groups" ? "bridge" : "private")];
    await clerk.save({ ...shop.job(shop.lines), then: [shop.posting] });
    const rows = [
      COLUMNS,
      ["A-1", "Ann", "Desk", 1],
      ["", "", "Lamp", 1],
      ["A-2", "On hold", "Chair", 4],
      ["A-3", "Cy", "Desk", 2],
      ["A-3", "Cy", "#N/A", 2],
      ["A-4", "Di", "Desk", 1],
      ["A-4", "Ed", "Lamp", 1],
      ["A-1", "Ann", "打印纸", 12],
      ["Total", "", "", 24],
    ];
    const first = await clerk.run(rows);
    assert.equal(
      first.statuses,
      "done done partial not_sent not_sent not_sent not_sent done skipped",
      JSON.stringify(first.problems),
    );
    assert.deepEqual([shop.orders.map(linesOf), shop.posts], [["1 Desk,1 Lamp,12 打印纸", "4 Chair"], ["A-1"]]);
    assert.match(JSON.stringify(first.problems), /stage post.*on hold.*In row 6.*disagree on \\"Customer/);
    assert.match(readFileSync(first.report, "utf8"), /Rows 5–6/);
    shop.orders[1].customer = "Bo";
    assert.match((await clerk.run(rows)).statuses, /^done done done not_sent/);
    assert.deepEqual(
      [shop.codes(), shop.posts],
      [
        ["A-1", "A-2"],
        ["A-1", "A-2"],
      ],
    );
  });
}

for (const layout of ["table", "dialog"]) {
  test(`a draft folds the lines of a ${layout}, and its job runs as it is`, async (t) => {
    const [shop, clerk] = [await startShop(t, layout), await startClerk(t)];
    const example = [
      ["Desk", "2"],
      ["Lamp", "3"],
    ].map(([Item, Quantity]) => ({ Order: "A-1", Customer: "Ann", Item, Quantity }));
    const line = ({ Item, Quantity }, nth) => {
      const steps = Object.entries({ Item, Quantity }).map(([column, value]) =>
        fill(column, { value, ...(layout === "table" && { nth: nth + 1 }) }),
      );
      return layout === "dialog"
        ? [click("Add line"), ...steps, click("OK")]
        : [...(nth ? [click("Add line")] : []), ...steps];
    };
    const head = [go(`${shop.url}/new`), fill("Order", { value: "A-1" }), fill("Customer", { value: "Ann" })];
    await clerk.call("batch", { steps: [...head, ...example.flatMap(line), click("Save"), waitFor("Saved as")] });
    const { job } = await clerk.call("job", { do: "draft", example });
    assert.equal(job.request.sends["lines.{{#0}}.quantity"], "{{Quantity}}", JSON.stringify(job));
    await clerk.save(job);
    const summary = await clerk.run([
      COLUMNS,
      ["A-2", "Bo", "Pen", 5],
      ["A-2", "Bo", "Pen", 5],
      ["A-2", "Bo", "Ink", 1],
    ]);
    assert.deepEqual(
      [summary.statuses, linesOf(shop.orders[1])],
      ["done done done", "5 Pen,5 Pen,1 Ink"],
      JSON.stringify([job, summary]),
    );
  });
}

test("records that exist are updated, and again when their cells change", async (t) => {
  const [shop, clerk, count] = [await startShop(t), await startClerk(t), Number(process.env.UPDATE_ROWS ?? 9)];
  const rows = Array.from({ length: count }, (_, nth) => [`B-${1000 + nth}`, `Customer ${nth}`]);
  const [existing, twice, edits] = [count / 3, Math.ceil(count / 60), Math.ceil(count / 30)];
  shop.orders.push(
    ...[...rows.slice(0, existing + twice), ...rows.slice(0, twice)].map(([code]) => ({ code, customer: "Old" })),
  );
  const update = {
    prepare: [click("Edit", { within: "{{Order}}" }), fill("Customer")],
    commit: [click("Save")],
    confirm: [waitFor("Saved as")],
  };
  await clerk.save({ ...shop.job(), lookup: shop.lookup, existing: update });
  const run = async () => (await clerk.run([COLUMNS.slice(0, 2), ...rows])).counts;
  const { done, not_sent } = await run();
  assert.deepEqual([done, not_sent, shop.updates, shop.orders.length], [count - twice, twice, existing, count + twice]);
  rows.slice(-edits).forEach((row) => (row[1] += " AS"));
  await run();
  await run();
  assert.deepEqual(
    [shop.updates, shop.orders.length, shop.orders.at(-1).customer],
    [existing + edits, count + twice, rows.at(-1)[1]],
  );
  await clerk.save({ ...shop.job(), lookup: shop.lookup, existing: "skip" });
  assert.equal(
    (await clerk.run([COLUMNS.slice(0, 2), rows.at(-1), ["B-1", "New"]], { ledger: "other" })).statuses,
    "skipped done",
  );
});

test("through kills, no stage is sent twice and no order has a part of its lines", async (t) => {
  const [shop, clerk, random] = [await startShop(t), await startClerk(t), chance(1)];
  const kills = Number(process.env.STAGE_KILLS ?? 6);
  const orders = Array.from({ length: 2 * kills }, (_, nth) =>
    Array.from({ length: 1 + (nth % 3) }, (_, line) => [`C-${1000 + nth}`, "Ann", `Item ${line}`, line + 1]),
  );
  const lookup = {
    ...shop.lookup,
    steps: [...shop.lookup.steps, { action: "text", css: "td:nth-child(3), p", keep: "Number" }],
  };
  await clerk.save({ ...shop.job(shop.lines), lookup, then: [shop.posting] });
  const file = `files/${clerk.write("rows.csv", csvOf([COLUMNS, ...orders.flat()]))}`;
  for (let kill = 0; kill < kills; kill++) {
    const run = spawn(PROGRAM, ["job", "run", "add", file, "--tabs", kill % 4 === 3 ? "8" : "1"], {
      env: { PATH: process.env.PATH, ...clerk.env },
      cwd: clerk.env.HOME,
      stdio: "ignore",
    });
    const path = random.pick(["/new", "/create", "/order", "/post"]);
    shop.onRequest = ({ url }) =>
      void (url.pathname === path && delay(random.below(200)).then(() => run.kill("SIGKILL")));
    await once(run, "exit");
  }
  shop.onRequest = () => {};
  const { rows, counts } = await clerk.run("rows.csv", { tabs: 4 });
  t.diagnostic(JSON.stringify(counts));
  assert.deepEqual([new Set(shop.codes()).size, new Set(shop.posts).size], [shop.orders.length, shop.posts.length]);
  assert.deepEqual(
    rows.map((row) => row.Order),
    orders.flat().map(([code]) => code),
  );
  for (const order of shop.orders)
    assert.equal(order.lines.length, orders.find(([[code]]) => code === order.code).length);
  for (const row of rows)
    assert.equal(row.job_status, shop.posts.includes(row.Order) ? "done" : "unknown", JSON.stringify(row));
});

test("a person is asked only while that is needed", async (t) => {
  const [shop, clerk] = [await startShop(t), await startClerk(t)];
  const scanned = {};
  scanned.promise = new Promise((resolve) => (scanned.resolve = resolve));
  shop.onRequest = ({ url }) =>
    ({
      "/": `<script>fetch("/scanned").then(() => document.write("Dashboard"))</script>`,
      "/scanned": scanned.promise,
    })[url.pathname];
  const ask = { action: "ask", text: "Scan the code to reach the Dashboard", until: { text: "Dashboard" } };
  await clerk.save({ ...shop.job({ action: "check", target: "{{Tags}}", split: ";" }), setup: [go(shop.url), ask] });
  const values = [{ Order: "D-1", Customer: "Ann", Tags: "Gift; Urgent" }];
  assert.equal((await clerk.call("job", { do: "run", name: "add", values, wait_ms: 600_000 })).asking, ask.text);
  assert.equal((await clerk.call("job", { do: "status", name: "add", wait_ms: 2500 })).asking, ask.text);
  scanned.resolve("yes");
  const ended = await clerk.call("job", { do: "status", name: "add", wait_ms: 600_000 });
  assert.deepEqual([ended.asking, ended.counts.done, shop.orders[0].tags], [undefined, 1, ["Urgent", "Gift"]]);
});

test("a job that reads once goes on where it stopped, and names its downloads", async (t) => {
  const [shop, clerk, asked] = [await startShop(t), await startClerk(t), []];
  const file = () => ({
    body: "%PDF-1.4\n%%EOF\n",
    headers: { "content-disposition": "attachment; filename=document.pdf" },
  });
  shop.onRequest = ({ url }) =>
    url.pathname === "/file" ? (asked.push(url.search), file()) : `<a href="/file${url.search}">Download</a>`;
  const download = { action: "click_and_wait_download", target: "Download", file: "{{Invoice}}.pdf", keep: "File" };
  await clerk.save({ once: true, prepare: [go(`${shop.url}/?{{Invoice}}`), download] });
  const rows = [["Invoice"], ["发票-1"], ["A/2"]];
  const first = await clerk.run(rows, { limit: 1 });
  assert.equal(first.statuses, "done waiting", JSON.stringify(first.problems));
  assert.deepEqual(
    (await clerk.run(rows)).rows.map((row) => row.File.split("/").at(-1)),
    ["发票-1.pdf", "A_2.pdf"],
  );
  assert.equal(asked.length, 2);
});

test("a job that misuses these is refused with its step and the cause", async (t) => {
  const [shop, clerk] = [await startShop(t), await startClerk(t)];
  for (const [change, cause] of [
    [{ key: [] }, /key: is needed with for_each/],
    [{ commit: [shop.lines] }, /commit\[0\].for_each: belongs in prepare/],
    [{ prepare: [{ ...shop.lines, steps: [shop.lines] }] }, /prepare\[0\].steps\[0\].for_each/],
    [{ prepare: [fill("Item", { nth: "{{#}}" })] }, /prepare\[0\].nth: takes {{#}} only inside/],
    [{ prepare: [fill("Item", { nth: 0 })] }, /nth: must be a whole number/],
    [{ prepare: [fill("Item", { split: ";" })] }, /prepare\[0\].split: needs/],
    [{ then: [shop.posting, shop.posting] }, /then\[1\].name: an earlier stage/],
    [{ then: [{ ...shop.posting, confirm: [] }] }, /then\[0\].confirm: is needed/],
    [{ existing: "skip" }, /existing: needs a key, a commit and a lookup/],
    [{ setup: [{ action: "ask", text: "Sign in" }] }, /setup\[0\].until: is required/],
    [{ request: { url: "*", sends: { item: "{{Item}}" } } }, /request.sends.item: a line's cell needs/],
  ]) {
    await assert.rejects(clerk.save({ ...shop.job(shop.lines), ...change }), cause);
  }
});
