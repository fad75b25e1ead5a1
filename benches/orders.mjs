// Whole documents in real applications, checked against their own data. It needs `scripts/real-apps start`.
// `django` and `tryton` enter orders with their lines, and move each to a second state. ORDERS and TABS change the size.
// `sheet` enters a workbook with a title, a filter and a totals row, and then the CSV that LibreOffice saves of it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect, inRepo, ourVariables, PROGRAM, scratch, timed } from "./lib.mjs";

/** @typedef {Record<string, string>} Row */
/** @typedef {Record<string, unknown>} Step */
const APPS = process.env.APPS ?? inRepo("target/apps");
const [DJANGO, TRYTON, PASSWORD] = ["http://127.0.0.1:8303/admin/", "http://127.0.0.1:8400/", "Test-pass-12345"];
const BATCH = Date.now().toString(36).slice(-4);

const go = (/** @type {string} */ url) => ({ action: "navigate", url });
/** @type {(target: string, more?: Step) => Step} */
const click = (target, more) => ({ action: "click", target, ...more });
/** @type {(target: string, value: string, more?: Step) => Step} */
const fill = (target, value, more) => ({ action: "fill", target, value, ...more });
/** @type {(target: string, option: string, more?: Step) => Step} */
const select = (target, option, more) => ({ action: "select", target, option, ...more });
const waitFor = (/** @type {string} */ text) => ({ action: "wait", text });
/** @type {(database: string, query: string) => string[]} */
const sql = (database, query) =>
  execFileSync("sqlite3", [join(APPS, database), query], { encoding: "utf8" })
    .trim()
    .split("\n");

/** @param {Step[]} signIn */
async function start(signIn) {
  const folder = scratch();
  const server = await connect(PROGRAM, [], { ...ourVariables(), EDGE_AUTOMATION_DOWNLOAD_DIR: folder });
  await server.call("batch", { steps: signIn });
  const client = {
    folder,
    calls: 0,
    close: server.close,
    /** @param {string} tool @param {object} args */
    async call(tool, args) {
      const text = await server.call(tool, args);
      if (process.env.VERBOSE) console.error(`${tool}: ${text.slice(0, 1500)}`);
      return (client.calls++, JSON.parse(text));
    },
  };
  return client;
}

/** @param {string[]} customers @param {string[]} products @returns {Row[][]} */
function ordersOf(customers, products) {
  const lineOf = (/** @type {number} */ nth, /** @type {number} */ line) => ({
    Number: `${BATCH}-${nth}`,
    Customer: customers[nth % customers.length],
    Product: products[(nth + line) % products.length],
    Quantity: String(2 + ((nth * 3 + line) % 9)),
  });
  const count = Number(process.env.ORDERS ?? 100);
  return Array.from({ length: count }, (_, nth) =>
    Array.from({ length: 1 + ((nth * 5 + 1) % 12) }, (_, line) => lineOf(nth, line)),
  );
}

/**
 * A model's calls: it enters the first order, drafts, adds the second stage, saves and runs.
 * @param {string} name @param {Step[]} signIn @param {Row[][]} orders @param {Step[]} steps @param {(job: any) => object} finished
 */
async function enter(name, signIn, orders, steps, finished) {
  const client = await start(signIn);
  await client.call("batch", { steps, brief: true });
  const { job } = await client.call("job", { do: "draft", example: orders[0] });
  await client.call("job", { do: "save", name, job: finished(job) });
  const run = {
    do: "run",
    name,
    values: orders.slice(1).flat(),
    tabs: Number(process.env.TABS ?? 1),
    wait_ms: 3_600_000,
  };
  /** @type {any} */
  let summary;
  const ms = await timed(async () => (summary = await client.call("job", run)));
  await client.close();
  assert.equal(summary.counts.done, summary.total, JSON.stringify(summary));
  console.log(
    `${name}: ${orders.length} orders, ${summary.total} rows run, ${client.calls} calls, ${Math.round(ms / 1000)} s, unchecked: ${summary.unchecked}`,
  );
}

/** The first order is left as its person entered it. @param {Row[][]} orders @param {string} state */
const expected = (orders, state) =>
  orders
    .slice(1)
    .flat()
    .map((row) => `${Object.values(row).join("|")}|${state}`)
    .sort();

const DJANGO_SIGN_IN = [go(DJANGO), fill("Username", "admin"), fill("Password", PASSWORD), click("Log in")];

async function django() {
  const orders = ordersOf(
    ["Acme", "Acme 4", "Delta & Sons 3", "北京办事处"],
    ["Desk 3", "Chair 1", "Lamp 2", "Desk 30", "Chair 10"],
  );
  const line = (/** @type {Row} */ row, /** @type {number} */ at) => [
    ...(at ? [click("Add another Line")] : []),
    select("Product", row.Product, { nth: at + 1 }),
    fill("Quantity", row.Quantity, { nth: at + 1 }),
  ];
  const [{ Number: number, Customer }] = orders[0];
  const head = [
    go(`${DJANGO}shop/order/add/`),
    fill("Number", number),
    select("Customer", Customer),
    fill("#id_due_0", "2026-11-30"),
    fill("#id_due_1", "14:45"),
  ];
  const release = {
    name: "release",
    prepare: [
      go(`${DJANGO}shop/order/?number={{Number}}`),
      click("{{Number}}", { within: "Select this object for an action - {{Number}}" }),
      click("More"),
      fill("Note", "Released"),
    ],
    commit: [click("Save")],
    confirm: [waitFor("was changed successfully")],
  };
  const steps = [...head, ...orders[0].flatMap(line), click("Save"), waitFor("was added successfully")];
  await enter("django", DJANGO_SIGN_IN, orders, steps, (job) => ({
    ...job,
    rejected: { css: ".errornote" },
    then: [release],
  }));
  const query = `select number, c.name, p.name, quantity, note from shop_line l join shop_order o on o.id = order_id
    join shop_customer c on c.id = customer_id join shop_product p on p.id = product_id where number like '${BATCH}-%' and number != '${number}'`;
  assert.deepEqual(sql("office/django/db.sqlite", query).sort(), expected(orders, "Released"));
}

async function tryton() {
  const orders = ordersOf(
    ["Acme", "Nordlys AS", "北京办事处", "Müller GmbH"],
    ["[DK1] Desk", "[LP1] Lamp", "[CH1] Chair", "[PP1] 打印纸"],
  );
  const signIn = [
    go(TRYTON),
    fill("User name", "admin"),
    click("Login"),
    fill("input[type=password]:not([style*=none])", PASSWORD),
    { action: "press", key: "Enter" },
    waitFor("Sales"),
  ];
  const line = (/** @type {Row} */ row) => [
    click("New", { nth: -1 }),
    select("Product", row.Product),
    fill("Quantity", row.Quantity),
    click("Add"),
  ];
  const [{ Number: number, Customer }] = orders[0];
  const head = [
    go(`${TRYTON}?new#erp/model/sale.sale`),
    click("New"),
    select("Party", Customer),
    fill("Reference", number),
  ];
  const quote = {
    name: "quote",
    prepare: [go(`${TRYTON}?open#erp/model/sale.sale/{{Id}}`)],
    commit: [click("Quote")],
    confirm: [waitFor("Confirm")],
  };
  const steps = [...head, ...orders[0].flatMap(line), click("Save"), waitFor("Record saved")];
  await enter("tryton", signIn, orders, steps, (job) => ({
    ...job,
    request: { ...job.request, keep: { Id: "result.0" } },
    then: [quote],
  }));
  const query = `select reference, c.name, '[' || t.code || '] ' || t.name, cast(quantity as int), state from sale_line l join sale_sale s on s.id = sale
    join party_party c on c.id = s.party join product_product p on p.id = product join product_template t on t.id = p.template
    where reference like '${BATCH}-%' and reference != '${number}'`;
  assert.deepEqual(sql("erp/run/tryton/erp.sqlite", query).sort(), expected(orders, "quotation"));
}

const WORKBOOK = `import openpyxl, sys
book = openpyxl.Workbook(); sheet = book.active
sheet.append(["Expenses of March"]); sheet.append([]); sheet.append(["Receipt", "Title", "Amount"])
for nth in range(1, 7): sheet.append([f"00{sys.argv[1]}{nth}", "Taxi" if nth % 3 else "Private", nth * 2.5]); sheet.cell(3 + nth, 3).number_format = '"$"* #,##0.00'
sheet.auto_filter.ref = "A3:C9"; sheet.row_dimensions[6].hidden = sheet.row_dimensions[9].hidden = True
sheet.append(["Total", None, "=SUBTOTAL(109,C4:C9)"]); book.save("march.xlsx")`;

async function sheet() {
  const [client, serial] = [await start(DJANGO_SIGN_IN), String(Date.now()).slice(-7)];
  writeFileSync(join(client.folder, "make.py"), WORKBOOK);
  execFileSync(join(APPS, "venv/bin/python"), ["make.py", serial], { cwd: client.folder });
  const fixed = [fill("Day", "2026-03-19"), select("Kind", "Travel"), select("Customer", "Acme")];
  const prepare = [
    go(`${DJANGO}shop/expense/add/`),
    ...["Receipt", "Title", "Amount"].map((column) => fill(column, `{{${column}}}`)),
    ...fixed,
  ];
  await client.call("job", {
    do: "save",
    name: "sheet",
    job: {
      key: ["Receipt"],
      prepare,
      commit: [click("Save")],
      confirm: [waitFor("was added")],
      rejected: { css: ".errornote" },
    },
  });
  const run = async (/** @type {string} */ rows) =>
    (await client.call("job", { do: "run", name: "sheet", rows, hidden: "skip", wait_ms: 600_000 })).counts;
  /** @type {(file: string, format: string) => unknown} */
  const saveAgain = (file, format) =>
    execFileSync(
      "soffice",
      [
        `-env:UserInstallation=file://${client.folder}/office`,
        "--headless",
        "--convert-to",
        format,
        "--outdir",
        ".",
        file,
      ],
      { cwd: client.folder, stdio: "ignore" },
    );
  const counts = [await run("march.xlsx")];
  saveAgain("march.xlsx", "xls");
  counts.push(await run("march.xls"));
  // The values alone, and once more, which takes the zeros off the receipts.
  saveAgain("march.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false");
  counts.push(await run("march.csv"));
  copyFileSync(join(client.folder, "march.csv"), join(client.folder, "twice.csv"));
  saveAgain("twice.csv", "xlsx");
  counts.push(await run("twice.xlsx"));
  await client.close();
  console.log(counts.map((each) => JSON.stringify(each)).join("\n"));
  assert.ok(counts.every(({ rejected, skipped }) => !rejected && skipped));
  const stored = sql(
    "office/django/db.sqlite",
    `select receipt, amount from shop_expense where receipt like '%${serial}_' order by 1`,
  );
  assert.deepEqual(
    stored,
    [1, 2, 3, 4, 5, 6].map((nth) => `00${serial}${nth}|${nth * 2.5}`),
  );
}

for (const part of [sheet, django, tryton]) if (part.name.match(process.argv[2] ?? "")) await part();
