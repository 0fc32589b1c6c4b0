// The package as its users get it: packed or cloned from a copy of this checkout, and installed outside it.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { repository } from "../support/index.ts";

/** The test runner's and the calling npm's settings are no part of a user's shell. */
export const userEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(NODE_ENV|VITEST.*|GIT_(DIR|INDEX_FILE|WORK_TREE)|npm_(package|lifecycle)_.*|npm_config_local_prefix)$/.test(
        name,
      ),
  ),
);

export async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const shell = process.platform === "win32" && /^np[mx]$/.test(command);
  const options = { cwd, env: userEnvironment, shell, maxBuffer: 1 << 26 };
  const { stdout } = await promisify(execFile)(command, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** Runs one of this repository's tools on a host's project. */
export const runTool = (cwd: string, script: string, ...args: string[]) =>
  run(cwd, process.execPath, join(repository, "node_modules", script), ...args);

export const scratchFolder = () => mkdtempSync(join(tmpdir(), "stackstep-host-"));

function copyCheckout(scratch: string): string {
  const copy = join(scratch, "checkout");
  const left = /^(\.git|node_modules|dist|test|test-results)$/;
  cpSync(repository, copy, { recursive: true, filter: (path) => path === repository || !left.test(basename(path)) });
  return copy;
}

/** Resolves to the tarball's path. */
export async function pack(scratch: string): Promise<string> {
  const copy = copyCheckout(scratch);
  symlinkSync(join(repository, "node_modules"), join(copy, "node_modules"), "junction");
  const name = (await run(copy, "npm", "pack", "--silent")).trim();
  const tarball = join(scratch, "stackstep.tgz");
  renameSync(join(copy, name), tarball);
  rmSync(copy, { recursive: true });
  return tarball;
}

/** Resolves to the URL of a git repository that holds the source as it is now. */
export async function commit(scratch: string): Promise<string> {
  const copy = copyCheckout(scratch);
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  await run(copy, "git", "init", "--quiet");
  await run(copy, "git", "add", ".");
  await run(copy, "git", ...identity, "commit", "--quiet", "--message", "Source");
  return `git+${pathToFileURL(copy)}`;
}

/** Makes a project that has installed the package from `source`, and resolves to its folder. */
export async function installIn(scratch: string, source: string): Promise<string> {
  const project = join(scratch, "project");
  if (!existsSync(project)) mkdirSync(project);
  writeFileSync(join(project, "package.json"), JSON.stringify({ name: "host", private: true, type: "module" }));
  await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source);
  return project;
}
