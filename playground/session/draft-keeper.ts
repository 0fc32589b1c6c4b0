// Saves a stack's draft at each edit, takes in what other tabs save, and never writes over what it has not seen.
import { type Engine, StackstepError } from "stackstep";
import { readDraft, readStamp, type StackDraft, writeDraft } from "./drafts.ts";
import { merge } from "./merge.ts";
import type { StackKey } from "./names.ts";
import type { OtherTabs } from "./other-tabs.ts";

interface Editing {
  readonly engine: Engine;
  readonly key: StackKey;
  readonly draft: StackDraft;
  changed(): void;
}

export class DraftKeeper {
  /** What this tab and another have both changed. Nothing is saved until it is settled. */
  conflict: { readonly parts: readonly string[]; readonly theirs: StackDraft } | undefined;

  readonly #editing: Editing;
  readonly #follow: (draft: StackDraft) => void;
  readonly #tabs: OtherTabs | undefined;
  /** The stored draft that this tab's goes on from. */
  #base: StackDraft;
  #stamp: string | undefined;
  #working: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;

  /** `follow` is given the draft with another tab's changes in it. */
  constructor(editing: Editing, follow: (draft: StackDraft) => void, tabs: OtherTabs | undefined) {
    this.#editing = editing;
    this.#follow = follow;
    this.#tabs = tabs;
    this.#base = editing.draft;
  }

  /** Resolves once all that has been begun is over. */
  get idle(): Promise<void> {
    return this.#working;
  }

  get unsaved(): boolean {
    return this.#editing.draft !== this.#base;
  }

  /** Reads what is new and saves what is not saved. Calls that come during a write share the next one. */
  sync(pause?: () => Promise<unknown>): Promise<void> {
    if (this.#next) return this.#next;
    this.#next = this.#working.then(async () => {
      await pause?.();
      this.#next = undefined;
      await (this.#tabs ? this.#tabs.exclusively(() => this.#exchange()) : this.#exchange());
    });
    this.#working = this.#next.catch(() => {});
    return this.#next;
  }

  requireNoConflict(): void {
    if (this.conflict) throw new StackstepError("conflict", "Choose between this tab's edits and the other's first.");
  }

  /** The next `sync` saves the outcome. */
  settle(winner: "mine" | "theirs"): void {
    if (!this.conflict) return;
    const { theirs } = this.conflict;
    const { draft } = merge(this.#base, this.#editing.draft, theirs, winner);
    this.conflict = undefined;
    this.#base = theirs;
    this.#follow(draft);
  }

  async #exchange(): Promise<void> {
    const { engine, key } = this.#editing;
    const stamp = await readStamp(engine, key);
    const isKnown = stamp !== undefined && stamp === this.#stamp;
    const stored = isKnown ? this.#base : await readDraft(engine, key);
    if (stored && !isKnown && !this.#takeIn(stored)) return;
    this.#stamp = stamp;
    const { draft } = this.#editing;
    if (draft === this.#base) return;
    this.#stamp = await writeDraft(engine, key, draft, stored);
    this.#base = draft;
    this.#tabs?.tell("draft");
  }

  /** False if the user must choose. */
  #takeIn(theirs: StackDraft): boolean {
    const mine = this.#editing.draft;
    const { draft, conflicts } = merge(this.#base, mine, theirs);
    const had = this.conflict;
    this.conflict = conflicts.length > 0 ? { parts: conflicts, theirs } : undefined;
    if (had || this.conflict) this.#editing.changed();
    if (this.conflict) return false;
    // With no edits of its own, this tab has nothing to write back.
    this.#base = mine === this.#base ? draft : theirs;
    if (draft !== mine) this.#follow(draft);
    return true;
  }
}
