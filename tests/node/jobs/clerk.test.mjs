// A clerk's ordinary use, against an application that knows what it got. MONTH_SEEDS=1-500 plays more months.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { PROGRAM } from "../../../benches/lib.mjs";
import { startShop } from "./shop.mjs";
import { chance, click, csvOf, fill, go, seeds, startClerk, waitFor } from "./support.mjs";

const COLUMNS = ["Order", "Customer"];
/** Each kind of key as a clerk writes it, and as a spreadsheet saves it again. */
const KEYS = [
  (nth) => [`000${nth + 1}`, `${nth + 1}`],
  (nth) => [`${nth + 40}.50`, `${nth + 40}.5`],
  (nth) => [`+8613800${nth + 100}`, `8613800${nth + 100}`],
  (nth) => [`+86 138 ${nth}`, `+86 138 ${nth}`],
  (nth) => [`2026-03-${nth + 10}`, `3/${nth + 10}/2026`],
  (nth) => [`1101011990030712${nth + 10}`, "1.10101E+17"],
  (nth) => [`ab-${nth}`, `AB-${nth}`],
];

const command = (clerk, words) =>
  spawn(PROGRAM, words, { env: { PATH: process.env.PATH, ...clerk.env }, cwd: clerk.env.HOME, stdio: "ignore" });

async function playMonth(shop, clerk, seed) {
  const [random, ledger, records] = [chance(seed), `month ${seed}`, []];
  const add = () => {
    const [key, resaved] = random.pick(KEYS)(records.length);
    records.push({ key, resaved, customer: `Customer #${records.length}` });
  };
  const table = () => [COLUMNS, ...records.map(({ key, customer }) => [key, customer])];
  const kill = async () => {
    const run = command(clerk, [
      "job",
      "run",
      "add",
      `files/${clerk.write("rows.csv", csvOf(table()))}`,
      "--ledger",
      ledger,
    ]);
    const path = random.pick(["/new", "/create"]);
    shop.onRequest = ({ url }) =>
      void (url.pathname === path && delay(random.below(150)).then(() => run.kill("SIGKILL")));
    await once(run, "exit");
    shop.onRequest = () => {};
  };
  [add, add, add].forEach((step) => step());
  shop.orders = [{ code: records[0].key, customer: records[0].customer }];
  let last = await clerk.run(table(), { ledger, from_row: 3, limit: 1 });
  const days = [
    () => records.sort(() => random.next() - 0.5),
    add,
    () => (random.pick(records).customer += " AS"),
    () => records.forEach((record) => (record.key = record.resaved)),
    () => clerk.run(last.results, { ledger, limit: 1 }),
    kill,
  ];
  for (let day = 0; day < 5; day++) {
    await random.pick(days)();
    if (random.odds(0.4)) last = await clerk.run(table(), { ledger, limit: 1 });
  }
  const { rows } = await clerk.run(table(), { ledger });
  const numberOf = (customer) => /#\d+/.exec(customer)[0];
  for (const row of rows) {
    const copies = shop.orders.filter(({ customer }) => numberOf(customer) === numberOf(row.Customer)).length;
    const told = `seed ${seed}: ${JSON.stringify([row, shop.orders])}`;
    assert.ok(
      copies <= 1 && (copies === 1 || (row.job_message && !["done", "skipped"].includes(row.job_status))),
      told,
    );
  }
  assert.equal(rows.length, records.length);
}

test("in a month of sorting, adding, editing, saving again and kills, no record is stored twice or lost", async (t) => {
  const [shop, clerk] = [await startShop(t), await startClerk(t)];
  await clerk.save(shop.job());
  for (const seed of seeds("MONTH_SEEDS", 10)) await playMonth(shop, clerk, seed);
});

test("rows are settled by hand, sent in another spelling on request, and never stop a rerun", async (t) => {
  const [shop, clerk] = [await startShop(t), await startClerk(t)];
  await clerk.save({ ...shop.job({ action: "check", target: "{{Tag}}" }), lookup: shop.lookup });
  const table = (...codes) => [
    [...COLUMNS, "Tag"],
    ...codes.map((code) => [code, "Ann", code.startsWith("X") ? "Lost" : "Gift"]),
  ];
  assert.equal((await clerk.run(table("007", "7", "008", "9"), { skip: [5] })).statuses, "done done done skipped");
  const resaved = await clerk.run(table("8", "9"));
  assert.deepEqual(
    [resaved.statuses, /another spelling, as row 4/.test(resaved.problems[0].message)],
    ["not_sent skipped", true],
  );
  assert.equal((await clerk.run(table("8", "9"), { retry: [2, 3] })).statuses, "done done");
  const failing = table("X1", "X2", "X3", "Y");
  assert.match((await clerk.run(failing)).stopped, /Three rows.*"Tag" is "Lost"/);
  assert.equal((await clerk.run(failing)).statuses, "not_sent not_sent not_sent done");
  assert.deepEqual(shop.codes(), ["007", "7", "008", "8", "9", "Y"]);

  await clerk.save(JSON.parse(JSON.stringify(shop.job()).replaceAll("127.0.0.1", "localhost")));
  await assert.rejects(clerk.run(table("Y")), /was written for http:..127.0.0.1.*goes to http:..localhost/);
  assert.deepEqual(
    [
      (await clerk.run(table("Y"), { moved: true })).statuses,
      (await clerk.run(table("Y"))).statuses,
      shop.orders.length,
    ],
    ["done", "done", 6],
  );
});

test("only a whole list shows that a record is absent", async (t) => {
  const [shop, clerk] = [await startShop(t), await startClerk(t)];
  await clerk.save({ ...shop.job(), lookup: shop.lookup });
  const list = (rows) => `<table><tr><th>Order<th>Customer${rows}</table>`;
  const run = (options) => clerk.run([COLUMNS, ["E-1", "Ann"]], options);
  for (const page of [
    `${list("<tr><td>E-10<td>Bo<tr><td>E-11<td>Cy")}<nav><b>1</b> <a href=/broken>2</a> <a href=/broken>Next</a></nav>`,
    `${list("")}<script>fetch("/broken")</script>`,
    "<h1>Welcome</h1>",
    `${list("<tr><td>News<td>None")}<input type=password>`,
  ]) {
    shop.onRequest = ({ url }) => ({ "/list": page, "/broken": { status: 500 } })[url.pathname];
    assert.deepEqual(
      [(await run(shop.orders.length ? { retry: [2] } : {})).statuses, shop.orders.length],
      ["unknown", 1],
      page,
    );
  }
  shop.onRequest = ({ url }) => ({ "/list": list("<tr><td><input value=E-1><td><input value=Ann>") })[url.pathname];
  assert.match((await run()).problems[0].message, /does not find it/);
  shop.onRequest = () => {};
  shop.orders.push(shop.orders[0]);
  assert.deepEqual((await run()).problems, [{ row: 2, status: "done", message: "The lookup finds it 2 times." }]);
});

test("a secret that was turned down is sent once, and a column of passwords is in no report", async (t) => {
  const [shop, clerk, tries] = [await startShop(t), await startClerk(t), []];
  execFileSync(PROGRAM, ["secret", "set", "shop", "--site", shop.url], { env: clerk.env, input: "stale-pa55" });
  const signIn =
    "<form method=post action=/login><label>Password <input type=password name=key></label><button>Sign in</button></form>";
  shop.onRequest = ({ body }) => (body && tries.push(body), signIn);
  const setup = [
    go(shop.url),
    { action: "fill", target: "Password", secret: "shop", optional: true },
    click("Sign in", { optional: true }),
  ];
  await clerk.save({ ...shop.job(fill("密码")), setup });
  const { stopped, report } = await clerk.run([
    [...COLUMNS, "密码"],
    ["F-1", "Ann", "hunter22"],
    ["F-2", "Bo", "hunter23"],
  ]);
  assert.deepEqual([/turned down the secret shop/.test(stopped), tries.length], [true, 1], stopped);
  assert.doesNotMatch(readFileSync(report, "utf8"), /hunter2/);
});

test("a one-time code is used once", async (t) => {
  const [shop, clerk, codes] = [await startShop(t), await startClerk(t), []];
  const key = "otpauth://totp/shop?secret=JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP&period=10";
  execFileSync(PROGRAM, ["secret", "set", "code", "--site", shop.url, "--totp"], { env: clerk.env, input: key });
  const form = "<form method=post><label>Code <input name=code></label><button>Go</button></form>";
  shop.onRequest = ({ url, body }) => (url.pathname !== "/" ? undefined : body ? (codes.push(body), "Welcome") : form);
  const setup = [go(shop.url), { action: "fill", target: "Code", secret: "code" }, click("Go"), waitFor("Welcome")];
  await clerk.save({ ...shop.job(), setup });
  await clerk.run([COLUMNS, ["G-1", "Ann"], ["G-2", "Bo"]], { dry_run: true });
  assert.deepEqual([codes.length, new Set(codes).size], [2, 2]);
});

test("a closing console ends a run at once, with its results", async (t) => {
  const [shop, clerk] = [await startShop(t), await startClerk(t)];
  await clerk.save(shop.job());
  const run = command(clerk, [
    "job",
    "run",
    "add",
    `files/${clerk.write("rows.csv", csvOf([COLUMNS, ["H-1", "Ann"], ["H-2", "Bo"]]))}`,
  ]);
  shop.onRequest = ({ url }) => (url.pathname === "/create" ? new Promise(() => run.kill("SIGHUP")) : undefined);
  assert.deepEqual(await once(run, "exit"), [1, null]);
  const { stopped, results, counts } = await clerk.call("job", { do: "status", name: "add" });
  assert.deepEqual([/was closed/.test(stopped), !!results, counts.unknown, counts.waiting], [true, true, 1, 1]);
});

test("the commands have the settings that setup was given, unless a variable or a flag says otherwise", async (t) => {
  const [shop, clerk] = [await startShop(t), await startClerk(t)];
  const env = {
    ...clerk.env,
    PATH: process.env.PATH,
    EDGE_AUTOMATION_DOWNLOAD_DIR: "",
    EDGE_AUTOMATION_PROFILE_DIR: "other",
  };
  const run = (words, more) => promisify(execFile)(PROGRAM, words, { env: { ...env, ...more }, cwd: env.HOME });
  await clerk.save(shop.job());
  const job = ["job", "run", "add", `files/${clerk.write("rows.csv", csvOf([COLUMNS, ["I-1", "Ann"]]))}`];
  await run(["setup", "--download-dir", "kept", "--blocked-sites", "127.0.0.1"]);
  await assert.rejects(run(job), ({ stdout }) => /1 not_sent[^]*kept.add-results/.test(stdout));
  const { stdout } = await run([...job, "--blocked-sites", ""], { EDGE_AUTOMATION_DOWNLOAD_DIR: "given" });
  assert.match(stdout, /1 done[^]*given.add-results/);
});
