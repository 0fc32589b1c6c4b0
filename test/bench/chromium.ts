// Chromium with its storage on disk, and nothing watching it. Under Playwright every request would be reported to this
// process with its body, which costs more than the request.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { executableOf } from "../browser/support/executables.ts";
import { CHROMIUM_FLAGS } from "../browser/support/launch.ts";

const FLAGS = [
  ...["--headless", "--remote-debugging-pipe", "--no-first-run", "--disable-sync", "--disable-extensions"],
  ...["--disable-background-networking", "--disable-component-update", "--disable-default-apps"],
  ...["--disable-component-extensions-with-background-pages", "--disable-field-trial-config", "--no-proxy-server"],
  ...["--disable-dev-shm-usage", "--password-store=basic"],
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** Gives a session of the DevTools protocol with the browser. */
export function startChromium(profile, url) {
  const args = [...FLAGS, ...CHROMIUM_FLAGS, `--user-data-dir=${profile}`, url];
  const child = spawn(executableOf("chromium"), args, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const exited = once(child, "exit");
  const died = exited.then(() => Promise.reject(new Error("Chromium has ended")));
  died.catch(() => {});
  child.stdio[3].on("error", () => {});
  const messages = new EventEmitter();
  let [sent, partial] = [0, ""];
  child.stdio[4].setEncoding("utf8").on("data", (text) => {
    const texts = text.split("\0");
    texts[0] = partial + texts[0];
    partial = texts.pop();
    for (const message of texts.map((each) => JSON.parse(each)))
      messages.emit(message.method ?? `answer ${message.id}`, message.params ?? message);
  });
  async function send(method, params) {
    child.stdio[3].write(`${JSON.stringify({ id: ++sent, method, params })}\0`);
    const [{ result, error }] = await Promise.race([once(messages, `answer ${sent}`), died]);
    if (error) throw new Error(error.message);
    return result;
  }
  return { send, died, on: messages.on.bind(messages), close: () => child.kill() && exited };
}
