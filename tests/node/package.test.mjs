// Packs the debug build, installs the wheel in a fresh environment, and starts the bundle as its manifest says.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { connect, inRepo, ourVariables, scratch, serve } from "../../benches/lib.mjs";

const dist = scratch();
const run = (command, args, env = process.env) => execFileSync(command, args, { env, encoding: "utf8" });
run(inRepo("scripts/package"), [], { ...process.env, PROGRAM: inRepo("target/debug/edge-profile-mcp"), DIST: dist });
const packed = (ending) =>
  join(
    dist,
    readdirSync(dist).find((name) => name.endsWith(ending)),
  );
const site = await serve(
  () => "<label>Name <input id=f></label><button onclick='this.after(`Hello, ${f.value}`)'>Greet</button>",
);

async function fillsInAForm(command, args, env) {
  const server = await connect(command, args, env);
  await server.call("navigate", { url: site });
  const steps = [
    { action: "fill", target: "Name", value: "Li" },
    { action: "click", target: "Greet" },
  ];
  const outcome = await server.call("batch", { steps });
  const saved = JSON.parse(await server.call("save", { file: "page.md" }));
  await server.close();
  assert.match(outcome, /Hello, Li/);
  return saved.path;
}

test("the wheel gives all six commands", async () => {
  const [environment, env] = [scratch(), { ...ourVariables(), PATH: process.env.PATH }];
  run("python3", ["-m", "venv", "--without-pip", environment]);
  const command = (name) => join(environment, "bin", name);
  run("python3", ["-m", "pip", "--python", command("python"), "install", "--quiet", "--no-index", packed(".whl")]);
  const names = {
    "edge-profile-cli": "cli",
    "edge-fetch": "fetch",
    "edge-search": "search",
    "edge-search-rss": "search-rss",
    "edge-bridge": "bridge",
  };
  for (const [name, subcommand] of Object.entries(names))
    assert.ok(run(command(name), ["--help"], env).includes(`Usage: edge-profile-mcp ${subcommand} `), name);
  assert.match(run(command("edge-profile-mcp"), ["setup"], env), /ok +commands: nothing to change/);
  await fillsInAForm(command("edge-profile-mcp"), [], env);
});

test("the bundle is valid, and starts with its default settings", async () => {
  const [extensionPath, env, mcpb] = [
    join(scratch(), "bundle"),
    ourVariables(),
    inRepo("tests/node/node_modules/.bin/mcpb"),
  ];
  run(mcpb, ["unpack", packed(".mcpb"), extensionPath]);
  assert.match(run(mcpb, ["validate", join(extensionPath, "manifest.json")]), /passes/);
  chmodSync(join(extensionPath, "server/edge-profile-mcp"), 0o644);
  const manifest = JSON.parse(readFileSync(join(extensionPath, "manifest.json"), "utf8"));
  const config = await getMcpConfigForManifest({
    manifest,
    extensionPath,
    systemDirs: { HOME: env.HOME },
    userConfig: {},
    pathSeparator: "/",
  });
  assert.equal(
    await fillsInAForm(config.command, config.args, { ...env, ...config.env }),
    join(env.HOME, "Downloads/page.md"),
  );
});

test("the extension's package for the store has every file, and no key", () => {
  const folder = scratch();
  run("python3", ["-m", "zipfile", "--extract", packed("-for-store.zip"), folder]);
  const manifestIn = (path) => JSON.parse(readFileSync(join(path, "manifest.json"), "utf8"));
  const { key, ...rest } = manifestIn(inRepo("extension"));
  assert.ok(key);
  assert.deepEqual(manifestIn(folder), rest);
  const listed = (path) => readdirSync(path, { recursive: true }).sort();
  assert.deepEqual(listed(folder), listed(inRepo("extension")));
});
