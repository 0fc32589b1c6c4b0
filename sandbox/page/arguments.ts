// Checks what a host gives to `createSandbox` and its methods.
import { cleanPath } from "../../src/model/assets.ts";
import { StackstepError } from "../../src/model/errors.ts";
import type { Sources } from "../protocol.ts";
import type { SandboxOptions, TypeScriptProject } from "./options.ts";
import { MAX_TARBALL_MEGABYTES } from "./registry.ts";

const MAX_FILES = 20_000;
const MAX_MEGABYTES = 256;
const MEGABYTE = 1024 * 1024;

const invalid = (message: string) => new StackstepError("invalid-argument", message);

function checkUrl(url: unknown, name: string): void {
  // There may be no page yet, and any base shows whether a relative address is well formed.
  const base = "https://base.invalid";
  const isUrl = (typeof url === "string" || url instanceof URL) && URL.canParse(url, base);
  if (!isUrl) throw invalid(`A sandbox's \`${name}\` must be the address of a folder`);
  const { username, password, search, hash } = new URL(url, base);
  if (username || password || search || hash)
    throw invalid(`A sandbox's \`${name}\` may have no user name, password, query or fragment`);
}

export function checkOptions(options: SandboxOptions | undefined): void {
  const { url, registry, limits = {} } = options ?? {};
  checkUrl(url, "url");
  if (registry) checkUrl(registry.url, "registry.url");
  if (registry && typeof registry.agree !== "function")
    throw invalid("A sandbox's `registry.agree` must be a function");
  for (const [name, limit] of Object.entries(limits)) {
    if (limit !== undefined && !(typeof limit === "number" && limit > 0))
      throw invalid(`A sandbox's \`limits.${name}\` must be a number above 0`);
  }
}

function filesOf(files: TypeScriptProject["files"]): Sources["files"] {
  const clean = new Map<string, string | Uint8Array>();
  const folders = new Set<string>();
  let size = 0;
  for (const [given, contents] of Object.entries(files)) {
    const fault = (what: string) => invalid(`The file ${JSON.stringify(given)} ${what}`);
    const path = cleanPath(given.replaceAll("\\", "/").replace(/^\/+/, ""));
    if (typeof contents !== "string" && !(contents instanceof Uint8Array))
      throw fault("must be a text or a Uint8Array");
    if (/^\.\.?(\/|$)/.test(path)) throw fault("is outside the project's folder");
    // A zip has an empty entry for each of its folders.
    if (given.endsWith("/") && contents.length === 0) continue;
    if (clean.has(path)) throw fault("is given twice");
    for (const { index } of path.matchAll(/\//g)) folders.add(path.slice(0, index));
    size += contents.length;
    if (clean.set(path, contents).size > MAX_FILES || size > MAX_MEGABYTES * MEGABYTE) {
      const message = `A project may have ${MAX_FILES} files, of ${MAX_MEGABYTES} MB in all. Leave out its node_modules`;
      throw new StackstepError("limit-exceeded", message);
    }
  }
  const both = [...folders].find((folder) => clean.has(folder));
  if (both) throw invalid(`${JSON.stringify(both)} is given as both a file and a folder`);
  return Object.fromEntries(clean);
}

function blobOf(tarball: Blob | Uint8Array, index: number): Blob {
  const name = `Tarball ${index + 1}`;
  if (!(tarball instanceof Blob || tarball instanceof Uint8Array))
    throw invalid(`${name} must be a Blob or a Uint8Array`);
  if ((tarball instanceof Blob ? tarball.size : tarball.length) > MAX_TARBALL_MEGABYTES * MEGABYTE)
    throw new StackstepError("limit-exceeded", `${name} is larger than the limit of ${MAX_TARBALL_MEGABYTES} MB`);
  return new Blob([tarball as BlobPart]);
}

export function sourcesOf(project: TypeScriptProject | undefined): Sources {
  const { files, tarballs = [] } = project ?? {};
  if (typeof files !== "object" || files === null || Symbol.iterator in files)
    throw invalid('A project\'s `files` must be an object of files by their path, such as { "index.ts": text }');
  return { files: filesOf(files), tarballs: tarballs.map(blobOf) };
}
