// Packs Pulumi's SDKs from node_modules, a service to a file. Their code loses its comments and spaces, and nothing else.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join, relative, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { minifySync } from "rolldown/utils";
import { LEFT_OUT } from "../../../sandbox/inside/sdk/left-out.ts";
import { MAIN_PART, type Manifest, type Pack, PROTOCOL } from "../../../sandbox/protocol.ts";
import { packageNameOf, root } from "../../project.ts";

const SDK = "@pulumi/pulumi";
const PROVIDERS = ["aws", "gcp", "kubernetes", "random", "tls"].map((name) => `@pulumi/${name}`);
/** The folders that are in a package's main part. */
const SHARED = ["types", "config"];
const REQUIRED = /\brequire\(["'`]([^"'`]+)["'`]\)/g;

const modules = join(root, "node_modules");
const COMPILER = join(modules, "typescript-service");
const slashed = (path: string) => path.replaceAll(sep, "/");
const readJson = (file: string) => JSON.parse(readFileSync(file, "utf8"));

function servicesOf(name: string): string[] {
  const isService = (folder: string) => !SHARED.includes(folder) && existsSync(join(modules, name, folder, "index.js"));
  return name === SDK ? [] : readdirSync(join(modules, name)).filter(isService).sort();
}

export function manifestOfPacks(): Manifest {
  const describe = (name: string) => ({
    version: readJson(join(modules, name, "package.json")).version,
    services: servicesOf(name),
  });
  return {
    protocol: PROTOCOL,
    compiler: `typescript/${readJson(join(COMPILER, "package.json")).version}/compiler.pack`,
    packages: Object.fromEntries([SDK, ...PROVIDERS].map((name) => [name, describe(name)])),
  };
}

const scriptsIn = (folder: string, recursive: boolean) =>
  readdirSync(folder, { recursive, encoding: "utf8" })
    .filter((file) => file.endsWith(".js"))
    .map((file) => join(folder, file));

function firstFiles(name: string, part: string): string[] {
  const folder = join(modules, name);
  if (name === SDK) return ["index.js", "queryable/index.js"].map((file) => join(folder, file));
  if (part !== MAIN_PART) return scriptsIn(join(folder, part), true);
  const shared = SHARED.map((inner) => join(folder, inner)).filter(existsSync);
  return [...scriptsIn(folder, false), ...shared.flatMap((inner) => scriptsIn(inner, true))];
}

function compact(file: string): string {
  const text = readFileSync(file, "utf8");
  if (file.endsWith(".json")) return text;
  const { code, errors } = minifySync(file, text, { compress: false, mangle: false });
  if (errors.length > 0) throw new Error(`${file}: ${errors[0]?.message}`);
  return code;
}

export function buildPack(name: string, part: string): Uint8Array {
  const services = new Set(servicesOf(name));
  const files: Record<string, string> = {};
  const needs = new Set<string>();
  const folders = new Set<string>();
  /** A package's libraries go inside it, where a project's own versions of them cannot meet them. */
  const packed = (file: string) => {
    const path = slashed(relative(modules, file));
    return `${path}/`.startsWith(`${name}/`) ? path : `${name}/node_modules/${path}`;
  };
  const partOf = (file: string) => {
    const folder = packed(file).split("/")[2] ?? "";
    return services.has(folder) ? folder : folder === "node_modules" ? part : MAIN_PART;
  };
  const isLeftOut = (path: string) => LEFT_OUT.some((left) => left === path || left === `${path}/index.js`);

  const reached = new Set(firstFiles(name, part));
  for (const file of reached) {
    const code = compact(file);
    files[packed(file)] = code;
    for (let folder = dirname(file); folder !== modules; folder = dirname(folder)) folders.add(folder);
    for (const specifier of new Set(Array.from(code.matchAll(REQUIRED), ([, found]) => found as string))) {
      const isShared = name !== SDK && packageNameOf(specifier) === SDK;
      if (isBuiltin(specifier) || isLeftOut(specifier) || isShared || specifier.endsWith("/package.json")) continue;
      const target = createRequire(file).resolve(specifier);
      if (isLeftOut(packed(target))) continue;
      if (partOf(target) === part) reached.add(target);
      else if (packed(file) !== `${name}/index.js`) needs.add(partOf(target));
      // Through the package's index, a file may use any service that it names.
      if (packed(target) === `${name}/index.js`)
        for (const [, word = ""] of code.matchAll(/\.(\w+)/g)) if (services.has(word)) needs.add(word);
    }
  }

  for (const folder of folders) {
    if (part !== MAIN_PART && folder === join(modules, name)) continue;
    for (const entry of readdirSync(folder).filter((entry) =>
      /^(package\.json|licen[cs]e(\.md|\.txt)?)$/i.test(entry),
    )) {
      files[packed(join(folder, entry))] = readFileSync(join(folder, entry), "utf8");
    }
  }
  needs.delete(MAIN_PART);
  return gzipSync(JSON.stringify({ files, needs: [...needs] } satisfies Pack), { level: 9 });
}

export function buildCompiler(): Uint8Array {
  const file = join(COMPILER, "lib/typescript.js");
  const { code } = minifySync(file, readFileSync(file, "utf8"), { compress: false });
  return gzipSync(`/*\n${readFileSync(join(COMPILER, "LICENSE.txt"), "utf8")}*/\n${code}`);
}
