// One demonstration of each form is given to our recorder and to Playwright's, and each then enters ten more rows.
// Playwright's script gets the cells by plain replacement. The real applications need `scripts/real-apps start`.
// The argument is a pattern for the forms' names. `typing` measures a key on a large page, with and without recording.
import { isDeepStrictEqual } from "node:util";
import { confinedBrowser, inRepo, median, serve, timed } from "./lib.mjs";

const { startAgent } = await import(inRepo("tests/apps/agent.mjs"));
const { beginRecording, doByHand, finishRecording, runRecorded } = await import(inRepo("tests/apps/person.mjs"));
const { forms, rowsOf } = await import(inRepo("tests/apps/records.mjs"));
const { KITS, serveKits } = await import(inRepo("tests/node/kits/pages.mjs"));
const { sheetFor } = await import(inRepo("tests/node/kits/shown.mjs"));

/** @typedef {Record<string, string>} Row */
/** @typedef {{url: string, login?: object, rows: Row[], steps: object[], judge: () => {right: number, wrong: number}}} Trial */

const ROWS = 11;
const STEP_LIMIT_MS = 3000;
const { chromium } = await import(import.meta.resolve("playwright"));
/** @type {(() => unknown)[]} */
const cleanups = [];

/** @param {string} kit @param {number} seed @returns {Promise<Trial>} */
async function inKit(kit, seed) {
  const site = await serveKits({ after: (/** @type {() => unknown} */ cleanup) => cleanups.push(cleanup) });
  const { rows, steps, judge } = sheetFor(kit, seed, ROWS);
  return { url: site.addressOf(kit, seed), rows, steps, judge: () => judge(site.stored) };
}

/** @param {any} form @returns {Promise<Trial>} */
async function inApplication(form) {
  const rows = /** @type {Row[]} */ (rowsOf(form, ROWS));
  function judge() {
    const stored = rows.map((row) => form.stored(row));
    const right = rows.filter((row, at) => isDeepStrictEqual(stored[at], Object.values(row))).length;
    return { right, wrong: stored.filter((cells) => cells.join("")).length - right };
  }
  return { url: `http://127.0.0.1:${form.address}`, login: form.login, rows, steps: form.steps(rows[0]), judge };
}

/** @param {Trial} trial */
async function byOurs({ url, login, rows, steps }) {
  const agent = await startAgent("bridge");
  cleanups.push(agent.close);
  if (login) await agent.signIn(login);
  await beginRecording(agent, "add", rows, url);
  await doByHand(agent, steps);
  const { notes } = await finishRecording(agent, "add");
  const { problems } = await runRecorded(agent, "add");
  if (problems.length) console.error(notes, problems[0]);
}

/** @param {Trial} trial */
async function byPlaywright({ url, login, rows, steps }) {
  /** @type {any} */
  let context;
  /** @type {import("./everyday.mjs").Launch} */
  const launch = async (profile, args, env) => {
    const options = { executablePath: confinedBrowser(), args, env, ignoreDefaultArgs: ["--disable-extensions"] };
    context = await chromium.launchPersistentContext(profile, { ...options, viewport: null });
    return () => context.close();
  };
  const [agent, lines] = [await startAgent("bridge", launch), /** @type {string[]} */ ([])];
  cleanups.push(agent.close);
  if (login) await agent.signIn(login);
  await agent.call("navigate", { url });
  /** @typedef {(page: unknown, action: unknown, code: string) => void} Listener */
  /** @type {Record<string, Listener>} */
  const sink = {
    actionAdded: (_page, _action, code) => lines.push(code),
    actionUpdated: (_page, _action, code) => lines.splice(-1, 1, code),
  };
  await context._startRecording({ language: "javascript" }, sink);
  await doByHand(agent, steps, { hasPanel: false });
  await context._stopRecording();
  const script = lines
    .filter((line) => /await page\d*\.(?!goto|close)/.test(line))
    .join("\n")
    .replace(/\bpage\d+\b/g, "page");
  if (process.env.VERBOSE) console.error(script);
  const page = await context.newPage();
  page.on("dialog", (/** @type {any} */ dialog) => dialog.accept());
  page.setDefaultTimeout(STEP_LIMIT_MS);
  const literal = (/** @type {string} */ cell) => `'${JSON.stringify(cell).slice(1, -1).replaceAll("'", "\\'")}'`;
  const pieces = (/** @type {Row} */ row) => Object.values(row).map((cell) => [cell, ...cell.split(";")]);
  for (const row of rows.slice(1)) {
    const pairs = pieces(rows[0]).flatMap((olds, at) =>
      olds.map((old, nth) => [old, pieces(row)[at][nth] ?? pieces(row)[at][1]]),
    );
    const cells = new Map(pairs.map(([old, cell]) => [literal(old), literal(cell)]));
    const own = script.replace(/'(?:[^'\\]|\\.)*'/g, (text) => cells.get(text) ?? text);
    await page.goto("about:blank");
    await page.goto(url, { timeout: 30_000 });
    await new Function("page", `return (async () => { ${own} })()`)(page).catch(() => {});
    await page.waitForTimeout(500);
  }
}

async function typing() {
  const cells = Array.from({ length: 1000 }, (_, nth) => `<tr><td>${nth}<td>Firm ${nth}<td>Oslo<td><a href=#>Edit</a>`);
  const url = await serve(
    () =>
      `<!doctype html><label>Name <input oninput="echo.value = value.length"></label><output id=echo></output><table>${cells.join("")}</table>`,
  );
  const agent = await startAgent("bridge");
  cleanups.push(agent.close);
  const text = "The quick brown fox jumps over the lazy dog. ".repeat(3);
  async function perKey() {
    const times = [];
    for (let run = 0; run < 3; run++) times.push(await timed(() => agent.call("type", { target: "Name", text })));
    return (median(times) / text.length).toFixed(1);
  }
  await agent.call("navigate", { url });
  const plain = await perKey();
  await beginRecording(agent, "add", [{ Name: "Ann" }], url);
  console.log(`A key among 5,000 elements takes ${plain} ms, and ${await perKey()} ms while recording.`);
}

const cleanUp = async () => {
  for (const cleanup of cleanups.splice(0)) await cleanup();
};
const isChosen = (/** @type {string} */ name) => name.match(process.argv[2] ?? "");
/** @type {[string, () => Promise<Trial>][]} */
const trials = [
  ...KITS.map((/** @type {string} */ kit, /** @type {number} */ at) => [kit, () => inKit(kit, 21 + at)]),
  ...forms.map((/** @type {any} */ form) => [form.name, () => inApplication(form)]),
];
console.log("| Of ten rows: right, and stored wrongly | edge-profile-mcp | Playwright's recorder |\n|---|---|---|");
for (const [name, prepare] of trials.filter(([name]) => isChosen(name))) {
  const results = [];
  for (const recorder of [byOurs, byPlaywright].slice(0, process.env.OURS_ALONE ? 1 : 2)) {
    const trial = await prepare();
    await recorder(trial).catch((error) => console.error(`${name}: ${error.message.slice(0, 600)}`));
    const { right, wrong } = trial.judge();
    results.push(`${Math.max(0, right - 1)}, ${wrong}`);
    await cleanUp();
  }
  console.log(`| ${name} | ${results.join(" | ")} |`);
}
if (isChosen("typing")) await typing().then(cleanUp);
