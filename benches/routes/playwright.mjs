// The jobs with @playwright/mcp. Its actions write a snapshot to a file, which no route reads: a look is a call.
import { playwright } from "../peers.mjs";
import { startCounting } from "./agent.mjs";

/** @typedef {import("./agent.mjs").Agent} Agent */

/** @param {Agent} agent @param {string[]} targets */
async function click(agent, ...targets) {
  for (const target of targets) await agent.call("click", { target });
}

/** Its one bulk tool. @param {Agent} agent @param {[target: string, value: string, type?: string][]} fields */
const fill = (agent, ...fields) =>
  agent.call("fill_form", {
    fields: fields.map(([target, value, type = "textbox"]) => ({ name: "field", type, target, value })),
  });

const shown = (/** @type {string} */ text) => `text="${text}" >> visible=true`;
const labelled = (/** @type {string} */ label) => `internal:label="${label}"i >> visible=true >> nth=0`;
const option = (/** @type {string} */ name) => `role=option[name="${name}"]`;
const inFrame = (/** @type {string} */ frame, /** @type {string} */ target) =>
  `${frame} >> internal:control=enter-frame >> ${target}`;

export async function start() {
  const agent = await startCounting(playwright, "browser_");
  /** @param {import("./agent.mjs").Login} login */
  async function signIn({ address, fields, button }) {
    await agent.open(address);
    await fill(agent, ...fields);
    await click(agent, button);
  }
  return Object.assign(agent, { signIn });
}

/** @type {import("./agent.mjs").Routes} */
export const routes = {
  async expenses(agent) {
    const list = (/** @type {string} */ label) => `.el-form-item:has-text("${label}") .el-select`;
    await agent.open("8200/element.html");
    await agent.call("snapshot");
    await click(
      agent,
      list("部门"),
      shown("总部"),
      shown("研发中心"),
      shown("算法组"),
      list("费用类型"),
      option("招待费"),
    );
    await click(agent, labelled("出差地"), shown("浙江省"), shown("杭州市"), shown("西湖区"));
    await click(agent, list("抄送"), option("李强"), option("陈杰"));
    await fill(
      agent,
      [labelled("出差日期"), "2026-12-01"],
      ["[placeholder=结束日期]", "2026-12-04"],
      [labelled("付款日"), "2026-12-15"],
      [labelled("报销人"), "王芳"],
      [labelled("手机号"), "13800138000"],
      ["role=spinbutton >> nth=0", "1280.5"],
      ["textarea", "客户拜访"],
      [".el-radio:has-text('银行卡')", "true", "radio"],
      [".el-checkbox:has-text('我确认票据真实')", "true", "checkbox"],
    );
    // A click on the track goes to its middle, and a page key takes four steps.
    await click(agent, ".el-switch", ".el-slider__runway");
    for (const key of ["PageDown", "PageDown", "ArrowLeft", "ArrowLeft"]) await agent.call("press_key", { key });
    await click(agent, shown("上传发票"));
    await agent.call("file_upload", { paths: [agent.receipt] });
    await click(agent, shown("提交"));
    await agent.call("find", { text: "提交成功" });
  },
  async purchase(agent) {
    await agent.open("8200/layui.html");
    await agent.call("snapshot");
    await fill(agent, ["[name=title]", "采购显示器"], ["[name=phone]", "13800138000"]);
    await click(agent, ".layui-form-select >> nth=0", shown("办公用品"), ".layui-form-select >> nth=1", shown("苏州"));
    await click(agent, "#date", `.layui-laydate >> ${shown("15")}`, "#pick");
    await click(agent, inFrame("iframe", "tr:has-text('得力集团') a"));
    await click(agent, shown("研发"), shown("月结"), ".layui-form-switch", shown("立即提交"));
    await agent.call("find", { text: "保存成功" });
  },
  async leave(agent) {
    const [menu, main] = ["menu", "main"].map(
      (name) => (/** @type {string} */ target) => inFrame(`[name=${name}]`, target),
    );
    await agent.open("8200/oa.html");
    await agent.call("snapshot");
    await click(agent, menu(shown("人事管理")), menu(shown("请假申请")));
    await fill(agent, [main("[name=xm]"), "王芳"], [main("[name=ts]"), "3"], [main("select"), "年假", "combobox"]);
    await click(agent, main("[type=button]"));
    await agent.call("handle_dialog", { accept: true });
  },
  async transfer(agent) {
    await agent.open("8200/mask.html");
    await agent.call("snapshot");
    /** @type {[string, string][]} */
    const code = [..."482913"].map((digit, nth) => [`#otp input >> nth=${nth}`, digit]);
    await fill(
      agent,
      ["#phone", "13800138000"],
      ["#money", "1234.5"],
      ["#card", "6222020200112233"],
      ["#bank", "招商银行", "combobox"],
      ...code,
    );
    await agent.call("select_option", { target: "#tags", values: ["运费", "税费"] });
    await agent.call("select_option", { target: "#multi", values: ["短信", "微信"] });
    await click(agent, "#save");
  },
  async quickEdit(agent) {
    await agent.open("8101/wp-admin/edit.php");
    await agent.call("find", { text: "Hello world" });
    await agent.call("hover", { target: "#post-1" });
    await click(agent, "#post-1 .editinline");
    await fill(
      agent,
      ["#edit-1 [name=post_title]", "Hello harbour"],
      ["#edit-1 [name=_status]", "Pending Review", "combobox"],
    );
    await click(agent, "#edit-1 .save");
    await agent.call("find", { text: "Hello harbour", maxResults: 1 });
  },
  /** It has no way to change a part of a text, so it reads the whole and writes it back. */
  async wiki(agent, { before, old, day }) {
    await agent.open("8102/index.php?title=Handbook&action=edit&vehidebetadialog=1");
    await agent.call("snapshot", { target: "#editform" });
    await fill(agent, ["#wpTextbox1", before.replace(old, day)], ["#wpSummary", "Another day"]);
    await click(agent, "#wpSave");
  },
  async query(agent, { query }) {
    await agent.open("8103/index.php?route=/database/sql&db=shop");
    await agent.call("snapshot", { target: "#sqlqueryform" });
    await agent.call("type", { target: "#sqlqueryform .CodeMirror textarea", text: query });
    await click(agent, "#button_submit_query");
    await agent.call("find", { text: "row inserted" });
  },
  async notebook(agent, { code }) {
    await agent.open("8210/lab?token=test&reset");
    await agent.call("wait_for", { text: "Other" });
    await agent.call("snapshot");
    await click(agent, ".jp-LauncherCard[data-category=Notebook]");
    await agent.call("wait_for", { text: "| Idle" });
    await agent.call("type", { target: ".jp-Notebook .cm-content", text: code });
    await agent.call("press_key", { key: "Shift+Enter" });
  },
  async dashboard(agent) {
    const list = (/** @type {string} */ name) => `role=combobox[name="${name}"]`;
    await agent.open("8220/");
    await agent.call("wait_for", { text: "合计" });
    await agent.call("snapshot");
    await fill(agent, ['role=textbox[name="项目名称"]', "码头"]);
    // Filling the slider changes only its hidden input, and the application gets nothing. Typing no text focuses it.
    await agent.call("type", { target: "role=slider", text: "", slowly: true });
    for (const key of ["PageUp", ...Array(5).fill("ArrowRight")]) await agent.call("press_key", { key });
    await click(agent, shown("含税"), list("城市"), option("深圳"), list("科目"), option("设备"), option("培训"));
    await agent.call("press_key", { key: "Escape" });
  },
  async issue(agent, subject) {
    await agent.open("8301/projects/move/issues/new");
    await agent.call("snapshot", { target: "#issue-form" });
    await agent.call("select_option", { target: "#issue_tracker_id", values: ["Feature"] });
    await fill(
      agent,
      ["#issue_subject", subject],
      ["#issue_description", "It weighs 300 kg."],
      ["#issue_assigned_to_id", "Wei Chen", "combobox"],
      ["#issue_due_date", "2030-03-09"],
      [labelled("Cost centre"), "研发部", "combobox"],
      [labelled("PO number"), "PO-0042"],
      [labelled("Approved"), "true", "checkbox"],
      [labelled("Ada Lund"), "true", "checkbox"],
      [labelled("Wei Cheng"), "true", "checkbox"],
    );
    await agent.call("select_option", { target: "select[multiple]", values: ["Ground", "Roof"] });
    await click(agent, "input[type=file]");
    await agent.call("file_upload", { paths: [agent.receipt] });
    await click(agent, "[name=commit]");
    await agent.call("find", { text: "created", maxResults: 1 });
  },
  async draft(agent, subject) {
    await agent.open("8302/?_task=mail&_action=compose");
    await agent.call("snapshot");
    await fill(
      agent,
      ["#compose_to .recipient-input input", "Ada Lund <ada@example.invalid>"],
      ["#compose-subject", subject],
      ["#composebody", "We leave at noon."],
    );
    await click(agent, "a.save[role=button]");
    await agent.call("find", { text: "Message saved" });
  },
  async prices(agent) {
    const inRow = (/** @type {string} */ name, /** @type {string} */ field) =>
      `tr:has(a:text-is("${name}")) [name$=${field}]`;
    await agent.open("8303/admin/shop/product/");
    await agent.call("find", { text: "Chair 1", maxResults: 3 });
    await fill(
      agent,
      [inRow("Chair 1", "price"), "19.90"],
      [inRow("Chair 13", "price"), "24.50"],
      [inRow("Chair 13", "active"), "false", "checkbox"],
    );
    await click(agent, "[name=_save]");
    await agent.call("find", { text: "changed successfully" });
  },
  /** It asks for all rows on one page. */
  async rows(agent) {
    await agent.open("8103/index.php?route=/sql&db=shop&table=customers");
    await agent.call("find", { text: "Number of rows", maxResults: 1 });
    await agent.call("select_option", { target: "select[name=session_max_rows] >> nth=0", values: ["250"] });
    await agent.call("wait_for", { text: "Showing rows 0 - 199" });
    return agent.call("snapshot", { target: ".table_results", depth: 2 });
  },
};
