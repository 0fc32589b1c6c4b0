// The files that a site serves for TypeScript programs: dist/sandbox, or the same on demand under the dev server.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MAIN_PART, partPath } from "../../../sandbox/protocol.ts";
import { root } from "../../project.ts";
import { editorFiles } from "./editor.ts";
import { buildCompiler, buildPack, manifestOfPacks } from "./packs.ts";
import { buildFrame, buildInside } from "./scripts.ts";

type Make = () => Promise<string | Uint8Array> | string | Uint8Array;

function write(file: string, contents: string | Uint8Array): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, contents);
  renameSync(`${file}.${process.pid}`, file);
}

/** For what is slow to make, and depends only on the installed packages and on `recipe`, some files of ours. */
export function keeping(...recipe: string[]): (path: string, make: () => Uint8Array) => Make {
  const hash = createHash("sha256");
  for (const file of recipe) hash.update(readFileSync(join(root, file)));
  const folder = join(root, "node_modules/.cache/stackstep", hash.digest("hex").slice(0, 16));
  return (path, make) => () => {
    if (!existsSync(join(folder, path))) write(join(folder, path), make());
    return readFileSync(join(folder, path));
  };
}

/** Each file's path, and how to make it. */
export function sandboxFiles(): Map<string, Make> {
  const manifest = manifestOfPacks();
  const kept = keeping("scripts/build/sandbox/packs.ts", "sandbox/inside/sdk/left-out.ts");
  const files = new Map<string, Make>([
    ["index.json", () => JSON.stringify(manifest)],
    ["frame.html", buildFrame],
    ["inside.js", buildInside],
    [manifest.compiler, kept(manifest.compiler, buildCompiler)],
  ]);
  for (const [name, { version, services }] of Object.entries(manifest.packages)) {
    for (const part of [MAIN_PART, ...services]) {
      const path = partPath(name, version, part);
      files.set(
        path,
        kept(path, () => buildPack(name, part)),
      );
    }
  }
  const editor = editorFiles(manifest);
  const keptForEditor = keeping("scripts/build/sandbox/editor.ts");
  for (const [path, make] of editor.files) files.set(path, keptForEditor(path, make));
  return files.set(...editor.index);
}

export async function buildSandbox(folder: string): Promise<void> {
  for (const [path, make] of sandboxFiles()) write(join(folder, path), await make());
}
