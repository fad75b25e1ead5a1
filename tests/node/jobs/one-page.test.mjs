// Jobs that enter all their rows on one page, where what an earlier row left behind could harm a later one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { ourVariables } from "../../../benches/lib.mjs";
import { click, fill, go, serve, startClerk, waitFor } from "./support.mjs";

const codes = (count) => [["Code"], ...Array.from({ length: count }, (_, nth) => [`K-${nth}`])];

test("the forms of earlier rows are not kept in memory", async (t) => {
  // Each row gets a new form, and the last is saved only once most of the others have been collected.
  const page = `<button id=add>Add</button><div id=box></div><script>
    const forms = [];
    add.onclick = () => {
      box.innerHTML = "<form><label>Code <input oninput='setTimeout(() => {}, 10)'></label><button>Save</button></form>";
      forms.push(new WeakRef(box.firstChild));
    };
    box.onsubmit = async (event) => {
      event.preventDefault();
      while (forms.length === 8 && forms.filter((form) => form.deref()).length > 3) await gc({ type: "major", execution: "async" });
      box.insertAdjacentHTML("beforeend", "<p>Saved");
    }</script>`;
  const url = await serve(t, () => page);
  const EDGE_AUTOMATION_BROWSER_ARGS = `${ourVariables().EDGE_AUTOMATION_BROWSER_ARGS} --js-flags=--expose-gc`;
  const clerk = await startClerk(t, "private", { EDGE_AUTOMATION_BROWSER_ARGS });
  const [prepare, confirm] = [[click("Add"), fill("Code")], [waitFor("Saved", { timeout_ms: 30_000 })]];
  await clerk.save({ setup: [go(url)], prepare, commit: [click("Save")], confirm });
  assert.equal((await clerk.run(codes(8))).counts.done, 8);
});

const STATUS_LINES = {
  "is emptied as the next row is typed": [`code.oninput = () => (out.textContent = "")`, `"Saved"`, 30],
  "only changes its number": ["", `"Saved as " + ++count`, 30],
  "only changes its number, after a slow answer": ["", `"Saved as " + ++count`, 1500],
};
for (const [kind, [script, words, answerMs]] of Object.entries(STATUS_LINES)) {
  test(`a status line that ${kind} is not taken for a clock`, async (t) => {
    const page = `<label>Code <input id=code></label><button id=save>Save</button><p id=out></p><script>
      let count = 0; ${script};
      save.onclick = () => fetch("/store", { method: "POST", body: "code=" + code.value })
        .then((answer) => answer.json()).then(() => (out.textContent = ${words}))</script>`;
    const url = await serve(t, ({ url }) => (url.pathname === "/store" ? delay(answerMs, { body: {} }) : page));
    const clerk = await startClerk(t);
    await clerk.save({
      setup: [go(url)],
      prepare: [fill("Code")],
      commit: [click("Save")],
      confirm: [waitFor("Saved")],
    });
    assert.equal((await clerk.run(codes(4))).statuses, "done done done done");
  });
}
