// What the playground's editor loads for TypeScript: the SDKs' declarations, a service to a file.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { gzipSync } from "node:zlib";
import {
  type DeclarationPack,
  EDITOR_INDEX,
  type EditorIndex,
  LIB_FOLDER,
  MAIN,
} from "../../../playground/editor/typescript/served.ts";
import type { Manifest } from "../../../sandbox/protocol.ts";
import { cached } from "../../../src/model/cached.ts";
import { root } from "../../project.ts";

const COMPILER = "typescript-service";
/** Each has a namespace for every service. */
const SHARED_TYPES = ["types/input.d.ts", "types/output.d.ts"];
const NAMESPACE = /^export declare namespace (\w+) \{\n(?:.*\n)*?\}\n/gm;
/** From its first heading on, a comment is examples, which are a third of an SDK and too long for a hover. */
const EXAMPLES = /^ *\* ## .*\n(?: *\*(?!\/).*\n)*/gm;
const REFERENCE = /\b(?:inputs|outputs|types\.input|types\.output)\.(\w+)|"(?:\.\.\/)+(\w+)/g;

const modules = join(root, "node_modules");
const read = (path: string) => readFileSync(join(modules, path), "utf8");
const versionOf = (name: string): string => JSON.parse(read(`${name}/package.json`)).version;
const pack = (contents: DeclarationPack) => gzipSync(JSON.stringify(contents));

/** By their path under node_modules. `leftOut` names folders of `folder` itself. */
function declarationsIn(folder: string, leftOut: readonly string[] = []): Record<string, string> {
  const paths = readdirSync(join(modules, folder), { withFileTypes: true }).flatMap((entry) => {
    if (!entry.isDirectory()) return [entry.name];
    if (entry.name === "node_modules" || leftOut.includes(entry.name)) return [];
    const inner = readdirSync(join(modules, folder, entry.name), { recursive: true, encoding: "utf8" });
    return inner.map((path) => `${entry.name}/${path.replaceAll(sep, "/")}`);
  });
  const wanted = paths.filter((path) => /\.d\.ts$|^package\.json$|^licen[cs]e/i.test(path));
  return Object.fromEntries(
    wanted.map((path) => [`${folder}/${path}`, read(`${folder}/${path}`).replace(EXAMPLES, "")]),
  );
}

function buildBase(): Uint8Array {
  const libs = readdirSync(join(modules, COMPILER, "lib")).filter((file) => /^lib\.(es|decorators)/.test(file));
  const files = {
    ...Object.fromEntries(libs.map((file) => [`${LIB_FOLDER}/${file}`, read(`${COMPILER}/lib/${file}`)])),
    ...declarationsIn("@types/node", ["ts5.6"]),
    ...declarationsIn("undici-types"),
  };
  return pack({ files, needs: [] });
}

const splitFiles = new Map<string, Map<string, string>>();

/** A file of shared types, by service. */
const split = (path: string, services: readonly string[]) =>
  cached(splitFiles, path, () => {
    const parts = new Map<string, string>();
    const rest = read(path).replace(NAMESPACE, (text, name) => {
      if (!services.includes(name)) return text;
      parts.set(name, (parts.get(name) ?? "") + text);
      return "";
    });
    return parts.set(MAIN, rest);
  });

function buildPart(name: string, part: string, services: readonly string[]): Uint8Array {
  const files =
    part === MAIN ? declarationsIn(name, [...services, "proto", "vendor"]) : declarationsIn(`${name}/${part}`);
  for (const path of SHARED_TYPES.map((file) => `${name}/${file}`)) {
    const text = existsSync(join(modules, path)) && split(path, services).get(part);
    if (text) files[path] = text;
  }
  // So that a service can be completed before it is loaded.
  if (part === MAIN) for (const service of services) files[`${name}/${service}/index.d.ts`] = "export {};\n";
  const named = Object.values(files).flatMap((text) => Array.from(text.matchAll(REFERENCE), ([, a, b]) => a ?? b));
  const needs = new Set(named);
  return pack({ files, needs: services.filter((service) => service !== part && needs.has(service)) });
}

/** Each file's path, and how to make it. All but `index` are slow to make. */
export function editorFiles(manifest: Manifest) {
  const files = new Map<string, () => Uint8Array>();
  const add = (path: string, make: () => Uint8Array) => {
    files.set(`editor/${path}`, make);
    return `editor/${path}`;
  };
  const packages = Object.entries(manifest.packages).map(([name, { version, services }]) => {
    const pathOf = (part: string) =>
      add(`${name}/${version}/${part || "index"}.pack`, () => buildPart(name, part, services));
    return [name, { version, parts: Object.fromEntries([MAIN, ...services].map((part) => [part, pathOf(part)])) }];
  });
  const index: EditorIndex = {
    compiler: manifest.compiler,
    base: add(`base-${versionOf(COMPILER)}-${versionOf("@types/node")}.pack`, buildBase),
    packages: Object.fromEntries(packages),
  };
  return { index: [EDITOR_INDEX, () => JSON.stringify(index)] as const, files };
}
