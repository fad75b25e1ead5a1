// One topic in a bureau's 30 notices: what it costs us and the peers, and how many of the 17 notices on it are found.
import { readFileSync } from "node:fs";
import { NOTICES, research, startBureau, TOPIC } from "./bureau/site.mjs";
import { median, scratch, timed } from "./lib.mjs";
import { agentBrowserWith, ours, playwright } from "./peers.mjs";
import { startCounting } from "./routes/agent.mjs";

const list = await startBureau();
const RUNS = 3;

/** The peers' best route: one script that fetches every page side by side, and names the files that it cannot read. */
const SCRIPT = `async () => {
  const load = async (url) => new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
  const next = (page) => [...page.links].find((a) => a.textContent == "下一页")?.getAttribute("href");
  const lists = [document, await load(next(document))];
  const urls = lists.flatMap((page) => [...page.querySelectorAll("li a[title]")].map((a) => a.getAttribute("href")));
  return JSON.stringify(await Promise.all(urls.map(async (url) => {
    const first = await load(url), pages = next(first) ? [first, await load(next(first))] : [first];
    const passages = pages.flatMap((page) => [...page.querySelectorAll("p,td")].map((el) => el.textContent)).filter((text) => text.includes("${TOPIC}"));
    const files = [...first.querySelectorAll(".w a:not([href$=html]),iframe,img")].map((el) => el.getAttribute("href") ?? el.getAttribute("src"));
    return { url, hit: passages.length > 0, passages, card: passages.length ? first.querySelector("table").textContent + first.querySelector("h1").textContent : undefined, files };
  })));
}`;
const hitsIn = (/** @type {string} */ text) => text.match(/hit\\*":true/g)?.length ?? 0;

/** @typedef {import("./routes/agent.mjs").Agent} Agent */
/** @type {[import("./peers.mjs").Peer, string, (agent: Agent) => Promise<number>][]} */
const routes = [
  [
    ours,
    "",
    async (agent) =>
      (await research(agent.call, list)).pages.filter((/** @type {any} */ page) => page.passages?.length).length,
  ],
  [
    playwright,
    "browser_",
    async (agent) => (
      await agent.call("navigate", { url: list }),
      hitsIn(await agent.call("evaluate", { function: SCRIPT }))
    ),
  ],
  [
    agentBrowserWith("--tools", "all"),
    "agent_browser_",
    async (agent) =>
      hitsIn(
        await agent.call("batch", {
          commands: [
            ["open", list],
            ["eval", `(${SCRIPT})()`],
          ],
        }),
      ),
  ],
];

console.log(
  `| | Calls | Characters | Seconds | Found, of ${NOTICES.filter((notice) => notice.isOnTopic).length} |\n|---|---|---|---|---|`,
);
for (const [peer, prefix, route] of routes) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    const agent = await startCounting(peer, prefix);
    await agent.open(new URL(list).port + "/tzgg/index_1.html");
    let found = (agent.calls = agent.chars = 0);
    const ms = await timed(async () => (found = await route(agent)));
    runs.push({ calls: agent.calls, chars: agent.chars, ms, found });
    await agent.close();
  }
  const { calls, chars, found } = runs[0];
  console.log(
    `| ${peer.name} | ${calls} | ${chars} | ${(median(runs.map((run) => run.ms)) / 1000).toFixed(1)} | ${found} |`,
  );
}

const server = await ours.start(scratch());
const urls = Array.from({ length: 50 }, (_, nth) => new URL(`${NOTICES[nth % NOTICES.length].path}#${nth}`, list).href);
await server.call("fetch_text", { urls, follow: true });
console.log(
  `\nThe server's peak with 50 addresses: ${/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]} kB`,
);
await server.close();
