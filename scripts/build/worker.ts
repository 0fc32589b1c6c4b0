// The worker ships ready built, as plain scripts that a host's bundler only copies.
//
// Left as a module for that bundler to build, it would not split everywhere: by default Vite either refuses a worker
// with dynamic imports or folds them all into one file. And copied modules cannot import each other, as bundlers
// rename them. So each script registers itself with worker/loader.ts, which the page tells where the others are.
import { join } from "node:path";
import { build } from "rolldown";
import { dist, root } from "../project.ts";
import { noteLicences } from "./licences.ts";

export const TARGET = "es2023";

/** Resolves to the names of the scripts in dist/worker, each at its number. The first is main.js. */
export async function buildWorker(): Promise<string[]> {
  const common = { cwd: root, platform: "browser", transform: { target: TARGET } } as const;
  const loader = await build({
    ...common,
    input: "worker/loader.ts",
    write: false,
    output: { format: "iife", minify: true },
  });
  let count = 0;
  const { output } = await build({
    ...common,
    input: { main: "worker/main.ts" },
    preserveEntrySignatures: false,
    plugins: [noteLicences],
    output: {
      dir: join(dist, "worker"),
      format: "cjs",
      dynamicImportInCjs: false,
      // The page's client lists them all, and their names would be a twentieth of it.
      chunkFileNames: () => `${++count}.js`,
      // One script compresses better than several, and whatever speaks Connect needs nearly all of this.
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [
          { name: "core", tags: ["$initial"] },
          {
            name: "rpc",
            test: /node_modules[\\/]@(bufbuild|connectrpc)|src[\\/]rpc[\\/](?!bucket|calls|gen.*bucket_pb)/,
          },
        ],
      },
      strict: true,
      minify: true,
      comments: false,
      sourcemap: true,
      postBanner: ({ fileName, isEntry }) =>
        `${isEntry ? loader.output[0].code.trim() : ""}stackstepDefine(${JSON.stringify(fileName)},(exports,require)=>{`,
      postFooter: "});",
    },
  });
  // A chunk can be given its number, and then be merged into main.js.
  const written = new Set(output.map(({ fileName }) => fileName));
  return Array.from({ length: count + 1 }, (_, number) => (written.has(`${number}.js`) ? `${number}.js` : "main.js"));
}
