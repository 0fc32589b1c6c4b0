// The files that a program sees: its project, which it may change, and the packages, which only `require` reads.
import { memfs } from "memfs";
import path from "path-browserify";
import { decodeText } from "../../src/formats/text.ts";
import { PROJECT, shownPath } from "./problems.ts";

export const { fs } = memfs({ [PROJECT]: null, "/tmp": null, "/home/user": null }, { process: process as never });

/** Thousands of scripts would take too long to write to `fs` for each run. */
const scripts = new Map<string, string | Uint8Array>();

export function writeFile(file: string, contents: string | Uint8Array): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, contents);
}

export const addScript = (file: string, contents: string | Uint8Array) => void scripts.set(file, contents);

function statOf(file: string) {
  try {
    return fs.statSync(file, { throwIfNoEntry: false });
  } catch {
    // The path leads through a file.
    return undefined;
  }
}

export const isFile = (file: string): boolean => scripts.has(file) || Boolean(statOf(file)?.isFile());
export const isFolder = (file: string): boolean => Boolean(statOf(file)?.isDirectory());

export const readText = (file: string): string =>
  decodeText(scripts.get(file) ?? (fs.readFileSync(file) as Uint8Array), shownPath(file), { lenient: true });

export const readBytes = (file: string): Uint8Array<ArrayBuffer> | undefined =>
  statOf(file)?.isFile() ? new Uint8Array(fs.readFileSync(file) as Uint8Array) : undefined;

/** Every file below a folder, relative to it. */
export function listFolder(folder: string): string[] | undefined {
  if (!isFolder(folder)) return undefined;
  return (fs.readdirSync(folder) as string[]).flatMap(
    (name) => listFolder(path.join(folder, name))?.map((inner) => `${name}/${inner}`) ?? name,
  );
}
