// Pulumi's SDKs send an asset as a bare path or URL and leave its hash to the engine, which may be in a browser.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { filesInPacked } from "../../formats/packed.ts";
import { hashOf, lacksHash } from "../../model/assets.ts";
import { compareNames } from "../../model/bytes.ts";
import { cached } from "../../model/cached.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { ArchiveEntry } from "../../model/tar.ts";
import {
  contains,
  containsUnknown,
  isArchive,
  isArray,
  isAsset,
  type Properties,
  setOwn,
  type Value,
} from "../../model/values.ts";

/** The file or folder that an asset or archive names, if it names one. */
export function localPath(value: Value): string | undefined {
  if (!isAsset(value) && !isArchive(value)) return undefined;
  const { path, uri } = value;
  if (path) return String(path);
  if (!uri || /^https?:\/\//i.test(String(uri))) return undefined;
  try {
    return fileURLToPath(String(uri));
  } catch {
    throw new StackstepError("invalid-argument", "An asset's URI must start with https://, http:// or file:///");
  }
}

async function filesIn(folder: string, prefix = ""): Promise<ArchiveEntry[]> {
  const files: ArchiveEntry[] = [];
  const entries = await readdir(folder, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => compareNames(a.name, b.name))) {
    const path = join(folder, entry.name);
    const name = prefix + entry.name;
    if (entry.name === ".pulumi") continue;
    if (entry.isDirectory()) for (const file of await filesIn(path, `${name}/`)) files.push(file);
    else if ((await stat(path)).isFile()) files.push({ name, bytes: await readFile(path) });
  }
  return files;
}

async function hashOfStream(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

async function download<T>(uri: string, read: (body: AsyncIterable<Uint8Array>) => Promise<T>): Promise<T> {
  try {
    const url = new URL(uri);
    // A plugin takes a user and password from the URL, and `fetch` only from a header.
    const user = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
    Object.assign(url, { username: "", password: "" });
    const response = await fetch(url, { headers: user ? { authorization: `Basic ${user}` } : {} });
    if (response.ok) return await read((response.body ?? new Blob().stream()) as AsyncIterable<Uint8Array>);
    await response.body?.cancel();
    throw new Error(`the server answered ${response.status}`);
  } catch (error) {
    const why = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code ?? messageOf(error);
    throw new StackstepError("invalid-argument", `Cannot download the asset ${uri}: ${why}`);
  }
}

/** The hashes of what has been downloaded, by the asset or archive. Without it, nothing is downloaded. */
export type Downloads = Map<string, Promise<string | undefined>>;

const isRemote = (value: Value): boolean => (isAsset(value) || isArchive(value)) && !!value.uri && !localPath(value);

async function hashOfMember(member: Properties, folder: string): Promise<string | undefined> {
  if (isRemote(member)) return download(String(member.uri), hashOfStream);
  const named = localPath(member);
  try {
    const file = named && resolve(folder, named);
    if (file && (await stat(file)).isFile()) return await hashOfStream(createReadStream(file));
    return await hashOf(member, async (inner) => {
      const name = localPath(inner);
      const path = name && resolve(folder, name);
      if (path && isArchive(inner) && (await stat(path)).isDirectory()) return filesIn(path);
      const bytes = await (path ? readFile(path) : download(String(inner.uri), buffer));
      return isArchive(inner) ? filesInPacked(path || new URL(String(inner.uri)).pathname, bytes) : bytes;
    });
  } catch (cause) {
    if (cause instanceof StackstepError) throw cause;
    const { code, path = named } = cause as NodeJS.ErrnoException;
    throw new StackstepError("invalid-argument", `Cannot read the asset ${path}: ${code ?? cause}`, { cause });
  }
}

export async function withFileHashes<T extends Value>(value: T, folder: string, downloads?: Downloads): Promise<T> {
  if (!contains(value, lacksHash)) return value;
  const inner = (child: Value) => withFileHashes(child, folder, downloads);
  if (isArray(value)) return (await Promise.all(value.map(inner))) as Value as T;
  const copy: Record<string, Value> = {};
  for (const [key, child] of Object.entries(value as Properties)) setOwn(copy, key, await inner(child));
  if (!lacksHash(value) || containsUnknown(value)) return copy as T;
  const compute = () => hashOfMember(copy, folder);
  const hash = await (contains(copy, isRemote)
    ? downloads && cached(downloads, JSON.stringify(copy), compute)
    : compute());
  return (hash ? { ...copy, hash } : copy) as T;
}
