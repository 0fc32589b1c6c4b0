// Programs that examples and tests install from conda-forge, once.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root } from "./project.ts";

/** STACKSTEP_TOOLS may name an environment that has the `packages` already. */
export function condaEnvironment(name: string, packages: readonly string[]) {
  const given = process.env.STACKSTEP_TOOLS;
  const folder = given ? resolve(given) : join(root, "node_modules/.cache", name);

  function pathOf(path: string): string {
    if (existsSync(join(folder, path))) return join(folder, path);
    throw new Error(`There is no ${path} in ${folder}`);
  }

  function install(): void {
    // It is written last, so an installation that was interrupted is made again.
    const receipt = join(folder, "installed.txt");
    if (given || (existsSync(receipt) && readFileSync(receipt, "utf8") === packages.join())) return;
    console.error(`Installing ${packages.join(", ")} from conda-forge into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    const args = ["create", "--yes", "--quiet", "--prefix", folder, "--override-channels", "--channel", "conda-forge"];
    const { error, status } = spawnSync("micromamba", [...args, ...packages], { stdio: ["ignore", 2, 2] });
    if (error) {
      const remedy = `Install it, or set STACKSTEP_TOOLS to a conda environment with ${packages.join(", ")}`;
      throw new Error(`The tools are installed with micromamba, which cannot be run (${error.message}). ${remedy}`);
    }
    if (status !== 0) throw new Error("micromamba could not install the tools. Its reason is above");
    writeFileSync(receipt, packages.join());
  }

  return { install, pathOf };
}
