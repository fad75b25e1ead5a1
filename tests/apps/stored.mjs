// Reads what the applications themselves hold.
import { execFileSync } from "node:child_process";
import { setInterval } from "node:timers/promises";
import { inRepo } from "../../benches/lib.mjs";

export const PASSWORD = "Test-pass-12345";

const serverApps = (...args) => execFileSync(inRepo("fixtures/apps/server-apps"), args, { encoding: "utf8" }).trim();
export const sql = (query) => serverApps("sql", "-N", "-e", query);
export const wikitext = (title) => serverApps("wikitext", title);
export const officeSql = (app, query) =>
  execFileSync(inRepo("fixtures/apps/office-apps"), [`${app}_sql`, query], { encoding: "utf8" }).trim();
export const fetched = async (address, options) => (await fetch(`http://127.0.0.1:${address}`, options)).json();

/** What a page last posted under this name. */
export const stateOf = (name) => fetched(`8200/state/${name}`);
export const forget = (name) => fetched(`8200/state/${name}`, { method: "POST", body: "{}" });

/** For an application that stores a moment after it has answered. */
export async function eventually(check) {
  for await (const giveUpAt of setInterval(200, Date.now() + 20_000)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > giveUpAt) throw error;
    }
  }
}

export const erpSql = (query) =>
  execFileSync("sqlite3", [`${process.env.APPS}/erp/run/tryton/erp.sqlite`, query], { encoding: "utf8" }).trim();
