// Runs the Windows build under Wine, with a stand-in for the browser. scripts/check-other-systems sets it up.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setInterval } from "node:timers/promises";
import { connect, scratch } from "../../benches/lib.mjs";

const onWindows = (path) => `Z:${path.replaceAll("/", "\\")}`;
const wine = (env, ...args) => spawnSync("wine", args, { env, encoding: "utf8", timeout: 60_000 });

function install() {
  const home = join(scratch(), "我的 程序");
  mkdirSync(home);
  const program = join(home, "edge-profile-mcp.exe");
  copyFileSync(join(process.env.WINDOWS_BUILD, "edge-profile-mcp.exe"), program);
  copyFileSync(join(process.env.WINDOWS_BUILD, "stand-in.exe"), join(home, "msedge.exe"));
  const inHome = (name) => onWindows(join(home, name));
  const env = {
    ...process.env,
    EDGE_AUTOMATION_BROWSER: inHome("msedge.exe"),
    EDGE_AUTOMATION_PROFILE_DIR: inHome("档案"),
    EDGE_BRIDGE_HOME: inHome("桥"),
    STAND_IN_LOG: inHome("log"),
  };
  return { home, program, env, log: () => readFileSync(join(home, "log"), "utf8") };
}

async function eventually(holds) {
  const deadline = Date.now() + 30_000;
  for await (const _ of setInterval(100)) {
    if (holds()) return _;
    assert.ok(Date.now() < deadline, `never: ${holds}`);
  }
}

test("the browser is driven over inherited handles, shared over a named pipe, and outlives no kill", async (t) => {
  const { home, program, env, log } = install();
  const [host, guest] = [await connect("wine", [program], env), await connect("wine", [program], env)];
  t.after(() => Promise.all([host.close(), guest.close()]));
  assert.equal(await host.call("start"), "tab-1");
  assert.match(
    log(),
    /--edge-skip-compat-layer-relaunch.*allowlist=_.*msImplicitSignin.*msSSOBrowserHint.*我的 程序\\档案/,
  );
  assert.match(readFileSync(join(home, "档案/Local State"), "utf8"), /"os_password_blank":false/);

  await assert.rejects(guest.call("start"), /profile_dir is already in use/);
  assert.equal(await guest.call("new_tab"), "tab-1");
  assert.deepEqual([log().match(/^started/gm).length, log().match(/Target.createTarget/g).length], [1, 2]);

  const isRunning = () =>
    wine(env, "wmic", "process", "get", "name").stdout.replaceAll("\0", "").includes("msedge.exe");
  assert.ok(isRunning());
  wine(
    env,
    "taskkill",
    "/f",
    "/pid",
    String(JSON.parse(readFileSync(join(home, "档案/edge-profile-mcp.json"), "utf8")).pid),
  );
  await eventually(() => !isRunning());
  await assert.rejects(guest.call("list_tabs"), /browser_closed/);
  assert.equal(await guest.call("start"), "tab-1");
});

test("policies are read from the registry, and the host is written to it", async (t) => {
  const { home, program, env } = install();
  const policies = String.raw`HKCU\Software\Policies\Microsoft\Edge`;
  wine(env, "reg", "add", policies, "/v", "UserDataDir", "/d", String.raw`D:\daily`, "/f");
  const refused = wine(env, program, "doctor");
  wine(env, "reg", "delete", policies, "/f");
  assert.deepEqual([refused.status, /UserDataDir policy/.test(refused.stdout)], [2, true]);
  wine(env, "reg", "add", policies, "/v", "ForceEphemeralProfiles", "/t", "REG_DWORD", "/d", "1", "/f");
  wine(env, "reg", "add", policies, "/v", "AuthServerAllowlist", "/d", "*.corp.test", "/f");
  const noted = wine(env, program, "doctor").stdout;
  wine(env, "reg", "delete", policies, "/f");
  assert.match(noted, /ForceEphemeralProfiles policy makes logins vanish[^]*AuthServerAllowlist.*\*\.corp\.test/);
  assert.match(wine(env, program, "doctor").stdout, /ok +browser: Edg\/stand-in started.*我的 程序/);

  const isRegistered = () =>
    wine(
      env,
      "reg",
      "query",
      String.raw`HKCU\Software\Microsoft\Edge\NativeMessagingHosts\io.github.edge_profile_mcp.bridge`,
    ).status === 0;
  assert.equal(wine(env, program, "bridge", "setup", "--no-clients").status, 0);
  assert.ok(isRegistered());
  // The browser runs a copy, so that an upgrade can replace the program.
  const host = JSON.parse(readFileSync(join(home, "桥/io.github.edge_profile_mcp.bridge.json"), "utf8")).path;
  assert.match(host, /桥.host.edge-profile-mcp\.exe$/);
  const running = await connect("wine", [host], env);
  t.after(running.close);
  appendFileSync(program, "another build");
  assert.equal(wine(env, program, "bridge", "setup", "--no-clients").status, 0);
  assert.ok(readFileSync(join(home, "桥/host/edge-profile-mcp.exe")).equals(readFileSync(program)));
  wine(env, program, "bridge", "setup", "--no-clients", "--undo");
  assert.ok(!isRegistered());
});

test("a daily profile is refused in any case, by its short name and behind the long-path prefix", async (t) => {
  const { home, program, env } = install();
  const local = wine(env, "cmd", "/c", "echo %LOCALAPPDATA%").stdout.trim();
  const daily = String.raw`${local}\Microsoft\Edge\User Data`;
  mkdirSync(execFileSync("winepath", [daily], { env, encoding: "utf8" }).trim(), { recursive: true });
  const short = execFileSync("winepath", ["--short", daily], { env, encoding: "utf8" }).trim();
  assert.match(short, /~/);
  const server = await connect("wine", [program], env);
  t.after(server.close);
  for (const spelling of [
    daily.toUpperCase(),
    short,
    `\\\\?\\${daily}`,
    `${daily}.`,
    "%LOCALAPPDATA%/Microsoft/Edge/User Data/Default",
  ]) {
    await assert.rejects(server.call("start", { profile_dir: spelling }), /profile_rejected/, spelling);
  }
  await assert.rejects(server.call("start", { download_dir: `${onWindows(home)}\\nul\\a` }), /Windows reserves/);
});

test("setup links the other names and writes a config where Windows keeps it", () => {
  const { home, program, env } = install();
  const config = join(home, "config.toml");
  writeFileSync(config, "\ufeff# 我的\r\n");
  assert.equal(wine({ ...env, CODEX_HOME: onWindows(home) }, program, "setup").status, 0);
  assert.match(readFileSync(config, "utf8"), /我的 程序\\+edge-profile-mcp\.exe/);
  assert.ok(existsSync(join(home, "edge-bridge.exe")));
  assert.match(wine(env, join(home, "edge-fetch.exe"), "--help").stdout, /Read the text or links/);
});

test("a secret goes into the credential store and no file, is read back from there, and is removed", async (t) => {
  const { program, env } = install();
  const input = "pa55-密码\r\n";
  const stored = spawnSync("wine", [program, "secret", "set", "crm", "--site", "crm.example"], {
    env,
    input,
    encoding: "utf8",
  });
  t.after(() => wine(env, program, "secret", "remove", "crm"));
  assert.match(stored.stdout, /Windows Credential Manager/, stored.stderr);
  const local = wine(env, "cmd", "/c", "echo %LOCALAPPDATA%").stdout.trim();
  const index = execFileSync("winepath", [`${local}\\edge-automation-mcp\\.secrets\\secrets.json`], {
    env,
    encoding: "utf8",
  });
  assert.doesNotMatch(readFileSync(index.trim(), "utf8"), /pa55/);
  // The refusal quotes the unknown parameter's name, which is masked only if the value was read.
  const server = await connect("wine", [program], env);
  await assert.rejects(server.call("snapshot", { "pa55-密码": 1 }), /••••: is not a parameter/);
  await server.close();
  assert.equal(wine(env, program, "secret", "remove", "crm").status, 0);
  assert.match(wine(env, program, "secret", "list").stdout, /No secret/);
});
