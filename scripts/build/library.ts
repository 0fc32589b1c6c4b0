import { join } from "node:path";
import { type BuildOptions, build, type OutputChunk, type Plugin } from "rolldown";
import { dist, entries, manifest, packageNameOf, root } from "../project.ts";
import { noteLicences } from "./licences.ts";
import { TARGET } from "./worker.ts";

const inputsOf = (names: readonly string[]) =>
  Object.fromEntries(names.map((name) => [name, `src/entries/${name}.ts`]));

const builtSpawn: Plugin = {
  name: "built-spawn",
  resolveId: (source) => (source === "./spawn.ts" ? join(root, "worker/spawn-built.ts") : null),
};

/** Options for a build whose client starts the ready-built worker. `urlOf` writes the expression for a script's URL. */
function withWorker(scripts: readonly string[], urlOf: (name: string) => string): BuildOptions {
  const table = `[${scripts.map(urlOf).join(", ")}]`;
  return {
    cwd: root,
    plugins: [builtSpawn, noteLicences],
    transform: { target: TARGET, define: { WORKER_SCRIPTS: table } },
  };
}

/** For a build in dist/ itself. Dependencies stay imports, but for those that are `bundled`. */
export const withImports = (scripts: readonly string[], bundled: readonly string[] = []): BuildOptions => ({
  // Vite would put a small script in a data: URL, which a strict policy refuses.
  ...withWorker(scripts, (name) => `new URL("./worker/${name}?no-inline", import.meta.url)`),
  platform: "neutral",
  external: (id) =>
    id.startsWith("node:") || (packageNameOf(id) in manifest.dependencies && !bundled.includes(packageNameOf(id))),
  onLog(level, log, handle) {
    handle(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log);
  },
});

/** The entry points, for bundlers and Node. Resolves to its chunks. */
export async function buildLibrary(scripts: readonly string[]): Promise<OutputChunk[]> {
  const { output } = await build({
    ...withImports(scripts),
    input: inputsOf(entries),
    // Chunks lie beside the entries, so that the worker's URLs hold in whichever has the client.
    output: { dir: dist, chunkFileNames: "[name]-[hash].js", sourcemap: true },
  });
  return output.filter((file) => file.type === "chunk");
}

/** For pages with no bundler: modules that import no package, and the client as a classic script. */
export async function buildForScriptTags(scripts: readonly string[]): Promise<void> {
  const output = { dir: join(dist, "browser"), minify: true, comments: false, sourcemap: true };
  await build({
    ...withWorker(scripts, (name) => `new URL("../worker/${name}", import.meta.url)`),
    input: inputsOf(["index", "program", "elements", "typescript"]),
    platform: "browser",
    output,
  });
  await build({
    ...withWorker(scripts, (name) => `new URL("../worker/${name}", ownUrl)`),
    input: { stackstep: "src/entries/index.ts" },
    platform: "browser",
    output: { ...output, format: "iife", name: "Stackstep", intro: "const ownUrl = document.currentScript.src;" },
  });
}
