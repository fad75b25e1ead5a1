// Redmine, Roundcube and Django's admin. Each job's input is one batch of labels and texts.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { check, click, fill, select, waitFor } from "./agent.mjs";
import { officeSql, PASSWORD } from "./stored.mjs";

const stamp = () => Date.now().toString(36);
const signIn = (address, user, [name, password, button]) => ({
  address,
  fields: [
    [name, user],
    [password, PASSWORD],
  ],
  button,
});
export const REDMINE = signIn("8301/login", "admin", ["#username", "#password", "#login-submit"]);
export const ROUNDCUBE = signIn("8302/", "tester", ["#rcmloginuser", "#rcmloginpwd", "#rcmloginsubmit"]);
export const DJANGO = signIn("8303/admin/", "admin", ["#id_username", "#id_password", "[type=submit]"]);

const open = (address) => ({ action: "navigate", url: `http://127.0.0.1:${address}` });
const upload = (target, agent) => ({ action: "upload", target, files: [join(agent.folder, "receipt.txt")] });
const exported = (file, more) => ({ action: "table", all: true, file, ...more });

/** Runs a batch that must leave nothing to doubt, and gives what it has read. */
async function cleanly(agent, ...steps) {
  const { read, warnings = [] } = JSON.parse(await agent.batch(...steps));
  assert.deepEqual(
    warnings.filter((warning) => !warning.partial),
    [],
  );
  return read;
}

/** As a model begins on a page that it does not know. */
async function look(agent, address, args = { mode: "interactive" }) {
  await agent.open(address);
  await agent.call("snapshot", args);
}

function draftAbout(subject) {
  const folder = join(process.env.APPS, "office/mail/Maildir/.Drafts/cur");
  const drafts = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  return drafts.find((text) => text.includes(subject)).replaceAll(/=\r?\n/g, "");
}

/** The rows of a workbook, read by another program than ours. */
function rowsOfWorkbook({ path, complete }) {
  assert.equal(complete, true);
  const script =
    "import json, sys, openpyxl; print(json.dumps(list(openpyxl.load_workbook(sys.argv[1]).active.values), default=str))";
  return JSON.parse(execFileSync(join(process.env.APPS, "venv/bin/python"), ["-c", script, path]));
}

export const jobs = [
  {
    name: "Redmine: an issue with custom fields, watchers and a file",
    login: REDMINE,
    prepare: () => `Move the safe ${stamp()}`,
    id: "issue",
    async run(agent, subject) {
      await look(agent, "8301/projects/move/issues/new");
      await cleanly(
        agent,
        select("Tracker", "Feature"),
        fill("Subject", subject),
        fill("Description", "It weighs 300 kg."),
        select("Assignee", "Wei Chen"),
        fill("Due date", "2030-03-09"),
        select("Cost centre", "研发部"),
        fill("PO number", "PO-0042"),
        select("Floors", ["Ground", "Roof"]),
        check("Approved"),
        check("Ada Lund"),
        check("Wei Cheng"),
        upload("Files", agent),
        click("Create"),
        waitFor("created"),
      );
    },
    check(subject) {
      const id = officeSql(
        "redmine",
        `select id from issues where subject = '${subject}' and due_date = '2030-03-09' and tracker_id = 2`,
      );
      const all = (query) => officeSql("redmine", query).split("\n").filter(Boolean).sort().join();
      assert.equal(all(`select value from custom_values where customized_id = ${id}`), "1,Ground,PO-0042,Roof,研发部");
      assert.equal(
        all(`select lastname from users join issues on users.id = assigned_to_id where issues.id = ${id}`),
        "Chen",
      );
      assert.match(
        all(`select lastname from watchers join users on users.id = user_id where watchable_id = ${id}`),
        /Cheng,Lund$/,
      );
      assert.equal(all(`select filename from attachments where container_id = ${id}`), "receipt.txt");
    },
  },
  {
    name: "Redmine: a filtered list to XLSX",
    login: REDMINE,
    run: (agent) =>
      cleanly(
        agent,
        open("8301/projects/move/issues?set_filter=1"),
        select("Add filter", "Subject"),
        { action: "fill", role: "textbox", within: "contains", value: "desks" },
        click("Apply"),
        exported("desks.xlsx", { columns: ["#", "Subject"] }),
      ),
    check(_, results) {
      const rows = rowsOfWorkbook(results.at(-1)).slice(1);
      const stored = officeSql(
        "redmine",
        "select id, subject from issues where subject like '%desks%' order by id desc",
      );
      assert.equal(rows.map((row) => row.join("|")).join("\n"), stored);
    },
  },
  {
    name: "Roundcube: a draft with two recipients, a file and a bold word",
    login: ROUNDCUBE,
    prepare: () => `Ferry ${stamp()}`,
    run: (agent, subject) =>
      cleanly(
        agent,
        click("Compose"),
        select("To", ["Ada Lund", "陈伟"]),
        fill("Subject", subject),
        click("HTML"),
        fill("Message body", "We leave on Friday at noon."),
        { action: "edit", target: "Message body", old: "Friday" },
        click("Bold"),
        upload("Attach a file", agent),
        waitFor("receipt.txt"),
        click("Save"),
        waitFor("Message saved"),
      ),
    check(subject) {
      for (const part of [
        /^To: Ada Lund <ada@example.invalid>,[^:]*<wei@example.invalid>/m,
        /on <strong>Friday<\/strong> at/,
        /filename=receipt.txt/,
      ])
        assert.match(draftAbout(subject), part);
    },
  },
  {
    name: "Roundcube: a plain draft",
    id: "draft",
    login: ROUNDCUBE,
    prepare: () => `Ferry ${stamp()}`,
    async run(agent, subject) {
      await look(agent, "8302/?_task=mail&_action=compose");
      await cleanly(
        agent,
        select("To", "Ada Lund"),
        fill("Subject", subject),
        fill("Message body", "We leave at noon."),
        click("Save"),
        waitFor("Message saved"),
      );
    },
    check: (subject) => assert.match(draftAbout(subject), /^To: Ada Lund <ada@example.invalid>.*We leave at noon\./ms),
  },
  {
    name: "Django: an order with inlines, and a customer added in its popup",
    login: DJANGO,
    prepare: stamp,
    run: (agent, number) =>
      cleanly(
        agent,
        open("8303/admin/shop/order/add/"),
        fill("Number", number),
        click("Add another customer", { follow: true }),
        fill("Name", `Nordlys ${number}`),
        click("Save"),
        fill("Date", "2030-03-09"),
        fill("Time", "14:30"),
        select("Product", "Desk 3"),
        fill("Quantity", "2"),
        click("Add another Line"),
        select("Product", "Lamp 5"),
        fill("Quantity", "7", { within: "Lamp 5" }),
        click("Save"),
        waitFor("was added successfully"),
      ),
    check(number) {
      const lines = `select c.name, due, p.name, quantity from shop_order o join shop_customer c on c.id = customer_id
        join shop_line on order_id = o.id join shop_product p on p.id = product_id where number = '${number}' order by quantity`;
      const order = `Nordlys ${number}|2030-03-09 14:30:00`;
      assert.equal(officeSql("django", lines), `${order}|Desk 3|2\n${order}|Lamp 5|7`);
    },
  },
  {
    name: "Django: prices edited in a list",
    login: DJANGO,
    prepare: () =>
      officeSql(
        "django",
        "update shop_product set price = 1, active = 1 where name in ('Chair 1', 'Chair 10', 'Chair 13')",
      ),
    id: "prices",
    async run(agent) {
      await look(agent, "8303/admin/shop/product/", { find: "Chair 1" });
      await cleanly(
        agent,
        fill("Price", "19.90", { within: "Chair 1" }),
        fill("Price", "24.50", { within: "Chair 13" }),
        { ...check("Active", false), within: "Chair 13" },
        click("Save"),
        waitFor("changed successfully"),
      );
    },
    check() {
      const stored = officeSql(
        "django",
        "select price, active from shop_product where name in ('Chair 1', 'Chair 10', 'Chair 13') order by id",
      );
      assert.equal(stored, "19.9|1\n1|1\n24.5|0");
    },
  },
  {
    name: "Django: customers and products exported",
    login: DJANGO,
    run: (agent) =>
      cleanly(
        agent,
        open("8303/admin/shop/customer/"),
        exported("customers.xlsx"),
        open("8303/admin/shop/product/"),
        exported("products.xlsx"),
      ),
    check(_, results) {
      const lines = (result) =>
        rowsOfWorkbook(result)
          .slice(1)
          .map((row) => row.map((cell) => (cell === null ? "" : cell)).join("|"))
          .join("\n");
      assert.equal(
        lines(results[0]),
        officeSql("django", "select name, iif(city = '', '-', city) from shop_customer order by name"),
      );
      const products = "select name, printf('%.2f', price), iif(active, 'yes', 'no') from shop_product order by name";
      assert.equal(lines(results[1]), officeSql("django", products));
    },
  },
];
