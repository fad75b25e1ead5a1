// The jobs with agent-browser, with all its tools. It waits for nothing by itself, so its batches hold waits.
import { agentBrowserWith } from "../peers.mjs";
import { startCounting, urlOf } from "./agent.mjs";

/** @typedef {import("./agent.mjs").Agent} Agent */

/** @param {Agent} agent @param {string[][]} commands */
const batch = (agent, ...commands) => agent.call("batch", { commands, bail: true });
/** @param {Agent} agent @param {string} address */
async function look(agent, address, args = {}) {
  await agent.open(address);
  return agent.call("snapshot", { interactive: true, ...args });
}

const click = (/** @type {string} */ selector) => ["click", selector];
const clickText = (/** @type {string} */ text) => ["find", "text", text, "click", "--exact"];
const clickRole = (/** @type {string} */ role, /** @type {string} */ name) => [
  "find",
  "role",
  role,
  "click",
  "--name",
  name,
];
const fill = (/** @type {string} */ selector, /** @type {string} */ text) => ["fill", selector, text];
const waitFor = (/** @type {string} */ text) => ["wait", "--text", text];
/** As long as a popup takes to open or close. */
const PAUSE = ["wait", "350"];
/** @param {string[][]} commands */
const paced = (...commands) => commands.flatMap((command) => [command, PAUSE]);
/** @param {string} page @param {string} words */
const refOf = (page, words) =>
  `@${/ref=(e\d+)/.exec(page.split("\n").find((line) => line.includes(words)) ?? "")?.[1]}`;

export async function start() {
  const agent = await startCounting(agentBrowserWith("--tools", "all"), "agent_browser_");
  /** @param {import("./agent.mjs").Login} login */
  const signIn = ({ address, fields, button }) =>
    batch(agent, ["open", urlOf(address)], PAUSE, ...fields.map((field) => fill(...field)), ...paced(click(button)), [
      "wait",
      "--load",
      "networkidle",
    ]);
  return Object.assign(agent, { signIn });
}

/** @type {import("./agent.mjs").Routes} */
export const routes = {
  async expenses(agent) {
    const page = await look(agent, "8200/element.html");
    const ref = (/** @type {string} */ words) => refOf(page, words);
    const list = (/** @type {number} */ nth) => click(`.el-form-item:nth-child(${nth}) .el-select`);
    await batch(
      agent,
      ...paced(
        list(3),
        clickText("总部"),
        clickText("研发中心"),
        clickText("算法组"),
        list(4),
        clickRole("option", "招待费"),
      ),
      ...paced(click(ref("出差地")), clickText("浙江省"), clickText("杭州市"), clickText("西湖区"), list(5)),
      clickRole("option", "李强"),
      clickRole("option", "陈杰"),
      ...[
        ["出差日期", "2026-12-01"],
        ["结束日期", "2026-12-04"],
        ["付款日", "2026-12-15"],
        ["报销人", "王芳"],
        ["手机号", "13800138000"],
        ["spinbutton", "1280.5"],
        ["事由", "客户拜访"],
      ].map(([name, text]) => fill(ref(name), text)),
      ...paced(click("h2")),
      click(ref("银行卡")),
      click(".el-switch"),
      ["scrollintoview", ".el-slider__runway"],
      click(".el-slider__runway"),
      ["focus", ref("slider")],
      ...["PageDown", "PageDown", "ArrowLeft", "ArrowLeft"].map((key) => ["press", key]),
      click(ref("我确认票据真实")),
      ...paced(["upload", "[type=file]", agent.receipt]),
      click(ref('"提交"')),
      waitFor("提交成功"),
    );
  },
  async purchase(agent) {
    const page = await look(agent, "8200/layui.html");
    const list = (/** @type {string} */ name, /** @type {string} */ value) =>
      paced(click(`[name=${name}] + div`), click(`dd[lay-value=${value}]`));
    await batch(
      agent,
      fill("[name=title]", "采购显示器"),
      fill("[name=phone]", "13800138000"),
      ...list("kind", "of"),
      ...list("city", "su"),
      ...paced(click("#date"), click("td[lay-ymd$='-15']"), click("#pick")),
      ["frame", "iframe"],
      click("tr:last-child a"),
      ["frame", "main"],
      ["wait", ".layui-layer-shade", "--state", "detached"],
      ...["研发", "月结"].map((name) => click(refOf(page, name))),
      click(".layui-form-switch"),
      clickText("立即提交"),
      waitFor("保存成功"),
    );
  },
  async leave(agent) {
    await look(agent, "8200/oa.html");
    await batch(
      agent,
      ["frame", "[name=menu]"],
      click("td"),
      ...paced(click("a")),
      ["frame", "main"],
      ["frame", "[name=main]"],
      fill("[name=xm]", "王芳"),
      fill("[name=ts]", "3"),
      ["select", "select", "年假"],
      click("[type=button]"),
      ["dialog", "accept"],
    );
  },
  async transfer(agent) {
    await look(agent, "8200/mask.html");
    await batch(
      agent,
      fill("#phone", "13800138000"),
      fill("#money", "1234.5"),
      fill("#card", "6222020200112233"),
      ["select", "#bank", "招商银行"],
      ["select", "#tags", "运费", "税费"],
      ["select", "#multi", "短信", "微信"],
      ["type", "#otp input", "482913"],
      click("#save"),
    );
  },
  async quickEdit(agent) {
    await look(agent, "8101/wp-admin/edit.php", { selector: "#the-list" });
    await batch(
      agent,
      ["hover", "#post-1"],
      click("#post-1 .editinline"),
      fill("#edit-1 [name=post_title]", "Hello harbour"),
      ["select", "#edit-1 [name=_status]", "Pending Review"],
      click("#edit-1 .save"),
      waitFor("Hello harbour"),
    );
  },
  /** It has no way to change a part of a text, so it reads the whole and writes it back. */
  async wiki(agent, { before, old, day }) {
    await look(agent, "8102/index.php?title=Handbook&action=edit&vehidebetadialog=1", { selector: "#editform" });
    // A batch would echo the text.
    await agent.call("fill", { selector: "#wpTextbox1", text: before.replace(old, day) });
    await batch(agent, fill("#wpSummary", "Another day"), click("#wpSave"), ["wait", "--url", "**/*Handbook"]);
  },
  async query(agent, { query }) {
    await look(agent, "8103/index.php?route=/database/sql&db=shop", { selector: "#sqlqueryform" });
    await batch(
      agent,
      ["wait", ".CodeMirror"],
      click("#sqlqueryform .CodeMirror"),
      ["keyboard", "inserttext", query],
      click("#button_submit_query"),
      waitFor("1 row inserted"),
    );
  },
  async notebook(agent, { code }) {
    const card = ".jp-LauncherCard[data-category=Notebook]";
    await batch(
      agent,
      ["open", urlOf("8210/lab?token=test&reset")],
      ["wait", card],
      ["wait", "#jupyterlab-splash", "--state", "detached"],
    );
    await agent.call("snapshot", { interactive: true });
    await batch(
      agent,
      click(card),
      waitFor("| Idle"),
      click(".jp-Notebook .cm-content"),
      ["keyboard", "inserttext", code],
      ["press", "Shift+Enter"],
    );
  },
  async dashboard(agent) {
    await batch(agent, ["open", urlOf("8220/")], waitFor("合计"));
    const page = await agent.call("snapshot", { interactive: true });
    await batch(
      agent,
      fill(refOf(page, 'textbox "项目名称"'), "码头"),
      ["focus", refOf(page, "slider")],
      ...["PageUp", ...Array(5).fill("ArrowRight")].map((key) => ["press", key]),
      ...paced(
        click(refOf(page, 'LabelText "含税"')),
        click(refOf(page, 'combobox "城市"')),
        clickRole("option", "深圳"),
      ),
      ...paced(click(refOf(page, 'combobox "科目"')), clickRole("option", "设备"), clickRole("option", "培训")),
      ["press", "Escape"],
    );
  },
  async issue(agent, subject) {
    const byLabel = (/** @type {string} */ label) => `xpath=//*[@id=//label[contains(., "${label}")]/@for]`;
    const floors = "select[multiple]";
    const boxOf = (/** @type {string} */ name) => `xpath=//label[normalize-space()="${name}"]/input`;
    await look(agent, "8301/projects/move/issues/new", { selector: "#issue-form" });
    await batch(
      agent,
      ["select", "#issue_tracker_id", "Feature"],
      ["wait", "--load", "networkidle"],
      fill("#issue_subject", subject),
      fill("#issue_description", "It weighs 300 kg."),
      ["select", "#issue_assigned_to_id", "Wei Chen"],
      ["focus", "#issue_due_date"],
      ...[..."03092030"].map((key) => ["press", key]),
      ["select", byLabel("Cost centre"), "研发部"],
      fill(byLabel("PO number"), "PO-0042"),
      ["select", floors, "Ground", "Roof"],
      click(byLabel("Approved")),
      click(boxOf("Ada Lund")),
      click(boxOf("Wei Cheng")),
      ...paced(["upload", "input[type=file]", agent.receipt]),
      click("[name=commit]"),
      waitFor("created"),
    );
  },
  async draft(agent, subject) {
    await look(agent, "8302/?_task=mail&_action=compose");
    await batch(
      agent,
      fill("#compose_to .recipient-input input", "Ada Lund <ada@example.invalid>"),
      fill("#compose-subject", subject),
      fill("#composebody", "We leave at noon."),
      click("a.save"),
      waitFor("Message saved"),
    );
  },
  async prices(agent) {
    const inRow = (/** @type {string} */ name, /** @type {string} */ field) =>
      `xpath=//tr[.//a[.="${name}"]]//input[contains(@name, "${field}")]`;
    await look(agent, "8303/admin/shop/product/", { selector: "#result_list tbody tr" });
    await batch(
      agent,
      fill(inRow("Chair 1", "price"), "19.90"),
      fill(inRow("Chair 13", "price"), "24.50"),
      click(inRow("Chair 13", "active")),
      click("[name=_save]"),
      waitFor("changed successfully"),
    );
  },
  /** It asks for all rows on one page. */
  async rows(agent) {
    await look(agent, "8103/index.php?route=/sql&db=shop&table=customers", { selector: ".navigation" });
    await batch(
      agent,
      ["wait", "--load", "networkidle"],
      ["select", "select[name=session_max_rows]", "250"],
      waitFor("Showing rows 0 - 199"),
    );
    return agent.call("get_text", { selector: ".table_results" });
  },
};
