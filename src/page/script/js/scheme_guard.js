// Runs at the start of every document in a private tab: no page may leave the web or launch a program.
{
  const SHOWN_CHARS = 200;
  const allowed = window === top ? /^(https?:|about:blank)/ : /^(https?|about|blob|data):/;
  const report = (/** @type {string} */ url) => console.warn(`edge-profile-mcp blocked ${url.slice(0, SHOWN_CHARS)}`);
  /** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    const { url } = event.destination;
    if (allowed.test(url) || (event.downloadRequest !== null && /^(blob|data):/.test(url))) return;
    event.preventDefault();
    report(url);
  });
  // Sandboxed frames and links to new windows raise no navigate event.
  addEventListener(
    "click",
    (event) => {
      const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
      if (!link?.href || /^(https?|about|blob|data|javascript):/.test(link.href)) return;
      event.preventDefault();
      report(link.href);
    },
    true,
  );
}
