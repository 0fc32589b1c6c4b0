// The files that a program may read.
import { cleanPath } from "../../model/assets.ts";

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
}

export function virtualFolder(files: Readonly<Record<string, string | Uint8Array>> = {}): Required<Folder> {
  const byPath = new Map(Object.entries(files).map(([path, contents]) => [cleanPath(path), contents]));
  return {
    virtual: true,
    async readFile(path) {
      const contents = byPath.get(cleanPath(path));
      return typeof contents === "string" ? new TextEncoder().encode(contents) : contents;
    },
    async listFolder(path) {
      const folder = cleanPath(path);
      const prefix = folder === "." ? "" : `${folder}/`;
      const names = [...byPath.keys()].filter((name) => name.startsWith(prefix));
      return names.length > 0 ? names.map((name) => name.slice(prefix.length)) : undefined;
    },
  };
}

export const joinPath = (folder: string, path: string): string =>
  cleanPath(/^(\/|[a-z]:[\\/])/i.test(path) ? path : `${folder}/${path}`);

/** For a file that is only looked for: one that may not be read counts as absent. */
export const lookFor = <T>(found: Promise<T> | undefined) => found?.catch(() => undefined);
