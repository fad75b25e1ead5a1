// The toolbar's icon: a pointer in a coloured square, which tells at a glance what agents are doing.

/** @typedef {"offline" | "connected" | "working" | "paused"} State */

/** @type {Record<State, string>} */
const COLOURS = { offline: "#8a8a8a", connected: "#0f6cbd", working: "#0f8b3e", paused: "#c77700" };
/** On a grid of 16. */
const POINTER = "M5 3v9.5l2.4-2.2 1.6 3.4 1.7-.8-1.6-3.3H12.5z";
const PAUSE_BARS = "M4.5 4h2.5v8H4.5zM9 4h2.5v8H9z";

/** @param {State} state @param {number} size */
function draw(state, size) {
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(size, size).getContext("2d"));
  pen.scale(size / 16, size / 16);
  pen.fillStyle = COLOURS[state];
  pen.roundRect(0, 0, 16, 16, 3.5);
  pen.fill();
  pen.fillStyle = "white";
  pen.fill(new Path2D(state === "paused" ? PAUSE_BARS : POINTER));
  return pen.getImageData(0, 0, size, size);
}

/** @returns {Promise<{state: State, holders: {agent: string, tabId: number}[]}>} */
export async function currentState() {
  const { paused } = await chrome.storage.local.get("paused");
  const { connected, holders } = await chrome.storage.session.get(["connected", "holders"]);
  if (paused || !connected) return { state: paused ? "paused" : "offline", holders: [] };
  return Array.isArray(holders) && holders.length ? { state: "working", holders } : { state: "connected", holders: [] };
}

/** The badge counts the tabs in use, for those who do not tell the colours apart. */
export async function showIcon() {
  const { state, holders } = await currentState();
  const say = chrome.i18n.getMessage;
  await Promise.all([
    chrome.action.setIcon({ imageData: { 16: draw(state, 16), 32: draw(state, 32) } }),
    chrome.action.setTitle({ title: `${say("name")} · ${say(state)}` }),
    chrome.action.setBadgeText({ text: holders.length ? String(holders.length) : "" }),
  ]);
}
