// Stands in for a person who shows a job: real input, through the bridge, in the tab that is being recorded.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setInterval } from "node:timers/promises";
import { csvOf } from "../node/jobs/support.mjs";

const parsed = async (answer) => JSON.parse(await answer);

/** A native list or date is set by script for a model, which is no person's input. A person types there. */
async function byKeys(agent, { action, target, option, value }) {
  if (!["select", "fill"].includes(action)) return null;
  const [line = ""] = (await agent.call("snapshot", { find: target }))
    .split("\n")
    .filter((each) => each.includes(`"${target}`) && each.includes("[e"));
  const ref = /\[(e\d+)\]/.exec(line)?.[1];
  if (line.includes("type=date")) {
    const [year, month, day] = value.split("-");
    return [...(month + day + year)].map((key, at) => ({ action: "press", key, ...(!at && { target: ref }) }));
  }
  const isNative = `[...document.querySelectorAll("select")].some((el) => el.offsetWidth > 5 && [...el.labels].some((label) => label.textContent.startsWith(${JSON.stringify(target)})))`;
  return action === "select" && (await parsed(agent.call("eval", { code: isNative }))).result
    ? [{ action: "type", target: ref, text: option }]
    : null;
}

/** A person is slower than the recorder, which comes to each new page with its panel. */
async function awaitPanel(agent) {
  const code = `!!document.querySelector(":is(html, dialog) > div[popover=manual]")`;
  for await (const giveUpAt of setInterval(20, Date.now() + 30_000)) {
    if ((await parsed(agent.call("eval", { code })).catch(() => ({}))).result) return;
    assert.ok(Date.now() < giveUpAt, "the panel never came");
  }
}

export async function doByHand(agent, steps, { hasPanel = true } = {}) {
  for (const step of steps) {
    if (hasPanel) await awaitPanel(agent);
    for (const { action, ...args } of (await byKeys(agent, step)) ?? [step]) await agent.call(action, args);
  }
}

/** Begins a recording of `rows`, and turns to its tab. */
export async function beginRecording(agent, name, rows, url) {
  writeFileSync(join(agent.folder, `${name}.csv`), csvOf([Object.keys(rows[0]), ...rows.map(Object.values)]));
  const tabs = async () => (await parsed(agent.call("tabs"))).tabs.map(({ id }) => id);
  const before = await tabs();
  assert.equal(
    (await parsed(agent.call("job", { do: "record", name, rows: `${name}.csv`, url, wait_ms: 0 }))).running,
    true,
  );
  await agent.call("tab_switch", { tabId: (await tabs()).find((id) => !before.includes(id)) });
}

export const finishRecording = (agent, name) => parsed(agent.call("job", { do: "stop", name }));
export const runRecorded = (agent, name) =>
  parsed(agent.call("job", { do: "run", name, rows: `${name}.csv`, wait_ms: 600_000 }));
