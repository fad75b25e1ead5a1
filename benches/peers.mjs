// Each server under test: how it starts on the same browser, and what it calls each step.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { confinedBrowser, connect, inRepo, ourVariables, PROGRAM } from "./lib.mjs";

/** @typedef {Awaited<ReturnType<typeof connect>>} Server */
/** @typedef {[string, object]} Call */
/**
 * @typedef {object} Peer
 * @property {string} name
 * @property {(home: string) => Promise<Server>} start
 * @property {RegExp} ref finds the ref on a snapshot line
 * @property {(url: string) => Call} navigate
 * @property {Call} snapshot
 * @property {Call} screenshot
 * @property {(ref: string) => Call} click
 * @property {(ref: string, value: string) => Call} fill
 * @property {(ref: string, value: string) => Call} select
 * @property {(fields: [string, string][], choice: [string, string], submit: string) => Call[]} [inBulk] its fewest calls for a form
 * @property {Call} [close]
 */

/** @param {string} name */
const installed = (name) => inRepo(`benches/node_modules/.bin/${name}`);

/** @type {Peer} */
export const ours = {
  name: "edge-profile-mcp",
  start: (home) => connect(PROGRAM, [], { ...ourVariables(home), EDGE_AUTOMATION_BROWSER: confinedBrowser() }),
  ref: /\[((?:f\d+)?e\d+)\]/,
  navigate: (url) => ["navigate", { url }],
  snapshot: ["snapshot", {}],
  screenshot: ["screenshot", {}],
  click: (ref) => ["click", { ref }],
  fill: (ref, value) => ["fill", { ref, value }],
  select: (ref, value) => ["select", { ref, value }],
  inBulk(fields, choice, submit) {
    const calls = [...fields.map((field) => ours.fill(...field)), ours.select(...choice), ours.click(submit)];
    return [["batch", { steps: calls.map(([action, args]) => ({ action, ...args })) }]];
  },
};

/** @type {Peer} */
export const playwright = {
  name: "@playwright/mcp",
  start: (home) =>
    connect(
      installed("playwright-mcp"),
      ["--headless", "--executable-path", confinedBrowser(), "--user-data-dir", join(home, "profile")],
      { HOME: home },
    ),
  ref: /\[ref=(\w+)\]/,
  navigate: (url) => ["browser_navigate", { url }],
  snapshot: ["browser_snapshot", {}],
  screenshot: ["browser_take_screenshot", {}],
  click: (target) => ["browser_click", { target }],
  fill: (target, text) => ["browser_type", { target, text }],
  select: (target, value) => ["browser_select_option", { target, values: [value] }],
  inBulk(fields, choice, submit) {
    const field =
      (/** @type {string} */ type) =>
      (/** @type {string[]} */ [target, value]) => ({ name: target, type, target, value });
    return [
      ["browser_fill_form", { fields: [...fields.map(field("textbox")), field("combobox")(choice)] }],
      playwright.click(submit),
    ];
  },
};

/** @type {Peer} */
const devtools = {
  name: "chrome-devtools-mcp",
  start: (home) =>
    connect(
      installed("chrome-devtools-mcp"),
      [
        "--headless",
        "--executablePath",
        confinedBrowser(),
        "--userDataDir",
        join(home, "profile"),
        "--viewport",
        "1280x720",
        "--no-usageStatistics",
        "--no-performanceCrux",
        "--no-pageIdRouting",
      ],
      { HOME: home, CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1", CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
    ),
  ref: /uid=(\w+)/,
  navigate: (url) => ["navigate_page", { url }],
  snapshot: ["take_snapshot", {}],
  screenshot: ["take_screenshot", {}],
  click: (uid) => ["click", { uid }],
  fill: (uid, value) => ["fill", { uid, value }],
  select: (uid, value) => ["fill", { uid, value }],
  inBulk: (fields, choice, submit) => [
    ["fill_form", { elements: [...fields, choice].map(([uid, value]) => ({ uid, value })) }],
    devtools.click(submit),
  ],
};

/** @type {(...flags: string[]) => Peer} */
export const agentBrowserWith = (...flags) => ({
  name: "agent-browser",
  start(home) {
    // Its own binary, without the Node launcher in front.
    const program = inRepo(`benches/node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
    chmodSync(program, 0o755);
    return connect(program, ["mcp", ...flags], {
      HOME: home,
      AGENT_BROWSER_EXECUTABLE_PATH: confinedBrowser(),
      AGENT_BROWSER_IDLE_TIMEOUT_MS: "60000",
    });
  },
  ref: /ref=(e\d+)/,
  navigate: (url) => ["agent_browser_open", { url }],
  snapshot: ["agent_browser_snapshot", { interactive: false }],
  screenshot: ["agent_browser_screenshot", {}],
  click: (ref) => ["agent_browser_click", { selector: `@${ref}` }],
  fill: (ref, text) => ["agent_browser_fill", { selector: `@${ref}`, text }],
  select: (ref, value) => ["agent_browser_select", { selector: `@${ref}`, values: [value] }],
  close: ["agent_browser_close", {}],
});

export const PEERS = [ours, playwright, devtools, agentBrowserWith()];
