// The list of a namespace's stacks, and what each keeps beside its state.
import type { StackRef } from "../api/stack.ts";
import { stackGone } from "../backend/errors.ts";
import type { Mode, Settings } from "../backend/port.ts";
import { EMPTY_SNAPSHOT } from "../model/resource.ts";
import type { Database } from "./database.ts";
import type { WrappedKey } from "./keyring.ts";
import { STACKS, stackKey } from "./layout.ts";
import { withLock } from "./locks.ts";
import { checkpointWrites, type Head, headFields, revisionOf, type StackRecords } from "./state-log.ts";
import { under, type Write } from "./store.ts";

/** Stored in the clear, so that stacks can be listed and removed without their passphrases. */
export interface CatalogEntry extends StackRef {
  readonly id: string;
  readonly mode: Mode;
  readonly tags: Readonly<Record<string, string>>;
  readonly key: WrappedKey;
  /** How often its passphrase has been changed. A handle from before a change is refused. */
  readonly keyChanges?: number | undefined;
}

/** Held for the moment that it takes to read, change and write an entry or a stack's settings. */
export const withCatalog = <T>({ locks }: Database, work: () => Promise<T>): Promise<T> =>
  withLock(locks, "catalog", work);

export const findEntry = ({ store }: Database, { project, stack }: StackRef) =>
  store.get(stackKey(project, stack)) as Promise<CatalogEntry | undefined>;

/** Another tab may have renamed or removed the stack since it was opened as `ref`. */
export async function currentEntry(records: StackRecords, ref: StackRef): Promise<CatalogEntry> {
  const entry = await findEntry(records, ref);
  if (entry?.id === records.id) return entry;
  throw stackGone(ref);
}

export async function listEntries({ store }: Database, project?: string): Promise<CatalogEntry[]> {
  const entries = (await store.scan(under(STACKS))).map(([, entry]) => entry as CatalogEntry);
  return entries.filter((entry) => project === undefined || entry.project === project);
}

export const entryWrite = (entry: CatalogEntry): Write => ({ key: stackKey(entry.project, entry.stack), value: entry });

export const readSettings = async ({ store, cipher, layout }: StackRecords): Promise<Settings> =>
  cipher.open([layout.settings, await store.get(layout.settings)]);

export const settingsWrite = ({ cipher, layout }: StackRecords, settings: Settings): Promise<Write> =>
  cipher.seal(layout.settings, settings);

/** The records of an empty stack. */
export async function newStackWrites(records: StackRecords, entry: CatalogEntry): Promise<Write[]> {
  const state = { snapshot: EMPTY_SNAPSHOT, revision: revisionOf(entry.id, 0, 0), cost: 0 };
  const head: Head = { version: 0, oldest: 1, checkpoints: [0], open: false, ...headFields(state) };
  return [
    entryWrite(entry),
    { key: records.layout.head, value: head },
    await settingsWrite(records, { config: {} }),
    ...(await checkpointWrites(records, 0, state)),
  ];
}
