// What the request log costs a page's load: the browser keeps the bodies of its requests for `network`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  confinedBrowser,
  connect,
  inRepo,
  median,
  ourVariables,
  PROGRAM,
  scratch,
  serve,
  think,
  timed,
} from "./lib.mjs";

const [LOADS, SCRIPTS] = [61, 100];
const code = `/* ${"x".repeat(20_000)} */`;
const site = await serve((path) =>
  path.endsWith(".js")
    ? code
    : Array.from({ length: SCRIPTS }, (_, nth) => `<script src="${path}/${nth}.js"></script>`).join(""),
);

/** Both servers talk to their browsers through the same relay. @param {boolean} keepsBodies */
function start(keepsBodies) {
  const relay = join(scratch(), "chromium");
  const command = `'${process.execPath}' '${inRepo("benches/relay.mjs")}' ${keepsBodies} '${confinedBrowser()}'`;
  writeFileSync(relay, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  return connect(PROGRAM, [], { ...ourVariables(), EDGE_AUTOMATION_BROWSER: relay });
}

const servers = [await start(true), await start(false)];
/** @type {number[][]} */
const times = [[], []];
for (let load = 0; load < LOADS; load++)
  for (const [nth, server] of servers.entries()) {
    await think();
    times[nth].push(
      await timed(() =>
        server.call("navigate", { url: `${site}/${load}` }).then(() => server.call("wait", { load: true })),
      ),
    );
  }
const [kept, unkept] = times.map(median);
console.log(
  `${SCRIPTS} scripts load in ${kept.toFixed(0)} ms, and in ${unkept.toFixed(0)} with no bodies kept: ${(100 * (kept / unkept - 1)).toFixed(1)}%`,
);
await Promise.all(servers.map((server) => server.close()));
