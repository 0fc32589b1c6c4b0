// The real Pulumi CLI on a bucket. It comes without language hosts, so the test's process is its program.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { onTestFinished } from "vitest";
import { serveProgram } from "../../conformance/recorder/language-host.ts";
import { TYPE } from "./cloud.ts";
import { toolAt } from "./tools.ts";

export const PASSPHRASE = "correct hörse";

/** The same program as `yamlOf` gives. */
const programOf = (things, outputs) => async (monitor) => {
  const { urn: parent } = await monitor.registerResource({ type: "pulumi:pulumi:Stack", name: "shop-dev" });
  let dependencies = [];
  for (const [name, inputs] of Object.entries(things)) {
    const { urn } = await monitor.registerResource({ type: TYPE, name, custom: true, parent, inputs, dependencies });
    dependencies = [urn];
  }
  await monitor.registerResourceOutputs(parent, outputs);
};

/** For the stack shop/dev. */
export function pulumiOn(url, cloud, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), "stackstep-pulumi-"));
  const ended = new AbortController();
  onTestFinished(() => {
    ended.abort();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  writeFileSync(join(folder, "Pulumi.yaml"), "name: shop\nruntime: nodejs\n");
  const options = {
    cwd: folder,
    signal: ended.signal,
    killSignal: "SIGKILL",
    env: {
      ...process.env,
      PATH: cloud.folder + delimiter + process.env.PATH,
      HOME: folder,
      USER: "cli",
      PULUMI_HOME: join(folder, "home"),
      PULUMI_BACKEND_URL: url,
      PULUMI_CONFIG_PASSPHRASE: PASSPHRASE,
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      ...env,
    },
  };

  const attempt = (...args) =>
    new Promise((resolve) => {
      const all = [...args, "--stack", "dev", "--non-interactive", "--color", "never"];
      execFile(toolAt("pulumi"), all, options, (error, stdout, stderr) =>
        resolve({ ok: !error, stdout, text: stdout + stderr }),
      );
    });

  async function withProgram(args, things, outputs = {}) {
    const program = await serveProgram(programOf(things, outputs));
    return attempt(...args, "--client", `127.0.0.1:${program.port}`).finally(program.close);
  }

  const printed = ({ ok, stdout, text }) => (ok ? stdout : Promise.reject(new Error(`Pulumi failed:\n${text}`)));
  const attemptUp = (things, outputs?, message = "") =>
    withProgram(["up", "--yes", "--skip-preview", "--message", message], things, outputs);
  return {
    configFile: join(folder, "Pulumi.dev.yaml"),
    attemptUp,
    run: (...args) => attempt(...args).then(printed),
    json: async (...args) => JSON.parse(await attempt(...args, "--json").then(printed)),
    up: (...args) => attemptUp(...args).then(printed),
    preview: async (...program) =>
      JSON.parse(await withProgram(["preview", "--json"], ...program).then(printed)).changeSummary,
  };
}
