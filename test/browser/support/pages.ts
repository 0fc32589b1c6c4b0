// Serves pages that run the built package in dist/, never the source, so that what is tested is what ships.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { dist, root as repository } from "../../../scripts/project.ts";
import { type ServeOptions, type Site, serveFolder } from "./serve.ts";

export { dist, repository };

/** Empties dist/ and builds it again. It takes seconds, so nothing tries to tell whether the last build would do. */
export async function buildPackage(): Promise<void> {
  await promisify(execFile)(process.execPath, ["--import", "tsx", "scripts/build/main.ts"], { cwd: repository });
}

export const servePlayground = (): Promise<Site> => serveFolder(join(dist, "playground"));

/** Serves a folder of the repository as it is, with the package under `/dist/` for its script tags. */
export const servePage = (folder: string, options?: ServeOptions): Promise<Site> =>
  serveFolder(resolve(repository, folder), { ...options, mounts: { dist } });

/** A blank page whose global `stackstep` holds all that `stackstep` and `stackstep/program` export. */
export const serveEnginePage = (): Promise<Site> => servePage("test/browser/support/engine-page");

/**
 * Bundles a folder's `index.html` with the package, as a host with a worker of its own must, and serves the result. For
 * a profile it can be `readable`: made from the source, and not minified.
 */
export async function serveBundledPage(folder: string, { readable = false } = {}): Promise<Site> {
  const { build } = await import("vite");
  const outDir = mkdtempSync(join(tmpdir(), "stackstep-page-"));
  await build({
    configFile: false,
    logLevel: "error",
    root: resolve(repository, folder),
    resolve: {
      alias: readable
        ? (await import("../../../vite.config.ts")).alias
        : [
            { find: /^stackstep$/, replacement: join(dist, "index.js") },
            { find: /^stackstep\/(\w+)$/, replacement: join(dist, "$1.js") },
          ],
    },
    worker: { format: "es" },
    build: { outDir, target: "es2023", minify: !readable, sourcemap: readable },
  });
  const site = await serveFolder(outDir);
  return { ...site, close: () => site.close().then(() => rmSync(outDir, { recursive: true })) };
}
