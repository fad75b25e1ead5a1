// Business pages on real component kits, editors and masks.
import assert from "node:assert/strict";
import { join } from "node:path";
import { check, click, fill, press, select } from "./agent.mjs";
import { forget, stateOf } from "./stored.mjs";

async function assertHolds(name, wanted) {
  const state = await stateOf(name);
  assert.deepEqual(Object.fromEntries(Object.keys(wanted).map((key) => [key, state[key]])), wanted);
}

/** The three calls of a form: open, one snapshot, one batch. */
async function fillIn(agent, page, steps) {
  await agent.open(`8200/${page}.html`);
  await agent.call("snapshot");
  return agent.batch(...steps);
}

export const jobs = [
  {
    name: "Element Plus: an expense form",
    id: "expenses",
    budget: { calls: 3, chars: 7500 },
    prepare: () => forget("element"),
    async run(agent) {
      const outcome = await fillIn(agent, "element", [
        fill("报销人", "王芳"),
        fill("手机号", "13800138000"),
        select("部门", "总部 > 研发中心 > 算法组"),
        select("费用类型", "招待费"),
        select("抄送", ["李强", "陈杰"]),
        select("出差地", "浙江省 > 杭州市 > 西湖区"),
        fill("出差日期", "2026-12-01"),
        fill("结束日期", "2026-12-04"),
        fill("付款日", "2026-12-15"),
        fill("金额", "1280.5"),
        check("银行卡"),
        check("加急"),
        fill("进度", "40"),
        { action: "upload", target: "上传发票", files: [join(agent.folder, "receipt.txt")] },
        fill("事由", "客户拜访"),
        check("我确认票据真实"),
        click("提交"),
      ]);
      assert.match(outcome, /提交成功/);
    },
    async check() {
      await assertHolds("element", {
        name: "王芳",
        phone: "13800138000",
        dept: "算法组",
        type: "招待费",
        cc: ["李强", "陈杰"],
        area: ["浙江省", "杭州市", "西湖区"],
        range: ["2026-12-01", "2026-12-04"],
        pay: "2026-12-15",
        amount: 1280.5,
        way: "card",
        urgent: true,
        pct: 40,
        why: "客户拜访",
        ok: true,
        files: ["receipt.txt"],
      });
    },
  },
  {
    name: "Element Plus: an amount over the limit is not submitted",
    prepare: () => forget("element-live"),
    async run(agent) {
      await assert.rejects(
        fillIn(agent, "element", [fill("金额", "9000"), click("提交")]),
        /write_undone|write_mismatch/,
      );
      await agent.batch(select("抄送", ["李强", "陈杰"]), select("抄送", "赵敏"));
      await assertHolds("element-live", { amount: 5000, cc: ["赵敏"] });
    },
  },
  {
    name: "layui: a purchase form",
    id: "purchase",
    budget: { calls: 3, chars: 5000 },
    prepare: () => forget("layui"),
    async run(agent) {
      const outcome = await fillIn(agent, "layui", [
        fill("标题", "采购显示器"),
        fill("联系电话", "13800138000"),
        select("类别", "办公用品"),
        select("城市", "苏州"),
        click("到货日期"),
        click("15"),
        click("search"),
        click("选择", { within: "得力集团" }),
        check("研发"),
        check("月结"),
        check("加急"),
        click("立即提交"),
      ]);
      assert.match(outcome, /保存成功/);
    },
    async check() {
      await assertHolds("layui", {
        title: "采购显示器",
        kind: "of",
        city: "su",
        vendor: "得力集团",
        dev: "on",
        pay: "post",
        urgent: "on",
      });
      assert.match((await stateOf("layui")).date, /-15$/);
    },
  },
  {
    name: "A frameset: a leave request",
    id: "leave",
    prepare: () => forget("oa"),
    async run(agent) {
      await fillIn(agent, "oa", [
        click("人事管理"),
        click("请假申请"),
        fill("姓名", "王芳"),
        fill("天数", "3"),
        select("假别", "年假"),
        click("提交"),
      ]);
    },
    async check() {
      await assertHolds("oa", { xm: "王芳", ts: "3", jb: "年假" });
    },
  },
  {
    name: "IMask and Select2: a transfer",
    id: "transfer",
    prepare: () => forget("mask"),
    async run(agent) {
      await fillIn(agent, "mask", [
        fill("手机号", "13800138000"),
        fill("金额", "1234.5"),
        fill("卡号", "6222020200112233"),
        select("开户行", "招商银行"),
        select("标签", ["运费", "税费"]),
        select("通知", ["短信", "微信"]),
        fill("#otp input:first-child", "482913"),
        click("确认转账"),
      ]);
    },
    async check() {
      await assertHolds("mask", {
        phone: "13800138000",
        money: "1234.5",
        card: "6222020200112233",
        bank: "cmb",
        tags: ["运费", "税费"],
        multi: ["短信", "微信"],
        otp: "482913",
      });
    },
  },
  {
    name: "Five more kits: twelve lists",
    prepare: () => forget("lists"),
    async run(agent) {
      const two = ["Pear", "Plum"];
      await fillIn(agent, "lists", [
        select("Fruit", "Pear"),
        select("Basket", two),
        select("Part", "Part 250"),
        select("Town", "China > Ningbo"),
        check("Ripe"),
        select("Snack", "Pear"),
        select("Lunch", two),
        select("Port", "China > Ningbo"),
        select("Juice", "Pear"),
        select("Jam", two),
        select("Cake", two),
        select("Pie", "Plum"),
        click("Save"),
      ]);
      await assertHolds("lists", {
        fruit: "Pear",
        basket: two,
        part: "Part 250",
        town: "Ningbo",
        ripe: true,
        snack: "Pear",
        lunch: two,
        port: "Ningbo",
        juice: "Pear",
        jam: two,
        cake: two,
        pie: "Plum",
      });
    },
  },
  {
    name: "Eleven editors and fields: one change in each",
    prepare: () => forget("editors"),
    async run(agent) {
      const edit = (target, old, text) => ({ action: "edit", target, old, new: text });
      await fillIn(agent, "editors", [
        ...["#quill .ql-editor", "#trix trix-editor", "#ck [contenteditable]", "#mde .CodeMirror"].map((editor) =>
          edit(editor, "Tuesday", "Friday"),
        ),
        fill("#code .ace_editor", "if ok:\n    run()\ndone()"),
        fill("#tags [contenteditable]", "boats,"),
        fill("#volume [role=slider]", "35"),
        fill("Phone", "2025550143"),
        fill("Price", "1234.5"),
        fill("Day", "2026-12-15"),
        press("Escape"),
        click("c", { within: "d" }),
        { action: "type", text: "x\ty", paste: true },
        click("Save"),
      ]);
      const state = await stateOf("editors");
      for (const editor of ["quill", "trix", "ck"]) assert.match(state[editor], /<strong>boiler<\/strong>.*Friday/);
      await assertHolds("editors", {
        markdown: "The boiler is inspected every Friday.",
        code: "if ok:\n    run()\ndone()",
        tags: ["boats"],
        volume: 35,
        phone: "2025550143",
        price: 1234.5,
        day: [15],
        sheet: [
          ["a", "b"],
          ["x", "y"],
          ["e", "f"],
        ],
      });
    },
  },
];
