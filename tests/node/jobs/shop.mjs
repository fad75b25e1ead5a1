// An application of orders, with lines, a second state, a list and a sign-in. It keeps all that it is sent.
import { click, fill, go, serve, waitFor } from "./support.mjs";

const escaped = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** Four ways to offer a document's lines. Each has a button Add line, and gives what it holds to `lines()`. */
export const LAYOUTS = {
  table: `<table><thead><tr><th>Item<th>Quantity<tbody id=body></table><script>
    const add = () => body.insertAdjacentHTML("beforeend", "<tr><td><input><td><input>");
    const lines = () => [...body.rows].map((row) => [...row.querySelectorAll("input")].map((field) => field.value)); add()</script>`,
  groups: `<div id=body></div><script>
    const add = () => body.insertAdjacentHTML("beforeend", "<fieldset><label>Item <input></label><label>Quantity <input></label></fieldset>");
    const lines = () => [...body.children].map((row) => [...row.querySelectorAll("input")].map((field) => field.value)); add()</script>`,
  grid: `<style>td{border:1px solid;width:120px;height:24px}</style><table role=grid><thead><tr><th>Item<th>Quantity<tbody id=body></table><script>
    const add = () => body.insertAdjacentHTML("beforeend", "<tr><td></td><td></td>");
    body.onclick = ({ target }) => {
      if (target.localName !== "td" || target.firstElementChild) return;
      const field = Object.assign(document.createElement("input"), { value: target.textContent, onblur: () => field.replaceWith(field.value) });
      field.onkeydown = (event) => event.key === "Enter" && field.blur();
      target.replaceChildren(field), field.focus();
    };
    const lines = () => [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent)); add()</script>`,
  dialog: `<ul id=body></ul><dialog id=box><label>Item <input id=item></label><label>Quantity <input id=count></label><button id=ok>OK</button></dialog><script>
    const kept = [], lines = () => kept, add = () => ((item.value = count.value = ""), box.showModal());
    ok.onclick = () => (kept.push([item.value, count.value]), body.append(item.value + " " + count.value + " "), box.close())</script>`,
};

const form = (layout, order = {}) => `<p><label>Order <input id=code value="${escaped(order.code ?? "")}"></label>
  <p><label>Customer <input id=customer value="${escaped(order.customer ?? "")}"></label>
  <p>${["Urgent", "Gift"].map((tag) => `<label><input type=checkbox value=${tag}> ${tag}</label>`).join("")}</p>${LAYOUTS[layout]}
  <p><button onclick=add()>Add line</button> <button id=save>Save</button><p id=out></p><script>
  save.onclick = async () => {
    const tags = [...document.querySelectorAll(":checked")].map((box) => box.value);
    const all = lines().filter(([item]) => item).map(([item, quantity]) => ({ item, quantity }));
    const answer = await fetch("${order.code ? "/update" : "/create"}", { method: "POST", body: JSON.stringify({ code: code.value, customer: customer.value, tags, lines: all }) });
    out.innerHTML = answer.ok ? "Saved as <b id=number>" + (await answer.json()).number + "</b>" : "<p class=errors>It was refused";
  }</script>`;

export async function startShop(t, layout = "table") {
  const shop = { orders: [], updates: 0, posts: [], signIns: [], onRequest: () => {} };
  const numbered = (url) => shop.orders[Number(url.searchParams.get("n").slice(1)) - 1];
  const rowOf = (order) =>
    `<tr><td>${escaped(order.code)}<td>${escaped(order.customer)}<td>N${shop.orders.indexOf(order) + 1}<td>${order.state ?? "Draft"}<td><a href="/edit?n=N${shop.orders.indexOf(order) + 1}">Edit</a>`;
  const routes = {
    "/new": () => form(layout),
    "/edit": ({ url }) => form(layout, numbered(url)),
    "/create": ({ body }) => ({ body: { number: `N${shop.orders.push(JSON.parse(body))}` } }),
    "/update": ({ body }) => {
      const { code, customer } = JSON.parse(body);
      shop.orders.find((order) => order.code === code).customer = customer;
      return { body: { number: ++shop.updates } };
    },
    "/list": ({ url }) => {
      const found = shop.orders.filter(({ code }) => code.includes(url.searchParams.get("q")));
      return found.length
        ? `<table><tr><th>Order<th>Customer<th>Number<th>State<th>${found.map(rowOf).join("")}</table>`
        : "<p>Nothing matches.";
    },
    "/order": ({ url }) =>
      `<form method=post action="/post${url.search}"><input type=hidden name=go value=1><button>Post</button></form>`,
    "/post": ({ url }) => {
      if (numbered(url).customer === "On hold") return "<p class=errors>The customer is on hold";
      shop.posts.push(numbered(url).code);
      numbered(url).state = "Posted";
      return "It is posted";
    },
  };
  shop.url = await serve(
    t,
    async (request) => (await shop.onRequest(request)) ?? routes[request.url.pathname]?.(request),
  );
  const lookup = (row) => ({ steps: [go(`${shop.url}/list?q={{Order}}`)], row });
  const nth = layout === "dialog" ? {} : { nth: "{{#}}" };
  const line = [fill("Item", nth), fill("Quantity", nth)];
  shop.lines = {
    for_each: "line",
    ...(layout === "dialog"
      ? { steps: [click("Add line"), ...line, click("OK")] }
      : { between: [click("Add line")], steps: line }),
  };
  shop.job = (...steps) => ({
    key: ["Order"],
    prepare: [go(`${shop.url}/new`), fill("Order"), fill("Customer"), ...steps],
    commit: [click("Save")],
    confirm: [waitFor("Saved as"), { action: "text", css: "#number", keep: "Number" }],
    rejected: { css: ".errors" },
  });
  shop.lookup = lookup(["{{Order}}", "{{Customer}}"]);
  shop.posting = {
    name: "post",
    prepare: [go(`${shop.url}/order?n={{Number}}`)],
    commit: [click("Post")],
    confirm: [waitFor("It is posted")],
    rejected: { css: ".errors" },
    lookup: lookup(["{{Order}}", "Posted"]),
  };
  shop.codes = () => shop.orders.map(({ code }) => code);
  return shop;
}
