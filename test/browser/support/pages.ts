// Builds pages against this repository's source. A build is used again until a file that it may rest on changes.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { viteBuild } from "../../../scripts/build/vite.ts";
import { type ServeOptions, type Site, serveFolder } from "./serve.ts";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));
const cache = join(repository, "node_modules/.cache/stackstep-pages");
const KEPT_MS = 60 * 60_000;

function fingerprint(paths: readonly string[]): string {
  const hash = createHash("sha256");
  const visit = (path: string) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) for (const name of readdirSync(path)) visit(join(path, name));
    else hash.update(`${path} ${stats?.mtimeMs} ${stats?.size}\n`);
  };
  for (const path of paths) visit(resolve(repository, path));
  return hash.digest("hex").slice(0, 16);
}

/** Builds the `index.html` in a folder (absolute, or from the repository's root), and gives the folder of the result. */
export async function buildPage(folder: string): Promise<string> {
  const root = resolve(repository, folder);
  const built = join(cache, fingerprint([root, "src", "worker", "playground", "vite.config.ts", "package-lock.json"]));
  mkdirSync(cache, { recursive: true });
  for (const old of readdirSync(cache).map((name) => join(cache, name))) {
    const made = statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (made < Date.now() - KEPT_MS) rmSync(old, { recursive: true, force: true });
  }
  if (existsSync(built)) return built;

  const draft = mkdtempSync(`${built}-`);
  await viteBuild(root, "--outDir", draft);
  if (!existsSync(built)) renameSync(draft, built);
  return built;
}

export const servePage = async (folder: string, options?: ServeOptions): Promise<Site> =>
  serveFolder(await buildPage(folder), options);

export const servePlayground = (options?: ServeOptions): Promise<Site> => servePage("playground", options);

/** A blank page whose global `stackstep` holds all that `stackstep` and `stackstep/program` export. */
export const serveEnginePage = (options?: ServeOptions): Promise<Site> =>
  servePage("test/browser/support/engine-page", options);
