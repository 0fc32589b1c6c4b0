// Reading and writing files so that a crash, a link or a huge file does no harm.
import { createHash, randomUUID } from "node:crypto";
import { open, readFile, readlink, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, normalize, relative, resolve, sep } from "node:path";
import { checkSize, MAX_FILE_BYTES } from "../../formats/limits.ts";
import { StackstepError } from "../../model/errors.ts";

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** `undefined` in place of the error for a path that does not exist. */
export const ifPresent = <T>(access: Promise<T>): Promise<T | undefined> =>
  access.catch((error) =>
    codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR" ? undefined : Promise.reject(error),
  );

export const digestOf = (content: string | Uint8Array | undefined): string =>
  content === undefined ? "none" : createHash("sha256").update(content).digest("hex");

export async function readIfPresent(path: string, limit = MAX_FILE_BYTES): Promise<Buffer | undefined> {
  const status = await ifPresent(stat(path));
  if (!status) return undefined;
  if (status.isDirectory()) throw new StackstepError("invalid-argument", `${path} is a folder, and a file is expected`);
  checkSize(status.size, path, limit);
  return ifPresent(readFile(path));
}

export async function readInput(path: string, limit?: number): Promise<Buffer> {
  const content = await readIfPresent(path, limit);
  if (content) return content;
  throw new StackstepError("not-found", `${path} does not exist`);
}

export function isInside(root: string, path: string): boolean {
  const way = relative(root, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** As on Linux. */
const MOST_LINKS = 40;

/** Where a path leads, even if nothing is there yet. All the names of one state then share its lock and journal. */
export async function throughLinks(given: string): Promise<string> {
  let links = 0;
  // `..` after a link starts from where the link leads, so no path is tidied before its folder is known.
  async function follow(path: string): Promise<string> {
    const real = await realpath(path).catch(() => undefined);
    if (real !== undefined || dirname(path) === path) return real ?? path;
    const folder = await follow(dirname(path));
    const place = join(folder, basename(path));
    const target = await readlink(place).catch(() => undefined);
    if (target === undefined) return place;
    if (++links > MOST_LINKS) throw new StackstepError("invalid-argument", `${given} leads through too many links`);
    return follow(isAbsolute(target) ? target : folder + sep + target);
  }
  const found = await follow(given);
  // Messages should name the file as its user did.
  return found === resolve(given) ? normalize(given) : found;
}

/** Makes a new, renamed or removed name durable. Windows cannot open a folder, and needs no such step. */
export async function syncFolderOf(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(dirname(path), "r");
  await folder.sync().finally(() => folder.close());
}

/** After a crash at any point, `path` holds the old content or the new. It keeps its permissions. */
export async function writeAtomically(path: string, content: string | Uint8Array): Promise<void> {
  const temporary = `${path}.${randomUUID()}.tmp`;
  const mode = (await ifPresent(stat(path)))?.mode;
  try {
    const file = await open(temporary, "wx", 0o600);
    try {
      if (mode !== undefined) await file.chmod(mode & 0o777);
      await file.writeFile(content);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
  await syncFolderOf(path);
}
