// MinIO, moto and the Pulumi CLI, which are installed from conda-forge once.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root } from "../../../scripts/project.ts";

/** Earlier MinIOs lack If-None-Match. */
const PACKAGES = ["minio-server>=2025", "pulumi-core>=3.125", "moto>=5"];
const given = process.env.STACKSTEP_TOOLS;
const folder = given ? resolve(given) : join(root, "node_modules/.cache/stackstep-tools");
const PROGRAMS = ["minio", "moto_server", "pulumi"];

export const toolAt = (name: string): string => join(folder, "bin", name);

export function installTools(): void {
  if (given) {
    const missing = PROGRAMS.map(toolAt).find((path) => !existsSync(path));
    if (missing) throw new Error(`STACKSTEP_TOOLS is set, and there is no ${missing}`);
    return;
  }
  // It is written last, so an installation that was interrupted is made again.
  const receipt = join(folder, "installed.txt");
  if (existsSync(receipt) && readFileSync(receipt, "utf8") === PACKAGES.join()) return;
  console.error(`Installing ${PACKAGES.join(", ")} from conda-forge into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  const args = ["create", "--yes", "--quiet", "--prefix", folder, "--override-channels", "--channel", "conda-forge"];
  const { error, status } = spawnSync("micromamba", [...args, ...PACKAGES], { stdio: ["ignore", 2, 2] });
  if (error) {
    const remedy = `Install it, or set STACKSTEP_TOOLS to a folder whose bin/ has ${PROGRAMS.join(", ")}`;
    throw new Error(
      `These tests install their tools with micromamba, which cannot be run (${error.message}). ${remedy}`,
    );
  }
  if (status !== 0) throw new Error("micromamba could not install the tools. Its reason is above");
  writeFileSync(receipt, PACKAGES.join());
}
