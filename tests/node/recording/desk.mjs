// A small application for a person to show a job in, and the rows that they have.
import { serve } from "../jobs/support.mjs";

export const ROWS = [
  { Code: "K-101", Name: "Nordlys AS", Since: "2026-03-19", City: "Bergen", Active: "yes" },
  { Code: "K-102", Name: "北京办事处", Since: "2026-03-24", City: "Kiel", Active: "no" },
  { Code: "K-103", Name: "O'Neil & Sons", Since: "2026-03-13", City: "Lund", Active: "yes" },
];

export const FIELDS = `
  <p><label>Code <input name=Code id=code></label>
  <p><label>Name <input name=Name id=name required></label>
  <p><label>Since <input name=Since id=since readonly></label></p>
  <div id=calendar><div>March 2026</div><div id=days>
    ${Array.from({ length: 31 }, (_, at) => `<button type=button id=day${at + 1}>${at + 1}</button>`).join("")}
  </div></div>
  <p><label>City <select name=City id=city><option><option>Bergen<option>Kiel<option>Lund</select></label>
  <p><label><input type=checkbox name=Active id=active value=yes> Active</label>`;

export const form = (fields = FIELDS) =>
  `<form>${fields}<p><button type=button id=help>Help</button> <button id=save>Save</button></form><p id=said role=status></p>`;

const STYLE = `body { font: 15px sans-serif; margin: 24px }
  #calendar { position: absolute; visibility: hidden; background: white; border: 1px solid } #calendar.open { visibility: visible }
  #days { display: grid; grid-template-columns: repeat(7, 34px) }
  .menu ul { visibility: hidden; position: absolute; margin: 0; background: white } .menu:hover ul { visibility: visible }`;

const SCRIPT = `
  const $ = (id) => document.getElementById(id);
  $("since")?.addEventListener("focus", () => $("calendar").classList.add("open"));
  $("days")?.addEventListener("click", ({ target }) => {
    $("since").value = "03/" + target.textContent.padStart(2, "0") + "/2026";
    $("calendar").classList.remove("open");
  });
  $("save")?.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const answer = await (await fetch("/store", { method: "POST", body: new URLSearchParams(new FormData(event.target)) })).json();
    $("said").textContent = answer.message ?? "";
    fetch("/told");
  });`;

/** How the application holds a row of `ROWS`. */
export const asStored = ({ Since, Active, ...row }) => ({
  ...row,
  ...(Since && { Since: Since.replace(/(\d+)-(\d+)-(\d+)/, "$2/$3/$1") }),
  ...(Active === "yes" && { Active }),
});

/** `pages` gives each path's markup, or a function of the request. Its policy allows nothing that is written inline. */
export async function startDesk(t, pages = { "/new": form() }, script = "") {
  const desk = { stored: [], tell: (record) => `Customer ${record.Code} was added.`, onRequest() {} };
  const asset = (type, body) => ({ body, headers: { "content-type": `text/${type}` } });
  desk.url = await serve(t, async (request) => {
    const { pathname } = request.url;
    desk.onRequest(request);
    if (pathname === "/app.css") return asset("css", STYLE);
    if (pathname === "/app.js") return asset("javascript", SCRIPT + script);
    if (pathname === "/store") {
      desk.stored.push(Object.fromEntries(new URLSearchParams(request.body)));
      return { body: { message: desk.tell(desk.stored.at(-1)) } };
    }
    const page = typeof pages[pathname] === "function" ? await pages[pathname](request) : pages[pathname];
    if (typeof page !== "string") return page ?? { status: 204 };
    return {
      body: `<!doctype html><title>Customers</title><link rel=stylesheet href=/app.css><h1>Customers</h1>${page}<script src=/app.js></script>`,
      headers: { "content-security-policy": "default-src 'self'; require-trusted-types-for 'script'" },
    };
  });
  return desk;
}
