// Pulumi's SDKs send a file asset as a bare path and leave its hash to the engine, which may be in a browser.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { hashOf, lacksHash } from "../../model/assets.ts";
import { StackstepError } from "../../model/errors.ts";
import { type ArchiveEntry, compareNames } from "../../model/tar.ts";
import { contains, isArchive, isArray, isAsset, type Properties, setOwn, type Value } from "../../model/values.ts";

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

async function hashOfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

async function hashFromDisk(member: Properties, folder: string): Promise<string | undefined> {
  const named = localPath(member);
  try {
    if (named && (await stat(resolve(folder, named))).isFile()) return await hashOfFile(resolve(folder, named));
    return await hashOf(member, async (inner) => {
      const name = localPath(inner);
      if (name === undefined) return undefined;
      const path = resolve(folder, name);
      if (isArchive(inner) && (await stat(path)).isDirectory()) return filesIn(path);
      const bytes = await readFile(path);
      return isArchive(inner) ? [{ name: "", bytes }] : bytes;
    });
  } catch (cause) {
    const { code, path = named } = cause as NodeJS.ErrnoException;
    throw new StackstepError("invalid-argument", `Cannot read the asset ${path}: ${code ?? cause}`, { cause });
  }
}

export async function withFileHashes<T extends Value>(value: T, folder: string): Promise<T> {
  if (!contains(value, lacksHash)) return value;
  if (isArray(value)) return (await Promise.all(value.map((item) => withFileHashes(item, folder)))) as Value as T;
  const copy: Record<string, Value> = {};
  for (const [key, child] of Object.entries(value as Properties))
    setOwn(copy, key, await withFileHashes(child, folder));
  const hash = lacksHash(value) ? await hashFromDisk(copy, folder) : undefined;
  return (hash ? { ...copy, hash } : copy) as T;
}
