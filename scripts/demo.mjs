// Shows the calls and results of one small task, and then a saved job that repeats it for a spreadsheet.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect, inRepo, ourVariables, PROGRAM, scratch, serve } from "../benches/lib.mjs";

const site = await serve(() => readFileSync(inRepo("fixtures/demo/index.html")));
const server = await connect(PROGRAM, [], ourVariables());

/** @param {string} tool @param {object} args */
async function show(tool, args) {
  const result = await server.call(tool, args);
  console.log(`\n> ${tool} ${JSON.stringify(args)}\n${tool === "snapshot" ? JSON.parse(result).text : result}`);
}

await show("navigate", { url: site });
await show("snapshot", {});
await show("fill", { ref: "e1", value: "台灯" });
console.log("\nThe next field holds four characters, so this write must not be reported as done:");
await show("fill", { ref: "e2", value: "123456" }).catch((error) => console.log(error.message));
await show("select", { ref: "e3", label: "courier" });
await show("click", { ref: "e4" });
await server.close();

console.log("\nNow a saved job enters fixtures/demo/orders.csv, in which three rows are wrong on purpose:");
const env = { ...ourVariables(), EDGE_AUTOMATION_DOWNLOAD_DIR: inRepo("target/demo"), PATH: process.env.PATH };
const job = join(scratch(), "add-order.job.json");
writeFileSync(
  job,
  readFileSync(inRepo("fixtures/demo/add-order.job.json"), "utf8").replace("http://shop.example", site),
);
await once(spawn(PROGRAM, ["job", "run", job, inRepo("fixtures/demo/orders.csv")], { env, stdio: "inherit" }), "exit");
