// The journal of a run: group commits, and what becomes of entries once a commit has failed.
import type { UpdateSummary } from "../../api/stack.ts";
import type { StoredState, Update } from "../../backend/port.ts";
import { MB } from "../../formats/limits.ts";
import { hasCode } from "../../model/errors.ts";
import type { EngineEvent } from "../../model/events.ts";
import type { JournalEntry } from "../../model/journal.ts";
import { nextTask } from "../../model/next-task.ts";
import type { Journal } from "../../ports/journal.ts";
import { Reducer } from "../../state/reducer.ts";
import { Capacity } from "./capacity.ts";

/** Events that have waited this long join the next commit. No step waits for them. */
const EVENTS_JOIN_MS = 100;
/** Then they get a commit of their own, so this is about how far behind a watching tab can be. */
const EVENT_DELAY_MS = 250;
const MOST_WAITING_EVENTS = 1000;
/** A backend makes one text of a commit, and a text's length has a limit. */
const MOST_COMMIT_BYTES = 16 * MB;

class Batch {
  readonly entries: JournalEntry[] = [];
  bytes = 0;
  settle: (error?: unknown) => void = () => {};
  readonly durable = new Promise<void>((resolve, reject) => {
    this.settle = (error) => (error ? reject(error) : resolve());
  });

  constructor() {
    this.durable.catch(() => {});
  }
}

export class GroupJournal implements Journal {
  readonly #update: Update;
  readonly #reducer: Reducer;
  readonly #capacity: Capacity;
  readonly #afterCommit: ((entries: number) => Promise<void>) | undefined;
  #revision: string;
  readonly #batches: Batch[] = [];
  #events: EngineEvent[] = [];
  #eventTimer: ReturnType<typeof setTimeout> | undefined;
  #eventsSince = 0;
  #eventsDue = false;
  #ending = false;
  #flushing: Promise<void> | undefined;
  /** Why appends are refused. */
  #failure: unknown;
  /** Entries that are part of the state, and that the backend has not taken. */
  #unwritten: JournalEntry[] = [];

  /** `afterCommit` is awaited before a commit's appends resolve. If it rejects, so do they. */
  constructor(update: Update, afterCommit?: (entries: number) => Promise<void>) {
    this.#update = update;
    this.#reducer = new Reducer(update.before.snapshot);
    this.#capacity = new Capacity(update.before.snapshot);
    this.#revision = update.before.revision;
    this.#afterCommit = afterCommit;
  }

  get failure(): unknown {
    return this.#failure;
  }

  /** Whether something that the run did is only in memory. */
  get unsaved(): boolean {
    return this.#unwritten.some((entry) => entry.kind !== "rebase");
  }

  /** Linear in the size of the stack. */
  state(): StoredState {
    const revision = this.unsaved ? `${this.#revision}+${this.#unwritten.length}` : this.#revision;
    return { ...this.#update.before, snapshot: this.#reducer.snapshot(), revision };
  }

  append(entry: JournalEntry): Promise<void> {
    const { journalBytes } = this.#capacity;
    const admitted = this.#capacity.admit(entry);
    this.#failure ??= this.#capacity.exceeded;
    const last = this.#batches.at(-1);
    const batch = last && last.bytes < MOST_COMMIT_BYTES ? last : new Batch();
    if (batch !== last) this.#batches.push(batch);
    if (admitted) batch.entries.push(admitted);
    batch.bytes += this.#capacity.journalBytes - journalBytes;
    this.#flushing ??= this.#flush();
    return batch.durable;
  }

  addEvent(event: EngineEvent): void {
    if (this.#events.push(event) === MOST_WAITING_EVENTS) this.#flushEvents();
    else if (this.#events.length === 1) this.#timeEvents();
  }

  /** Records the end of the run, with whatever an earlier commit failed to write. If it fails it may be called again. */
  async finish({ status, counts }: Pick<UpdateSummary, "status" | "counts">): Promise<void> {
    await this.#flushing;
    this.#ending = true;
    clearTimeout(this.#eventTimer);
    await this.#update.finish({ status, counts, state: this.state(), entries: this.#unwritten, events: this.#events });
    this.#unwritten = [];
    this.#events = [];
  }

  #timeEvents(): void {
    clearTimeout(this.#eventTimer);
    this.#eventsSince = performance.now();
    if (this.#events.length > 0 && !this.#ending)
      this.#eventTimer = setTimeout(() => this.#flushEvents(), EVENT_DELAY_MS);
  }

  #flushEvents(): void {
    this.#eventsDue = true;
    this.#flushing ??= this.#flush();
  }

  async #flush(): Promise<void> {
    do {
      // Steps that the last commit set free add their entries first, so that all of them share the next.
      await nextTask();
      const batch = this.#batches.shift() ?? new Batch();
      const events = this.#eventsDue || performance.now() - this.#eventsSince >= EVENTS_JOIN_MS;
      this.#eventsDue = false;
      await this.#commit(batch.entries, events);
      batch.settle(this.#failure);
    } while (this.#batches.length > 0 || this.#eventsDue);
    this.#flushing = undefined;
  }

  async #commit(appended: JournalEntry[], withEvents: boolean): Promise<void> {
    // No provider is called for an intent whose append is refused, so such an intent must not stay pending.
    const notIntents = () => appended.filter((entry) => entry.kind !== "intent");
    const entries = this.#failure ? notIntents() : appended;
    const events = withEvents ? this.#events.slice() : [];
    try {
      if (this.#unwritten.length > 0) return this.#hold(entries);
      if (entries.length > 0 || events.length > 0) this.#revision = await this.#update.write(entries, events);
    } catch (error) {
      const secretRefused = !this.#failure && hasCode(error, "passphrase-required");
      this.#failure ??= error;
      return secretRefused ? this.#commit(appended, withEvents) : this.#hold(notIntents());
    }
    for (const entry of entries) this.#reducer.apply(entry);
    if (withEvents) {
      this.#events.splice(0, events.length);
      this.#timeEvents();
    }
    if (this.#failure || entries.length === 0) return;
    try {
      await this.#afterCommit?.(entries.length);
    } catch (error) {
      this.#failure ??= error;
      for (const entry of entries)
        if (entry.kind === "intent") void this.append({ kind: "outcome", settles: entry.operation.id, edits: [] });
    }
  }

  #hold(entries: readonly JournalEntry[]): void {
    for (const entry of entries) {
      this.#reducer.apply(entry);
      this.#unwritten.push(entry);
    }
  }
}
