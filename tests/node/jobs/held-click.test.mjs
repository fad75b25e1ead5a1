// A batch sends a form at once, and its request stands in for the wait for a poller.
// POSTING_SEEDS=16-30 tries other pages.
import assert from "node:assert/strict";
import { test } from "node:test";
import { click, fill, startAgent } from "../../apps/agent.mjs";
import { chance, seeds, serve } from "./support.mjs";

const POST = `fetch("/store", { method: "POST", body: new URLSearchParams(data) }).catch(() => {})`;
/** What a page does as its form is sent, and what its server then has of the text. */
const SENDERS = {
  "by the browser": ["", (text) => text],
  "by the browser, with the text hidden": [`form.Title.value = ""`, () => ""],
  "from its fields": [`event.preventDefault(); data = new FormData(form); ${POST}`, (text) => text],
  "from what a poller has copied": [`event.preventDefault(); ${POST}`, (text) => text],
  "in another form": [`event.preventDefault(); data = { Code: "1", Title: btoa(form.Title.value) }; ${POST}`, btoa],
};

function pageFor(onSubmit, random) {
  const button = random.pick(["<button>Save</button>", "<input type=submit value=Save>"]);
  const outside = `<button type=button onclick="form.requestSubmit()">Save</button>`;
  return `<form id=form method=post action=/store><label>Code <input name=Code></label>
    <label>Title <input name=Title value="${random.pick(["", "Draft"])}"></label>${random.odds(0.8) ? button : outside}</form>
    <script>let data;
      const copy = () => (data = Object.fromEntries(new FormData(form)));
      copy(); setInterval(copy, ${20 + random.below(60)});
      form.onsubmit = (event) => { ${onSubmit} };</script>`;
}

for (const mode of ["private", "bridge"])
  test(`${mode}: a form that is sent at once never stores the text from before`, async (t) => {
    const [agent, kinds] = [await startAgent(mode), Object.entries(SENDERS)];
    t.after(agent.close);
    let [page, stored] = ["", []];
    const url = await serve(t, ({ url, body }) =>
      url.pathname === "/store" ? (stored.push(new URLSearchParams(body).get("Title")), "Saved") : page,
    );
    for (const seed of seeds("POSTING_SEEDS", 15)) {
      const [[kind, [onSubmit, asStored]], text] = [kinds[seed % kinds.length], `Order ${seed}`];
      [page, stored] = [pageFor(onSubmit, chance(seed)), []];
      await agent.call(mode === "bridge" ? "tab_new" : "new_tab", { url });
      const failure = await agent.batch(fill("Code", "1"), fill("Title", text), click("Save")).then(() => null, String);
      if (failure) {
        assert.match(`${kind}: ${failure}`, /poller.*request was stopped before it left/s);
        assert.deepEqual(stored, [], `seed ${seed}`);
        await agent.call("navigate", { url });
        await agent.batch(fill("Title", text), click("Save"));
      }
      await agent.call("wait", { idle: true });
      assert.deepEqual(stored, [asStored(text)], `seed ${seed}, ${kind}`);
    }
  });
