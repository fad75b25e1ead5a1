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
    "/done": () => `<title>Done</title><p>Sent ${[...searchParams.values()].join(" ")}`,
    "/counter": () => "<title>Counter</title><button onclick=this.textContent++>0</button>",
    "/react": () => "<title>Form</title><div id=root></div><script src=/form.js></script>",
    "/form.js": () => readFileSync(inRepo("fixtures/widgets/dist/form.js")),
    "/table": () => table(Number(searchParams.get("elements"))),
    "/article": () => readFileSync(inRepo("fixtures/article.html")),
  };
  const page = pages[pathname]?.();
  return page && pathname !== "/form.js" ? `<!doctype html><meta charset=utf-8>${page}` : page;
}
