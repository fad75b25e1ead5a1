// Compares the order of fetch_text's lines with pdftotext's: node benches/pdfs.mjs FOLDER
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { connect, ourVariables, PROGRAM } from "./lib.mjs";

const folder = resolve(process.argv[2]);
/** Shorter lines are mostly cells and labels, which the two programs may rightly order differently. */
const MIN_LINE_WIDTH = 30;
const END_CHARS = 10;
const bare = (/** @type {string} */ text) => text.normalize("NFKC").replace(/[^\p{L}\p{N}]/gu, "");
const widthOf = (/** @type {string} */ text) => text.length + (text.match(/\p{sc=Han}/gu)?.length ?? 0);

/** The first of the reference's lines that is torn apart in `text`, or stands before the one above it. @param {string} reference @param {string} text */
function misplacedLine(reference, text) {
  const [lines, ours] = [reference.split("\n").map(bare), bare(text)];
  const isUnique = (/** @type {string} */ part) => lines.join("").split(part).length === 2;
  let last = -1;
  return lines.find((line) => {
    const [head, tail] = [line.slice(0, END_CHARS), line.slice(-END_CHARS)];
    if (widthOf(line) < MIN_LINE_WIDTH || !isUnique(head) || !isUnique(tail)) return false;
    const [at, start, end] = [line, head, tail].map((part) => ours.indexOf(part));
    if (at < 0) return start >= 0 && end >= 0 && (end < start || end - start > line.length + END_CHARS);
    const goesBack = at < last;
    last = at;
    return goesBack;
  });
}

const server = await connect(PROGRAM, [], { ...ourVariables(), EDGE_AUTOMATION_UPLOAD_DIR: folder });
console.log("| File | Pages | Differ from pdftotext | And from pdftotext -raw |\n|---|---|---|---|");
for (const name of readdirSync(folder).filter((file) => file.endsWith(".pdf"))) {
  const { path } = JSON.parse(await server.call("fetch_text", { path: name, max_chars: 1 }));
  const pages = readFileSync(path, "utf8").split(/^\[page \d+\]$/m);
  const by = (/** @type {string[]} */ ...flags) =>
    execFileSync("pdftotext", [...flags, join(folder, name), "-"], { encoding: "utf8", maxBuffer: 1e8 }).split("\f");
  const [usual, raw] = [by(), by("-raw")];
  const differing = [...pages.keys()].filter((nth) => misplacedLine(usual[nth], pages[nth]));
  const fromBoth = differing.filter((nth) => misplacedLine(raw[nth], pages[nth]));
  if (process.env.VERBOSE)
    for (const nth of differing)
      console.error(name, nth + 1, fromBoth.includes(nth), misplacedLine(usual[nth], pages[nth]));
  console.log(`| ${name} | ${pages.length} | ${differing.length} | ${fromBoth.length} |`);
}
await server.close();
