// JupyterLab, Streamlit and Node-RED, checked through their own interfaces.
import assert from "node:assert/strict";
import { check, click, fill, press, select, waitFor } from "./agent.mjs";
import { eventually, fetched, forget, stateOf } from "./stored.mjs";

const jupyterFile = async (name) => (await fetched(`8210/api/contents/${name}?token=test`)).content;

/** Each file is a line in the next snapshot, and each kernel takes memory. */
async function emptyJupyter() {
  const remove = (path) => fetch(`http://127.0.0.1:8210/api/${path}?token=test`, { method: "DELETE" });
  for (const { id } of await fetched("8210/api/sessions?token=test")) await remove(`sessions/${id}`);
  for (const { name } of await jupyterFile("")) await remove(`contents/${name}`);
}

export const jobs = [
  {
    name: "JupyterLab: a command in a terminal, run once",
    async run(agent) {
      const file = `once-${Date.now()}.txt`;
      await agent.open("8210/lab?token=test&reset");
      await agent.batch(
        waitFor("Terminal"),
        click(".jp-LauncherCard[title='Start a new terminal session']"),
        { action: "wait", idle: true, timeout_ms: 20_000 },
        { action: "type", target: "Terminal input", text: `echo hi >> $JUPYTER_SERVER_ROOT/${file}\n` },
      );
      await eventually(async () => assert.equal(await jupyterFile(file), "hi\n"));
    },
  },
  {
    name: "JupyterLab: indented code in a notebook",
    id: "notebook",
    async prepare(file = `sum-${Date.now()}.txt`) {
      await emptyJupyter();
      return {
        file,
        code: `total = 0\nfor n in range(4):\n    total += n\nprint(total, file=open("${file}", "w"), flush=True)`,
      };
    },
    async run(agent, { code }) {
      await agent.open("8210/lab?token=test&reset");
      await agent.batch(waitFor("Terminal"), { action: "snapshot", mode: "compact" });
      await agent.batch(click(".jp-LauncherCard[data-category=Notebook]"), waitFor("| Idle"));
      await agent.batch(fill(".jp-Notebook .cm-content", code), press("Shift+Enter"));
    },
    check: async ({ file }) => assert.equal(await jupyterFile(file), "6\n"),
  },
  {
    name: "Streamlit: a slider and two lists",
    id: "dashboard",
    prepare: () => forget("streamlit"),
    async run(agent) {
      await agent.open("8220/");
      await agent.batch(waitFor("合计"), { action: "snapshot" });
      await agent.batch(
        fill("项目名称", "码头"),
        fill("折扣", "35"),
        select("城市", "深圳"),
        select("科目", ["设备", "培训"]),
        check("含税"),
      );
    },
    async check() {
      const { name, rate, city, tags, tax } = await stateOf("streamlit");
      assert.deepEqual(
        { name, rate, city, tags, tax },
        { name: "码头", rate: 35, city: "深圳", tags: ["设备", "培训"], tax: true },
      );
    },
  },
  {
    name: "Node-RED: wiring two nodes",
    async run(agent) {
      const post = {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify([{ id: "t", type: "tab", label: "Flow 1" }]),
      };
      await fetch("http://127.0.0.1:8230/flows", post);
      await agent.open("8230/");
      const drag = (from, to) => ({ action: "drag", from, to });
      await agent.batch(
        waitFor("inject"),
        drag("inject", "400,200"),
        drag("[data-palette-type=debug]", "650,300"),
        drag(".red-ui-flow-port-output", ".red-ui-flow-port-input"),
        click("Deploy"),
      );
      await eventually(async () => {
        const nodes = await fetched("8230/flows");
        const [source, sink] = ["inject", "debug"].map((type) => nodes.find((node) => node.type === type));
        assert.deepEqual(source.wires, [[sink.id]]);
      });
    },
  },
];
