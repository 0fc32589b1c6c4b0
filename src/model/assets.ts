// Assets and archives are compared by hash, so the hashes here are the ones that Pulumi computes.

import { compareNames, concatBytes } from "./bytes.ts";
import { toHex } from "./hex.ts";
import type { ArchiveEntry } from "./tar.ts";
import {
  contains,
  isArchive,
  isArray,
  isAsset,
  isObject,
  type Properties,
  setOwn,
  UNKNOWN,
  type Value,
} from "./values.ts";

export async function digest(algorithm: "SHA-1" | "SHA-256", bytes: Uint8Array): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest(algorithm, bytes as BufferSource));
}

export const contentHash = async (bytes: Uint8Array): Promise<string> => toHex(await digest("SHA-256", bytes));

/** The files of an asset or archive that has a `path` or `uri`, or `undefined` if they are out of reach. */
export type OpenMember = (member: Properties) => Promise<Uint8Array | readonly ArchiveEntry[] | undefined>;

async function contentsOf(member: Properties, open?: OpenMember): ReturnType<OpenMember> {
  if (member.path || member.uri) return open?.(member);
  if (isAsset(member)) {
    return member.text === UNKNOWN ? undefined : new TextEncoder().encode(String(member.text ?? ""));
  }
  const assets = isObject(member.assets) ? member.assets : {};
  const entries: ArchiveEntry[] = [];
  for (const name of Object.keys(assets).sort(compareNames)) {
    const child = assets[name];
    const contents = isAsset(child) || isArchive(child) ? await contentsOf(child, open) : undefined;
    if (contents === undefined) return undefined;
    if (contents instanceof Uint8Array) entries.push({ name, bytes: contents });
    else for (const entry of contents) entries.push({ name: cleanPath(`${name}/${entry.name}`), bytes: entry.bytes });
  }
  return entries;
}

/** An asset's hash is that of its bytes, and an archive's that of its files as a tar. */
export async function hashOf(member: Properties, open?: OpenMember): Promise<string | undefined> {
  const contents = await contentsOf(member, open);
  if (!contents || contents instanceof Uint8Array) return contents && contentHash(contents);
  return contentHash(concatBytes((await import("./tar.ts")).tarChunks(contents)));
}

/** A slash-separated path without `.`, empty parts, or a `..` that can be resolved. */
export function cleanPath(path: string): string {
  const root = path.startsWith("/") ? "/" : "";
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== "." && !(root && part === "..")) parts.push(part);
  }
  return root + parts.join("/") || ".";
}

export const lacksHash = (value: Value): boolean => (isAsset(value) || isArchive(value)) && !value.hash;

/** Hashes each asset and archive whose contents are in the value itself. One that names a file or URL stays as it is. */
export function withAssetHashes(value: Properties): Promise<Properties>;
export function withAssetHashes(value: Value): Promise<Value>;
export async function withAssetHashes(value: Value): Promise<Value> {
  if (typeof value !== "object" || value === null || !contains(value, lacksHash)) return value;
  if (isArray(value)) return Promise.all(value.map((item) => withAssetHashes(item)));
  const copy: Record<string, Value> = {};
  for (const [key, child] of Object.entries(value)) setOwn(copy, key, await withAssetHashes(child));
  const hash = lacksHash(value) ? await hashOf(value) : undefined;
  return hash ? { ...copy, hash } : copy;
}
