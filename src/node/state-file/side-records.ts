// What Pulumi's state format has no place for: a stack's name while it is empty, its tags, settings and history.
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { PassphraseKey } from "../../secrets/passphrase.ts";
import { lockFile } from "./lock.ts";
import { createLog, readLog } from "./record-log.ts";
import type { Unlock } from "./secrets.ts";

export interface SideRecords {
  get<T>(name: string, unlock: Unlock): Promise<T | undefined>;
  /** Atomic and durable. With no `key` the record is in the clear. */
  set(name: string, value: unknown, key?: PassphraseKey): Promise<void>;
  remove(name: string): Promise<void>;
  /** For reading a record, changing it and writing it. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
}

export const sideFolder = (statePath: string) => `${statePath}.stack`;

/**
 * One file for each record, in the form of record-log.ts: `stack` (the names, mode and tags, in the clear), `settings`,
 * `history`, and an `update-<n>` with each update's program, events and state.
 */
export function recordsInFolder(folder: string): SideRecords {
  return {
    get: async <T>(name: string, unlock: Unlock) =>
      (await readLog<T>(join(folder, name), "record", unlock))?.commits[0],
    async set(name, value, key) {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await createLog(join(folder, name), "record", {}, key).append(value);
    },
    remove: (name) => rm(join(folder, name), { force: true }),
    async inTurn(work) {
      const { release } = await lockFile(join(folder, "stack"), "edit", { wait: true });
      return work().finally(release);
    },
  };
}

export function recordsInMemory(): SideRecords {
  const records = new Map<string, unknown>();
  return {
    get: async <T>(name: string) => records.get(name) as T | undefined,
    set: async (name, value) => void records.set(name, value),
    remove: async (name) => void records.delete(name),
    inTurn: (work) => work(),
  };
}
