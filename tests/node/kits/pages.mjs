// Seeded forms, dialogs and tables, served as a kit's real components draw them.
import { readdirSync, readFileSync } from "node:fs";
import { inRepo } from "../../../benches/lib.mjs";
import { chance, serve } from "../jobs/support.mjs";

const FILES = readdirSync(inRepo("fixtures/kits/kits"));
const ALL_KITS = FILES.map((file) => file.split(".")[0]);
export const KITS = process.env.KITS?.split(",") ?? ALL_KITS;

const COUNTRIES =
  `Austria,Australia,Brazil,Chile,China,Denmark,Egypt,France,Germany,Guinea,Guinea-Bissau,India,Japan,Kenya,Mexico,Niger,
Nigeria,Norway,Papua New Guinea,Peru,South Sudan,Spain,Sudan,Sweden,Türkiye,United Kingdom,United States,中国香港`.split(
    /,\n?/,
  );
const LISTS = {
  select: [
    ["Retail", "Wholesale", "Wholesale Plus", "Education"],
    ["华东", "华南", "华北", "西南"],
    ["30 days", "60 days", "On delivery"],
  ],
  search: [COUNTRIES],
  tree: [["Europe > Norway > Bergen", "Europe > Norway > Oslo", "Europe > Sweden > Lund", "亚洲 > 中国 > 杭州"]],
  multi: [
    ["Hardware", "Software", "Support", "Support Plus", "Training"],
    ["红色", "绿色", "蓝色", "黑色"],
  ],
  radio: [
    ["Email", "Phone", "Post"],
    ["普通", "加急", "特急"],
  ],
};
const LABELS = {
  text: ["Company", "Contact person", "客户名称", "Street"],
  area: ["Remarks", "备注"],
  number: ["Credit limit", "数量"],
  select: ["Segment", "所属区域", "Terms"],
  search: ["Country", "Ship to"],
  multi: ["Products", "标签"],
  date: ["Customer since", "交货日期"],
  check: ["Newsletter", "已核对"],
  switch: ["Active", "允许赊销"],
  tree: ["Office"],
  radio: ["Contact by", "优先级"],
};
const WORDS = ["Nordlys AS", "O'Neil & Sons", "北京办事处", "Müller GmbH", "Harbour 7"];
const twoDigits = (number) => String(number).padStart(2, "0");
const shuffled = (random, items) =>
  items
    .map((item) => [random.next(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);

export function valueFor(random, { kind, options }) {
  const day = () => `${2025 + random.below(4)}-${twoDigits(1 + random.below(12))}-${twoDigits(1 + random.below(28))}`;
  if (kind === "text") return `${random.pick(WORDS)} ${random.below(900)}`;
  if (kind === "area") return `${random.pick(WORDS)}\nGate ${random.below(900)}`;
  if (kind === "number")
    return random.pick([2 + random.below(90), 1000 + random.below(9000), random.below(500) + 0.25]);
  if (kind === "date") return day();
  if (kind === "multi") return shuffled(random, options).slice(0, 1 + random.below(3));
  return options ? random.pick(options) : random.odds(0.6);
}

/** Not every kit has a tree in a drop-down. */
export function planFor(kit, seed) {
  const source = readFileSync(inRepo(`fixtures/kits/kits/${FILES.find((file) => file.startsWith(`${kit}.`))}`), "utf8");
  const kinds = Object.keys(LABELS).filter((kind) => kind !== "tree" || source.includes("tree:"));
  const random = chance(seed);
  const layout = ["form", "dialog", "table"][seed % 3];
  const fieldOf = (kind, at) => {
    const field = {
      key: `f${at}`,
      kind,
      label: random.pick(LABELS[kind]),
      options: LISTS[kind] && random.pick(LISTS[kind]),
    };
    const blank = { text: "", area: "", multi: [], check: false, switch: false }[kind] ?? null;
    const initial = random.odds(layout === "table" ? 0.9 : 0.25) ? valueFor(random, field) : blank;
    return {
      ...field,
      initial,
      wanted: valueFor(random, field),
      isVariant: random.odds(0.5),
      isRequired: kind === "text" && random.odds(0.5),
    };
  };
  const fields = shuffled(random, kinds)
    .slice(0, 7 + random.below(4))
    .map(fieldOf);
  const rowOf = (_, at) => ({
    Name: `Firm ${at + 1}`,
    City: random.pick(["Oslo", "上海", "Lund"]),
    Amount: random.below(5000),
  });
  return { layout, fields, rows: Array.from({ length: 21 + random.below(30) }, rowOf) };
}

/** What a model would send, knowing the field's label alone. */
export function stepFor({ kind, label: target }, value) {
  if (["check", "switch"].includes(kind)) return { action: "check", target, checked: value };
  if (kind === "radio") return { action: "check", target: value };
  return kind in LISTS ? { action: "select", target, option: value } : { action: "fill", target, value: String(value) };
}

export const isSame = (one, other) =>
  JSON.stringify([one].flat().toSorted()) === JSON.stringify([other].flat().toSorted());

export async function serveKits(t) {
  const stored = [];
  const page = (
    kit,
    seed,
  ) => `<!doctype html><html lang=en><meta charset=utf-8><title>Records</title><link rel=stylesheet href=/${kit}.css>
    <style>body { font: 14px sans-serif; margin: 16px } .fields { width: 540px } .fields > div { margin: 12px 0 }</style>
    <h1>Records</h1><p id=status role=status></p><div id=app></div>
    <script>plan = ${JSON.stringify(planFor(kit, seed))}</script><script type=module src=/${kit}.js></script>`;
  const url = await serve(t, ({ url, body }) => {
    const [, kit, extension] = /^\/(\w+)\.?(js|css)?$/.exec(url.pathname) ?? [];
    if (kit === "records") return (stored.push(JSON.parse(body)), { body: { ok: true } });
    if (!ALL_KITS.includes(kit)) return null;
    if (!extension) return page(kit, Number(url.searchParams.get("seed")));
    const isBuilt = readdirSync(inRepo("fixtures/kits/dist")).includes(`${kit}.${extension}`);
    const headers = {
      "content-type": `text/${extension === "js" ? "javascript" : "css"}; charset=utf-8`,
      "cache-control": "max-age=3600",
    };
    return { body: isBuilt ? readFileSync(inRepo(`fixtures/kits/dist/${kit}.${extension}`), "utf8") : "", headers };
  });
  return { stored, addressOf: (kit, seed) => `${url}/${kit}?seed=${seed}` };
}
