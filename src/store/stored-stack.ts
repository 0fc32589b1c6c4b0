// One stack of a database, behind the backend port.
import type { StackInfo, StoredStack } from "../backend/port.ts";
import { EMPTY_SNAPSHOT } from "../model/resource.ts";
import { type CatalogEntry, currentEntry, entryWrite, readSettings, settingsWrite, withCatalog } from "./catalog.ts";
import { cloudRecords } from "./cloud-records.ts";
import { readHistory, readUpdate } from "./history.ts";
import { newestState, readHead, type StackRecords, stateAfter } from "./state-log.ts";
import type { Write } from "./store.ts";
import { updateLog } from "./update-log.ts";
import { watchRuns } from "./watch.ts";
import { lockStack } from "./writer-lock.ts";

export function storedStack(
  records: StackRecords,
  entry: CatalogEntry,
  historyLimit: number,
  describe: (entry: CatalogEntry) => Promise<StackInfo>,
): StoredStack {
  const change = (write: (current: CatalogEntry) => Promise<Write> | Write) =>
    withCatalog(records, async () => records.store.commit([await write(await currentEntry(records, entry))]));

  async function asIfEmpty() {
    const head = await readHead(records);
    return { head, state: { snapshot: EMPTY_SNAPSHOT, revision: head.revision, cost: 0 } };
  }

  return {
    id: entry.id,
    mode: entry.mode,
    salt: entry.key.salt,
    confirm: async () => void (await currentEntry(records, entry)),
    info: async () => describe(await currentEntry(records, entry)),
    ownKey: async () => ({ crypter: records.crypter }),

    load: async (version) =>
      version === undefined
        ? (await newestState(records)).state
        : stateAfter(records, await readHead(records), version),
    lock: (kind, options) => lockStack(records.locks, entry, kind, options),
    async begin(start) {
      const base = await newestState(records).catch((error) => (start.replacing ? asIfEmpty() : Promise.reject(error)));
      return updateLog(records, { ...start, ...base, ref: entry, historyLimit });
    },

    settings: () => readSettings(records),
    changeSettings: (changed) => change(async () => settingsWrite(records, changed(await readSettings(records)))),
    changeTags: (changed) => change((current) => entryWrite({ ...current, tags: changed(current.tags) })),

    history: () => readHistory(records),
    update: (version) => readUpdate(records, version),
    watch: (onEvent, signal, isOwn) => watchRuns(records, onEvent, signal, isOwn),

    cloud: () => cloudRecords(records),
  };
}
