// Holds what fetch_text reads in Office files against LibreOffice's own export: node benches/documents.mjs FOLDER
// Needs `soffice`. It prints each file's cells or words that the export has and our text lacks.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { connect, ourVariables, PROGRAM, scratch } from "./lib.mjs";

/** @typedef {{filter: string, pieces: (text: string) => string[]}} Kind */

const SHOWN_DIFFERENCES = 8;
const squeeze = (/** @type {string} */ text) => text.replace(/\s+/g, " ").trim();
/** Every sheet, as shown, in UTF-8, with a control character between cells and another around them. @type {Kind} */
const WORKBOOK = {
  filter: "csv:Text - txt - csv (StarCalc):31,30,76,1,,1033,false,true,true,false,false,-1",
  pieces: (text) => text.replaceAll("\x1e", "").replaceAll("\x1f", "\n").split("\n").map(squeeze).filter(Boolean),
};
/** @type {Kind} */
const DOCUMENT = { filter: "txt:Text (encoded):UTF8", pieces: (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [] };
/** @type {Record<string, Kind>} */
const KINDS = { ".xlsx": WORKBOOK, ".xls": WORKBOOK, ".docx": DOCUMENT };

const folder = resolve(process.argv[2]);
const profile = `-env:UserInstallation=${pathToFileURL(scratch())}`;

/** @param {string} path @param {Kind} kind */
function exported(path, { filter }) {
  const out = scratch();
  execFileSync("soffice", [profile, "--headless", "--convert-to", filter, "--outdir", out, path], { stdio: "ignore" });
  return readdirSync(out).map((name) => readFileSync(join(out, name), "utf8"));
}

const server = await connect(PROGRAM, [], { ...ourVariables(), EDGE_AUTOMATION_UPLOAD_DIR: folder });

/** @param {string} path */
async function read(path) {
  let text = "";
  for (let part = { text: "", truncated: true, next_offset: 0 }; part.truncated; text += part.text)
    part = JSON.parse(await server.call("fetch_text", { path, save: false, offset: part.next_offset }));
  return text;
}

const totals = new Map([WORKBOOK, DOCUMENT].map((kind) => [kind, { files: 0, pieces: 0, lacking: 0 }]));
for (const name of readdirSync(folder)) {
  const [path, kind] = [join(folder, name), KINDS[extname(name)]];
  const total = totals.get(kind);
  if (!total) continue;
  const theirs = exported(path, kind).flatMap(kind.pieces);
  const text = await read(path).catch((error) => (console.log(`${name}: ${error.message}`), ""));
  const ours = new Set(kind.pieces(text.replaceAll(" | ", "\n")));
  // A cell of several lines is one line in our text.
  const isInLongerCell = (/** @type {string} */ piece) => /\p{L}{2}/u.test(piece) && text.includes(piece);
  const lacking = theirs.filter((piece) => !ours.has(piece) && !(kind === WORKBOOK && isInLongerCell(piece)));
  total.files++;
  total.pieces += theirs.length;
  total.lacking += lacking.length;
  if (lacking.length) console.log(name, lacking.length, JSON.stringify(lacking.slice(0, SHOWN_DIFFERENCES)));
}
console.log("Workbooks, in cells:", totals.get(WORKBOOK), "\nWord files, in words:", totals.get(DOCUMENT));
await server.close();
