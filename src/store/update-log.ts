// Writes one update: its journal, its events, its place in history, and a checkpoint if one is due.
import type { StackRef, UpdateSummary } from "../api/stack.ts";
import { alreadyExists, changedMeanwhile } from "../backend/errors.ts";
import { packProgram } from "../backend/history.ts";
import type { Update, UpdateEnd, UpdateStart } from "../backend/port.ts";
import type { EngineEvent } from "../model/events.ts";
import type { JournalEntry } from "../model/journal.ts";
import { currentEntry, entryWrite, findEntry, readSettings, settingsWrite, withCatalog } from "./catalog.ts";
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

export class UpdateLog implements Update {
  readonly before: LoggedState;
  readonly #records: StackRecords;
  readonly #start: Start;
  readonly #version: number;
  /** Of the entries that have been written. */
  #totals: { readonly cost: number; readonly changes: number };
  #begun = false;
  #journalParts = 0;
  #eventParts = 0;

  constructor(records: StackRecords, start: Start) {
    this.before = start.state;
    this.#records = records;
    this.#start = start;
    this.#version = start.head.version + 1;
    this.#totals = { cost: start.state.cost, changes: 0 };
  }

  /** The first commit also enters the update in history. */
  async write(entries: readonly JournalEntry[], events: readonly EngineEvent[]): Promise<string> {
    const open: Head = { ...this.#start.head, ...headFields(this.before), version: this.#version, open: true };
    const opening = this.#begun ? [] : [{ key: this.#records.layout.head, value: open }, this.#summary("running")];
    await this.#commit(entries, events, opening);
    const { revision, ...totals } = this.#after(entries);
    this.#totals = totals;
    return revision;
  }

  async finish(end: UpdateEnd): Promise<void> {
    const records = this.#records;
    const { version } = await readHead(records);
    if (version !== (this.#begun ? this.#version : this.#version - 1)) throw changedMeanwhile();
    const { rename } = end;
    // Space may be short, so a second try writes only what recovery needs.
    if (!rename) return this.#save(end, []).catch(() => this.#save({ ...end, events: [] }, [], false));
    await withCatalog(records, async () => {
      if (await findEntry(records, rename.to)) throw alreadyExists(rename.to);
      const entry = await currentEntry(records, this.#start.ref);
      await this.#save(end, [
        { remove: only(stackKey(entry.project, entry.stack)) },
        entryWrite({ ...entry, project: rename.to.project, stack: rename.to.stack }),
        await settingsWrite(records, rename.settings(await readSettings(records))),
      ]);
    });
  }

  #after(entries: readonly JournalEntry[]) {
    let { cost, changes } = this.#totals;
    for (const entry of entries) {
      cost += entryCost(entry, this.before.snapshot.resources.length);
      if (entry.kind !== "rebase") changes++;
    }
    const revision = changes > 0 ? revisionOf(this.#records.id, this.#version, changes) : this.before.revision;
    return { cost, changes, revision };
  }

  async #save(end: UpdateEnd, others: readonly Write[], mayCompact = true): Promise<void> {
    const { head, historyLimit } = this.#start;
    const { id, layout } = this.#records;
    const version = this.#version;
    const size = end.state.snapshot.resources.length;
    const { cost, revision } = end.entries
      ? this.#after(end.entries)
      : { cost: 0, revision: revisionOf(id, version, 0) };
    const overdue =
      cost > COST_FACTOR * size + COST_ALLOWANCE || version - (head.checkpoints.at(-1) ?? 0) >= MAX_JOURNALS;
    const checkpoint = !end.entries || (overdue && mayCompact);
    const state = { ...end.state, revision, cost: checkpoint ? size : cost };

    const updated = new Date().toISOString();
    const checkpoints = checkpoint ? [...head.checkpoints, version] : head.checkpoints;
    const closed = { ...head, ...headFields(state), version, open: false, checkpoints, updated };
    await this.#commit(end.entries ?? [], end.events, [
      ...prune(layout, closed, historyLimit),
      ...(checkpoint ? await checkpointWrites(this.#records, version, state) : []),
      this.#summary(end.status, { counts: end.counts, ended: updated }),
      ...others,
    ]);
    this.#records.cached = state;
  }

  #summary(status: UpdateSummary["status"], ending?: Pick<UpdateSummary, "counts" | "ended">): Promise<Write> {
    const summary: UpdateSummary = { ...this.#start.summary, version: this.#version, status, counts: {}, ...ending };
    return this.#records.cipher.seal(this.#records.layout.update(this.#version), summary);
  }

  async #commit(
    entries: readonly JournalEntry[],
    events: readonly EngineEvent[],
    others: readonly (Write | Promise<Write>)[],
  ): Promise<void> {
    const { id, store, channel, cipher, layout } = this.#records;
    const version = this.#version;
    const { program } = this.#start;
    const parts = (folder: string, first: number, items: readonly unknown[]) =>
      chunks(items).map((part, i) => cipher.seal(partKey(folder, first + i), part));
    const journalWrites = parts(layout.journal(version), this.#journalParts, entries);
    const eventWrites = parts(layout.events(version), this.#eventParts, events);
    const programWrites = program && !this.#begun ? [cipher.seal(layout.program(version), packProgram(program))] : [];
    await store.commit(await Promise.all([...others, ...journalWrites, ...eventWrites, ...programWrites]));
    this.#begun = true;
    this.#journalParts += journalWrites.length;
    this.#eventParts += eventWrites.length;
    if (eventWrites.length > 0) channel.post({ kind: "events", stack: id, version });
  }
}
