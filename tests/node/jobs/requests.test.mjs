// Generated applications that know what they have stored, and whose pages and servers misbehave.
// REQUEST_SEEDS=1-1000 runs more of them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { inRepo } from "../../../benches/lib.mjs";
import { chance, click, fill, go, seeds, select, serve, startClerk, waitFor } from "./support.mjs";

const PAGE = readFileSync(inRepo("fixtures/jobs/saving.html"), "utf8");
const COLUMNS = ["Code", "Name", "Amount", "Since", "City", "Phone"];
/** What each fault must make of its row, and whether the server stores it. */
const FAULTS = {
  none: ["done", true],
  twice: ["done", true],
  undo: ["done", true],
  empty: ["not_sent", false],
  default: ["not_sent", false],
  inherited: ["not_sent", false],
  401: ["unknown rejected", false],
  404: ["unknown rejected", false],
  500: ["unknown", false],
  504: ["unknown", true],
  code: ["unknown", false],
  signIn: ["unknown", false],
};
/** Each of these takes a job's whole patience. */
const SLOW_FAULTS = { never: ["unknown", false], silent: ["unknown", false] };

async function decoded({ body, headers }, format) {
  const form = async () => Object.fromEntries(await new Response(body, { headers }).formData());
  if (format === "nested") return JSON.parse((await form()).data).customer;
  if (format === "call") return JSON.parse(body).params[0];
  return format === "json" ? JSON.parse(body) : form();
}

async function startApplication(t, plan) {
  const stored = [];
  const store = async (request) => {
    const record = await decoded(request, plan.format);
    if (typeof record === "string") return { body: { result: false } };
    const fault = plan.faults[record.code];
    if (fault === "silent") return new Promise(() => {});
    if (fault === "500") await delay(1600);
    if (fault === "signIn") return { status: 303, headers: { location: "/login" } };
    if (["401", "404", "500"].includes(fault)) return { status: Number(fault) };
    if (fault === "code") return { body: { code: 1, message: "The name is taken" } };
    stored.push(record);
    return fault === "504" ? { status: 504 } : { body: { code: 0, data: { id: `N${stored.length}` } } };
  };
  const routes = {
    "/new": () => `<script>const plan = ${JSON.stringify(plan)}</script>${PAGE}`,
    "/api/customers": store,
    "/taken": () => ({ body: { taken: false } }),
    "/statistics": () => ({ status: 500 }),
    "/login": () => "<input type=password>",
  };
  const url = await serve(t, (request) => routes[request.url.pathname]?.(request));
  plan.api = `${plan.isElsewhere ? url.replace("127.0.0.1", "localhost") : url}/api/customers`;
  return { url, stored };
}

const jobFor = (url, more) => ({
  key: ["Code"],
  prepare: [
    go(`${url}/new`),
    ...COLUMNS.slice(0, 4).map((column) => fill(column)),
    select("City"),
    fill("Phone", { when: "{{Phone}}" }),
  ],
  commit: [click("Save")],
  confirm: [waitFor("Saved", { timeout_ms: 5000 })],
  rejected: { css: ".errors" },
  ...more,
});

function rowsFor(random, faults) {
  const row = (fault, nth) => [
    `K-${100 + nth}`,
    `${random.pick(["Ann Berg", "张三丰", "O'Neil & Sons", "50% off", "a+b=c"])} ${nth}`,
    random.pick([`${nth + 1},234.50`, `${nth}.5`, String(nth + 20)]),
    `${13 + nth}/0${1 + random.below(9)}/2026`,
    ["Oslo", "上海", "New York"][nth % 3],
    fault === "inherited" || (nth > 1 && random.odds(0.3)) ? "" : `+47 555 01${nth}`,
  ];
  return faults.map(row);
}

function assertTruthful(summary, rows, faults, stored, told) {
  summary.rows.forEach(({ job_status: status, job_message: message }, nth) => {
    const [code, name, amount, , , phone] = rows[nth];
    const [allowed, isStored] = { ...FAULTS, ...SLOW_FAULTS }[faults[nth]];
    const copies = stored.filter((record) => record.code === code);
    const about = `${told}, row ${nth + 2} (${faults[nth]}): ${status} ${message}`;
    assert.ok(allowed.split(" ").includes(status), about);
    assert.equal(copies.length, Number(isStored), about);
    const number = (text) => Number(String(text).replaceAll(",", ""));
    for (const copy of copies)
      assert.deepEqual([copy.name, number(copy.amount), copy.phone], [name, number(amount), phone], about);
  });
}

async function play(t, clerk, seed, faults, more = () => ({})) {
  const random = chance(seed);
  const rows = rowsFor(random, faults);
  const plan = {
    format: random.pick(["json", "form", "multipart", "nested", "call"]),
    ...Object.fromEntries(
      ["hasIds", "respells", "hasTelemetry", "reads", "isOptimistic", "isElsewhere"].map((trait) => [
        trait,
        random.odds(0.5),
      ]),
    ),
    faults: Object.fromEntries(rows.map(([code], nth) => [code, faults[nth]])),
    ...more().plan,
  };
  const { url, stored } = await startApplication(t, plan);
  await clerk.save(jobFor(url, more(plan).job));
  const summary = await clerk.run([COLUMNS, ...rows], { ledger: `seed ${seed}` });
  return {
    summary,
    plan,
    stored,
    rows,
    check: () => assertTruthful(summary, rows, faults, stored, `seed ${seed}, ${JSON.stringify(plan)}`),
  };
}

for (const mode of process.env.REQUEST_SEEDS ? ["private"] : ["private", "bridge"]) {
  test(`once the request is known, no row is falsely done, wrongly stored or held back (${mode})`, async (t) => {
    const clerk = await startClerk(t, mode);
    const kinds = Object.keys(FAULTS).slice(1);
    for (const seed of seeds("REQUEST_SEEDS", 6)) {
      const faults = ["none", "none", kinds[(2 * seed) % kinds.length], "none", kinds[(2 * seed + 1) % kinds.length]];
      const { summary, plan, check } = await play(t, clerk, seed + (mode === "bridge" ? 5000 : 0), faults);
      check();
      assert.deepEqual(summary.unchecked, plan.hasIds ? ["City"] : [], `seed ${seed}`);
    }
  });
}

test("a request that never leaves, or is never answered, leaves its row unknown", async (t) => {
  (
    await play(t, await startClerk(t), 1, ["none", "none", "never", "silent"], () => ({ plan: { isOptimistic: true } }))
  ).check();
});

test("before anything is learned, only a wrong value, a bad code or no request at all gets through", async (t) => {
  const clerk = await startClerk(t);
  const missed = [];
  for (const [seed, fault] of [...Object.keys(FAULTS), "never"].entries()) {
    const { check } = await play(t, clerk, seed, [fault], () => ({
      plan: { isOptimistic: true, hasTelemetry: false },
    }));
    await Promise.resolve()
      .then(check)
      .catch(() => fault === "inherited" || missed.push(fault));
  }
  assert.deepEqual(missed, ["empty", "default", "code", "never"]);
});

test("a stated request is held from the first row, and its answer is read", async (t) => {
  const clerk = await startClerk(t);
  const request = (plan) => ({
    method: "POST",
    url: plan?.api,
    has: { op: "create" },
    sends: { "data.customer.name": "{{Name}}" },
    accepted: { code: 0 },
    keep: { Number: "data.id" },
  });
  const { summary, check, rows } = await play(t, clerk, 1, ["empty", "code", "none"], (plan) => ({
    plan: { format: "nested" },
    job: { request: request(plan) },
  }));
  check();
  assert.match(
    summary.rows[0].job_message,
    /"Name" is ".+ 0", but the page's request had "" in "data.customer.name". It was stopped/,
  );
  assert.match(summary.rows[1].job_message, /The name is taken/);
  assert.deepEqual([summary.rows[2].Number, summary.unchecked], ["N1", COLUMNS.filter((column) => column !== "Name")]);
  const ledger = readFileSync(`${clerk.env.HOME}/.local/share/edge-automation-mcp/jobs/seed 1.ledger.jsonl`, "utf8");
  assert.deepEqual(
    rows.flat().filter((cell) => cell.length > 4 && ledger.includes(cell)),
    [],
  );
  const unheld = await play(t, clerk, 2, ["none", "none", "empty"], () => ({ job: { request: false } }));
  assert.equal(unheld.stored[2].name, "");
});

test("a draft describes the request that carried its example", async (t) => {
  const clerk = await startClerk(t);
  const { url, stored } = await startApplication(t, {
    format: "call",
    reads: true,
    hasIds: true,
    faults: { "K-2": "empty" },
  });
  const steps = [
    go(`${url}/new`),
    fill("Code", { value: "K-1" }),
    fill("Name", { value: "Ann" }),
    click("Save"),
    waitFor("Saved"),
  ];
  const { results } = await clerk.call("batch", { steps });
  assert.deepEqual(
    results[3].sent.map(({ method, status }) => [method, status]),
    [
      ["POST", 200],
      ["POST", 200],
    ],
  );
  const { request, job } = await clerk.call("job", { do: "draft", example: { Code: "K-1", Name: "Ann" } });
  const sends = { "params.0.code": "{{Code}}", "params.0.name": "{{Name}}" };
  assert.deepEqual(request, {
    method: "POST",
    url: `${url}/api/customers`,
    has: { method: "create" },
    sends,
    accepted: { code: 0 },
  });
  await clerk.save(job);
  assert.equal(
    (
      await clerk.run(
        [
          ["Code", "Name"],
          ["K-1", "Ann"],
          ["K-2", "Bo"],
          ["K-3", "Cy"],
        ],
        { from_row: 3 },
      )
    ).statuses,
    "not_sent done",
  );
  assert.deepEqual(
    stored.map(({ name }) => name),
    ["Ann", "Cy"],
  );
});
