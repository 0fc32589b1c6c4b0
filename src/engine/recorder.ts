// Applies each entry to the run's state and appends it to the journal, if there is one. Only intents are awaited: the
// journal keeps its order, so a durable intent means that the outcomes of its dependencies are durable too.
import type { Edit, JournalEntry } from "../model/journal.ts";
import type { PendingOperation, Snapshot } from "../model/resource.ts";
import type { Journal } from "../ports/journal.ts";
import { Reducer } from "../state/reducer.ts";
import type { Outcome } from "./outcome.ts";

export class Recorder {
  readonly state: Reducer;
  readonly #journal: Journal | undefined;
  readonly #outcome: Outcome;
  #base: Snapshot;
  #broken = false;
  #last: Promise<boolean> = Promise.resolve(true);
  #lastAppend: Promise<void> | undefined;

  constructor(snapshot: Snapshot, journal: Journal | undefined, outcome: Outcome) {
    this.state = new Reducer(snapshot);
    this.#journal = journal;
    this.#outcome = outcome;
    this.#base = snapshot;
  }

  /** The state as of the last rebase. */
  get base(): Snapshot {
    return this.#base;
  }

  /** Resolves to whether the entry became durable. */
  intent(operation: PendingOperation): Promise<boolean> {
    return this.#append({ kind: "intent", operation });
  }

  outcome(edits: readonly Edit[], settles?: string): Promise<boolean> {
    return edits.length === 0 && !settles ? this.#last : this.#append({ kind: "outcome", settles, edits });
  }

  /** Makes what was recorded so far the state that later phases plan against. */
  rebase(): void {
    this.#append({ kind: "rebase" });
    this.#base = this.state.snapshot();
  }

  durable(): Promise<boolean> {
    return this.#last;
  }

  #append(entry: JournalEntry): Promise<boolean> {
    this.state.apply(entry);
    const append = this.#journal?.append(entry);
    // Entries of one commit usually share its promise.
    if (append && append !== this.#lastAppend) {
      this.#lastAppend = append;
      this.#last = append.then(
        () => true,
        (error) => {
          if (!this.#broken) this.#outcome.reportError(error, "storage-failed");
          this.#broken = true;
          this.#outcome.stop();
          return false;
        },
      );
    }
    return this.#last;
  }
}
