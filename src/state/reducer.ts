// The one fold from journal entries to a snapshot. Live runs, recovery and history all use it.
import type { Edit, JournalEntry } from "../model/journal.ts";
import type { Instance, PendingOperation, Snapshot } from "../model/resource.ts";
import { withRenames } from "./renames.ts";
import { tidy } from "./tidy.ts";

export class Reducer {
  /** What this run has done, in order. */
  #done = new Map<number, Instance>();
  /** What it has not touched yet, in the order of the snapshot that it began with. */
  #base = new Map<number, Instance>();
  #renames = new Map<string, string>();
  #pending: Map<string, PendingOperation>;
  #cached: Snapshot | undefined;

  constructor(snapshot: Snapshot) {
    this.#pending = new Map(snapshot.pending.map((operation) => [operation.id, operation]));
    this.#rebase(snapshot);
  }

  /** Costs the same however large the stack is, except for a rebase. */
  apply(entry: JournalEntry): void {
    if (entry.kind === "rebase") {
      this.#rebase(this.snapshot());
      return;
    }
    this.#cached = undefined;
    if (entry.kind === "intent") {
      this.#pending.set(entry.operation.id, entry.operation);
      return;
    }
    if (entry.settles !== undefined) this.#pending.delete(entry.settles);
    for (const edit of entry.edits) this.#edit(edit);
  }

  /** An instance as last recorded, without this run's renames. */
  get(key: number): Instance | undefined {
    return this.#done.get(key) ?? this.#base.get(key);
  }

  /** The state exactly as the entries leave it. Linear in the size of the stack. */
  raw(): Snapshot {
    const current = {
      resources: [...this.#done.values(), ...this.#base.values()],
      pending: [...this.#pending.values()],
    };
    return this.#renames.size > 0 ? withRenames(current, this.#renames) : current;
  }

  /** The raw state, tidied. */
  snapshot(): Snapshot {
    if (!this.#cached) {
      const { resources, pending } = this.raw();
      this.#cached = { resources: tidy(resources), pending };
    }
    return this.#cached;
  }

  #rebase(snapshot: Snapshot): void {
    this.#base = new Map(snapshot.resources.map((resource) => [resource.key, resource]));
    this.#done = new Map();
    this.#renames = new Map();
    this.#cached = snapshot;
  }

  #edit(edit: Edit): void {
    if (edit.kind === "rename") this.#renames.set(edit.from, edit.to);
    else if (edit.kind === "drop") this.#done.delete(edit.key) || this.#base.delete(edit.key);
    else if (edit.kind === "amend") {
      const { key } = edit.resource;
      if (this.#done.has(key)) this.#done.set(key, edit.resource);
      else if (this.#base.has(key)) this.#base.set(key, edit.resource);
    } else {
      const resource = edit.kind === "put" ? edit.resource : this.get(edit.key);
      if (!resource) return;
      this.#base.delete(resource.key);
      this.#done.set(resource.key, resource);
    }
  }
}

export function replay(base: Snapshot, entries: Iterable<JournalEntry>): Snapshot {
  const reducer = new Reducer(base);
  for (const entry of entries) reducer.apply(entry);
  return reducer.snapshot();
}
