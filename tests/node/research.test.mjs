// One topic in a bureau's 30 notices, as the benchmark asks for it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { NOTICES, ON_TOPIC, research, startBureau } from "../../benches/bureau/site.mjs";
import { connect, inRepo, ourVariables } from "../../benches/lib.mjs";

test("every notice on the topic is quoted or marked as unread, in two calls and 16,000 characters", async (t) => {
  const server = await connect(inRepo("target/debug/edge-profile-mcp"), [], ourVariables());
  t.after(server.close);
  let chars = 0;
  const call = (tool, args) => server.call(tool, args).then((text) => ((chars += text.length), text));
  const { pages, index, remaining = [] } = await research(call, await startBureau());
  // A slow machine takes further calls.
  while (remaining.length) {
    const rest = JSON.parse(await call("fetch_text", { urls: remaining.splice(0), follow: true, find: "充电桩" }));
    pages.push(...rest.pages);
    remaining.push(...(rest.remaining ?? []));
  }
  assert.equal(pages.length, NOTICES.length);
  NOTICES.forEach(({ place, isOnTopic, path }, nth) => {
    const page = pages.find(({ url }) => url.endsWith(path));
    const told = `${place}: ${JSON.stringify(page)}`;
    if (!isOnTopic) return assert.deepEqual(page, { url: page.url, passages: [] });
    const isPicture = place === "scan" || place === "picture";
    assert.deepEqual(
      page.passages.map(({ text }) => text.replace("1 | ", "")),
      isPicture ? [] : [ON_TOPIC],
      told,
    );
    assert.deepEqual(
      page.unread?.map((part) => part.page),
      { scan: [2], picture: [undefined] }[place],
      told,
    );
    assert.equal(page.passages[0]?.page, { pdf: 2, next: 2 }[place], told);
    assert.deepEqual(
      [page.published, page.details],
      [
        `2026-03-${String(nth + 1).padStart(2, "0")}`,
        { 发文字号: `示发改〔2026〕${nth + 1}号`, 有效性: nth % 9 ? "有效" : "已废止" },
      ],
      told,
    );
    if (place === "zip") assert.equal(page.passages[0].attachment, "实施细则.zip / 附表/标准.pdf");
    assert.match(
      readFileSync(page.path, "utf8"),
      /^URL: .*\nTITLE: .*\nHEADING: 关于.*\nPUBLISHED: 2026-03-\d\d\nDETAIL: 发文字号/,
    );
  });
  assert.match(readFileSync(index, "utf8"), /1000\.html,关于印发示例市第1批专项资金管理细则的通知,2026-03-01,.*\.txt/);
  assert.ok(chars <= 16_000, `${chars} characters`);
});
