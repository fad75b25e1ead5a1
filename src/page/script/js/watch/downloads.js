// A link that downloads makes no navigation that the browser would tell the engine of.

export function listenForDownloads() {
  /** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (event.downloadRequest !== null) console.warn("edge-profile-mcp asked download");
  });
}
