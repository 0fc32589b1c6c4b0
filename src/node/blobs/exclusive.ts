// One writer at a time for a file, across processes, with nothing but renames. A lock is a folder that holds its owner's
// work folder, and the owner changes the file only by a rename from or to that. So removing the work folder breaks the
// lock safely: an owner that was killed needs it no more, and one that was only frozen fails, and starts again.
import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename, rm, rmdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { codeOf, digestOf, ifPresent } from "../disk/files.ts";

/** A lock is held for one read and one rename. */
const PATIENCE_MS = 2000;
const ATTEMPTS = 10;
const ABANDONED_MS = 60 * 60 * 1000;

const discard = (path: string) => rm(path, { recursive: true, force: true, maxRetries: 3 });

/** A rename replaces a folder only if that is empty. Windows replaces none, and says EPERM. */
const isTaken = (error: unknown) =>
  ["ENOTEMPTY", "EEXIST", process.platform === "win32" && "EPERM"].includes(codeOf(error) ?? "");

async function acquire(prepared: string, lock: string): Promise<void> {
  let seen = { owner: "", since: 0 };
  for (;;) {
    try {
      return await rename(prepared, lock);
    } catch (error) {
      if (!isTaken(error)) throw error;
    }
    const [owner] = (await ifPresent(readdir(lock))) ?? [];
    if (owner === undefined) await rmdir(lock).catch(() => {});
    else if (owner !== seen.owner) seen = { owner, since: performance.now() };
    else if (performance.now() - seen.since > PATIENCE_MS) await discard(join(lock, owner));
    await pause(Math.random() * 10);
  }
}

export interface Change<T> {
  /** Runs before the lock is taken, and may write the file `staged`. */
  prepare?(staged: string): Promise<void>;
  /** Its one change is a rename from or to `staged`, which fails with ENOENT if the lock has been broken. */
  commit(staged: string): Promise<T>;
}

/** `workshop` is a folder on the same disk as the file that `name` stands for. */
export async function exclusively<T>(workshop: string, name: string, change: Change<T>): Promise<T> {
  // Some disks take names in any case for one.
  const lock = join(workshop, digestOf(name.toLowerCase()));
  for (let attempt = 1; ; attempt++) {
    const owner = randomUUID();
    let outer = join(workshop, owner);
    try {
      await mkdir(join(outer, owner), { recursive: true });
      await change.prepare?.(join(outer, owner, "staged"));
      await acquire(outer, lock);
      outer = lock;
      return await change.commit(join(lock, owner, "staged"));
    } catch (error) {
      if (codeOf(error) !== "ENOENT" || attempt === ATTEMPTS) throw error;
    } finally {
      await discard(join(outer, owner)).catch(() => {});
      await rmdir(outer).catch(() => {});
    }
  }
}

/** Clears away what killed processes left. */
export async function sweep(workshop: string): Promise<void> {
  for (const name of (await ifPresent(readdir(workshop))) ?? []) {
    const outer = join(workshop, name);
    for (const owner of (await ifPresent(readdir(outer))) ?? []) {
      const status = await ifPresent(stat(join(outer, owner)));
      if (!status || Date.now() - status.mtimeMs < ABANDONED_MS) continue;
      await discard(join(outer, owner));
      await rmdir(outer);
    }
  }
}
