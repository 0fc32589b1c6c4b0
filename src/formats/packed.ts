// The files inside a zip, or a tar that may be gzipped.
import { unzipSync } from "fflate";
import { unpackTar } from "modern-tar";
import { cleanPath } from "../model/assets.ts";
import type { ArchiveEntry } from "../model/tar.ts";
import { unpacked } from "./gzip.ts";

function unzip(bytes: Uint8Array, limit: number): ArchiveEntry[] {
  const names: string[] = [];
  let size = 0;
  const files = unzipSync(bytes, {
    filter({ name, originalSize }) {
      size += originalSize;
      if (size > limit) throw new RangeError("It unpacks to more than the limit");
      return !name.endsWith("/") && names.push(name) > 0;
    },
  });
  return names.map((name) => ({ name: cleanPath(name), bytes: files[name] as Uint8Array }));
}

async function untar(bytes: Uint8Array, limit: number): Promise<ArchiveEntry[]> {
  const entries = await unpackTar(await unpacked(bytes, "The archive", limit), { strict: true });
  return entries
    .filter(({ header }) => header.type === "file")
    .map(({ header, data = new Uint8Array() }) => ({ name: cleanPath(header.name), bytes: data }));
}

/**
 * In the order that they were packed, as Pulumi flattens them into an outer archive. What cannot be unpacked within
 * `limit` bytes counts as one nameless file, so that a change to it still shows: only its provider need open it.
 */
export async function filesInPacked(path: string, bytes: Uint8Array, limit = 1024 ** 3): Promise<ArchiveEntry[]> {
  try {
    return /\.(zip|jar)$/.test(path) ? unzip(bytes, limit) : await untar(bytes, limit);
  } catch {
    return [{ name: "", bytes }];
  }
}
