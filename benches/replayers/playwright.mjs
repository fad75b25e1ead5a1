// The job as a Playwright script, with our checks: values are read back, and the message must be new.
import assert from "node:assert/strict";
import { forEachRow } from "./rows.mjs";

const { chromium } = await import(import.meta.resolve("playwright"));
const browser = await chromium.launch({ executablePath: process.env.BROWSER });
const page = await browser.newPage();
await page.goto(process.argv[2]);
await forEachRow(async (code, name) => {
  const values = Object.entries({ Code: code, Name: name });
  await page.getByRole("button", { name: "Add" }).click();
  for (const [label, value] of values) await page.getByLabel(label).fill(value);
  for (const [label, value] of values) assert.equal(await page.getByLabel(label).inputValue(), value);
  await page.evaluate("document.querySelector('[role=status]')?.setAttribute('data-old', '')");
  await page.getByRole("button", { name: "Save" }).click();
  await page.locator("[role=status]:not([data-old])", { hasText: "Saved" }).waitFor();
});
await browser.close();
