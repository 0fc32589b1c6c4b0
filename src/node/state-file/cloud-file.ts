// The simulated cloud's objects, in an encrypted file beside the state.
import { stat } from "node:fs/promises";
import type { CloudRecords } from "../../backend/port.ts";
import type { Properties } from "../../model/values.ts";
import type { PassphraseKey } from "../../secrets/passphrase.ts";
import { ifPresent } from "../disk/files.ts";
import { createLog, type LogWriter, readLog } from "./record-log.ts";
import type { Unlock } from "./secrets.ts";

/** `null` removes a key. */
type Batch = readonly (readonly [string, Properties | null])[];

export const cloudPath = (statePath: string) => `${statePath}.cloud`;

/** With no `path` the cloud starts empty, and with no `key` nothing is written. */
export function cloudFile(
  path: () => Promise<string | undefined>,
  unlock: Unlock,
  key: () => Promise<PassphraseKey | undefined>,
): CloudRecords {
  const records = new Map<string, Properties>();
  let log: LogWriter<Batch> | undefined;
  let file: string | undefined;
  let known: string | undefined;
  async function stampOf(name: string | undefined): Promise<string> {
    const status = name === undefined ? undefined : await ifPresent(stat(name));
    return [name, status?.ino, status?.size, status?.mtimeMs].join();
  }
  return {
    async load() {
      file = await path();
      known = await stampOf(file);
      for (const [name, record] of (file && (await readLog<Batch>(file, "cloud", unlock))?.commits.flat()) || [])
        record ? records.set(name, record) : records.delete(name);
      return records;
    },
    async write(changes) {
      const batch: Batch = Array.from(changes, ([name, record]) => [name, record ?? null]);
      if (log) await log.append(batch);
      else {
        const sealer = await key();
        if (!file || !sealer) return;
        // The first write starts the file afresh from what it held, so it does not grow from run to run.
        log = createLog(file, "cloud", {}, sealer);
        await log.append([...records, ...batch]);
      }
      known = await stampOf(file);
    },
    isStale: async () => known !== (await stampOf(await path())),
    close() {},
  };
}
