// What a run writes down, so that its state can be rebuilt at any point.
import type { Instance, PendingOperation } from "./resource.ts";

/** One change to the working state of a run. */
export type Edit =
  /** Records an instance as done in this run, after those done before it. It takes the place of one with its key. */
  | { readonly kind: "put"; readonly resource: Instance }
  /** The same for an instance that did not change, so that its record is not written again. */
  | { readonly kind: "keep"; readonly key: number }
  /** Changes an instance where it stands. */
  | { readonly kind: "amend"; readonly resource: Instance }
  | { readonly kind: "drop"; readonly key: number }
  /** An alias was used: the URN `from` becomes `to`, in every instance and link. */
  | { readonly kind: "rename"; readonly from: string; readonly to: string };

export type JournalEntry =
  /** Durable before the provider is asked. */
  | { readonly kind: "intent"; readonly operation: PendingOperation }
  /** Applied whole. `settles` is the ID of the pending operation that it ends. */
  | { readonly kind: "outcome"; readonly settles?: string | undefined; readonly edits: readonly Edit[] }
  /** Makes the snapshot so far the base of what follows. Each run's entries begin with one. */
  | { readonly kind: "rebase" };
