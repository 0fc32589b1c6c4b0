import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import { dist, entries, importsOf, runTool } from "../project.ts";

/** Writes to dist/types the declarations that the entry points reach, and no others. */
export function buildDeclarations(): void {
  const all = mkdtempSync(join(tmpdir(), "stackstep-types-"));
  try {
    const emitted = runTool("typescript/bin/tsc", "-p", "scripts/build/tsconfig.types.json", "--outDir", all);
    if (!emitted) throw new Error("The declarations did not build");

    const reached = new Set(entries.map((name) => `src/entries/${name}.d.ts`));
    for (const file of reached) {
      // Inferred types name lit-html, which a host may not be able to reach. Lit exports the same.
      let text = readFileSync(join(all, file), "utf8").replaceAll('import("lit-html")', 'import("lit")');
      for (const path of importsOf(file, text).filter((path) => path.startsWith("."))) {
        reached.add(posix.join(posix.dirname(file), path.replace(/\.[tj]s$/, ".d.ts")));
        text = text.replaceAll(`"${path}"`, `"${path.replace(/\.ts$/, ".js")}"`);
      }
      const target = join(dist, "types", file);
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, text);
    }
  } finally {
    rmSync(all, { recursive: true, force: true });
  }
}
