// Our command line and OpenTofu, each on the same `random_id` resources of the same provider.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { dist } from "../browser/support/index.ts";
import { providerMirror, toolAt } from "../real/support/tools.ts";
import { PARALLEL } from "./workloads.ts";

/** Notes one life of each. Both previews are of the stack as it was created. */
export async function timeTerraform(count, note) {
  const cwd = mkdtempSync(join(tmpdir(), "stackstep-bench-"));
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    TF_CLI_CONFIG_FILE: devNull,
    CHECKPOINT_DISABLE: "1",
    PULUMI_CONFIG_PASSPHRASE: "correct horse",
  };
  const run = (file, ...args) => promisify(execFile)(file, args, { cwd, env, maxBuffer: 2 ** 28 });
  const each = (value) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`r${i}`, value]));
  const required_providers = { random: { source: "registry.terraform.io/hashicorp/random" } };
  const tf = { terraform: { required_providers }, resource: { random_id: each({ byte_length: 8 }) } };
  writeFileSync(join(cwd, "main.tf.json"), JSON.stringify(tf));
  const declarations = Object.keys(each()).map(
    (name) => `  ${name}:\n    type: random:Id\n    properties:\n      byteLength: 8\n`,
  );
  writeFileSync(join(cwd, "Pulumi.yaml"), `name: bench\nruntime: yaml\nresources:\n${declarations.join("")}`);

  const flags = ["--state", "state.json", "--terraform", `random=${providerMirror()}`, "--parallel", `${PARALLEL}`];
  const ours = (command) => run(process.execPath, join(dist, "cli.js"), command, ...flags);
  // We read no object unless asked, so neither does it.
  const tofu = (...args) => run(toolAt("tofu"), ...args, "-no-color", "-refresh=false", `-parallelism=${PARALLEL}`);
  const commands = [
    ["terraform create", () => ours("up"), `${count + 1} create`],
    ["tofu create", () => tofu("apply", "-auto-approve"), `${count} added`],
    ["terraform preview", () => ours("preview"), `${count + 1} unchanged`],
    ["tofu preview", () => tofu("plan"), "No changes"],
    ["terraform destroy", () => ours("destroy"), `${count + 1} delete`],
    ["tofu destroy", () => tofu("destroy", "-auto-approve"), `${count} destroyed`],
  ];
  try {
    await run(toolAt("tofu"), "init", `-plugin-dir=${providerMirror()}`);
    for (const [name, command, expected] of commands) {
      const start = performance.now();
      const { stdout } = await command();
      note(name, performance.now() - start);
      if (!stdout.includes(expected)) throw new Error(`${name} did not say "${expected}": ${stdout.slice(-300)}`);
    }
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
