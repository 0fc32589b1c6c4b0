// The files that a program may read.
import { cleanPath } from "../../model/assets.ts";
import { cached } from "../../model/cached.ts";

/**
 * The files that a program may name. Paths are clean and slash-separated, and relative to the program unless it wrote
 * an absolute one. Either method may reject to refuse a path.
 */
export interface Folder {
  /** `undefined` if there is no such file. */
  readFile(path: string): Promise<Uint8Array | undefined>;
  /** Every file below a folder, relative to it, or `undefined` if there is no such folder. */
  listFolder?(path: string): Promise<readonly string[] | undefined>;
  /** The files are on no disk, so a real provider must be sent their contents. */
  readonly virtual?: boolean | undefined;
  /** The host reads the stack's config from these files, so `stackConfigDir` has its effect. */
  readonly holdsStackConfig?: boolean | undefined;
  /** The whole path of a folder, if the files are on a disk. */
  readonly absolute?: ((path: string) => string) | undefined;
}

export function virtualFolder(
  files: Readonly<Record<string, string | Uint8Array>> = {},
): Folder & Required<Pick<Folder, "listFolder">> {
  const byPath = new Map(Object.entries(files).map(([path, contents]) => [cleanPath(path), contents]));
  let byFolder: Map<string, string[]> | undefined;
  return {
    virtual: true,
    async readFile(path) {
      const contents = byPath.get(cleanPath(path));
      return typeof contents === "string" ? new TextEncoder().encode(contents) : contents;
    },
    async listFolder(path) {
      byFolder ??= namesByFolder(byPath.keys());
      return byFolder.get(cleanPath(path));
    },
  };
}

function namesByFolder(paths: Iterable<string>): Map<string, string[]> {
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    cached(folders, ".", (): string[] => []).push(path);
    for (const { index } of path.matchAll(/\//g))
      cached(folders, path.slice(0, index), (): string[] => []).push(path.slice(index + 1));
  }
  return folders;
}

export const joinPath = (folder: string, path: string): string =>
  cleanPath(/^(\/|[a-z]:[\\/])/i.test(path) ? path : `${folder}/${path}`);

/** For a file that is only looked for: one that may not be read counts as absent. */
export const lookFor = <T>(found: Promise<T> | undefined) => found?.catch(() => undefined);
