// A stack's states: checkpoints, and the journals of the updates after them.
import { requireKeptUpdate } from "../backend/errors.ts";
import type { StoredState } from "../backend/port.ts";
import { StackstepError } from "../model/errors.ts";
import type { JournalEntry } from "../model/journal.ts";
import type { Instance, PendingOperation } from "../model/resource.ts";
import type { Crypter } from "../secrets/crypter.ts";
import { Reducer } from "../state/reducer.ts";
import type { Cipher } from "./cipher.ts";
import type { Database } from "./database.ts";
import { damagedError } from "./errors.ts";
import { parseLogKey, partKey, type StackLayout, stackLayout } from "./layout.ts";
import { type StoredRecord, under, type Write } from "./store.ts";

/** The most resources, entries or events in one record. Browsers cap the size of a string and of a record. */
const RECORD_ITEMS = 1000;
const OPENED_AT_ONCE = 32;

/** One stack's records, with the key to them. */
export interface StackRecords extends Database {
  readonly id: string;
  readonly layout: StackLayout;
  readonly cipher: Cipher;
  /** Seals what is handed out, under the same key. */
  readonly crypter: Crypter;
  /** As the catalog counted them when this engine last gave the right passphrase. */
  keyChanges?: number | undefined;
  /** The newest state that this engine has read or written. */
  cached?: LoggedState | undefined;
}

/** What is known of a stack without its key. */
export interface Head {
  /** The newest update, and the oldest that history keeps. */
  readonly version: number;
  readonly oldest: number;
  /** The updates that end in a checkpoint, oldest first. */
  readonly checkpoints: readonly number[];
  /** The newest update is running or was interrupted, so the fields below are from before it. */
  readonly open: boolean;
  readonly revision: string;
  readonly resources: number;
  readonly pending: number;
  readonly previewOnly: boolean;
  readonly updated?: string | undefined;
}

export interface LoggedState extends StoredState {
  /** The work of reading it, counted in resource records. */
  readonly cost: number;
}

interface CheckpointHeader extends Omit<StoredState, "snapshot"> {
  readonly pending: readonly PendingOperation[];
  /** The records of resources that follow. */
  readonly parts: number;
}

export const revisionOf = (id: string, version: number, entries: number): string => `${id}.${version}.${entries}`;

/** An entry that holds no resource costs a fraction of one that does. */
export function entryCost(entry: JournalEntry, resources: number): number {
  if (entry.kind === "rebase") return resources / 10;
  return entry.kind === "intent" ? 1 : entry.edits.reduce((sum, edit) => sum + ("resource" in edit ? 1 : 0.1), 0);
}

export const chunks = <T>(items: readonly T[], size = RECORD_ITEMS): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));

export const headFields = ({ revision, snapshot, previewOnly }: StoredState) => ({
  revision,
  resources: snapshot.resources.length,
  pending: snapshot.pending.length,
  previewOnly: previewOnly === true,
});

export async function checkpointWrites(records: StackRecords, version: number, state: LoggedState): Promise<Write[]> {
  const { snapshot, cost: _, ...rest } = state;
  const parts = chunks(snapshot.resources);
  const header: CheckpointHeader = { ...rest, pending: snapshot.pending, parts: parts.length };
  const writes: Write[] = [];
  for (const [i, part] of [header, ...parts].entries())
    writes.push(await records.cipher.seal(partKey(records.layout.checkpoint(version), i), part));
  return writes;
}

export async function readHead({ store, id }: Pick<StackRecords, "store" | "id">): Promise<Head> {
  const head = await store.get(stackLayout(id).head);
  if (!head) throw new StackstepError("not-found", "The stack has been removed");
  return head as Head;
}

/** While the revision stays the same, this costs one small read. */
export async function newestState(records: StackRecords): Promise<{ head: Head; state: LoggedState }> {
  const head = await readHead(records);
  if (!head.open && records.cached?.revision === head.revision) return { head, state: records.cached };
  const state = await stateAfter(records, head);
  if (!head.open) records.cached = state;
  return { head, state };
}

/** The state after an update, or as far as that update got. The newest one if `wanted` is absent. Takes no lock. */
export async function stateAfter(records: StackRecords, head: Head, wanted?: number): Promise<LoggedState> {
  if (wanted !== undefined) requireKeptUpdate(wanted, head.oldest, head.version);
  const version = wanted ?? head.version;
  const { store, layout } = records;
  const base = head.checkpoints.findLast((checkpoint) => checkpoint <= version) ?? 0;
  const headerKey = partKey(layout.checkpoint(base), 0);
  const [first, ...rest] = await store.scan({ from: headerKey, to: under(layout.log(version)).to });
  if (first?.[0] === headerKey) {
    const state = await fold(records, first, rest);
    const isWhole = head.open || version < head.version || state.revision === head.revision;
    if (isWhole) return state;
    throw damagedError(`${layout.journal(version)}/`, "lacks its end");
  }
  // Another tab may have pruned that checkpoint since the head was read.
  const latest = await readHead(records);
  if (latest.checkpoints.includes(base) || latest.version === head.version) throw damagedError(headerKey, "is missing");
  return stateAfter(records, latest, version === head.version ? undefined : version);
}

/** Decrypts a few records at a time, so that a large log is never in memory as text all at once. */
async function* opened<T>(cipher: Cipher, records: readonly StoredRecord[]): AsyncGenerator<readonly [string, T]> {
  for (const group of chunks(records, OPENED_AT_ONCE))
    yield* await Promise.all(group.map(async (record) => [record[0], await cipher.open<T>(record)] as const));
}

async function fold({ id, cipher }: StackRecords, first: StoredRecord, log: StoredRecord[]): Promise<LoggedState> {
  const { pending, parts, ...state } = await cipher.open<CheckpointHeader>(first);
  const base = log.slice(0, parts).filter(([key]) => parseLogKey(key).version === parseLogKey(first[0]).version);
  if (base.length < parts) throw damagedError(first[0], "lacks some of its resources");
  const resources: Instance[] = [];
  for await (const [, part] of opened<Instance[]>(cipher, base)) resources.push(...part);
  const reducer = new Reducer({ resources, pending });
  const journal = log.slice(parts).filter(([key]) => !parseLogKey(key).checkpoint);

  let { revision } = state;
  let cost = resources.length;
  let size = resources.length;
  let update = { version: -1, parts: 0, entries: 0 };
  for await (const [key, entries] of opened<JournalEntry[]>(cipher, journal)) {
    const { version, part } = parseLogKey(key);
    if (version !== update.version) {
      update = { version, parts: 0, entries: 0 };
      size = reducer.snapshot().resources.length;
    }
    if (part !== update.parts++) throw damagedError(key, "follows one that is missing");
    for (const entry of entries) {
      reducer.apply(entry);
      cost += entryCost(entry, size);
      if (entry.kind !== "rebase") update.entries++;
    }
    if (update.entries > 0) revision = revisionOf(id, version, update.entries);
  }
  return { ...state, snapshot: reducer.snapshot(), revision, cost };
}
