// The job as a recording of Chrome's Recorder, with its steps that wait as the checks.
import { forEachRow } from "./rows.mjs";

const { createRunner, PuppeteerRunnerExtension } = await import(import.meta.resolve("@puppeteer/replay"));
const { launch } = await import(import.meta.resolve("puppeteer-core"));
const browser = await launch({ executablePath: process.env.BROWSER, pipe: true });
const page = await browser.newPage();
await page.goto(process.argv[2]);
const runner = await createRunner(new PuppeteerRunnerExtension(browser, page));
/** @param {string} selector */
const click = (selector) => ({ type: "click", selectors: [selector], offsetX: 8, offsetY: 8 });
await forEachRow(async (code, name) => {
  const values = Object.entries({ "[name=code]": code, "[name=name]": name });
  const steps = [
    click("#add"),
    ...values.map(([selector, value]) => ({ type: "change", selectors: [selector], value })),
    ...values.map(([selector, value]) => ({ type: "waitForElement", selectors: [selector], properties: { value } })),
    { type: "waitForExpression", expression: "(window.old = document.querySelector('[role=status]'), true)" },
    click("form button"),
    { type: "waitForExpression", expression: "document.querySelector('[role=status]') !== old" },
  ];
  for (const step of steps) await runner.runStep(step);
});
await browser.close();
