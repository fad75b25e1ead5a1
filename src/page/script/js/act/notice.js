// A line for the person at the browser. It is a style alone, so no page's policy blocks it and no target matches it.

const sheet = new CSSStyleSheet();

/** @param {{text: string | null}} request */
export function showNotice({ text }) {
  document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
  if (text === null) return;
  sheet.replaceSync(`html::after {
    all: initial; content: "${CSS.escape(text)}"; position: fixed; inset: 0 0 auto; z-index: 2147483647; padding: 10px;
    background: #ffd84d; color: #000; font: 600 16px system-ui; text-align: center; pointer-events: none;
  }`);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}
