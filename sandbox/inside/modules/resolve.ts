// Finds the file that an import names, as Node does with TypeScript's extensions added.
import path from "path-browserify";
import { exports as exportsOf, imports as importsOf } from "resolve.exports";
import { isFile } from "../disk.ts";
import { isProjectFile } from "../problems.ts";
import { foldersFrom, packageAt, packageNameOf, scopeOf } from "./packages.ts";

/** JavaScript comes first, as it does under Pulumi. */
const EXTENSIONS = [".js", ".json", ".ts", ".tsx", ".mjs", ".mts", ".cjs", ".cts"];

export const SDK = "@pulumi/pulumi";

/** The packages that are folders of the project, by name. */
export const links = new Map<string, string>();

/** The folders of packages that a spare sandbox has unpacked. Until one is installed, it is not found. */
export const unpackedAhead = new Set<string>();

/** `paths` of the project's tsconfig.json, with absolute targets. */
export const aliases = new Map<string, readonly string[]>();

const asFile = (file: string): string | undefined =>
  [file, ...EXTENSIONS.map((extension) => file + extension), file.replace(/\.([cm]?)js$/, ".$1ts")].find(isFile);

export function asFolder(folder: string): string | undefined {
  const main = packageAt(folder)?.main;
  const named = typeof main === "string" ? path.join(folder, main) : undefined;
  return (named && (asFile(named) ?? asFile(path.join(named, "index")))) ?? asFile(path.join(folder, "index"));
}

export const asPath = (file: string): string | undefined =>
  (file.endsWith("/") ? undefined : asFile(file)) ?? asFolder(file);

/** Any module can be required here, so one that is only for `import` will do. */
function mapped(folder: string, map: typeof exportsOf | typeof importsOf, entry: string): string | undefined {
  for (const require of [true, false]) {
    try {
      const target = map(packageAt(folder), entry, { require, conditions: ["module-sync"] })?.[0];
      if (target) return target.startsWith(".") ? asFile(path.join(folder, target)) : resolve(target, folder);
    } catch {
      // It maps nothing under these conditions.
    }
  }
  return undefined;
}

/** The folder of a package, for a module in the folder `from`. */
export function findPackage(name: string, from: string): string | undefined {
  // A second copy of the SDK would have no engine.
  const folders = name === SDK ? ["/"] : foldersFrom(from);
  const candidates = folders.map((folder) => path.join(folder, "node_modules", name));
  const isInstalled = (folder: string) => !unpackedAhead.has(folder) && (packageAt(folder) ?? asFolder(folder));
  return candidates.find(isInstalled) ?? links.get(name);
}

/** As in TypeScript, a whole name comes first, and then the pattern with the longest start. */
function aliased(specifier: string): string | undefined {
  const matches = [...aliases].flatMap(([pattern, targets]) => {
    const [start = "", end] = pattern.split("*");
    const fits = end === undefined ? specifier === start : specifier.startsWith(start) && specifier.endsWith(end);
    const star = specifier.slice(start.length, specifier.length - (end?.length ?? 0));
    return fits ? { start, files: targets.map((target) => target.replace("*", () => star)) } : [];
  });
  const [best] = matches.sort((a, b) => b.start.length - a.start.length);
  return best?.files.map(asPath).find(Boolean);
}

export const isPath = (specifier: string): boolean => /^(\.\.?(\/|$)|\/)/.test(specifier);

export function resolve(specifier: string, from: string): string | undefined {
  if (specifier.startsWith("file://")) return asFile(decodeURIComponent(new URL(specifier).pathname));
  if (isPath(specifier)) return asPath(path.resolve(from, specifier) + (/(^|\/)\.{0,2}$/.test(specifier) ? "/" : ""));
  const alias = isProjectFile(`${from}/`) && aliased(specifier);
  if (alias) return alias;
  if (specifier.startsWith("#")) return mapped(scopeOf(from) ?? "/", importsOf, specifier);
  const name = packageNameOf(specifier);
  const folder = findPackage(name, from);
  const inner = `.${specifier.slice(name.length)}`;
  if (!folder) return undefined;
  if (packageAt(folder)?.exports) return mapped(folder, exportsOf, inner);
  return inner === "." ? asFolder(folder) : asPath(path.join(folder, inner));
}
