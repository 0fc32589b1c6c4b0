// Fails if src/rpc/gen is not what `npm run generate` writes.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { conclude, root, runTool } from "../project.ts";

const GENERATED = "src/rpc/gen";

function contentsOf(base: string): Map<string, string> {
  const folder = join(base, GENERATED);
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  return new Map(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

const fresh = mkdtempSync(join(tmpdir(), "stackstep-generated-"));
try {
  const args = ["generate", "proto", "--template", "proto/buf.gen.yaml", "--output", fresh];
  if (!runTool("@bufbuild/buf/bin/buf", ...args)) throw new Error("buf failed");
  const [committed, expected] = [contentsOf(root), contentsOf(fresh)];
  conclude(
    [...new Set([...committed.keys(), ...expected.keys()])]
      .filter((name) => committed.get(name) !== expected.get(name))
      .map((name) => `${GENERATED}/${name} is stale. Run \`npm run generate\`.`),
  );
} finally {
  rmSync(fresh, { recursive: true, force: true });
}
