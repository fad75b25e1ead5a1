// What the benchmarks share: a bare MCP client, a loopback site and a scratch home.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** @param {string} path */
export const inRepo = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const PROGRAM = process.env.PROGRAM ?? inRepo("target/release/edge-profile-mcp");
const BROWSER = process.env.EDGE_AUTOMATION_BROWSER || "/usr/bin/chromium";
const LOOPBACK_ONLY = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--use-mock-keychain",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

const scratchRoot = mkdtempSync(join(tmpdir(), "bench-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 5 }));
export const scratch = () => mkdtempSync(join(scratchRoot, "h"));

/** Writes a script that runs the browser on loopback alone, whatever flags a server gives it. */
export function confinedBrowser() {
  const script = join(scratch(), "chromium");
  const flags = [...LOOPBACK_ONLY, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])].map((flag) => `'${flag}'`);
  writeFileSync(script, `#!/bin/sh\nexec '${BROWSER}' "$@" ${flags.join(" ")}\n`, { mode: 0o755 });
  return script;
}

/** The variables that keep our server inside `home` and on loopback. @returns {Record<string, string>} */
export const ourVariables = (home = scratch()) => ({
  HOME: home,
  EDGE_AUTOMATION_PROFILE_DIR: join(home, "profile"),
  EDGE_AUTOMATION_CACHE_DIR: join(home, "cache"),
  EDGE_BRIDGE_HOME: join(home, "bridge"),
  EDGE_AUTOMATION_HEADLESS: "1",
  EDGE_AUTOMATION_BROWSER: process.env.EDGE_AUTOMATION_BROWSER ?? "",
  EDGE_AUTOMATION_BROWSER_ARGS: LOOPBACK_ONLY.map((flag) => `"${flag}"`).join(" "),
  ...Object.fromEntries(
    ["BING", "SO360", "SOGOU"].map((engine) => [`EDGE_AUTOMATION_${engine}_URL`, "http://127.0.0.1:1"]),
  ),
});

/** @typedef {string | Buffer | undefined} Body */
/** @param {(path: string) => Body | Promise<Body>} pageAt @returns {Promise<string>} the site's address */
export async function serve(pageAt) {
  const server = createServer(async (request, response) => {
    const path = request.url ?? "";
    const body = await pageAt(path);
    response.statusCode = body === undefined ? 404 : 200;
    const type = { js: "text/javascript", css: "text/css" }[path.split(".").at(-1) ?? ""];
    response.setHeader("content-type", (body !== undefined && type) || "text/html").end(body ?? "");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(0)).unref());
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}

/** @param {string} command @param {string[]} args @param {Record<string, string>} variables */
export async function connect(command, args, variables) {
  const child = spawn(command, args, {
    env: { PATH: process.env.PATH, ...variables },
    cwd: variables.HOME,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = new Promise((resolve) => child.on("exit", resolve));
  /** @type {Map<number, (reply: any) => void>} */
  const waiting = new Map();
  let lastId = 0;
  const send = (/** @type {object} */ message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  createInterface({ input: child.stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    if (!message.method) waiting.get(message.id)?.(message);
  });
  /** @param {string} method @param {object} params @param {AbortSignal} [signal] @returns {Promise<any>} */
  const request = (method, params, signal) =>
    new Promise((resolve, reject) => {
      const id = ++lastId;
      waiting.set(
        id,
        (reply) => (waiting.delete(id), reply.error ? reject(new Error(reply.error.message)) : resolve(reply.result)),
      );
      signal?.addEventListener(
        "abort",
        () =>
          waiting.delete(id) &&
          (send({ method: "notifications/cancelled", params: { requestId: id } }), resolve({ content: [] })),
      );
      send({ id, method, params });
    });
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  });
  send({ method: "notifications/initialized" });
  return {
    pid: child.pid ?? 0,
    request,
    /** The text of a tool's result; a failure throws. @param {string} name @param {AbortSignal} [signal] @returns {Promise<string>} */
    async call(name, args = {}, signal = undefined) {
      const result = await request("tools/call", { name, arguments: args }, signal);
      const text = result.content.map((/** @type {any} */ block) => block.text ?? `[${block.type}]`).join("\n");
      if (result.isError) throw new Error(`${name}: ${text}`);
      return text;
    },
    async close() {
      child.stdin.end();
      const timer = setTimeout(() => child.kill(), 5000);
      await exited;
      clearTimeout(timer);
    },
  };
}

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {() => Promise<unknown>} work @returns {Promise<number>} milliseconds */
export async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** A model thinks between calls. Without a pause, a tight loop would also lock onto the browser's frames. */
export const think = () => new Promise((resolve) => setTimeout(resolve, 60 + Math.random() * 17));
