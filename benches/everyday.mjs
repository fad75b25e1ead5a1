// Starts a stand-in for the user's everyday browser, with the extension in it, and connects to the bridge.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setInterval } from "node:timers/promises";
import { confinedBrowser, connect, inRepo, PROGRAM } from "./lib.mjs";

/** @typedef {(profile: string, flags: string[], env: Record<string, string>) => Promise<() => Promise<unknown>>} Launch gives what ends it */

/** @type {Launch} */
async function launchEveryday(profile, flags, env) {
  const all = [
    ...(env.DISPLAY ? ["--no-first-run"] : ["--headless"]),
    `--user-data-dir=${profile}`,
    ...flags,
    "about:blank",
  ];
  const browser = spawn(process.execPath, [inRepo("fixtures/browsers/everyday.mjs"), confinedBrowser(), ...all], {
    env: { ...env, PATH: process.env.PATH },
  });
  return () => (browser.stdin.end(), once(browser, "exit"));
}

/** @param {Record<string, string>} env @param {{settings?: string[], launch?: Launch}} options `settings` are for `bridge setup` */
export async function connectToBridge(env, { settings = [], launch = launchEveryday } = {}) {
  const profile = join(env.HOME, "everyday");
  execFileSync(PROGRAM, ["bridge", "setup", "--no-clients", "--user-data-dir", profile, ...settings], {
    env,
    stdio: "pipe",
  });
  const extension = join(env.EDGE_BRIDGE_HOME, "extension");
  const endBrowser = await launch(profile, ["--window-size=1280,900", `--load-extension=${extension}`], env);
  const bridge = await connect(PROGRAM, ["bridge", "mcp"], env);
  for await (const giveUpAt of setInterval(100, Date.now() + 30_000)) {
    if (await bridge.call("edge_status").catch(() => assert.ok(Date.now() < giveUpAt, "the extension never connected")))
      break;
  }
  const close = async () => {
    await bridge.close();
    await endBrowser();
  };
  return { ...bridge, close };
}
