// The pages that are timed.
import { readFileSync } from "node:fs";
import { inRepo } from "./lib.mjs";

export const FIELDS = ["Name", "Email", "Street", "City", "Phone"];

/** @param {number} elements */
const table = (elements) =>
  `<title>Table</title><table>${Array.from({ length: elements / 5 }, (_, i) => `<tr><td>Order ${i}<td><a href=#${i}>Details</a> <button>Ship</button>`).join("")}</table><p>The end`;

/** @param {string} path */
export function pageAt(path) {
  const { pathname, searchParams } = new URL(path, "http://site");
  /** @type {Record<string, () => string | Buffer>} */
  const pages = {
    "/form":
      () => `<title>Form</title><h1>Sign up</h1><form action=/done>${FIELDS.map((name) => `<p><label>${name} <input name=${name}></label>`).join("")}
      <p><label>Plan <select name=Plan><option>free<option>pro</select></label><p><label><input type=checkbox> Remember</label><p><button>Send</button></form>
      <script>for (const type of ["input", "click", "submit"]) document.forms[0].addEventListener(type, () => {})</script>`,
    "/soak": () =>
      `${pages["/form"]()}<textarea aria-label=Note>The boiler is new.</textarea><table><tr><th>Port<th>Berths<tr><td>Ningbo<td>9</table>
      <button onclick="sessionStorage.clicks = ++seen.value">Count</button><output id=seen></output><script>seen.value = sessionStorage.clicks ?? 0</script>`,
    "/done": () => `<title>Done</title><p>Sent ${[...searchParams.values()].join(" ")}`,
    "/counter": () => "<title>Counter</title><button onclick=this.textContent++>0</button>",
    "/react": () => "<title>Form</title><div id=root></div><script src=/form.js></script>",
    "/form.js": () => readFileSync(inRepo("fixtures/widgets/dist/form.js")),
    "/table": () => table(Number(searchParams.get("elements"))),
    "/listeners": () =>
      `<title>Listeners</title><input aria-label=Field><div id=list></div><p>The end</p><script>
      for (let n = 0; n < 20000; n++) list.appendChild(Object.assign(document.createElement("div"), { textContent: "Item " + n })).addEventListener("click", () => {})</script>`,
    "/frames": () =>
      `<title>Frames</title>${"<iframe src=/counter width=90 height=40></iframe>".repeat(300)}<p>The end`,
    "/rows": () =>
      `<title>Rows</title><table><thead><tr><th>Number<th>Name<th>City<th>Sum<th>Note</thead><tbody id=rows></tbody></table><button id=next>Next page</button><script>
      let page = 0;
      const draw = () => {
        rows.innerHTML = Array.from({ length: 2000 }, (_, n) => "<tr><td>" + (page * 2000 + n + 1) + "<td>螺栓 M" + n + "<td>Ningbo<td>1280.50<td>Checked on Monday").join("");
        next.disabled = page === 49;
      };
      next.onclick = () => draw(page++);
      draw()</script>`,
    "/article": () => readFileSync(inRepo("fixtures/article.html")),
  };
  const page = pages[pathname]?.();
  return page && pathname !== "/form.js" ? `<!doctype html><meta charset=utf-8>${page}` : page;
}
