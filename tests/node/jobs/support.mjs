// What the tests of jobs share: a seeded chance, an application on loopback, and a client that runs a job on it.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { connectToBridge } from "../../../benches/everyday.mjs";
import { connect, ourVariables, PROGRAM } from "../../../benches/lib.mjs";

export function chance(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x6d2b79f5;
    return ((state ^ (state >>> 13)) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  return { next, below, odds: (share) => next() < share, pick: (items) => items[below(items.length)] };
}

/** The seeds that a variable names as `FIRST-LAST`, or else the first few. */
export function seeds(variable, usual) {
  const [first, last] = (process.env[variable] ?? `1-${usual}`).split("-").map(Number);
  return Array.from({ length: last - first + 1 }, (_, nth) => first + nth);
}

/** `answer` gives a page, JSON, `{status, body, headers}`, or a promise that never ends. */
export async function serve(t, answer) {
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://127.0.0.1");
    const given = (await answer({ url, body: await textOf(request).catch(() => ""), headers: request.headers })) ?? {
      status: 404,
    };
    const { status = 200, body = "", headers } = typeof given === "string" ? { body: given } : given;
    const type = typeof body === "string" ? "text/html; charset=utf-8" : "application/json";
    response.writeHead(status, { "content-type": type, "access-control-allow-origin": "*", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  // It takes a socket, and reads nothing from it.
  server.on("upgrade", ({ headers }, socket) => {
    const accept = createHash("sha1")
      .update(`${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
      .digest("base64");
    socket
      .on("error", () => {})
      .unref()
      .resume();
    socket.write(
      `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => (server.closeAllConnections(), server.close()));
  return `http://127.0.0.1:${server.address().port}`;
}

export const csvOf = (rows) =>
  rows.map((row) => row.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join()).join("\n");

export function readCsv(path) {
  const cellsOf = (line) =>
    [...`,${line}`.matchAll(/,(?:"((?:[^"]|"")*)"|([^,]*))/g)].map(
      ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare,
    );
  const [columns, ...rows] = readFileSync(path, "utf8").slice(1).trimEnd().split("\r\n").map(cellsOf);
  return rows.map((row) => Object.fromEntries(columns.map((column, nth) => [column, row[nth]])));
}

export async function startClerk(t, mode = "private", variables = {}) {
  const env = { ...ourVariables(), ...variables };
  env.EDGE_AUTOMATION_DOWNLOAD_DIR = join(env.HOME, "files");
  mkdirSync(env.EDGE_AUTOMATION_DOWNLOAD_DIR);
  const server = mode === "bridge" ? await connectToBridge(env) : await connect(PROGRAM, [], env);
  t.after(server.close);
  const call = async (tool, args) => JSON.parse(await server.call(mode === "bridge" ? `edge_${tool}` : tool, args));
  const write = (name, content) => (writeFileSync(join(env.EDGE_AUTOMATION_DOWNLOAD_DIR, name), content), name);
  if (mode === "private") await server.call("start", { timeout_ms: 3000 });
  return {
    env,
    call,
    write,
    save: (job, name = "add") => call("job", { do: "save", name, job }),
    /** To its end. `rows` is a table, or a file's name. */
    async run(rows, options = {}) {
      const file = typeof rows === "string" ? rows : write("rows.csv", csvOf(rows));
      const summary = await call("job", { do: "run", name: "add", rows: file, wait_ms: 600_000, ...options });
      assert.equal(summary.running, false);
      const results = summary.results.endsWith(".csv") ? readCsv(summary.results) : [];
      return { ...summary, rows: results, statuses: results.map((row) => row.job_status).join(" ") };
    },
  };
}

export const go = (url) => ({ action: "navigate", url });
export const click = (target, more) => ({ action: "click", target, ...more });
export const fill = (column, more) => ({ action: "fill", target: column, value: `{{${column}}}`, ...more });
export const select = (column, more) => ({ action: "select", target: column, option: `{{${column}}}`, ...more });
export const waitFor = (text, more) => ({ action: "wait", text, ...more });
