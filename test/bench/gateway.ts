// The gateway in a process of its own, as the CLI is, with the same gRPC plugin on its PATH.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter, join } from "node:path";
import { TOKEN_VARIABLE } from "../../src/node/plugins/launcher.ts";
import { dist, repository } from "../browser/support/index.ts";

/** Gives `work` the gateway's URL and token. `backend` is the URL of its bucket, if it has one. */
export async function withGateway({ browser, profiler }, { folder }, backend, work) {
  const token = crypto.randomUUID();
  const env = {
    ...process.env,
    PATH: folder + delimiter + process.env.PATH,
    PULUMI_HOME: folder,
    [TOKEN_VARIABLE]: token,
  };
  const node = ["--import", new URL("inspected.js", import.meta.url).href, join(dist, "cli.js")];
  const flags = [
    "--port",
    "0",
    "--allow",
    "test",
    "--origin",
    browser.origin,
    ...(backend ? ["--backend", backend] : []),
  ];
  const stdio = ["ignore", "pipe", "inherit", "ipc"];
  const child = spawn(process.execPath, [...node, "gateway", ...flags], { cwd: repository, env, stdio });
  const exited = once(child, "exit");
  const url = await new Promise((resolve, reject) => {
    child.stdout.on("data", (text) => /http:\/\/[\w.]+:\d+/.exec(text)?.forEach(resolve));
    child.on("exit", () => reject(new Error("The gateway did not start")));
  });
  async function send(method) {
    child.send(method);
    return (await once(child, "message"))[0];
  }
  const source = {
    threads: () => [{ name: "gateway", send }],
    cpu: () => send("cpu").then(({ user, system }) => [["gateway", (user + system) / 1000]]),
  };
  profiler.servers.add(source);
  try {
    return await work({ url, token });
  } finally {
    profiler.servers.delete(source);
    child.kill();
    await exited;
  }
}
