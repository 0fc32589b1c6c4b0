// Writes one update: its journal, its events, its place in history, and a checkpoint if one is due.
import type { UpdateSummary } from "../api/stack.ts";
import type { EngineEvent } from "../model/events.ts";
import type { JournalEntry } from "../model/journal.ts";
import { Reducer } from "../state/reducer.ts";
import { prune, type StoredProgram } from "./history.ts";
import { partKey } from "./layout.ts";
import {
  checkpointWrites,
  chunks,
  entryCost,
  type Head,
  headFields,
  revisionOf,
  type StackRecords,
  type State,
  type StoredState,
} from "./state-log.ts";
import type { Write } from "./store.ts";

/** A checkpoint is due once opening reads three times the state, or this many journals. */
const COST_FACTOR = 3;
const COST_ALLOWANCE = 200;
const MAX_JOURNALS = 20;

export interface UpdateStart {
  readonly head: Head;
  readonly before: StoredState;
  readonly summary: Pick<UpdateSummary, "kind" | "started" | "message">;
  readonly program?: StoredProgram | undefined;
  readonly historyLimit: number;
}

export interface UpdateEnd extends Pick<UpdateSummary, "status" | "counts"> {
  readonly entries?: readonly JournalEntry[] | undefined;
  readonly events?: readonly EngineEvent[] | undefined;
  /** Takes the place of the state that the journal leads to. */
  readonly replacement?: State | undefined;
  /** Other changes that must be made in the same commit. */
  readonly writes?: readonly Write[] | undefined;
  /** Write only what recovery needs, since space may be short. */
  readonly frugal?: boolean | undefined;
}

/** The caller holds the stack's lock, and makes one call at a time. A call that fails may be made again. */
export class UpdateLog {
  readonly version: number;
  readonly #records: StackRecords;
  readonly #start: UpdateStart;
  readonly #reducer: Reducer;
  #cost: number;
  #changes = 0;
  #begun = false;
  #journalParts = 0;
  #eventParts = 0;

  constructor(records: StackRecords, start: UpdateStart) {
    this.#records = records;
    this.#start = start;
    this.#reducer = new Reducer(start.before.snapshot);
    this.#cost = start.before.cost;
    this.version = start.head.version + 1;
  }

  get message(): string | undefined {
    return this.#start.summary.message;
  }

  /** Adds entries to `state()`. They must then be given, in the same order, to `write` or `finish`. */
  apply(entries: readonly JournalEntry[]): void {
    for (const entry of entries) {
      this.#reducer.apply(entry);
      this.#cost += entryCost(entry, this.#start.before.snapshot.resources.length);
      if (entry.kind !== "rebase") this.#changes++;
    }
  }

  /** Linear in the size of the stack. */
  state(): StoredState {
    const { before } = this.#start;
    const revision = this.#changes > 0 ? revisionOf(this.#records.id, this.version, this.#changes) : before.revision;
    return { ...before, snapshot: this.#reducer.snapshot(), revision, cost: this.#cost };
  }

  /** Whether no other update has been recorded since this one began. */
  isNewest(head: Head): boolean {
    return head.version === (this.#begun ? this.version : this.version - 1);
  }

  /** One commit, whose cost does not depend on the size of the stack. The first also enters the update in history. */
  async write(entries: readonly JournalEntry[], events: readonly EngineEvent[]): Promise<void> {
    if (this.#begun) return this.#commit(entries, events, []);
    const { head, before } = this.#start;
    const open: Head = { ...head, ...headFields(before), version: this.version, open: true };
    await this.#commit(entries, events, [{ key: this.#records.layout.head, value: open }, this.#summary("running")]);
  }

  async finish(end: UpdateEnd): Promise<StoredState> {
    const { head, historyLimit } = this.#start;
    const { id, layout } = this.#records;
    const journalled = this.state();
    const overdue =
      journalled.cost > COST_FACTOR * journalled.snapshot.resources.length + COST_ALLOWANCE ||
      this.version - (head.checkpoints.at(-1) ?? 0) >= MAX_JOURNALS;
    const checkpoint = end.replacement !== undefined || (overdue && !end.frugal);
    const next = end.replacement ? { ...end.replacement, revision: revisionOf(id, this.version, 0) } : journalled;
    const state = { ...next, cost: checkpoint ? next.snapshot.resources.length : journalled.cost };

    const updated = new Date().toISOString();
    const checkpoints = checkpoint ? [...head.checkpoints, this.version] : head.checkpoints;
    const closed = { ...head, ...headFields(state), version: this.version, open: false, checkpoints, updated };
    await this.#commit(end.entries ?? [], end.frugal ? [] : (end.events ?? []), [
      ...prune(layout, closed, historyLimit),
      ...(checkpoint ? await checkpointWrites(this.#records, this.version, state) : []),
      this.#summary(end.status, { counts: end.counts, ended: updated }),
      ...(end.writes ?? []),
    ]);
    return state;
  }

  #summary(status: UpdateSummary["status"], ending?: Pick<UpdateSummary, "counts" | "ended">): Promise<Write> {
    const summary: UpdateSummary = { ...this.#start.summary, version: this.version, status, counts: {}, ...ending };
    return this.#records.cipher.seal(this.#records.layout.update(this.version), summary);
  }

  async #commit(
    entries: readonly JournalEntry[],
    events: readonly EngineEvent[],
    others: readonly (Write | Promise<Write>)[],
  ): Promise<void> {
    const { id, store, channel, cipher, layout } = this.#records;
    const { version } = this;
    const { program } = this.#start;
    const parts = (folder: string, first: number, items: readonly unknown[]) =>
      chunks(items).map((part, i) => cipher.seal(partKey(folder, first + i), part));
    const journalWrites = parts(layout.journal(version), this.#journalParts, entries);
    const eventWrites = parts(layout.events(version), this.#eventParts, events);
    const programWrites = program && !this.#begun ? [cipher.seal(layout.program(version), program)] : [];
    await store.commit(await Promise.all([...others, ...journalWrites, ...eventWrites, ...programWrites]));
    this.#begun = true;
    this.#journalParts += journalWrites.length;
    this.#eventParts += eventWrites.length;
    if (eventWrites.length > 0) channel.post({ kind: "events", stack: id, version });
  }
}
