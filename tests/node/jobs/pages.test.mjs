// Pages that show one thing and send another. Each is a form with a script, and a server that keeps what it gets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { click, fill, go, select, serve, startClerk, waitFor } from "./support.mjs";

const field = (label, id = label) =>
  `<p><label for=${id}>${label}</label> <input id=${label} name=${label.toLowerCase()}>`;
const FIELDS = field("Code") + field("Name") + field("Phone");
const ROWS = [
  ["Code", "Name", "Phone"],
  ["K-1", "Ann", "5550101"],
  ["K-2", "Bo", "5550102"],
];
const WORKER = `onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))`;
const STORED = ["K-1|Ann|5550101", "K-2|Bo|5550102"];

async function startSite(t, script, fields = FIELDS) {
  const stored = [];
  const page = `<form id=form>${fields}<p><button>Save</button></form><p id=out></p><script>
    const values = () => Object.fromEntries(new FormData(form));
    const send = (record = values()) => fetch("/api", { method: "POST", body: JSON.stringify(record) });
    const saved = () => out.append(Object.assign(document.createElement("p"), { textContent: "Saved" }));
    let save = () => send().then(saved);
    form.onsubmit = (event) => (event.preventDefault(), save());
    ${script}</script>`;
  const url = await serve(t, async ({ url, body }) => {
    if (url.pathname === "/slow") await delay(Number(url.search.slice(1)));
    if (url.pathname === "/api") stored.push(Object.values(JSON.parse(body)).join("|"));
    if (url.pathname === "/worker.js") return { body: WORKER, headers: { "content-type": "text/javascript" } };
    return url.pathname === "/" ? page : { body: {} };
  });
  const job = {
    key: ["Code"],
    prepare: [go(url), ...ROWS[0].map((column) => fill(column))],
    commit: [click("Save")],
    confirm: [waitFor("Saved")],
  };
  return { stored, job, url };
}

async function start(t, script, fields) {
  const [site, clerk] = [await startSite(t, script, fields), await startClerk(t)];
  const run = async (more, rows = ROWS) => (await clerk.save({ ...site.job, ...more }), clerk.run(rows));
  return { ...site, clerk, run };
}

for (const [kind, script, fields] of [
  [
    "copies a value as a key is released",
    `let name = ""; Name.onkeyup = () => (name = Name.value); save = () => send({ ...values(), name }).then(saved)`,
  ],
  [
    "has one delay for all its fields",
    `let timer; const model = { code: "", name: "", phone: "" }; save = () => send(model).then(saved);
    form.oninput = ({ target }) => { clearTimeout(timer); timer = setTimeout(() => (model[target.name] = target.value), 300) }`,
  ],
  ["has a label whose for was copied", "", field("Code") + field("Name") + field("Phone", "Name")],
  ["sends after its Undo has run out", `save = () => (saved(), setTimeout(send, 2000))`],
]) {
  test(`each value is stored once where a page ${kind}`, async (t) => {
    const { run, stored } = await start(t, script, fields);
    assert.deepEqual([(await run()).statuses, stored], ["done done", STORED]);
  });
}

test("a percentage may lose its sign only where the page shows one", async (t) => {
  const fields = `${FIELDS}<p><label>Rate <input name=rate></label> %`;
  const { run, job, stored } = await start(
    t,
    `form.oninput = ({ target }) => (target.value = target.value.replace("%", ""))`,
    fields,
  );
  const { statuses, rows } = await run({ prepare: [...job.prepare, fill("Rate")] }, [
    [...ROWS[0], "Rate"],
    ["K-1", "5%", "1", "5%"],
    ["K-2", "Bo", "2", "5%"],
  ]);
  assert.deepEqual([statuses, stored], ["not_sent done", ["K-2|Bo|2|5"]]);
  assert.match(rows[0].job_message, /"Name" is "5%"/);
});

test("a value that changes between two steps of a commit is not sent", async (t) => {
  const script = `save = async () => { await fetch("/slow?1600"); Name.value = "New customer"; ask.showModal() };
    addEventListener("click", ({ target }) => target.id === "yes" && (ask.close(), send().then(saved)))`;
  const { run, stored } = await start(
    t,
    script,
    `${FIELDS}<dialog id=ask><button type=button id=yes>Yes</button></dialog>`,
  );
  const { statuses, rows } = await run({ commit: [click("Save"), click("Yes")] }, ROWS.slice(0, 2));
  assert.deepEqual([statuses, stored], ["not_sent", []]);
  assert.match(rows[0].job_message, /from "Ann" to "New customer"/);
});

test("an Enter sends no text that its field would give up as it is left", async (t) => {
  const script = `Phone.onblur = () => (Phone.value = "1"); Phone.value = "1"; Phone.oninput = () => (Phone.ariaExpanded = Code.value === "K-2")`;
  const { run, stored } = await start(t, script);
  assert.deepEqual(
    [(await run({ commit: [{ action: "press", key: "Enter" }] })).statuses, stored],
    ["not_sent not_sent", []],
  );
});

test("a date that a redraw has blanked is not sent", async (t) => {
  const script = `more.onclick = () => fetch("/slow?200").then(() => (Phone.value = ""))`;
  const { run, job, stored } = await start(t, script, `${FIELDS}<p><button type=button id=more>New line</button>`);
  const { statuses } = await run({ prepare: [...job.prepare, click("New line")] }, [
    ROWS[0],
    ["K-1", "Ann", "2026-03-09"],
  ]);
  assert.deepEqual([statuses, stored], ["not_sent", []]);
});

test("a form that has saved itself is not tried again", async (t) => {
  const { run, job, stored } = await start(
    t,
    "Name.onchange = () => send()",
    `${FIELDS}<label>City <select><option>Oslo</select></label>`,
  );
  const again = () =>
    run({ prepare: [...job.prepare, select("City")] }, [
      [...ROWS[0], "City"],
      [...ROWS[1], "Paris"],
    ]);
  const { statuses, rows } = await again();
  assert.match(rows[0].job_message, /"City" is "Paris".*a part of it may be stored/);
  assert.doesNotMatch(rows[0].job_message, /snapshot/);
  assert.deepEqual([statuses, (await again()).statuses, stored.length], ["unknown", "unknown", 1]);
});

test("a blank cell inherits nothing from the row before", async (t) => {
  const { run, url, stored } = await start(
    t,
    `save = () => send().then(() => (Code.value = Name.value = "", saved())); Phone.value = localStorage.phone ?? "";
    Phone.oninput = () => (localStorage.phone = Phone.value)`,
  );
  const { statuses, rows } = await run(
    { setup: [go(url)], prepare: [fill("Code"), fill("Name"), fill("Phone", { when: "{{Phone}}" })] },
    [ROWS[0], ROWS[1], ["K-2", "Bo", ""]],
  );
  assert.deepEqual([statuses, stored], ["done not_sent", STORED.slice(0, 1)]);
  assert.match(rows[1].job_message, /"Phone" is blank, but "Phone" still holds "5550101"/);
});

test("a job that reads keeps each row's own answer", async (t) => {
  const { clerk, url } = await start(
    t,
    `save = async () => { const code = Code.value; await fetch("/slow?2000"); out.textContent = "Balance of " + code }`,
  );
  await clerk.save({
    setup: [go(url)],
    prepare: [fill("Code"), click("Save")],
    confirm: [waitFor("Balance"), { action: "text", css: "#out", keep: "Balance" }],
  });
  assert.deepEqual(
    (await clerk.run(ROWS)).rows.map((row) => row.Balance),
    ["Balance of K-1", "Balance of K-2"],
  );
});

test("a page that sends no request has all its columns told as unchecked", async (t) => {
  const { run } = await start(t, `save = () => ((localStorage[Code.value] = Name.value), saved())`);
  const { statuses, unchecked } = await run();
  assert.deepEqual([statuses, unchecked], ["done done", ROWS[0]]);
});

for (const mode of ["private", "bridge"]) {
  test(`neither reload nor back sends a form again (${mode})`, async (t) => {
    let posts = 0;
    const url = await serve(t, ({ body }) => ({
      body: body ? `Saved ${++posts}` : "<form method=post action=/store><input name=a value=1><button>Save",
      headers: { "cache-control": "no-store" },
    }));
    const { call } = await startClerk(t, mode);
    const history = (way) => (mode === "bridge" ? call(way, {}) : call("navigate", { history: way }));
    await call("batch", { steps: [go(url), click("Save"), waitFor("Saved 1")] });
    await assert.rejects(history("reload"), /would send the form again/);
    await call("navigate", { url: `${url}/other` });
    await history("back").catch((error) => assert.match(error.message, /would send the form again/));
    assert.equal(posts, 1);
  });
}

test("a date in figures, a field with a twin and a field that suggests records are all set by their labels", async (t) => {
  const fields = `${field("Code")}<p><label>Due <input type=date name=due></label>
    <p><label for=atRest>Count</label> <span><input id=atRest name=count><input type=number hidden></span>
    <div style="position:relative"><label for=party>Party</label> <span><input id=party name=party><img id=glass width=16 height=16 alt=Search style=cursor:pointer></span>
    <ul role=listbox id=hints hidden style="position:absolute;background:#fff;margin:0"></ul></div>`;
  const script = `const [rest, live] = [atRest, atRest.nextSibling], swap = (from, to) => ((to.id = from.id), (from.id = ""), (from.hidden = true), (to.hidden = false));
    rest.onfocus = () => (swap(rest, live), setTimeout(() => live.focus()));
    live.onblur = () => ((rest.value = live.value), swap(live, rest));
    glass.onclick = () => (party.disabled = true);
    party.oninput = () => ((hints.innerHTML = "Nordlys".includes(party.value) ? "<li>[N1] Nordlys" : "<li>Create"), (hints.hidden = !party.value));
    hints.onclick = ({ target }) => ((party.value = target.textContent), (hints.hidden = true));`;
  const { run, url, stored } = await start(t, script, fields);
  const rows = [
    ["Code", "Due", "Count", "Party"],
    ["K-1", "2026/3/9", "2", "[N1] Nordlys"],
    ["K-2", "3/9/2026", "2", "[N1] Nordlys"],
  ];
  const { statuses, problems } = await run(
    { prepare: [go(url), fill("Code"), fill("Due"), fill("Count"), select("Party")] },
    rows,
  );
  assert.deepEqual([statuses, stored], ["done not_sent", ["K-1|2026-03-09|2|[N1] Nordlys"]], JSON.stringify(problems));
});

const THIRD_IS_WRONG = [...ROWS, ["K-3", "Cy", "5550103"], ["K-4", "Di", "5550104"]];
const LOSES_NAME = `const record = () => ({ ...values(), ...(Code.value === "K-3" && { name: "" }) });`;

for (const mode of ["private", "bridge"]) {
  test(`a request is held in a frame of another site (${mode})`, async (t) => {
    const { url, job, stored } = await startSite(t, `${LOSES_NAME} save = () => send(record()).then(saved)`);
    const outer = await serve(
      t,
      () => `<iframe width=600 height=400 src=${url.replace("127.0.0.1", "localhost")}></iframe>`,
    );
    const clerk = await startClerk(t, mode);
    await clerk.save({ ...job, prepare: [go(outer), ...job.prepare.slice(1)] });
    const { statuses, unchecked } = await clerk.run(THIRD_IS_WRONG);
    assert.deepEqual([statuses, unchecked, stored], ["done done not_sent done", [], [...STORED, "K-4|Di|5550104"]]);
  });
}

test("a socket's message is not held, and one that differs is not called done", async (t) => {
  const { run } = await start(
    t,
    `${LOSES_NAME} const socket = new WebSocket("ws://" + location.host);
    const opened = new Promise((resolve) => (socket.onopen = resolve));
    save = () => opened.then(() => socket.send(JSON.stringify(record()))).then(saved)`,
  );
  const { statuses, unchecked } = await run({}, THIRD_IS_WRONG);
  assert.deepEqual([statuses, unchecked], ["done done unknown done", ROWS[0]]);
});

test("what goes through a service worker is never both stored wrong and called done or not sent", async (t) => {
  const { run, job, stored } = await start(
    t,
    `${LOSES_NAME} save = () => send(record()).then(saved);
    const tell = () => navigator.serviceWorker.controller && out.append("Ready");
    navigator.serviceWorker.register("/worker.js"); navigator.serviceWorker.oncontrollerchange = tell; tell()`,
  );
  const { statuses, unchecked } = await run({ prepare: job.prepare.toSpliced(1, 0, waitFor("Ready")) }, THIRD_IS_WRONG);
  assert.deepEqual([statuses, unchecked, stored.length], ["done done unknown done", ROWS[0], 4]);
});

test("a search with one hit finds its record, and one that only repeats the search does not", async (t) => {
  const { run, stored } = await start(t, `save = () => Code.value === "K-1" ? send().then(saved) : saved()`);
  const list = await serve(t, ({ url }) => {
    const code = url.searchParams.get("q");
    const card = `<div><div><a href=/1>${code}</a> <span>Open</span></div><div>Added today</div></div>`;
    const echo = `<div><a href="?q=${code}">${code}</a> <span>Remove this filter</span></div><p>Add <a href=/new>${code}</a> now</p>`;
    return `<h1>Tickets</h1>${echo}<div>${stored.some((record) => record.startsWith(code)) ? card : ""}</div>`;
  });
  assert.equal(
    (await run({ lookup: { steps: [go(`${list}/?q={{Code}}`)], row: ["{{Code}}"] } })).statuses,
    "done unknown",
  );
});

for (const [effect, script, overlaps] of [
  ["leaves the form alone is waited for in the first row", "", true],
  ["changes the form is waited for in every row", "hint.textContent = 'Free'", false],
])
  test(`where each row loads its page, a timer that ${effect}`, async (t) => {
    const page = `<form><label>Code <input id=code></label><label>Name <input id=who></label><p id=hint></p></form>
      <button id=save>Save</button><p id=out></p><script>let [hasFired, wasEarly] = [false, false];
      code.oninput = () => setTimeout(() => { hasFired = true; ${script} }, 1100);
      who.oninput = () => (wasEarly = !hasFired);
      save.onclick = () => fetch("/store", { method: "POST", body: JSON.stringify({ code: code.value, wasEarly, hasFired }) })
        .then(() => (out.textContent = "Saved"))</script>`;
    const stored = [];
    const url = await serve(t, ({ url, body }) =>
      url.pathname === "/store" ? (stored.push(JSON.parse(body)), "ok") : page,
    );
    const [clerk, prepare] = [await startClerk(t), [go(url), fill("Code"), fill("Name")]];
    await clerk.save({ prepare, commit: [click("Save")], confirm: [waitFor("Saved")] });
    const { statuses } = await clerk.run([["Code", "Name"], ...[1, 2, 3, 4].map((nth) => [`K-${nth}`, "Ann"])]);
    assert.deepEqual(
      [statuses, stored[0].wasEarly, stored.some(({ wasEarly }) => wasEarly), stored.every(({ hasFired }) => hasFired)],
      ["done done done done", false, overlaps, true],
    );
  });
