// Starts a stand-in for the user's everyday browser, with the extension in it, and connects to the bridge.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setInterval } from "node:timers/promises";
import { confinedBrowser, connect, inRepo, PROGRAM } from "./lib.mjs";

/** @param {Record<string, string>} env @param {string[]} settings for `bridge setup` */
export async function connectToBridge(env, ...settings) {
  const profile = join(env.HOME, "everyday");
  execFileSync(PROGRAM, ["bridge", "setup", "--no-clients", "--user-data-dir", profile, ...settings], {
    env,
    stdio: "pipe",
  });
  const extension = join(env.EDGE_BRIDGE_HOME, "extension");
  const flags = [
    "--headless",
    "--window-size=1280,900",
    `--user-data-dir=${profile}`,
    `--load-extension=${extension}`,
    "about:blank",
  ];
  const browser = spawn(process.execPath, [inRepo("fixtures/browsers/everyday.mjs"), confinedBrowser(), ...flags], {
    env: { ...env, PATH: process.env.PATH },
  });
  const bridge = await connect(PROGRAM, ["bridge", "mcp"], env);
  for await (const giveUpAt of setInterval(100, Date.now() + 30_000)) {
    if (await bridge.call("edge_status").catch(() => assert.ok(Date.now() < giveUpAt, "the extension never connected")))
      break;
  }
  const close = async () => {
    await bridge.close();
    browser.stdin.end();
    await once(browser, "exit");
  };
  return { ...bridge, close };
}
