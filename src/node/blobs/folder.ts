// The blob port on a folder, which the Pulumi CLI may be using too. An etag is a digest of the file.
import { mkdir, open, readdir, readFile, realpath, rename, rm, rmdir, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { checkSize, MAX_FILE_BYTES } from "../../formats/limits.ts";
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { Blob, BlobStore, Condition, ListedBlob } from "../../ports/blobs.ts";
import { codeOf, digestOf, ifPresent, isInside, syncFolderOf } from "../disk/files.ts";
import { exclusively, sweep } from "./exclusive.ts";
import { checkKey, checkPrefix } from "./keys.ts";

/** Unfinished writes lie apart, since Pulumi would take one in its folder of locks for a lock. */
const WORKSHOP = ".pulumi/stackstep-writes";
/** Pulumi's folders stay when they are empty: it may be about to write there. */
const OWN = ".pulumi/stackstep/";
/** What Pulumi keeps beside a file: its attributes, and its next content while that is being written. */
const BESIDE = /\.attrs$|\.[0-9a-f]{16}\.tmp$|(^|\/)fileblob\d+$/;
/** A file's times are coarse, so they tell it from its successor only once it is this old. */
const SETTLED_MS = 3000;
const REMEMBERED_ETAGS = 100_000;
const FILES_AT_ONCE = 32;

const isWorkshop = (key: string) => `${key}/`.toLowerCase().startsWith(`${WORKSHOP}/`);

async function writeDurably(path: string, bytes: Uint8Array): Promise<void> {
  const file = await open(path, "wx");
  try {
    await file.writeFile(bytes);
    await file.sync();
  } finally {
    await file.close();
  }
}

async function makeFolder(path: string): Promise<void> {
  const first = await mkdir(path, { recursive: true });
  for (let made = path; first && made.length >= first.length; made = dirname(made)) await syncFolderOf(made);
}

class Folder {
  readonly #root: string;
  /** Spares a listing the reading of files that have not changed. */
  readonly #etags = new Map<string, { readonly signature: string; readonly etag: string }>();
  #swept = false;

  constructor(root: string) {
    this.#root = root;
  }

  async get(key: string): Promise<Blob | undefined> {
    return this.#read(await this.#fileOf(key));
  }

  async put(key: string, bytes: Uint8Array, condition?: Condition): Promise<string | undefined> {
    const path = await this.#fileOf(key);
    const holds = async (wanted: Condition) =>
      (await this.#read(path))?.etag === ("ifMatch" in wanted ? wanted.ifMatch : undefined);
    const written = await exclusively(await this.#workshop(), key, {
      prepare: (staged) => writeDurably(staged, bytes),
      async commit(staged) {
        if (condition && !(await holds(condition))) return false;
        await makeFolder(dirname(path));
        // Pulumi's attributes would be those of the old content. It does without them.
        await rm(`${path}.attrs`, { force: true });
        await rename(staged, path);
        return true;
      },
    });
    if (!written) return undefined;
    await ifPresent(syncFolderOf(path));
    return digestOf(bytes);
  }

  async list(prefix: string): Promise<{ blobs: ListedBlob[]; now: number }> {
    checkPrefix(prefix);
    const now = Date.now();
    const folder = prefix.slice(0, prefix.lastIndexOf("/") + 1);
    await this.#pathOf(folder);
    const keys = (await this.#keysIn(folder, prefix)).sort();
    const blobs: (ListedBlob | undefined)[] = [];
    for (let i = 0; i < keys.length; i += FILES_AT_ONCE)
      blobs.push(...(await Promise.all(keys.slice(i, i + FILES_AT_ONCE).map((key) => this.#listed(key)))));
    return { blobs: blobs.filter((blob) => blob !== undefined), now };
  }

  async remove(key: string): Promise<void> {
    const path = await this.#fileOf(key);
    await exclusively(await this.#workshop(), key, {
      async commit(staged) {
        if (!(await ifPresent(stat(path)))?.isFile()) return;
        await rm(`${path}.attrs`, { force: true });
        await rename(path, staged);
      },
    });
    await ifPresent(syncFolderOf(path));
    for (let folder = dirname(key); folder.startsWith(OWN); folder = dirname(folder))
      if (await rmdir(join(this.#root, folder)).catch(() => "in use")) break;
  }

  /** Fails if the way leads out of the folder through a link, or the folder has gone. */
  async #pathOf(key: string): Promise<string> {
    const path = join(this.#root, key);
    for (let known = path; isInside(this.#root, known); known = dirname(known)) {
      const real = await ifPresent(realpath(known));
      if (real === undefined) continue;
      if (isInside(this.#root, real)) return path;
      throw new StackstepError("storage-failed", `${known} leads out of the folder ${this.#root} through a link`);
    }
    throw new StackstepError("storage-unavailable", `The folder ${this.#root} has gone`);
  }

  #fileOf(key: string): Promise<string> {
    checkKey(key);
    if (!BESIDE.test(key) && !isWorkshop(key)) return this.#pathOf(key);
    throw new StackstepError("invalid-argument", `In a folder, the name ${JSON.stringify(key)} is reserved`);
  }

  async #workshop(): Promise<string> {
    const workshop = await this.#pathOf(WORKSHOP);
    if (this.#swept) return workshop;
    this.#swept = true;
    await sweep(workshop).catch(() => {});
    return workshop;
  }

  async #read(path: string): Promise<Blob | undefined> {
    const status = await ifPresent(stat(path));
    if (!status?.isFile()) return undefined;
    checkSize(status.size, path, MAX_FILE_BYTES);
    const bytes = await ifPresent(readFile(path));
    return bytes && { bytes: new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length), etag: digestOf(bytes) };
  }

  /** A link is listed only if it leads to a file within the folder. */
  async #keysIn(folder: string, prefix: string, keys: string[] = []): Promise<string[]> {
    for (const entry of (await ifPresent(readdir(join(this.#root, folder), { withFileTypes: true }))) ?? []) {
      const key = folder + entry.name;
      if (!key.startsWith(prefix) || isWorkshop(key)) continue;
      if (entry.isDirectory()) await this.#keysIn(`${key}/`, prefix, keys);
      else if (!BESIDE.test(key) && (entry.isFile() || (await this.#pathOf(key).catch(() => false)))) keys.push(key);
    }
    return keys;
  }

  async #listed(key: string): Promise<ListedBlob | undefined> {
    const path = join(this.#root, key);
    const asked = Date.now();
    const before = await ifPresent(stat(path));
    if (!before?.isFile()) return undefined;
    const signature = [before.ino, before.size, before.mtimeMs, before.ctimeMs].join();
    const known = this.#etags.get(key);
    if (known?.signature === signature) return { key, etag: known.etag, modified: Math.floor(before.mtimeMs) };

    const blob = await this.#read(path);
    // The time is taken afterwards, so that new content never comes with an old time.
    const after = await ifPresent(stat(path));
    if (!blob || !after) return undefined;
    if (this.#etags.size >= REMEMBERED_ETAGS) this.#etags.clear();
    if (asked - before.ctimeMs > SETTLED_MS) this.#etags.set(key, { signature, etag: blob.etag });
    return { key, etag: blob.etag, modified: Math.floor(after.mtimeMs) };
  }
}

function explain(root: string, error: unknown): never {
  if (error instanceof StackstepError) throw error;
  const code = ["EACCES", "EPERM", "EROFS"].includes(codeOf(error) ?? "") ? "unauthorized" : "storage-failed";
  throw new StackstepError(code, `The folder ${root} cannot be used: ${messageOf(error)}`, { cause: error });
}

export async function openFolder(path: string, { create = false } = {}): Promise<BlobStore> {
  const fail = (error: unknown) => explain(path, error);
  if (create) await makeFolder(path).catch(fail);
  const status = await ifPresent(stat(path)).catch(fail);
  if (!status?.isDirectory()) {
    const fault = status ? "is not a folder" : "does not exist. Make it, or add ?create_dir=true to the URL";
    throw new StackstepError("not-found", `The backend's folder ${path} ${fault}`);
  }
  const folder = new Folder(await realpath(path));
  return {
    get: (key) => folder.get(key).catch(fail),
    put: (key, bytes, condition) => folder.put(key, bytes, condition).catch(fail),
    list: (prefix) => folder.list(prefix).catch(fail),
    remove: (key) => folder.remove(key).catch(fail),
  };
}
