// The loop that a careful script has: it notes each confirmed row in a file, and after a crash goes on from there.
import { appendFileSync, readFileSync } from "node:fs";

/** @param {(code: string, name: string) => Promise<unknown>} enter */
export async function forEachRow(enter) {
  const done = new Set(readFileSync("done.txt", { encoding: "utf8", flag: "a+" }).split("\n"));
  for (const line of readFileSync("rows.csv", "utf8").split("\n").slice(1)) {
    const [code, name] = line.split(",");
    if (done.has(code)) continue;
    await enter(code, name);
    appendFileSync("done.txt", `${code}\n`);
  }
}
