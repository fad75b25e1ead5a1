// The pages that are timed.
import { readFileSync } from "node:fs";
import { inRepo } from "./lib.mjs";

export const FIELDS = ["Name", "Email", "Street", "City", "Phone"];

/** @param {number} elements */
const table = (elements) =>
  `<title>Table</title><table>${Array.from({ length: elements / 5 }, (_, i) => `<tr><td>Order ${i}<td><a href=#${i}>Details</a> <button>Ship</button>`).join("")}</table><p>The end`;

/** A desk with one control of each kind, above cards of ten elements each. @param {number} elements */
function board(elements) {
  const card = (/** @type {unknown} */ _, /** @type {number} */ nth) =>
    `<article><header><h3>Berth ${nth}</h3><span class=tag>Zone ${nth % 7}</span></header><p>Ship <b>${9000 + nth}</b> is due at noon.</p>
    <footer><a href=#${nth}>Manifest</a> <button>Hold</button> <i class=dot></i></footer></article>`;
  return `<title>Board</title><style>main { display: flex; flex-wrap: wrap } article { width: 280px; border: 1px solid }</style>
    <p><label>Vessel <input></label> <label>Remarks <textarea>Crane 0</textarea></label> <label>Quay <select><option>Quay 0<option>Quay 1</select></label>
    <label><input type=checkbox> Pilot</label> <label>Papers <input type=file></label> <label>Draught <input type=range></label>
    <p><button id=count onclick=tally.value++ onmouseenter=tally.value++>Count</button> <output id=tally>0</output> <a href=/board?elements=0 download=board.html>Export</a>
    <p><span id=crate draggable=true>Crate</span> <span id=hold ondragover="return false" ondrop=tally.value++>Cargo hold</span>
    <table><tr><th>Port<th>Berths<tr><td>Ningbo<td>9<tr><td>Bergen<td>4</table><main>${Array.from({ length: elements / 10 }, card).join("")}</main><p>The end`;
}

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
    "/board": () => board(Number(searchParams.get("elements"))),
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
