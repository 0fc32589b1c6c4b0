// Hands a stack with secrets from the real Pulumi CLI to Stackstep, and another the other way round.
// It needs the Pulumi CLI, in $PULUMI or on PATH, and no network.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { LocalWorkspace } from "@pulumi/pulumi/automation/index.js";
import { pluginHost } from "../../src/node/plugins/host.ts";
import { createEngine } from "../../src/stack/engine.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const PASSPHRASE = "correct hörse";
const PASSWORD = 'p<a>ss "wörd"';

const YAML = `name: handover
runtime: yaml
config:
  password: { type: string, secret: true }
resources:
  first:
    type: vault:index:Entry
    properties: { name: first, value: "\${password}" }
  second:
    type: vault:index:Entry
    properties:
      name: second
      value: { token: "\${first.token}", open: [1, true] }
outputs:
  password: \${password}
`;

/** The same program, for Pulumi's Node SDK. */
async function program() {
  const entry = (name: string, value: unknown) => {
    const resource = new pulumi.CustomResource("vault:index:Entry", name, { name, value, token: undefined });
    return resource as unknown as { token: pulumi.Output<string> };
  };
  const password = new pulumi.Config().requireSecret("password");
  entry("second", { token: entry("first", password).token, open: [1, true] });
  return { password };
}

const root = mkdtempSync(join(tmpdir(), "handover-"));
const folder = (name: string) => mkdirSync(join(root, name), { recursive: true }) && join(root, name);
const plugin = join(folder("bin") as string, "pulumi-resource-vault");
writeFileSync(plugin, `#!/bin/sh\nexec "${process.execPath}" "${here("provider.cjs")}" "$@"\n`, { mode: 0o755 });
Object.assign(process.env, {
  PATH: [dirname(plugin), process.env.PULUMI && dirname(resolve(process.env.PULUMI)), process.env.PATH]
    .filter(Boolean)
    .join(delimiter),
  PULUMI_HOME: folder("home"),
  PULUMI_BACKEND_URL: `file://${folder("backend")}`,
  PULUMI_CONFIG_PASSPHRASE: PASSPHRASE,
  PULUMI_SKIP_UPDATE_CHECK: "true",
  PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
});
const theirs = folder("pulumi") as string;
const ours = folder("stackstep") as string;
writeFileSync(join(ours, "Pulumi.yaml"), YAML);

const run = async (command: string, args: string[], cwd?: string) =>
  (await promisify(execFile)(command, args, { cwd })).stdout;
const pulumiCli = (...args: string[]) => run("pulumi", [...args, "--non-interactive"], theirs);
const pulumiStack = (stackName: string) =>
  LocalWorkspace.createStack({ projectName: "handover", stackName, program }, { workDir: theirs });

/** The counts of a run of our command line. */
async function stackstep(command: string, stack: string, ...args: string[]) {
  const flags = ["--stack", stack, "--state", join(ours, `${stack}.json`), "--plugin", `vault=${plugin}`, "--json"];
  const lines = await run(process.execPath, [
    "--import",
    "tsx",
    here("../../src/node/cli/main.ts"),
    command,
    ours,
    ...flags,
    ...args,
  ]);
  const events = lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return events.find((event) => event.summaryEvent).summaryEvent.resourceChanges;
}

async function step(name: string, work: () => Promise<void>) {
  await work();
  console.log(`ok  ${name}`);
}

const UNCHANGED = { same: 3 };
const host = pluginHost({ allow: "all", paths: { vault: plugin } });
const engine = await createEngine({ storage: "memory", host });
try {
  console.log(`Pulumi ${(await pulumiCli("version")).trim()}`);
  const made = await pulumiStack("theirs");
  await step("Pulumi deploys a stack with secrets", async () => {
    await made.setConfig("password", { value: PASSWORD, secret: true });
    await made.up();
    writeFileSync(join(ours, "theirs.json"), await pulumiCli("stack", "export", "--stack", "theirs"));
    copyFileSync(join(theirs, "Pulumi.theirs.yaml"), join(ours, "Pulumi.theirs.yaml"));
  });
  await step("our command line previews it with no changes, and sees a changed secret", async () => {
    assert.deepEqual(await stackstep("preview", "theirs"), UNCHANGED);
    assert.ok((await stackstep("preview", "theirs", "--secret", "password=other")).update > 0);
  });
  await step("our store imports it and its config, and previews it with no changes", async () => {
    const stack = await engine.createStack({ project: "handover", stack: "theirs", mode: "real" });
    await stack.import(readFileSync(join(ours, "theirs.json")), { passphrase: PASSPHRASE });
    await stack.importConfig(readFileSync(join(ours, "Pulumi.theirs.yaml")), { passphrase: PASSPHRASE });
    assert.deepEqual((await stack.preview({ program: YAML })).counts, UNCHANGED);
  });
  await step("our command line updates Pulumi's own checkpoint in place, and Pulumi goes on from it", async () => {
    const checkpoint = join(root, "backend/.pulumi/stacks/handover/theirs.json");
    assert.equal((await stackstep("up", "theirs", "--state", checkpoint, "--secret", "password=other")).update, 1);
    await made.setConfig("password", { value: "other", secret: true });
    assert.deepEqual((await made.preview()).changeSummary, UNCHANGED);
  });

  async function handOver(name: string, config: string) {
    const taken = await pulumiStack(name);
    writeFileSync(join(theirs, `Pulumi.${name}.yaml`), config);
    const state = join(ours, `${name}.json`);
    assert.doesNotMatch(readFileSync(state, "utf8") + config, /wörd|token-of/);
    await pulumiCli("stack", "import", "--stack", name, "--file", state);
    assert.deepEqual((await taken.preview()).changeSummary, UNCHANGED);
    assert.deepEqual((await taken.outputs()).password, { value: PASSWORD, secret: true });
    await taken.setConfig("password", { value: "other", secret: true });
    assert.ok((await taken.preview()).changeSummary.update);
  }
  const stack = await engine.createStack({ project: "handover", stack: "store", mode: "real", passphrase: PASSPHRASE });
  await stack.setConfig("password", PASSWORD, { secret: true });
  await step(
    "Pulumi imports a stack from our store, previews it with no changes, and sees a changed secret",
    async () => {
      await stack.up({ program: YAML });
      writeFileSync(join(ours, "store.json"), await stack.export());
      await handOver("store", await stack.exportConfig());
    },
  );
  await step("Pulumi does the same with a stack from our command line", async () => {
    writeFileSync(join(ours, "Pulumi.cli.yaml"), await stack.exportConfig());
    await stackstep("up", "cli");
    await handOver("cli", readFileSync(join(ours, "Pulumi.cli.yaml"), "utf8"));
  });
} finally {
  await engine.close();
  await host.close();
  rmSync(root, { recursive: true, force: true });
}
