// The files that a program sees: its project, which it may change, and the packages, whose scripts `fs` does not see.
import { memfs } from "memfs";
import path from "path-browserify";
import { decodeText } from "../../src/formats/text.ts";
import { mendListings } from "./node/listings.ts";
import { PROJECT, shownPath } from "./problems.ts";

const volume = memfs({ [PROJECT]: null, "/tmp": null, "/home/user": null }, { process: process as never });
/** With values in place of getters, which fail on the copy that a package such as graceful-fs makes. */
export const fs = { ...volume.fs } as typeof volume.fs;
mendListings(fs);
const { existsSync } = fs;
// The library takes no path, as from a variable that is not set, for the working folder.
fs.existsSync = (file) => file !== "" && existsSync(file);
Reflect.set(fs.exists, Symbol.for("nodejs.util.promisify.custom"), async (file: string) => fs.existsSync(file));

/** Thousands of scripts would take too long to write to `fs` for each run. */
const scripts = new Map<string, string | Uint8Array>();
/** Pulumi's built-in packages are all scripts, and resolving their imports would ask `fs` for thousands of files. */
const isPulumis = (file: string) => file.startsWith("/node_modules/@pulumi/");
let fsHasPulumis = false;

export function writeFile(file: string, contents: string | Uint8Array): void {
  fsHasPulumis ||= isPulumis(file);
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

export const isFile = (file: string): boolean =>
  scripts.has(file) || ((fsHasPulumis || !isPulumis(file)) && Boolean(statOf(file)?.isFile()));
export const isFolder = (file: string): boolean => Boolean(statOf(file)?.isDirectory());

/** To JavaScript a lone CR ends a line, but not to the compilers' count of lines. */
export function readText(file: string): string {
  const contents = scripts.get(file) ?? (fs.readFileSync(file) as Uint8Array);
  return decodeText(contents, shownPath(file), { lenient: true }).replace(/\r(?!\n)/g, "\n");
}

export function readBytes(file: string): Uint8Array<ArrayBuffer> | undefined {
  const contents = scripts.get(file) ?? (statOf(file)?.isFile() ? (fs.readFileSync(file) as Uint8Array) : undefined);
  return typeof contents === "string" ? new TextEncoder().encode(contents) : contents && new Uint8Array(contents);
}

/** Every file below a folder, relative to it. A package may deploy some of its own scripts as an archive. */
export function listFolder(folder: string): string[] | undefined {
  const prefix = path.join(folder, "/");
  const inside = [...scripts.keys()].flatMap((file) => (file.startsWith(prefix) ? file.slice(prefix.length) : []));
  const written = listWritten(folder);
  return inside.length > 0 ? [...new Set([...(written ?? []), ...inside])] : written;
}

function listWritten(folder: string): string[] | undefined {
  if (!isFolder(folder)) return undefined;
  return (fs.readdirSync(folder) as string[]).flatMap(
    (name) => listWritten(path.join(folder, name))?.map((inner) => `${name}/${inner}`) ?? name,
  );
}
