// Runs fetch_text on saved pages: node benches/extract.mjs OUT_DIR SET_DIR...
// A set is a folder of *.html.gz files. OUT_DIR gets a JSON object for each, from page name to text, for the set's own scorer.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import querystring from "node:querystring";
import { gunzipSync } from "node:zlib";
import { connect, ourVariables, PROGRAM, serve } from "./lib.mjs";

const [out, ...sets] = process.argv.slice(2);
const site = await serve((path) => {
  const [, set, name] = path.split("/").map((part) => querystring.unescape(part));
  const file = join(sets.find((folder) => basename(folder) === set) ?? "", `${basename(name ?? "")}.gz`);
  return existsSync(file) ? gunzipSync(readFileSync(file)) : undefined;
});
const server = await connect(PROGRAM, [], ourVariables());
mkdirSync(out, { recursive: true });
for (const set of sets) {
  /** @type {Record<string, string>} */ const texts = {};
  for (const name of readdirSync(set).flatMap((file) => /^(.*\.html)\.gz$/.exec(file)?.[1] ?? [])) {
    const url = `${site}/${basename(set)}/${encodeURIComponent(name)}`;
    texts[name] = await server.call("fetch_text", { url, save: false, max_chars: 100_000 }).then(
      (result) => JSON.parse(result).text,
      (error) => (console.error(name, error.message), ""),
    );
  }
  writeFileSync(join(out, `${basename(set)}.json`), JSON.stringify(texts));
}
await server.close();
