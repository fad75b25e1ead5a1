// A model's side of a job with a peer: its calls, counted.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../lib.mjs";

/** @typedef {Awaited<ReturnType<typeof startCounting>>} Agent */
/** @typedef {{address: string, fields: [string, string][], button: string}} Login */
/** @typedef {Record<string, (agent: Agent, facts: any) => Promise<unknown>>} Routes */

/** @param {string} address */
export const urlOf = (address) => `http://127.0.0.1:${address}`;

/** @param {import("../peers.mjs").Peer} peer @param {string} prefix that of its tools' names */
export async function startCounting(peer, prefix) {
  const home = scratch();
  const [server, receipt] = [await peer.start(home), join(home, "receipt.txt")];
  writeFileSync(receipt, "1280.50");
  const agent = {
    calls: 0,
    chars: 0,
    receipt,
    /** @param {string} tool @param {object} args */
    async call(tool, args = {}) {
      const text = await server.call(prefix + tool, args);
      if (process.env.VERBOSE) console.error(`${tool} ${JSON.stringify(args).slice(0, 200)}: ${text}`);
      agent.calls++;
      agent.chars += text.length;
      return text;
    },
    /** @param {string} address @returns {Promise<string>} */
    open: (address) => agent.call(peer.navigate("")[0].slice(prefix.length), { url: urlOf(address) }),
    close: async () => (peer.close && (await server.call(...peer.close)), server.close()),
  };
  return agent;
}
