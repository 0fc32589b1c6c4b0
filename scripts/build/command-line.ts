// The `stackstep` command. It has a build of its own, so that Node need not open each of its libraries' small files.
import { chmodSync } from "node:fs";
import { dirname, join } from "node:path";
import { build, type OutputChunk, type Plugin } from "rolldown";
import { dist, root } from "../project.ts";
import { withImports } from "./library.ts";

/** The libraries of many small files that an ordinary run loads. */
const BUNDLED = [
  "@bufbuild/protobuf",
  "@connectrpc/connect",
  "@connectrpc/connect-node",
  "@connectrpc/connect-web",
  "@msgpack/msgpack",
  "fflate",
  "semver",
  "yaml",
];

const FACTS = join(root, "src/providers/catalogue/facts");

/** The simulation's catalogue is megabytes of plain data, which the library has already. */
function sharingCatalogue(library: readonly OutputChunk[]): Plugin {
  const files = new Map(library.map(({ facadeModuleId, fileName }) => [facadeModuleId, fileName]));
  return {
    name: "sharing-catalogue",
    async resolveId(source, importer) {
      const file =
        importer && dirname(importer) === FACTS && files.get((await this.resolve(source, importer))?.id ?? "");
      return file ? { id: `./${file}`, external: true } : null;
    },
  };
}

export async function buildCommandLine(scripts: readonly string[], library: readonly OutputChunk[]): Promise<void> {
  const options = withImports(scripts, BUNDLED);
  await build({
    ...options,
    input: { cli: "src/node/cli/main.ts" },
    plugins: [options.plugins, sharingCatalogue(library)],
    resolve: { mainFields: ["module", "main"] },
    output: { dir: dist, chunkFileNames: "cli-[name]-[hash].js", sourcemap: true, sourcemapExcludeSources: true },
  });
  chmodSync(join(dist, "cli.js"), 0o755);
}
