// Shows the calls and results of one small task.
import { readFileSync } from "node:fs";
import { connect, inRepo, ourVariables, PROGRAM, serve } from "../benches/lib.mjs";

const site = await serve(() => readFileSync(inRepo("fixtures/demo/index.html")));
const server = await connect(PROGRAM, [], ourVariables());

/** @param {string} tool @param {object} args */
async function show(tool, args) {
  const result = await server.call(tool, args);
  console.log(`\n> ${tool} ${JSON.stringify(args)}\n${JSON.parse(result).text ?? result}`);
}

await show("navigate", { url: site });
await show("snapshot", {});
await show("fill", { ref: "e1", value: "台灯" });
console.log("\nThe next field holds four characters, so this write must not be reported as done:");
await show("fill", { ref: "e2", value: "123456" }).catch((error) => console.log(error.message));
await show("select", { ref: "e3", label: "courier" });
await show("click", { ref: "e4" });
await server.close();
