// Compares the size of whole snapshots with Playwright's on saved pages, and what ours leaves out.
// node benches/sizes.mjs SET_DIR...   Every fifth *.html.gz page of each set is taken.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { median, scratch, serve } from "./lib.mjs";
import { ours, playwright } from "./peers.mjs";

const files = process.argv.slice(2).flatMap((set) =>
  readdirSync(set)
    .filter((name, i) => name.endsWith(".html.gz") && i % 5 === 0)
    .map((name) => join(set, name)),
);
const site = await serve((path) =>
  /^\/page\/\d+$/.test(path) ? gunzipSync(readFileSync(files[Number(path.slice(6))])) : undefined,
);
const [own, theirs] = [await ours.start(scratch()), await playwright.start(scratch())];
await own.call("start", { max_snapshot_chars: 200_000 });

/** @returns {Promise<string>} */
async function ourSnapshot(offset = 0) {
  const page = JSON.parse(await own.call("snapshot", { offset }));
  return page.truncated ? page.text + (await ourSnapshot(page.next_offset)) : page.text;
}

/** @param {string} snapshot */
const controls = (snapshot) =>
  snapshot.match(/^ *- '?(link|button|textbox|searchbox|checkbox|radio|combobox|file)\b.*\[(ref=)?\w*e\d+\]/gm)
    ?.length ?? 0;
/** The words of Playwright's names and texts, without its roles, states and addresses. @param {string} snapshot */
const theirWords = (snapshot) =>
  snapshot
    .replace(/^ *- \/\w+:.*|^ *- '?\w+|\[[\w=-]+\]/gm, " ")
    .match(/\p{Script=Han}{2}|[^\P{L}\p{Script=Han}]{4,}/gu) ?? [];

const total = { pages: 0, ours: 0, theirs: 0, ourControls: 0, theirControls: 0, words: 0, lostWords: 0 };
const shares = [];
for (const [number, file] of files.entries()) {
  try {
    const url = `${site}/page/${number}`;
    await Promise.all([own.call(...ours.navigate(url)), theirs.call(...playwright.navigate(url))]);
    await own.call("wait", { load: true });
    const [a, b] = [
      await ourSnapshot(),
      /```yaml\n([^]*)```/.exec(await theirs.call(...playwright.snapshot))?.[1] ?? "",
    ];
    const words = theirWords(b);
    const lost = words.filter((word) => !a.includes(word));
    if (process.env.VERBOSE)
      console.error(file, a.length, b.length, controls(a), controls(b), lost.length, lost.slice(0, 12).join(" "));
    const figures = {
      pages: 1,
      ours: a.length,
      theirs: b.length,
      ourControls: controls(a),
      theirControls: controls(b),
      words: words.length,
      lostWords: lost.length,
    };
    for (const key of /** @type {(keyof typeof total)[]} */ (Object.keys(total))) total[key] += figures[key];
    shares.push(a.length / b.length);
  } catch (error) {
    console.error(`skipped ${file}: ${String(error).slice(0, 150)}`);
  }
}
console.log({ ...total, share: total.ours / total.theirs, medianShare: median(shares) });
await Promise.all([own.close(), theirs.close()]);
