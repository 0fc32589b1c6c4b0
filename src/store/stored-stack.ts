// One stack of a database, behind the backend port.
import { labelOf } from "../backend/errors.ts";
import type { StackInfo, StoredStack, UpdateEnd } from "../backend/port.ts";
import { hasCode, StackstepError } from "../model/errors.ts";
import { EMPTY_SNAPSHOT } from "../model/resource.ts";
import { type CatalogEntry, currentEntry, entryWrite, readSettings, settingsWrite, withCatalog } from "./catalog.ts";
import { cloudRecords } from "./cloud-records.ts";
import { readHistory, readUpdate } from "./history.ts";
import type { Keyring } from "./keyring.ts";
import { newestState, readHead, type StackRecords, stateAfter } from "./state-log.ts";
import type { Write } from "./store.ts";
import { type EntryChange, updateLog } from "./update-log.ts";
import { watchRuns } from "./watch.ts";
import { lockStack } from "./writer-lock.ts";

interface Shared {
  readonly historyLimit: number;
  readonly keyring: Keyring;
  describe(entry: CatalogEntry): Promise<StackInfo>;
}

export function storedStack(
  records: StackRecords,
  opened: CatalogEntry,
  openedWith: string | undefined,
  { historyLimit, keyring, describe }: Shared,
): StoredStack {
  let [entry, passphrase] = [opened, openedWith];
  const outdated = () =>
    new StackstepError("wrong-passphrase", `The passphrase of the stack ${labelOf(entry)} has been changed`);

  async function current(): Promise<CatalogEntry> {
    const now = await currentEntry(records, entry);
    if (now.keyChanges !== entry.keyChanges) throw outdated();
    return now;
  }

  /** A watcher follows a stack through a rename. */
  const requireSamePassphrase = () =>
    current().then(
      () => {},
      (error) => (hasCode(error, "not-found") ? undefined : Promise.reject(error)),
    );

  /** The stack's own key stays, so one commit changes the passphrase of all its records. */
  async function finishUnder(next: string, finish: (change: EntryChange) => Promise<void>): Promise<void> {
    const key = await keyring.wrap(await keyring.unwrap(entry.key, passphrase, labelOf(entry)), next);
    const changed = { key, keyChanges: (entry.keyChanges ?? 0) + 1 };
    await finish((now) => {
      if (now.key.ciphertext !== entry.key.ciphertext) throw outdated();
      return { ...now, ...changed };
    });
    [entry, passphrase, records.keyChanges] = [{ ...entry, ...changed }, next, changed.keyChanges];
  }

  const change = (write: (current: CatalogEntry) => Promise<Write> | Write) =>
    withCatalog(records, async () => records.store.commit([await write(await current())]));

  async function asIfEmpty() {
    const head = await readHead(records);
    return { head, state: { snapshot: EMPTY_SNAPSHOT, revision: head.revision, cost: 0 } };
  }

  return {
    id: entry.id,
    mode: entry.mode,
    get salt() {
      return entry.key.salt;
    },
    confirm: async () => void (await current()),
    info: async () => describe(await current()),
    ownKey: async () => ({ crypter: records.crypter }),

    load: async (version) =>
      version === undefined
        ? (await newestState(records)).state
        : stateAfter(records, await readHead(records), version),
    lock: (kind, options) => lockStack(records.locks, entry, kind, options),
    async begin(start) {
      await current();
      const base = await newestState(records).catch((error) => (start.replacing ? asIfEmpty() : Promise.reject(error)));
      const log = updateLog(records, { ...start, ...base, ref: entry, historyLimit });
      const finish = (end: UpdateEnd) =>
        end.passphrase === undefined
          ? log.finish(end)
          : finishUnder(end.passphrase, (change) => log.finish(end, change));
      return { ...log, finish };
    },

    settings: () => readSettings(records),
    changeSettings: (changed) => change(async () => settingsWrite(records, changed(await readSettings(records)))),
    changeTags: (changed) => change((current) => entryWrite({ ...current, tags: changed(current.tags) })),

    history: () => readHistory(records),
    update: (version) => readUpdate(records, version),
    watch: (onEvent, signal, isOwn) => watchRuns(records, onEvent, signal, isOwn, requireSamePassphrase),

    cloud: () => cloudRecords(records),
  };
}
