// A person shows one row in the everyday browser, with slips, and the job is then run for the others.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { PROGRAM } from "../../../benches/lib.mjs";
import { check, click, fill, press, select, startAgent, waitFor } from "../../apps/agent.mjs";
import { beginRecording, doByHand, finishRecording, runRecorded } from "../../apps/person.mjs";
import { asStored, form, ROWS, startDesk } from "./desk.mjs";

const SHORT_ROWS = ROWS.map(({ Code, Name }) => ({ Code, Name }));
const SHORT_FORM = form("<p><label>Code <input name=Code></label><p><label>Name <input name=Name required></label>");
const ENTER = [fill("Code", "K-101"), fill("Name", "Nordlys AS")];
const SAVE = [click("Save"), waitFor("was added")];
const REST = [fill("Since", "2026-03-19"), select("City", "Bergen"), check("Active")];

async function startPerson(t) {
  const agent = await startAgent("bridge");
  t.after(agent.close);
  return agent;
}

async function finish(agent) {
  const recorded = await finishRecording(agent, "add");
  const text = readFileSync(recorded.path, "utf8");
  return { ...recorded, notes: recorded.notes.join("\n"), text, job: JSON.parse(text) };
}

async function show(agent, url, rows, steps) {
  await beginRecording(agent, "add", rows, url);
  await doByHand(agent, steps);
  return finish(agent);
}

async function assertRuns(agent, desk, stored, { text }) {
  const { problems } = await runRecorded(agent, "add");
  assert.deepEqual(desk.stored, stored, JSON.stringify(problems) + text);
  assert.deepEqual(problems, [], text);
}

const newestTab = async (agent) => Math.max(...JSON.parse(await agent.call("tabs")).tabs.map(({ id }) => id));

test("slips leave no step, each field has its last value, and a column that was left out is named", async (t) => {
  const [desk, agent] = [await startDesk(t), await startPerson(t)];
  const rows = ROWS.map((row) => ({ ...row, Town: `T${row.City}x` }));
  const slips = [fill("Code", "K-110"), click("Help"), click("Customers"), select("City", "Lund"), click("Save")];
  const shown = await show(agent, `${desk.url}/new`, rows, [...slips, ...ENTER, ...REST, ...SAVE]);
  const given = shown.job.prepare.slice(1).map((step) => `${step.target} ${step.value ?? step.option ?? step.checked}`);
  assert.deepEqual(
    given.map((step) => step.replace(/\|.*\}\}/, "}}")).sort(),
    ["Active", "City", "Code", "Name", "Since"].map((column) => `${column} {{${column}}}`),
    shown.text + shown.notes,
  );
  assert.deepEqual([shown.unused, shown.job.key, shown.job.request.sends.Name], [["Town"], ["Code"], "{{Name}}"]);
  assert.match(shown.notes, /Town was not used/);
  await assertRuns(agent, desk, ROWS.map(asStored), shown);
  await assert.rejects(agent.call("job", { do: "record", name: "add", rows: "add.csv", url: desk.url }), /add/);
});

test("a cell that the form held already, under another name, holds back the rows in which it differs", async (t) => {
  const page = SHORT_FORM.replace("<form>", "<form><label>Depot <input name=f7 value=Bergen></label>");
  const [desk, agent] = [await startDesk(t, { "/new": page }), await startPerson(t)];
  const towns = ["Bergen", "Lund", "Bergen", ""];
  const rows = towns.map((Town, at) => ({ Code: `K-10${at + 1}`, Name: "Nordlys AS", Town }));
  const shown = await show(agent, `${desk.url}/new`, rows, [...ENTER, ...SAVE]);
  assert.match(shown.notes, /A row with another Town will not be sent/);
  const { problems } = await runRecorded(agent, "add");
  assert.deepEqual(
    [desk.stored.map(({ Code }) => Code), problems.map(({ row, status }) => [row, status])],
    [["K-101", "K-103", "K-104"], [[3, "not_sent"]]],
  );
});

test("what a text area suggests is a part of its text, and the recording goes on", async (t) => {
  const page = form(`<p><label>Name <textarea name=Name></textarea></label>
    <ul id=hints role=listbox hidden style="position:absolute;margin:0;background:#fff"><li role=option>Nordlys AS</ul>
    <p><label>Code <input name=Code></label>`);
  const suggests = `const area = document.querySelector("textarea");
    area.oninput = () => ($("hints").hidden = area.value !== "Nord");
    $("hints").onclick = () => ((area.value = "Nordlys AS"), ($("hints").hidden = true));`;
  const [desk, agent] = [await startDesk(t, { "/new": page }, suggests), await startPerson(t)];
  const steps = [{ action: "type", target: "Name", text: "Nord" }, click("#hints li"), ENTER[0], ...SAVE];
  const shown = await show(agent, `${desk.url}/new`, SHORT_ROWS, steps);
  await assertRuns(agent, desk, SHORT_ROWS, shown);
});

test("a button that is called otherwise after the first record is found out before any row is sent", async (t) => {
  const page = () => (desk.stored.length ? SHORT_FORM.replace(">Save<", ">Store<") : SHORT_FORM);
  const [desk, agent] = [await startDesk(t, { "/new": page }), await startPerson(t)];
  await show(agent, `${desk.url}/new`, SHORT_ROWS, [...ENTER, ...SAVE]);
  const rehearsal = { do: "run", name: "add", rows: "add.csv", dry_run: true, limit: 1, wait_ms: 600_000 };
  const { rehearsed, problems } = JSON.parse(await agent.call("job", rehearsal));
  assert.match(problems[0].message, /^commit\[0\].*Save/);
  assert.deepEqual([rehearsed, desk.stored.length], [0, 1]);
});

test("a radio that was right already is set for each row, though the next row looks like a further line", async (t) => {
  const radios = ["Phone", "Post"].map(
    (way) => `<label><input type=radio name=Way value=${way} checked> ${way}</label>`,
  );
  const page = form(
    `<p><label>Town <input name=Town></label><p><label>Name <input name=Name></label><p>${radios.join("")}`,
  );
  const [desk, agent] = [await startDesk(t, { "/new": page }), await startPerson(t)];
  const rows = ["Post", "Phone"].map((Way, at) => ({ Town: "Bergen", Name: `Firm ${at + 1}`, Way }));
  const shown = await show(agent, `${desk.url}/new`, rows, [fill("Town", "Bergen"), fill("Name", "Firm 1"), ...SAVE]);
  await assertRuns(agent, desk, rows, shown);
});

test("a row that was saved twice is told, and is not sent again", async (t) => {
  const [desk, agent] = [await startDesk(t, { "/new": SHORT_FORM }), await startPerson(t)];
  const shown = await show(agent, `${desk.url}/new`, SHORT_ROWS, [...ENTER, ...SAVE, click("Save")]);
  assert.match(shown.notes, /sent 2 times/);
  await assertRuns(agent, desk, [SHORT_ROWS[0], ...SHORT_ROWS], shown);
});

test("a window that is closed loses nothing", async (t) => {
  const [desk, agent] = [await startDesk(t, { "/new": SHORT_FORM }), await startPerson(t)];
  await beginRecording(agent, "add", SHORT_ROWS, `${desk.url}/new`);
  await doByHand(agent, [...ENTER, press("Enter"), waitFor("was added")]);
  await agent.call("tab_close", { tabId: await newestTab(agent) });
  await agent.call("job", { do: "status", name: "add" });
  const shown = await finish(agent);
  assert.match(shown.notes, /closed before Finish/);
  await assertRuns(agent, desk, SHORT_ROWS, shown);
});

test("what was not seen is asked for, and not guessed", async (t) => {
  const [desk, agent] = [await startDesk(t, { "/new": SHORT_FORM }), await startPerson(t)];
  desk.tell = () => "";
  const shown = await show(agent, `${desk.url}/new`, SHORT_ROWS, [...ENTER, click("Save")]);
  assert.match(shown.notes, /Nothing showed that it was saved/);
  await assert.rejects(runRecorded(agent, "add"), /confirm/);
  await beginRecording(agent, "other", SHORT_ROWS, `${desk.url}/new`);
  await doByHand(agent, ENTER);
  assert.match((await finishRecording(agent, "other")).notes.join(), /not seen to be saved/);
  assert.deepEqual(desk.stored, [SHORT_ROWS[0]]);
});

test("the page can forge no step, cannot finish, and shows the panel to no snapshot", async (t) => {
  const forger = `document.querySelector("[name=Name]").addEventListener("focus", () => {
    const note = document.querySelector("[name=Note]");
    note.value = "forged";
    for (const type of ["pointerdown", "beforeinput", "input", "change"]) note.dispatchEvent(new Event(type, { bubbles: true }));
    $("help").click();
    for (const el of document.documentElement.children) el.click();
    globalThis.tellRecorder?.('{"finish":null}');
  }, { once: true });
  $("help").onclick = () => document.querySelector("h1").append(" and help");`;
  const page = SHORT_FORM.replace("<form>", "<label>Note <input name=Note></label><form>");
  const [desk, agent] = [await startDesk(t, { "/new": page }, forger), await startPerson(t)];
  await beginRecording(agent, "add", SHORT_ROWS, `${desk.url}/new`);
  assert.doesNotMatch(await agent.call("snapshot"), /Finish|Recording|Nordlys/);
  await doByHand(agent, [...ENTER, ...SAVE]);
  assert.equal(JSON.parse(await agent.call("job", { do: "status", name: "add", wait_ms: 0 })).running, true);
  const shown = await finish(agent);
  assert.doesNotMatch(shown.text, /forged|Note|Help/);
  await assertRuns(agent, desk, SHORT_ROWS, shown);
});

test("lines that were entered become a loop", async (t) => {
  const line = (at) =>
    `<tr><td><input name=Item${at} aria-label=Item><td><input name=Quantity${at} aria-label=Quantity>`;
  const page = form(
    `<p><label>Code <input name=Code></label><table id=lines>${line(0)}</table><button type=button id=more>Add line</button>`,
  );
  const adds = `$("more").onclick = () => {
    const row = $("lines").tBodies[0].appendChild($("lines").rows[0].cloneNode(true));
    for (const input of row.querySelectorAll("input")) Object.assign(input, { value: "", name: input.name.replace("0", row.rowIndex) });
  };`;
  const [desk, agent] = [await startDesk(t, { "/new": page }, adds), await startPerson(t)];
  const rows = ["K-101 Lamp 12", "K-101 Desk 35", "K-102 Rug 4", "K-103 Shelf 7", "K-103 Stool 8", "K-103 Lamp 9"]
    .map((text) => text.split(" "))
    .map(([Code, Item, Quantity]) => ({ Code, Item, Quantity }));
  const lineOf = (at) => ["Item", "Quantity"].map((column) => fill(`[name=${column}${at}]`, rows[at][column]));
  const shown = await show(agent, `${desk.url}/new`, rows, [
    ENTER[0],
    ...lineOf(0),
    click("Add line"),
    ...lineOf(1),
    ...SAVE,
  ]);
  await runRecorded(agent, "add");
  assert.deepEqual(
    desk.stored.map((order) => Object.values(order).join(" ")),
    ["K-101 Lamp 12 Desk 35", "K-102 Rug 4", "K-103 Shelf 7 Stool 8 Lamp 9"],
    shown.text,
  );
});

test("a search that found the record becomes the lookup", async (t) => {
  const search = `<form action=/list><input name=q aria-label=Search></form>`;
  const list = ({ url }) => {
    const found = desk.stored.filter(({ Code }) => Code === url.searchParams.get("q"));
    return `${search}<table><tr><th>Code<th>Name${found.map(({ Code }) => `<tr><td>${Code}<td>Firm`).join("")}</table>`;
  };
  const desk = await startDesk(t, { "/new": `<a href=/list>All customers</a>${SHORT_FORM}`, "/list": list });
  const agent = await startPerson(t);
  const look = [click("All customers"), fill("Search", "K-101"), press("Enter")];
  const shown = await show(agent, `${desk.url}/new`, SHORT_ROWS, [...ENTER, ...SAVE, ...look]);
  assert.deepEqual(shown.job.lookup, {
    steps: [{ action: "navigate", url: `${desk.url}/list?q={{Code}}` }],
    row: ["{{Code}}"],
  });
  await assertRuns(agent, desk, SHORT_ROWS, shown);
});

for (const hasSecret of [true, false])
  test(`a sign-in becomes ${hasSecret ? "a secret" : "a person's turn"}, and its password is not kept`, async (t) => {
    let isSignedIn = false;
    const to = (location) => ({ status: 303, headers: { location } });
    const login = `<form method=post><label>User <input name=user></label><label>Password <input type=password name=pass></label><button>Log in</button></form>`;
    const pages = {
      "/new": () => (isSignedIn ? SHORT_FORM : to("/login")),
      "/login": ({ body }) => {
        isSignedIn = body === "user=ann&pass=pa55-w0rd";
        return isSignedIn ? to("/new") : login;
      },
    };
    const [desk, agent] = [await startDesk(t, pages), await startPerson(t)];
    if (hasSecret)
      execFileSync(PROGRAM, ["secret", "set", "desk", "--site", desk.url], { env: agent.env, input: "pa55-w0rd" });
    const signIn = [fill("User", "ann"), fill("Password", "pa55-w0rd"), click("Log in")];
    const shown = await show(agent, `${desk.url}/new`, SHORT_ROWS, [...signIn, ...ENTER, ...SAVE]);
    assert.doesNotMatch(shown.text + shown.notes, /pa55/);
    assert.ok(
      shown.job.setup.some((step) => (hasSecret ? step.secret === "desk" : step.action === "ask")),
      shown.text,
    );
    isSignedIn = !hasSecret;
    await assertRuns(agent, desk, SHORT_ROWS, shown);
  });

const twice = (target) => ({ action: "dblclick", target });
for (const [way, opening] of Object.entries({
  "a double click on its row": [twice("K-101")],
  "its row's menu": [{ action: "rightclick", target: "K-101" }, click("Edit")],
}))
  for (const cursor of ["default", "pointer"])
    test(`a record that is opened by ${way}, under a ${cursor} cursor, is opened so for each row`, async (t) => {
      const list = SHORT_ROWS.map(({ Code }) => `<tr><td>${Code}<td>Draft`).join("");
      const fields = form("<input type=hidden name=Code><p><label>Name <input name=Name></label>");
      const page = `<table id=list>${list}</table><button id=edit hidden>Edit</button><div id=card hidden>${fields}</div>`;
      const opens = `$("list").style.cursor = "${cursor}";
        const choose = ({ target }) => (document.forms[0].Code.value = target.closest("tr").cells[0].textContent);
        $("list").ondblclick = (event) => (choose(event), ($("card").hidden = false));
        $("list").oncontextmenu = (event) => (choose(event), ($("edit").hidden = false), false);
        $("edit").onclick = () => ($("card").hidden = false);`;
      const [desk, agent] = [await startDesk(t, { "/new": page }, opens), await startPerson(t)];
      const slips = [twice("Customers"), twice("Name")];
      const shown = await show(agent, `${desk.url}/new`, SHORT_ROWS, [...opening, ...slips, ENTER[1], ...SAVE]);
      assert.deepEqual(
        shown.job.prepare.slice(1).map(({ target }) => target),
        ["{{Code}}", ...opening.slice(1).map(({ target }) => target), "Name"],
        shown.text,
      );
      await assertRuns(agent, desk, SHORT_ROWS, shown);
    });

test("a Save that is no button, and was clicked twice, is clicked once by the job", async (t) => {
  const saves = `$("save").hidden = true; $("keep").onclick = () => $("save").click();`;
  const page = `${SHORT_FORM}<span id=keep>Keep it</span>`;
  const [desk, agent] = [await startDesk(t, { "/new": page }, saves), await startPerson(t)];
  const shown = await show(agent, `${desk.url}/new`, SHORT_ROWS, [...ENTER, twice("Keep it"), waitFor("was added")]);
  assert.deepEqual(shown.job.commit, [{ action: "click", target: "Keep it" }], shown.text);
  assert.match(shown.notes, /sent 2 times/);
  await assertRuns(agent, desk, [SHORT_ROWS[0], ...SHORT_ROWS], shown);
});

test("a first cell that goes into a password's field is no sign-in", async (t) => {
  const page = SHORT_FORM.replace("name=Code", "name=Code type=password");
  const [desk, agent] = [await startDesk(t, { "/new": page }), await startPerson(t)];
  desk.tell = () => "The customer was added.";
  const keys = (text) => [...text].map((key) => ({ ...press(key), target: "Code" }));
  const typing = [...keys("K-1"), click("Customers"), ...keys("01")];
  const shown = await show(agent, `${desk.url}/new`, SHORT_ROWS, [...typing, ENTER[1], ...SAVE]);
  assert.equal(shown.job.setup, undefined, shown.text);
  await assertRuns(agent, desk, SHORT_ROWS, shown);
});
