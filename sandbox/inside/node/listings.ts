// Lists a folder as Node does. The library's paths are absolute, where Node's start from the path that it was given.
import type { Dirent } from "node:fs";
import path from "path-browserify";
import { callbackify } from "./util.ts";

export function mendListings(fs: { readonly promises: object }): void {
  const list = Reflect.get(fs, "readdirSync");

  function readdirSync(given: unknown, options?: unknown): unknown[] {
    const { recursive, withFileTypes } = Object(options);
    if (!recursive && !withFileTypes) return list(given, options);
    const root = given instanceof URL ? decodeURIComponent(given.pathname) : String(given);
    const [found, folders]: [unknown[], string[]] = [[], [""]];
    for (const folder of folders) {
      const parent = { value: folder ? path.join(root, folder) : root, enumerable: true };
      for (const entry of list(parent.value, { withFileTypes: true }) as Dirent[]) {
        const name = path.join(folder, entry.name);
        found.push(withFileTypes ? Object.defineProperties(entry, { path: parent, parentPath: parent }) : name);
        if (recursive && entry.isDirectory()) folders.push(name);
      }
    }
    return found;
  }

  Object.assign(fs, { readdirSync, readdir: callbackify(readdirSync) });
  Object.assign(fs.promises, { readdir: async (given: unknown, options?: unknown) => readdirSync(given, options) });
}
