// The gateway in a process of its own, as the CLI is, with the same gRPC plugins on its PATH.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { TOKEN_VARIABLE } from "../../src/node/plugins/launcher.ts";
import { dist, repository } from "../browser/support/index.ts";
import { installPlugins } from "../conformance/recorder/launcher.ts";
import { Cloud } from "../conformance/scripted/cloud.ts";

export async function startGateway(origin) {
  const folder = mkdtempSync(join(tmpdir(), "stackstep-plugins-"));
  const launcher = await installPlugins(folder, new Cloud());
  const token = crypto.randomUUID();
  const env = {
    ...process.env,
    PATH: folder + delimiter + process.env.PATH,
    PULUMI_HOME: folder,
    [TOKEN_VARIABLE]: token,
  };
  const args = [join(dist, "cli.js"), "gateway", "--port", "0", "--allow", "test", "--origin", origin];
  const child = spawn(process.execPath, args, { cwd: repository, env, stdio: ["ignore", "pipe", "inherit"] });
  const url = await new Promise((resolve, reject) => {
    child.stdout.on("data", (text) => /http:\/\/[\w.]+:\d+/.exec(text)?.forEach(resolve));
    child.on("exit", () => reject(new Error("The gateway did not start")));
  });
  return {
    endpoint: { url, token },
    async close() {
      child.kill();
      await once(child, "exit");
      launcher.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
