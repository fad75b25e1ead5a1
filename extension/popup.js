// Shows the connection and who holds which tab, pauses all agents, and keeps them off sites.
import { currentState } from "./icon.js";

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

/** @returns {Promise<string[]>} */
async function blockedSites() {
  const { blockedSites } = await chrome.storage.local.get("blockedSites");
  return Array.isArray(blockedSites) ? blockedSites : [];
}

/** @param {string} host @param {boolean} isBlocked */
async function setBlocked(host, isBlocked) {
  const others = (await blockedSites()).filter((other) => other !== host);
  await chrome.storage.local.set({ blockedSites: isBlocked ? [...others, host].sort() : others });
}

/** The site of the tab in front, if it is on the web. A rule takes in subdomains, so `www.` is left out. */
async function siteInFront() {
  const [tab] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
  return /^https?:/.test(tab?.url ?? "") ? new URL(tab.url ?? "").hostname.replace(/^www\.(?=.+\..)|\.$/g, "") : "";
}

/** @param {string} host */
function blockedRow(host) {
  const [row, name, undo] = ["li", "span", "button"].map((tag) => document.createElement(tag));
  name.textContent = name.title = host;
  undo.textContent = say("allow");
  undo.addEventListener("click", () => setBlocked(host, false));
  row.append(name, undo);
  return row;
}

async function drawSites() {
  const [blocked, site] = await Promise.all([blockedSites(), siteInFront()]);
  byId("block").hidden = !site || blocked.some((host) => `.${site}`.endsWith(`.${host}`));
  byId("site").textContent = site;
  byId("block").onclick = () => setBlocked(site, true);
  byId("blockedTitle").hidden = !blocked.length;
  byId("blocked").replaceChildren(...blocked.map(blockedRow));
}

async function draw() {
  const { state, holders } = await currentState();
  const { profile } = await chrome.storage.local.get("profile");
  const { problem } = await chrome.storage.session.get("problem");
  const rows = await Promise.all(holders.map(holderRow));
  byId("state").className = state;
  byId("state").textContent = say(state);
  byId("advice").textContent = {
    paused: say("pausedAdvice"),
    connected: say("idle"),
    working: "",
    offline: `${say("offlineAdvice")} ${problem ?? ""}`,
  }[state];
  byId("holders").replaceChildren(...rows);
  byId("profile").textContent = `${say("profile")} ${profile} · ${chrome.runtime.getManifest().version}`;
  pause.checked = state === "paused";
  await drawSites();
}

document.documentElement.lang = chrome.i18n.getUILanguage();
document.title = byId("name").textContent = say("name");
byId("pauseLabel").textContent = say("pause");
byId("blockLabel").textContent = say("block");
byId("blockedTitle").textContent = say("blocked");
pause.addEventListener("change", () => chrome.storage.local.set({ paused: pause.checked }));
chrome.storage.onChanged.addListener(draw);
chrome.tabs.onActivated.addListener(drawSites);
// Opening the popup makes the worker try its host at once.
chrome.runtime.sendMessage("connect").catch(() => {});
draw();
