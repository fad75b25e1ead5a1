// The whole main job through the official TypeScript SDK. PROGRAM names an installed binary to try instead of the built one.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { inRepo, ourVariables } from "../../benches/lib.mjs";

function shop(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://shop");
  response.setHeader("content-type", "text/html; charset=utf-8");
  if (pathname === "/session" && searchParams.get("password") === "open sesame")
    return response.writeHead(303, { "set-cookie": "user=li", location: "/" }).end();
  if (request.headers.cookie !== "user=li")
    return response.end(
      "<form action=/session><label>Password <input name=password type=password></label><button>Sign in</button></form>",
    );
  if (pathname === "/invoice")
    return response.setHeader("content-disposition", "attachment; filename=invoice.txt").end(searchParams.get("item"));
  response.end(
    "<h1>Welcome, Li</h1><form action=/invoice><label>Item <input name=item></label><button>Invoice</button></form>",
  );
}

test("signs in, fills a form, downloads and pictures, and is still signed in after a restart", async (t) => {
  const server = createServer(shop);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  const url = `http://127.0.0.1:${server.address().port}/`;
  const env = ourVariables();
  env.EDGE_AUTOMATION_DOWNLOAD_DIR = join(env.HOME, "downloads");
  let client;
  const connect = async () => {
    client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StdioClientTransport({
        command: process.env.PROGRAM ?? inRepo("target/debug/edge-profile-mcp"),
        env,
        cwd: env.HOME,
      }),
    );
  };
  const call = async (name, args = {}) => {
    const { isError, content } = await client.callTool({ name, arguments: args });
    assert.ok(!isError, content[0].text);
    return content[0].text ? JSON.parse(content[0].text) : content[0];
  };
  t.after(() => client.close());

  await connect();
  assert.equal((await client.listTools()).tools.length, 34);
  await call("navigate", { url });
  await call("fill", { role: "textbox", name: "Password", value: "open sesame" });
  assert.match((await call("click", { role: "button", name: "Sign in" })).changes, /Welcome, Li/);
  await call("fill", { role: "textbox", name: "Item", value: "台灯" });
  assert.equal(readFileSync((await call("click_and_wait_download", { css: "button" })).path, "utf8"), "台灯");
  assert.equal((await call("screenshot")).mimeType, "image/png");
  await client.close();

  await connect();
  await call("navigate", { url });
  assert.match((await call("snapshot")).text, /Welcome, Li/);
});
