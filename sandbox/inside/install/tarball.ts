// A package as `npm pack` makes it. Its scripts are never run.
import { unpackTar } from "modern-tar";
import { cleanPath } from "../../../src/model/assets.ts";
import { concatBytes } from "../../../src/model/bytes.ts";
import { messageOf } from "../../../src/model/errors.ts";
import type { PackageJson } from "../modules/packages.ts";

const MAX_MEGABYTES = 1024;

export interface Unpacked {
  readonly manifest: PackageJson;
  /** By their path in the package. */
  readonly files: ReadonlyMap<string, Uint8Array>;
}

/** A run needs no declarations, and an editor nothing else. */
export type Purpose = "run" | "declarations";

export const isDeclaration = (file: string) => /\.d\.[cm]?ts$/.test(file);

/** `undefined` past the limit. The library reads a whole archive several times faster than a stream of one. */
async function tarOf(tarball: Blob): Promise<Uint8Array | undefined> {
  const [first, second] = new Uint8Array(await tarball.slice(0, 2).arrayBuffer());
  // Some browsers unzip a download by themselves.
  const isZipped = first === 0x1f && second === 0x8b;
  const reader = (
    isZipped ? tarball.stream().pipeThrough(new DecompressionStream("gzip")) : tarball.stream()
  ).getReader();
  const chunks: Uint8Array[] = [];
  for (let size = 0; size <= MAX_MEGABYTES * 1024 * 1024; ) {
    const { value } = await reader.read();
    if (!value) return concatBytes(chunks);
    chunks.push(value);
    size += value.length;
  }
  await reader.cancel();
  return undefined;
}

export async function unpackTarball(tarball: Blob, purpose: Purpose): Promise<Unpacked> {
  const isWanted = (name: string) => !name.endsWith(".map") && (purpose === "declarations" || !isDeclaration(name));
  const entries = await tarOf(tarball)
    .then(
      (tar) => tar && unpackTar(tar, { strict: true, filter: ({ name, type }) => type === "file" && isWanted(name) }),
    )
    .catch((error) => Promise.reject(new Error(`it is not a whole .tgz file (${messageOf(error)})`)));
  if (!entries) throw new Error(`it unpacks to more than the limit of ${MAX_MEGABYTES} MB`);
  const files = new Map<string, Uint8Array>();
  for (const { header, data = new Uint8Array() } of entries) {
    // The first folder is the package, whatever its name.
    const name = cleanPath(cleanPath(header.name).replace(/^\/?[^/]*\//, ""));
    if (!name.startsWith("../")) files.set(name, data);
  }
  try {
    const manifest: PackageJson = JSON.parse(new TextDecoder().decode(files.get("package.json")));
    if (typeof manifest.name === "string") return { manifest, files };
  } catch {
    // Said below.
  }
  throw new Error("it has no package.json with a name. Make it with `npm pack`");
}
