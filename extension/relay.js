// Relays the debugger, tabs, groups, history and the state of a download to the native host, which does all the thinking.
import { showIcon } from "./icon.js";

const HOST = "io.github.edge_profile_mcp.bridge";
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 30_000;
/** The host names a download by this much of its address. */
const URL_CHARS = 300;
const RELAYED = new Set([
  "debugger.getTargets",
  "history.deleteUrl",
  "history.getVisits",
  "history.search",
  "tabGroups.query",
  "tabGroups.update",
  "tabs.create",
  "tabs.get",
  "tabs.group",
  "tabs.query",
  "tabs.reload",
  "tabs.remove",
  "tabs.ungroup",
  "tabs.update",
  "windows.create",
  "windows.update",
]);

/** @typedef {{id: number, method: string, params: any, sessionId?: string}} Call */

/** @type {chrome.runtime.Port | null} */
let port = null;
let retryMs = FIRST_RETRY_MS;
let paused = false;
/** The host's name for each attached tab's session. @type {Map<number, string>} */
const attached = new Map();
/** @type {Map<string, {tabId: number, sessionId?: string}>} */
const debuggees = new Map();

const stored = chrome.storage.local.get(["paused", "profile"]).then(async (values) => {
  paused = values.paused === true;
  const profile = values.profile ?? crypto.randomUUID().slice(0, 8);
  await chrome.storage.local.set({ profile });
  showIcon();
  return profile;
});

/** What the popup shows. @param {object} state */
const publish = (state) => chrome.storage.session.set(state);
/** @param {string} method @param {object} params */
const tell = (method, params) => port?.postMessage({ method: `Bridge.${method}`, params });

/** @param {number} tabId */
function forget(tabId) {
  for (const [id, debuggee] of debuggees) if (debuggee.tabId === tabId) debuggees.delete(id);
  return attached.delete(tabId);
}

/** @param {number} tabId */
async function detach(tabId) {
  forget(tabId);
  await chrome.debugger.detach({ tabId }).catch(() => {});
}

const detachAll = () => Promise.all([...attached.keys()].map(detach));

/** @param {boolean} value */
function setPaused(value) {
  paused = value;
  tell("paused", { paused });
  if (paused) detachAll();
}

/** The browser took the debugger away. @param {number} tabId */
async function lose(tabId) {
  const sessionId = attached.get(tabId);
  if (!sessionId) return;
  await detach(tabId);
  const tab = await chrome.tabs.get(tabId).catch(() => null);
  tell("detached", { tabId, sessionId, closed: !tab });
}

/** @type {Record<string, (params: any) => unknown>} */
const commands = {
  async "Bridge.hello"() {
    const setup = await fetch("setup.json")
      .then((response) => response.json())
      .catch(() => ({}));
    retryMs = FIRST_RETRY_MS;
    publish({ connected: true });
    return {
      ...setup,
      ...(await chrome.storage.local.get("blockedSites")),
      ...(await chrome.storage.session.get("kept")),
      version: chrome.runtime.getManifest().version,
      profile: await stored,
      paused,
      browser: navigator.userAgent.includes(" Edg/") ? "Edge" : "Chromium",
    };
  },
  async "Bridge.attach"({ tabId, sessionId }) {
    // An earlier life of this worker may still be attached.
    await detach(tabId);
    await chrome.debugger.attach({ tabId }, "1.3");
    if (paused || !port) return detach(tabId);
    attached.set(tabId, sessionId);
    debuggees.set(sessionId, { tabId });
  },
  "Bridge.detach": ({ tabId }) => detach(tabId),
  /** One download, by its id or else as the latest from an address. The rest of the user's list stays here. */
  async "Bridge.download"({ id, url, withinMs }) {
    const startedAfter = new Date(Date.now() - withinMs).toISOString();
    const found = await chrome.downloads.search(id ? { id } : { startedAfter, orderBy: ["-startTime"] });
    const item = found.find((each) => id || each.url.slice(0, URL_CHARS) === url);
    return { download: item && { id: item.id, state: item.state, filename: item.filename, error: item.error } };
  },
  "Bridge.holders": ({ holders }) => publish({ holders }),
  "Bridge.keep": (kept) => chrome.storage.session.set({ kept }),
  "Bridge.call"({ api, args }) {
    if (!RELAYED.has(api)) throw new Error(`${api} is not relayed`);
    const [area, name] = api.split(".");
    return /** @type {any} */ (chrome)[area][name](...args);
  },
};

/** @param {chrome.runtime.Port} host @param {Call} call */
async function answer(host, { id, method, params, sessionId }) {
  /** @param {object} reply */
  const send = (reply) => host === port && host.postMessage({ id, ...reply });
  if (paused && method !== "Bridge.hello")
    return send({ error: { ours: "paused", message: "The user has paused all agents." } });
  const debuggee = sessionId ? debuggees.get(sessionId) : undefined;
  if (sessionId && !debuggee) return send({ error: { message: "Session with given id not found" } });
  try {
    send({
      result:
        (await (debuggee ? chrome.debugger.sendCommand(debuggee, method, params) : commands[method](params))) ?? {},
    });
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    // The host must hear why a session ended before it hears that a command failed.
    if (debuggee && !debuggee.sessionId && /Detached while|not attached to the tab|Cannot access a/.test(message))
      await lose(debuggee.tabId);
    send({ error: { message: /^\{.*"message":"(.*?)"[,}]/.exec(message)?.[1] ?? message } });
  }
}

function connect() {
  if (port) return;
  const host = (port = chrome.runtime.connectNative(HOST));
  let parts = "";
  const answerAll = (/** @type {Call | Call[]} */ calls) => [calls].flat().forEach((call) => answer(host, call));
  host.onMessage.addListener((message) => {
    if (message.part === undefined) return answerAll(message);
    parts += message.part;
    if (!message.last) return;
    answerAll(JSON.parse(parts));
    parts = "";
  });
  host.onDisconnect.addListener(() => {
    port = null;
    publish({ connected: false, holders: [], problem: chrome.runtime.lastError?.message ?? "" });
    detachAll();
    setTimeout(connect, retryMs);
    retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
  });
}

chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, /** @type {any} */ params) => {
  const root = attached.get(tabId);
  if (!root || method === "Page.screencastFrame") return;
  if (method === "Target.attachedToTarget") debuggees.set(params.sessionId, { tabId, sessionId: params.sessionId });
  if (method === "Target.detachedFromTarget") debuggees.delete(params.sessionId);
  port?.postMessage({ method, params, sessionId: sessionId ?? root });
});
chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
  if (reason !== "canceled_by_user") return void lose(tabId);
  setPaused(true);
  chrome.storage.local.set({ paused: true });
});
chrome.storage.onChanged.addListener((changes) => {
  if (changes.paused) setPaused(changes.paused.newValue === true);
  if (changes.blockedSites) tell("sites", { blockedSites: changes.blockedSites.newValue ?? [] });
  showIcon();
});
chrome.tabs.onCreated.addListener(
  ({ id, openerTabId, pendingUrl, url }) =>
    attached.size && tell("tabCreated", { tabId: id, openerTabId, url: pendingUrl || url }),
);
chrome.tabs.onRemoved.addListener((tabId) => tell("tabRemoved", { tabId }));
chrome.tabs.onReplaced.addListener((newTabId, tabId) => tell("tabReplaced", { tabId, newTabId }));
chrome.windows.onFocusChanged.addListener((id) => id !== chrome.windows.WINDOW_ID_NONE && tell("focused", {}));

// A stopped worker has no timers, so the browser's start and an alarm wake it.
chrome.runtime.onStartup.addListener(() => stored.then(connect));
chrome.alarms.onAlarm.addListener(() => stored.then(connect));
chrome.alarms.create("connect", { periodInMinutes: 0.5 });
chrome.runtime.onMessage.addListener(() => void stored.then(connect));
stored.then(connect);
