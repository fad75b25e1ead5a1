// The two commands, with a real pointer and real keys in a window. PANEL_PICTURE names a file for a picture of it.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { connectToBridge } from "../../../benches/everyday.mjs";
import { ourVariables, PROGRAM } from "../../../benches/lib.mjs";
import { csvOf } from "../jobs/support.mjs";
import { asStored, FIELDS, form, ROWS, startDesk } from "./desk.mjs";

const skip = process.platform !== "linux";
const run = promisify(execFile);

/** Once the panel has come, each document tells where on the screen its parts are, and later what has the focus. */
const TELLS = `
  const corner = frameElement?.getBoundingClientRect() ?? { x: 0, y: 0 };
  const onScreen = (x, y) => [top.screenX + (top.outerWidth - top.innerWidth) / 2 + x, top.screenY + top.outerHeight - top.innerHeight + y].map(Math.round);
  const middleOf = (el) => (({ x, y, width, height }) => onScreen(corner.x + x + width / 2, corner.y + y + height / 2))(el.getBoundingClientRect());
  const waiting = setInterval(() => {
    const panel = top.document.querySelector("html > [popover]");
    if (!panel || !top.outerHeight) return;
    clearInterval(waiting);
    const inPanel = (y) => onScreen(top.innerWidth - 100, y);
    const lines = Array.from({ length: top.innerHeight }, (_, y) => y).filter((y) => top.document.elementFromPoint(top.innerWidth - 100, y) === panel);
    const places = Object.fromEntries([...document.querySelectorAll("[id]")].map((el) => [el.id, middleOf(el)]));
    Object.assign(places, { header: inPanel(lines[0] + 12), finish: inPanel(lines.at(-1) - 25), secondCell: inPanel(lines.at(-1) - 130) });
    fetch("/ready" + location.pathname + "?" + encodeURIComponent(JSON.stringify(places)));
  }, 500);
  for (const type of ["focusin", "change"]) addEventListener(type, ({ target }) => (new Image().src = "/" + type + "-" + target.id + "?" + Date.now()));
  // Timers are numbered for the whole window, so a gap shows that the recorder has heard the press too.
  let before;
  addEventListener("pointermove", () => (before = setTimeout(() => {})));
  addEventListener("click", () => fetch("/clicked?" + (setTimeout(() => {}) > before + 1 ? "heard" : "")));
  $("open")?.addEventListener("click", () => open("/popup", "", "left=150,top=150,width=900,height=600"));`;

async function startScreen(t, mode, pages, locale = "en_US.UTF-8") {
  const screen = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1300x920x24"]);
  const DISPLAY = `:${String((await once(screen.stdout, "data"))[0]).trim()}`;
  const env = { ...ourVariables(), PATH: process.env.PATH, DISPLAY, LANG: locale };
  const bridge = mode === "bridge" ? await connectToBridge(env) : null;
  const [desk, events, children] = [await startDesk(t, pages, TELLS), new EventEmitter(), []];
  t.after(async () => (await bridge?.close(), [...children, screen].forEach((child) => child.kill())));
  desk.onRequest = ({ url }) => events.emit(url.pathname.slice(1), url);
  writeFileSync(join(env.HOME, "rows.csv"), csvOf([Object.keys(ROWS[0]), ...ROWS.map(Object.values)]));
  function command(...args) {
    const child = spawn(PROGRAM, [...(bridge ? ["bridge"] : []), "job", ...args], { env, cwd: env.HOME });
    children.push(child);
    const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
    return { child, ended: ended.then(([[code], ...told]) => ({ code, told: told.join("") })) };
  }
  const recording = command("record", "add", "rows.csv", "--url", `${desk.url}/new`);
  const places = {};
  const learnPlaces = async (path) =>
    Object.assign(places, JSON.parse(decodeURIComponent((await once(events, `ready${path}`))[0].search.slice(1))));
  await learnPlaces("/new");
  const input = (...args) => run("xdotool", args.flat().map(String), { env });
  /** Gives input, and waits until the page has told of `event`. */
  const until = (event, ...args) => Promise.all([once(events, event), input(...args)]);
  const clickOn = (id) => ["mousemove", ...places[id], "click", 1];
  async function runOthers(stored) {
    const { code, told } = await recording.ended;
    assert.equal(code, 0, told);
    assert.match(told, /job run add rows\.csv/);
    assert.deepEqual(desk.stored, [stored[0]], "the next row is only rehearsed");
    const ran = await command("run", "add", "rows.csv").ended;
    assert.deepEqual([ran.code, desk.stored], [0, stored], ran.told);
    return told;
  }
  return { env, places, learnPlaces, input, until, clickOn, recording, runOthers };
}

for (const mode of ["private", "bridge"])
  test(
    `a row is shown with the pointer, a paste from the panel and a correction (${mode})`,
    { skip, timeout: 300_000 },
    async (t) => {
      const { env, places, input, until, clickOn, runOthers } = await startScreen(t, mode, { "/new": form() });
      await until("focusin-code", clickOn("code"));
      await input("type", "K-1O");
      await input("key", "BackSpace", "type", "01");
      await until("focusin-name", clickOn("name"));
      await input(clickOn("secondCell"), "key", "ctrl+v");
      await until("focusin-since", clickOn("since"));
      await until("focusin-day12", clickOn("day12"));
      await until("focusin-since", clickOn("since"));
      await until("focusin-day19", clickOn("day19"));
      await until("focusin-city", "mousemove", places.active, "click", 1, "key", "shift+Tab");
      await until("change-city", "key", "b");
      await until("told", clickOn("save"));
      // The panel is moved to the left, and takes its button along.
      const moved = (place) => [place[0] - 600, place[1] - 300];
      await input("mousemove", places.header, "mousedown", 1, "mousemove", moved(places.header), "mouseup", 1);
      if (process.env.PANEL_PICTURE)
        await run("import", ["-pause", "1", "-window", "root", process.env.PANEL_PICTURE], { env });
      await input("mousemove", moved(places.finish), "click", 1);
      assert.match(await runOthers(ROWS.map(asStored)), /The job is ready/);
    },
  );

test("a row is shown with the keyboard alone, in Chinese", { skip, timeout: 300_000 }, async (t) => {
  const typedDate = FIELDS.replace("id=since readonly", "id=day").replace("id=code", "id=code autofocus");
  const { input, until, clickOn, recording, runOthers } = await startScreen(
    t,
    "private",
    { "/new": form(typedDate) },
    "zh_CN.UTF-8",
  );
  await input(clickOn("code"), "type", "K-101\tNordlys SA");
  await input("key", "BackSpace", "BackSpace", "type", "AS\t03/19/2026\t");
  await until("change-active", "key", "Down", "Down", "Up", "Tab", "space");
  await until("told", "key", "shift+Tab", "shift+Tab", "Return");
  recording.child.stdin.write("\n");
  assert.match(await runOthers(ROWS.map(asStored)), /任务已就绪/);
});

for (const mode of ["private", "bridge"])
  test(
    `a menu that a hover opens, a popup and its frame are followed (${mode})`,
    { skip, timeout: 300_000 },
    async (t) => {
      const { places, learnPlaces, input, until, clickOn, runOthers } = await startScreen(t, mode, {
        "/new": `<div class=menu><span id=sales>Sales</span><ul><li><button id=open>New customer</button></ul></div>`,
        "/popup": `<iframe src=/form width=500 height=400></iframe>`,
        "/form": form(
          "<p><label>Code <input name=Code id=code></label><p><label>Name <input name=Name id=name></label>",
        ),
      });
      await Promise.all([learnPlaces("/form"), input("mousemove", places.sales, "sleep", 0.3, clickOn("open"))]);
      // A frame has no panel to show that it is being followed.
      const isHeard = async (id) => (await until("clicked", clickOn(id)))[0][0].search === "?heard";
      while (!((await isHeard("name")) && (await isHeard("code"))));
      await until("focusin-name", "type", "K-101\t");
      await input("type", "Nordlys AS");
      await until("told", clickOn("save"));
      await input(clickOn("finish"));
      await runOthers(ROWS.map(({ Code, Name }) => ({ Code, Name })));
    },
  );
