// What the build and the checks both know of the repository.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseSync, Visitor } from "rolldown/utils";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const dist = join(root, "dist");

export const manifest: { exports: Record<string, unknown>; dependencies: Record<string, string> } = JSON.parse(
  readFileSync(join(root, "package.json"), "utf8"),
);

/** The files of src/entries that the package exports, without their extension. */
export const entries = Object.keys(manifest.exports)
  .filter((path) => /^\.(\/\w+)?$/.test(path))
  .map((path) => path.slice(2) || "index");

export const entryFiles = new Map(entries.map((name) => [name, join(root, `src/entries/${name}.ts`)]));

/** Paths from the root, with forward slashes. */
export function filesUnder(folder: string, pattern: RegExp): string[] {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .map((path) => `${folder}/${path.replaceAll("\\", "/")}`)
    .filter((path) => pattern.test(path) && !path.includes("/node_modules/"))
    .sort();
}

/** Every module that a source or declaration file names, even for types alone. */
export function importsOf(file: string, text: string): string[] {
  const found: string[] = [];
  const note = ({ source }: { source: object | null }) => {
    if (source && "value" in source && typeof source.value === "string") found.push(source.value);
  };
  new Visitor({
    ImportDeclaration: note,
    ImportExpression: note,
    ExportAllDeclaration: note,
    ExportNamedDeclaration: note,
    TSImportType: note,
  }).visit(parseSync(file, text).program);
  return found;
}

/** `lit` for `lit/directives/map.js`. */
export const packageNameOf = (specifier: string): string =>
  specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");

/** Runs a script of node_modules with this Node, and tells whether it succeeded. */
export const runTool = (script: string, ...args: string[]): boolean =>
  spawnSync(process.execPath, [join(root, "node_modules", script), ...args], { cwd: root, stdio: ["ignore", 2, 2] })
    .status === 0;

/** Prints a check's problems, and makes the process fail if there are any. */
export function conclude(problems: readonly string[]): void {
  for (const problem of problems) console.error(problem);
  if (problems.length > 0) process.exitCode = 1;
}
