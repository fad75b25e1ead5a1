// Stands in for a browser, and passes the server's calls on. Its arguments: whether bodies are kept, and the browser's command.
import { spawn } from "node:child_process";
import { Socket } from "node:net";

const [keepsBodies, program, ...args] = process.argv.slice(2);
const browser = spawn(program, args, { stdio: ["ignore", "ignore", "ignore", "pipe", 4] });
const toBrowser = /** @type {import("node:stream").Writable} */ (browser.stdio[3]);

/** @param {string} message */
function relayed(message) {
  const call = JSON.parse(message);
  if (keepsBodies === "false" && /^Network\.(enable|configureDurableMessages)$/.test(call.method))
    Object.assign(call, { method: "Network.enable", params: { maxTotalBufferSize: 0, maxResourceBufferSize: 0 } });
  return `${JSON.stringify(call)}\0`;
}

let unread = "";
const fromServer = new Socket({ fd: 3, writable: false }).setEncoding("utf8");
fromServer.on("data", (data) => {
  const messages = (unread + data).split("\0");
  unread = messages.pop() ?? "";
  toBrowser.write(messages.map(relayed).join(""));
});
fromServer.on("end", () => toBrowser.end());
browser.on("exit", () => process.exit());
