// Fills generated pages by their labels, and compares each page's own model with what was wanted and claimed.
// KIT_SEEDS=1-30 runs more seeds, KITS=a,b only those kits, and MODES=bridge one mode.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startAgent } from "../../apps/agent.mjs";
import { seeds } from "../jobs/support.mjs";
import { isSame, KITS, planFor, serveKits, stepFor } from "./pages.mjs";

const parsed = (text) => JSON.parse(text.slice(text.indexOf("{")));
const attempt = (agent, { action, ...args }) => agent.call(action, args).then(parsed, (error) => parsed(error.message));
const claimsIt = (result) => result.success && ![result.match, result.selected, result.checked].includes("unknown");

/** Even seeds send one batch, and after a failure the rest of it. Odd ones go call by call. */
async function perform(agent, steps, isBatch) {
  const results = [];
  while (results.length < steps.length) {
    const rest = steps.slice(results.length);
    const result = await attempt(agent, isBatch ? { action: "batch", steps: rest } : rest[0]);
    results.push(...(isBatch ? (result.results ?? []).slice(0, result.failed_step) : []));
    if (!isBatch || !result.success) results.push(result);
  }
  return results;
}

async function tableProblems(agent, plan) {
  const table = await attempt(agent, { action: "table", all: true });
  const wanted = plan.rows.map((row) => Object.values(row).join()).join(";");
  const isRight = table.rows?.map((row) => row.slice(0, 3).join()).join(";") === wanted;
  return isRight && table.complete
    ? []
    : [`${table.complete ? "FALSE CLAIM" : "miss"}: table ${JSON.stringify(table).slice(-300)}`];
}

async function play(agent, site, kit, seed) {
  const plan = planFor(kit, seed);
  const problems = [];
  const open = () =>
    agent.call("batch", {
      steps: [
        { action: "navigate", url: site.addressOf(kit, seed) },
        { action: "wait", text: { form: "Save", dialog: "New record", table: "Edit" }[plan.layout] },
      ],
    });
  await open();
  if (plan.layout === "table") problems.push(...(await tableProblems(agent, plan)), ...(await open().then(() => [])));
  await agent.call("console", { clear: true });
  const opener = { dialog: { target: "New record" }, table: { target: "Edit", within: "Firm 2" } }[plan.layout];
  // Enter is pressed where the last field is one of a single line.
  const byEnter = ["text", "number", "date"].includes(plan.fields.at(-1).kind) && kit !== "vaadin";
  const opening = opener ? await perform(agent, [{ action: "click", ...opener }]) : [];
  assert.ok(
    opening.every(({ success }) => success),
    `${kit} ${seed}: ${JSON.stringify(opening)}`,
  );
  const results = await perform(
    agent,
    plan.fields.map((field) => stepFor(field, field.wanted)),
    seed % 2 === 0,
  );
  site.stored.length = 0;
  const sending = byEnter ? await perform(agent, [{ action: "press", key: "Enter" }]) : [];
  if (!site.stored.length && !sending[0]?.undone)
    sending.push(...(await perform(agent, [{ action: "click", target: "Save" }])));
  const logged = parsed(await agent.call("console")).messages.map(({ text }) => text);
  const lastModel = logged.findLast((text) => text.startsWith("model:"));
  const model = site.stored[0] ?? (lastModel ? parsed(lastModel) : {});
  const withdrawn = JSON.stringify([...results, ...sending].flatMap((result) => result.undone ?? []));
  const wrong = plan.fields.flatMap((field, at) => {
    const held = field.key in model ? model[field.key] : field.initial;
    const isRight = isSame(held, field.wanted);
    if (isRight && claimsIt(results[at]) && !withdrawn.includes(field.label)) return [];
    const isFalse = !isRight && claimsIt(results[at]) && !withdrawn.includes(field.label);
    const told = JSON.stringify({ ...results[at], tab: undefined, changes: undefined, results: undefined });
    const values = [field.initial, field.wanted, held].map((value) => JSON.stringify(value)).join(" → ");
    return `${isFalse ? "FALSE CLAIM" : "miss"}: ${field.kind}${field.isVariant ? "*" : ""} ${values} ${told} ${withdrawn}`;
  });
  if (!site.stored.length && !wrong.length)
    problems.push(`miss: not saved ${JSON.stringify([...opening, ...sending])}`);
  if (plan.layout === "table" && !logged.includes("opened:Firm 2"))
    problems.push(`FALSE CLAIM: opened ${JSON.stringify(opening)}`);
  return {
    fields: plan.fields.length,
    wrong: wrong.length,
    problems: [...problems, ...wrong].map((problem) => `${kit} ${seed} ${problem}`),
  };
}

const HARD_SEEDS = {
  material: [22], // a Save button just under a list, which wakes once the list has its choice
  fluent: [50], // a calendar that is turned by many months
};

for (const mode of process.env.MODES?.split(",") ?? ["private", "bridge"]) {
  for (const kit of KITS) {
    test(`${kit}: every field is set by its label (${mode})`, async (t) => {
      const [site, agent] = [await serveKits(t), await startAgent(mode)];
      t.after(agent.close);
      if (process.env.TIMEOUT_MS) await agent.call("start", { timeout_ms: Number(process.env.TIMEOUT_MS) });
      const played = [];
      const usual = mode === "private" ? [2, 3, ...(HARD_SEEDS[kit] ?? [])] : [4];
      for (const seed of process.env.KIT_SEEDS ? seeds("KIT_SEEDS") : usual)
        played.push(await play(agent, site, kit, seed));
      const sum = (name) => played.reduce((total, page) => total + page[name], 0);
      t.diagnostic(`${kit}, ${mode}: ${sum("fields") - sum("wrong")} of ${sum("fields")} fields`);
      const problems = played.flatMap((page) => page.problems);
      assert.ok(!problems.length, `Not all is right:\n${problems.join("\n")}`);
    });
  }
}
