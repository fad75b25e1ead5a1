// Getting data out: tables into files, and the cause of a failure.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { click } from "./agent.mjs";
import { PHPMYADMIN } from "./servers.mjs";
import { sql } from "./stored.mjs";

async function collect(agent, args) {
  const table = JSON.parse(await agent.call("table", { all: true, file: "rows.json", ...args }));
  assert.equal(table.complete, true, table.reason);
  const { columns, rows } = JSON.parse(readFileSync(table.path, "utf8"));
  return (heading) => rows.map((row) => row[columns.findIndex((name) => name.startsWith(heading))]);
}

const customers = () => sql("select name from shop.customers order by id").split("\n");

export const jobs = [
  {
    name: "AG Grid: 10,000 virtual rows into a file",
    async run(agent) {
      await agent.open("8200/grid.html");
      const column = await collect(agent, { timeout_ms: 120_000 });
      assert.deepEqual(
        column("编码"),
        Array.from({ length: 10_000 }, (_, at) => `SKU-${String(at + 1).padStart(5, "0")}`),
      );
      assert.equal(column("序号").at(-1), "10000");
    },
  },
  {
    name: "phpMyAdmin: 200 rows on 8 pages",
    id: "rows",
    login: PHPMYADMIN,
    async run(agent) {
      await agent.open("8103/index.php?route=/sql&db=shop&table=customers");
      const names = (await collect(agent))("name");
      assert.deepEqual(names, customers());
      return names.join("\n");
    },
    /** A server without such a tool gives the rows as it can, perhaps with their quotes escaped. */
    check: (_, gathered) =>
      assert.deepEqual(
        customers().filter((name) => !gathered.replaceAll("\\", "").includes(name)),
        [],
      ),
  },
  {
    name: "Element Plus: why an export fails with status 200",
    errors: ["操作失败"],
    async run(agent) {
      await agent.open("8200/element.html");
      const { read } = JSON.parse(await agent.batch(click("导出"), { action: "network", find: "export" }));
      const { status, body } = JSON.parse(await agent.call("network", { id: read[0].requests[0].id }));
      assert.equal(status, 200);
      assert.notEqual(JSON.parse(body).code, 0);
    },
  },
];
