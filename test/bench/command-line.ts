// The command line on the simulation, with each place that it keeps a state in and each kind of program that it runs.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { dist, repository } from "../browser/support/index.ts";
import { PROJECT } from "../conformance/scripted/program.ts";
import { nodeTree, PARALLEL, yamlTree } from "./workloads.ts";

const yamlFiles = (count) => ({ "Pulumi.yaml": yamlTree(count) });
const nodeFiles = (count) => ({
  "Pulumi.yaml": `name: ${PROJECT}\nruntime: { name: nodejs, options: { typescript: false } }\n`,
  "index.js": nodeTree(count),
});
const inFile = () => ["--state", "state.json"];

export const COMMAND_LINES = {
  "yaml in a file": { files: yamlFiles, place: inFile },
  "yaml in a folder": { files: yamlFiles, place: (cwd) => ["--backend", `file://${cwd}/bucket`, "--stack", "dev"] },
  "node in a file": { files: nodeFiles, place: inFile },
};

/** Milliseconds for a create, a preview and a destroy together. */
export async function timeCommandLine({ files, place }, count) {
  const cwd = mkdtempSync(join(tmpdir(), "stackstep-bench-"));
  const options = {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, PULUMI_CONFIG_PASSPHRASE: "correct horse" },
    maxBuffer: 2 ** 30,
  };
  try {
    for (const [name, text] of Object.entries(files(count))) writeFileSync(join(cwd, name), text);
    mkdirSync(join(cwd, "bucket"));
    symlinkSync(join(repository, "node_modules"), join(cwd, "node_modules"), "junction");
    const start = performance.now();
    for (const [command, outcome] of Object.entries({ up: "create", preview: "unchanged", destroy: "delete" })) {
      const args = [join(dist, "cli.js"), command, ".", ...place(cwd), "--parallel", `${PARALLEL}`];
      const { stdout } = await promisify(execFile)(process.execPath, args, options);
      if (!stdout.includes(`${count + 1} ${outcome}`)) throw new Error(`${command} ended with: ${stdout.slice(-300)}`);
    }
    return performance.now() - start;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
