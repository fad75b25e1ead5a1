// A bureau's two list pages and 30 notices. 17 are on one topic, which stands in a different place in each.
import { createServer } from "node:http";
import { docx, ofd, pdf, rtf, xlsx, zip } from "./files.mjs";

export const TOPIC = "充电桩";
/** A printed line ends inside the topic's word. */
export const ON_TOPIC = "为加快本市公共交通基础设施建设，对新建并投入运营的直流充电桩按每千瓦三百元给予补贴。";
const OFF_TOPIC = "为改善本市老旧小区居住条件，对加装电梯的单元按每部二十万元给予一次性补助。";
const CLAUSE =
  "申报单位应当对材料的真实性负责，弄虚作假的，一经查实取消申报资格，追回已拨付资金。有关部门应当及时公开办事指南。";
const PER_LIST = 15;

/** @type {Record<string, (text: string) => Buffer>} */
const FILES = {
  pdf: (text) => pdf([CLAUSE, text]),
  docx,
  xlsx,
  doc: rtf,
  ofd,
  zip: (text) => zip({ "细则.docx": docx(CLAUSE), "附表/标准.pdf": pdf([text]) }),
};
/** Where a notice says what it is about. A scan and a picture say it in no text. */
const ON = [...Array(5).fill("body"), "table", "next", "frame", ...Object.keys(FILES), "guarded", "scan", "picture"];
const OFF = [...Array(6).fill("body"), "next", ...Object.keys(FILES)];
/** @type {{place: string, isOnTopic: boolean}[]} */
const IN_ORDER = [
  ...ON.map((place) => ({ place, isOnTopic: true })),
  ...OFF.map((place) => ({ place, isOnTopic: false })),
];
export const NOTICES = IN_ORDER.map((_, nth) => ({
  ...IN_ORDER[(nth * 7) % IN_ORDER.length],
  path: `/tzgg/2026/${1000 + nth}.html`,
}));

const titleOf = (/** @type {number} */ nth) => `关于印发示例市第${nth + 1}批专项资金管理细则的通知`;
const dateOf = (/** @type {number} */ nth) => `2026-03-${String(nth + 1).padStart(2, "0")}`;
/** @param {number} count @param {(nth: number) => string} item */
const times = (count, item) => Array.from({ length: count }, (_, nth) => item(nth)).join("");
/** @param {string} main */
const framed = (main) =>
  `<!doctype html><meta charset=utf-8><title>示例市发展和改革委员会</title><div class=top>${times(8, (nth) => `<a href=/col/${nth}>栏目${nth}</a> `)}</div>` +
  `<ul hidden>${times(200, (nth) => `<li><a href=/sub/${nth}>子栏目${nth}</a>`)}</ul><div class=w>${main}</div><div class=bottom><a href=/map>网站地图</a></div>`;

/** @param {number} page */
function list(page) {
  const item = (/** @type {number} */ nth) =>
    `<li><a href=${NOTICES[nth].path} title=${titleOf(nth)}>${titleOf(nth).slice(0, 16)}...</a> ${dateOf(nth)}`;
  return framed(
    `<ul>${times(PER_LIST, (nth) => item(page * PER_LIST + nth))}</ul><div>${page ? "<a href=index.html>上一页</a>" : "<a href=index_1.html>下一页</a>"}</div>`,
  );
}

/** @type {Map<string, string | Buffer>} */
const pages = new Map([
  ["/tzgg/index.html", list(0)],
  ["/tzgg/index_1.html", list(1)],
]);
NOTICES.forEach(({ place, isOnTopic, path }, nth) => {
  const [subject, stem] = [isOnTopic ? ON_TOPIC : OFF_TOPIC, path.replace(".html", "")];
  const clauses = times(20, (clause) => `<p>第${clause + 1}条 ${CLAUSE}</p>`);
  /** @param {string} ending @param {string | Buffer} contents */
  const beside = (ending, contents) => (pages.set(stem + ending, contents), stem + ending);
  /** @param {string} ending @param {Buffer} file */
  const attached = (ending, file) =>
    `${clauses}</div><div>附件下载：<a href=${beside(ending, file)}>实施细则${ending}</a>`;
  /** @type {Record<string, () => string>} */
  const bodies = {
    body: () => `${clauses}<p>${subject}</p>`,
    table: () => `${clauses}<table><tr><th>序号<th>内容<tr><td>1<td>${subject}</table>`,
    next: () => `${clauses}<a href=${beside("_2.html", framed(`<div>${clauses}<p>${subject}</p></div>`))}>下一页</a>`,
    frame: () => `<iframe src=${beside(".pdf", pdf([subject]))} width=900 height=900></iframe>`,
    guarded: () => attached(".guarded.pdf", pdf([subject])),
    scan: () => attached(".pdf", pdf([CLAUSE, null, CLAUSE])),
    picture: () => `<img src=${beside(".svg", '<svg xmlns="http://www.w3.org/2000/svg" width="800" height="1100"/>')}>`,
  };
  const card = `<table><tr><td>发文字号<td>示发改〔2026〕${nth + 1}号<td>有效性<td>${nth % 9 ? "有效" : "已废止"}</table>`;
  const body = bodies[place]?.() ?? attached(`.${place}`, FILES[place](subject));
  pages.set(path, framed(`${card}<h1>${titleOf(nth)}</h1><div>发布时间：${dateOf(nth)}</div><div>${body}</div>`));
});

/** @type {Record<string, string>} */
const TYPES = {
  html: "text/html",
  pdf: "application/pdf",
  svg: "image/svg+xml",
  doc: "application/msword",
  zip: "application/zip",
};

/** @returns {Promise<string>} the address of the first list page */
export async function startBureau() {
  const server = createServer(({ url = "", headers }, response) => {
    const isRefused = url.includes(".guarded.") && !headers.referer?.endsWith(url.replace(".guarded.pdf", ".html"));
    const body = isRefused ? undefined : pages.get(url);
    const type = body ? (TYPES[url.split(".").at(-1) ?? ""] ?? "application/octet-stream") : "text/html";
    response.writeHead(isRefused ? 403 : body ? 200 : 404, { "content-type": type }).end(body ?? "No");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(0)).unref());
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/tzgg/index.html`;
}

/** The task, in our tools. @param {(tool: string, args: object) => Promise<string>} call @param {string} url */
export async function research(call, url) {
  const { links } = JSON.parse(await call("fetch_links", { url, main: true, pages: 2 }));
  const urls = links.map((/** @type {{href: string}} */ link) => link.href);
  return JSON.parse(await call("fetch_text", { urls, follow: true, find: TOPIC }));
}
