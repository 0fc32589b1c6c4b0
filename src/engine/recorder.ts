import type { Edit, JournalEntry } from "../model/journal.ts";
import type { PendingOperation, Snapshot } from "../model/resource.ts";
import type { Journal } from "../ports/journal.ts";
import { Reducer } from "../state/reducer.ts";

/**
 * Applies each entry to the run's state and appends it to the journal, if there is one. Only intents are awaited: the
 * journal keeps its order, so a durable intent means that the outcomes of its dependencies are durable too.
 */
export class Recorder {
  readonly state: Reducer;
  readonly #journal: Journal | undefined;
  readonly #onFailure: (error: unknown) => void;
  #last: Promise<boolean> = Promise.resolve(true);
  #lastAppend: Promise<void> | undefined;

  constructor(snapshot: Snapshot, journal: Journal | undefined, onFailure: (error: unknown) => void) {
    this.state = new Reducer(snapshot);
    this.#journal = journal;
    this.#onFailure = onFailure;
  }

  /** Resolves to whether the entry became durable. */
  intent(operation: PendingOperation): Promise<boolean> {
    return this.#append({ kind: "intent", operation });
  }

  outcome(edits: readonly Edit[], settles?: string): Promise<boolean> {
    return edits.length === 0 && !settles ? this.#last : this.#append({ kind: "outcome", settles, edits });
  }

  rebase(): Snapshot {
    this.#append({ kind: "rebase" });
    return this.state.snapshot();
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
          this.#onFailure(error);
          return false;
        },
      );
    }
    return this.#last;
  }
}
