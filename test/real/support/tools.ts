// The servers, programs and Terraform providers that these tests run, which are installed from conda-forge once.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root } from "../../../scripts/project.ts";

const PACKAGES = [
  // Earlier MinIOs lack If-None-Match.
  ...["minio-server>=2025", "pulumi-core>=3.125", "moto>=5"],
  ...["postgresql>=15", "kubernetes-server", "etcd", "opentofu"],
  ...["aws=6", "kubernetes=3", "local=2", "postgresql=1", "random=3", "tls=4"].map((name) => `terraform-provider-${name}`),
];
const given = process.env.STACKSTEP_TOOLS;
const folder = given ? resolve(given) : join(root, "node_modules/.cache/stackstep-tools");

function installed(path: string): string {
  if (existsSync(join(folder, path))) return join(folder, path);
  throw new Error(`There is no ${path} in ${folder}`);
}

export const toolAt = (name: string): string => installed(join("bin", name));
/** The Terraform providers, laid out as a mirror. */
export const providerMirror = (): string => installed("plugins");

export function installTools(): void {
  if (given) return;
  // It is written last, so an installation that was interrupted is made again.
  const receipt = join(folder, "installed.txt");
  if (existsSync(receipt) && readFileSync(receipt, "utf8") === PACKAGES.join()) return;
  console.error(`Installing ${PACKAGES.join(", ")} from conda-forge into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  const args = ["create", "--yes", "--quiet", "--prefix", folder, "--override-channels", "--channel", "conda-forge"];
  const { error, status } = spawnSync("micromamba", [...args, ...PACKAGES], { stdio: ["ignore", 2, 2] });
  if (error) {
    const remedy = `Install it, or set STACKSTEP_TOOLS to a conda environment with ${PACKAGES.join(", ")}`;
    throw new Error(
      `These tests install their tools with micromamba, which cannot be run (${error.message}). ${remedy}`,
    );
  }
  if (status !== 0) throw new Error("micromamba could not install the tools. Its reason is above");
  writeFileSync(receipt, PACKAGES.join());
}
