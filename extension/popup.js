// Shows the connection and who holds which tab, and pauses all agents.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const say = chrome.i18n.getMessage;
const pause = /** @type {HTMLInputElement} */ (byId("pause"));

/** @param {{agent: string, tabId: number}} holder */
async function holderRow({ agent, tabId }) {
  const tab = await chrome.tabs.get(tabId).catch(() => null);
  const [row, name] = [document.createElement("li"), document.createElement("b")];
  name.textContent = agent;
  row.append(name, ` → ${tab?.title || tabId}`);
  return row;
}

async function draw() {
  const { paused, profile } = await chrome.storage.local.get(["paused", "profile"]);
  const { connected, holders, problem } = await chrome.storage.session.get(["connected", "holders", "problem"]);
  const state = paused ? "paused" : connected ? "connected" : "offline";
  const rows = await Promise.all(state === "connected" && Array.isArray(holders) ? holders.map(holderRow) : []);
  byId("state").className = state;
  byId("state").textContent = say(state);
  byId("advice").textContent = {
    paused: say("pausedAdvice"),
    connected: rows.length ? "" : say("idle"),
    offline: `${say("offlineAdvice")} ${problem ?? ""}`,
  }[state];
  byId("holders").replaceChildren(...rows);
  byId("profile").textContent = `${say("profile")} ${profile} · ${chrome.runtime.getManifest().version}`;
  pause.checked = paused === true;
}

document.documentElement.lang = chrome.i18n.getUILanguage();
document.title = byId("name").textContent = say("name");
byId("pauseLabel").textContent = say("pause");
pause.addEventListener("change", () => chrome.storage.local.set({ paused: pause.checked }));
chrome.storage.onChanged.addListener(draw);
// Opening the popup makes the worker try its host at once.
chrome.runtime.sendMessage("connect").catch(() => {});
draw();
