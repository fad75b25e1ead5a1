// A model's side of a job: calls in private mode's names, sent to either mode, and counted.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectToBridge } from "../../benches/everyday.mjs";
import { connect, ourVariables, PROGRAM } from "../../benches/lib.mjs";

const BRIDGE_NAMES = { check: "check_radio", press: "key" };

export function forBridge({ action, ...args }) {
  const rename = (from, to) => from in args && ((args[to] = args[from]), delete args[from]);
  if (action === "fill") rename("value", "text");
  if (action === "wait") rename("timeout_ms", "timeout");
  if (action === "snapshot") args.mode ??= "full";
  if (action === "click" && args.count) [action, args.count] = ["dblclick", undefined];
  if (args.steps?.length) args.steps = args.steps.map(forBridge);
  return { action: `edge_${BRIDGE_NAMES[action] ?? action}`, ...args };
}

export async function startAgent(mode, launch) {
  const env = ourVariables();
  const folder = join(env.HOME, "files");
  mkdirSync(folder);
  writeFileSync(join(folder, "receipt.txt"), "1280.50");
  Object.assign(env, { EDGE_AUTOMATION_UPLOAD_DIR: folder, EDGE_AUTOMATION_DOWNLOAD_DIR: folder });
  const server = mode === "bridge" ? await connectToBridge(env, { launch }) : await connect(PROGRAM, [], env);
  const agent = {
    env,
    folder,
    warnings: [],
    close: server.close,
    async signIn({ address, fields, button, steps }) {
      await agent.open(address);
      await agent.batch(...(steps ?? [...fields.map((field) => fill(...field)), click(button)]));
    },
    async call(tool, given = {}) {
      const step = { action: tool, ...given };
      const { action, ...args } = mode === "bridge" ? forBridge(step) : step;
      const text = await server.call(action, args);
      if (process.env.VERBOSE) console.log(`${tool}: ${text}`);
      if (tool === "batch") agent.warnings.push(...(JSON.parse(text).warnings ?? []));
      agent.calls++;
      agent.chars += text.length;
      return text;
    },
    open: (address) => agent.call("navigate", { url: `http://127.0.0.1:${address}` }),
    batch: (...steps) => agent.call("batch", { steps, brief: true }),
  };
  return agent;
}

export const click = (target, more) => ({ action: "click", target, ...more });
export const fill = (target, value, more) => ({ action: "fill", target, value, ...more });
export const select = (target, option) => ({ action: "select", target, option });
export const check = (target, checked = true) => ({ action: "check", target, checked });
export const press = (key) => ({ action: "press", key });
export const waitFor = (text) => ({ action: "wait", text, timeout_ms: 40_000 });
