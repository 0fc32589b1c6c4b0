// Writes one update: its journal, its events, its place in history, and a checkpoint if one is due.
import type { StackRef, UpdateSummary } from "../api/stack.ts";
import { alreadyExists, changedMeanwhile } from "../backend/errors.ts";
import { packProgram } from "../backend/history.ts";
import type { UpdateEnd, UpdateStart } from "../backend/port.ts";
import type { EngineEvent } from "../model/events.ts";
import type { JournalEntry } from "../model/journal.ts";
import {
  type CatalogEntry,
  currentEntry,
  entryWrite,
  findEntry,
  readSettings,
  settingsWrite,
  withCatalog,
} from "./catalog.ts";
import { prune } from "./history.ts";
import { partKey, stackKey } from "./layout.ts";
import {
  checkpointWrites,
  chunks,
  entryCost,
  type Head,
  headFields,
  type LoggedState,
  readHead,
  revisionOf,
  type StackRecords,
} from "./state-log.ts";
import { only, type Write } from "./store.ts";

/** A checkpoint is due once opening reads three times the state, or this many journals. */
const COST_FACTOR = 3;
const COST_ALLOWANCE = 200;
const MAX_JOURNALS = 20;

interface Start extends UpdateStart {
  readonly ref: StackRef;
  readonly head: Head;
  readonly state: LoggedState;
  readonly historyLimit: number;
}

export type EntryChange = (entry: CatalogEntry) => CatalogEntry;

export function updateLog(records: StackRecords, start: Start) {
  const { id, store, channel, cipher, layout } = records;
  const { head, state: before, program, historyLimit } = start;
  const version = head.version + 1;
  /** Of the entries that have been written. */
  let written = { cost: before.cost, changes: 0, revision: before.revision };
  let begun = false;
  let journalParts = 0;
  let eventParts = 0;

  /** The first commit also enters the update in history. */
  async function write(entries: readonly JournalEntry[], events: readonly EngineEvent[]): Promise<string> {
    const open: Head = { ...head, ...headFields(before), version, open: true };
    const opening = begun ? [] : [{ key: layout.head, value: open }, summaryWrite("running")];
    await commit(entries, events, opening);
    written = after(entries);
    return written.revision;
  }

  async function finish(end: UpdateEnd, change?: EntryChange): Promise<void> {
    const newest = (await readHead(records)).version;
    if (newest !== (begun ? version : version - 1)) throw changedMeanwhile();
    const { rename } = end;
    // Space may be short, so a second try writes only what recovery needs.
    if (!rename && !change) return save(end, []).catch(() => save({ ...end, events: [] }, [], false));
    await withCatalog(records, async () => {
      const found = await currentEntry(records, start.ref);
      const entry = change?.(found) ?? found;
      if (!rename) return save(end, [entryWrite(entry)]);
      if (await findEntry(records, rename.to)) throw alreadyExists(rename.to);
      await save(end, [
        { remove: only(stackKey(entry.project, entry.stack)) },
        entryWrite({ ...entry, project: rename.to.project, stack: rename.to.stack }),
        await settingsWrite(records, rename.settings(await readSettings(records))),
      ]);
    });
  }

  function after(entries: readonly JournalEntry[]) {
    let { cost, changes } = written;
    for (const entry of entries) {
      cost += entryCost(entry, before.snapshot.resources.length);
      if (entry.kind !== "rebase") changes++;
    }
    const revision = changes > 0 ? revisionOf(id, version, changes) : before.revision;
    return { cost, changes, revision };
  }

  async function save(end: UpdateEnd, others: readonly Write[], mayCompact = true): Promise<void> {
    const size = end.state.snapshot.resources.length;
    const { cost, revision } = end.entries ? after(end.entries) : { cost: 0, revision: revisionOf(id, version, 0) };
    const overdue =
      cost > COST_FACTOR * size + COST_ALLOWANCE || version - (head.checkpoints.at(-1) ?? 0) >= MAX_JOURNALS;
    const checkpoint = !end.entries || (overdue && mayCompact);
    const state = { ...end.state, revision, cost: checkpoint ? size : cost };

    const updated = new Date().toISOString();
    const checkpoints = checkpoint ? [...head.checkpoints, version] : head.checkpoints;
    const closed = { ...head, ...headFields(state), version, open: false, checkpoints, updated };
    await commit(end.entries ?? [], end.events, [
      ...prune(layout, closed, historyLimit),
      ...(checkpoint ? await checkpointWrites(records, version, state) : []),
      summaryWrite(end.status, { counts: end.counts, ended: updated }),
      ...others,
    ]);
    records.cached = state;
  }

  function summaryWrite(
    status: UpdateSummary["status"],
    ending?: Pick<UpdateSummary, "counts" | "ended">,
  ): Promise<Write> {
    const summary: UpdateSummary = { ...start.summary, version, status, counts: {}, ...ending };
    return cipher.seal(layout.update(version), summary);
  }

  async function commit(
    entries: readonly JournalEntry[],
    events: readonly EngineEvent[],
    others: readonly (Write | Promise<Write>)[],
  ): Promise<void> {
    const parts = (folder: string, first: number, items: readonly unknown[]) =>
      chunks(items).map((part, i) => cipher.seal(partKey(folder, first + i), part));
    const journalWrites = parts(layout.journal(version), journalParts, entries);
    const eventWrites = parts(layout.events(version), eventParts, events);
    const programWrites = program && !begun ? [cipher.seal(layout.program(version), packProgram(program))] : [];
    await store.commit(await Promise.all([...others, ...journalWrites, ...eventWrites, ...programWrites]));
    begun = true;
    journalParts += journalWrites.length;
    eventParts += eventWrites.length;
    if (eventWrites.length > 0) channel.post({ kind: "events", stack: id, version });
  }

  return { before, write, finish };
}
