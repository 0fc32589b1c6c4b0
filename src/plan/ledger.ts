// All that the planner remembers during a run.
import type { Reason } from "../model/reasons.ts";
import type { Instance, PendingOperation, Snapshot } from "../model/resource.ts";
import type { DeploymentOptions } from "../model/run.ts";
import type { Properties } from "../model/values.ts";
import { OldState } from "./old-state.ts";
import type { Goal } from "./steps.ts";
import { UrnSet } from "./urn-set.ts";

export type Fate = "same" | "create" | "update" | "replace" | "read" | "untargeted" | "skipped-create" | "skipped";

/** What a run knows of one registered resource. */
export interface Visit {
  readonly goal: Goal;
  /** The instance that it continues, found by URN or by alias. */
  readonly old: Instance | undefined;
  /** As URNs, with those that it inherits. */
  readonly aliases: readonly string[];
  readonly formerNames: readonly string[];
  /** Absent until it is planned. */
  fate?: Fate;
  /** Why its last step was chosen. Only other reasons read this. */
  reason?: Reason | undefined;
  /** It is a target or excluded, and passes that on to its dependents. */
  chosen?: boolean;
  /** The inputs as first checked, which is what an update plan records. `skipped` if the provider could not be asked. */
  checked?: { readonly inputs: Properties; readonly skipped?: boolean | undefined };
  /** This run imports its object, before any other step. */
  imported?: boolean;
  /** Its state once its steps have run. */
  result?: Instance | undefined;
  /** Its steps failed or were skipped. */
  failed?: boolean;
}

/** An instance that a cascade deletes before the program has said whether it still wants it. */
export interface Condemned {
  readonly keys: readonly string[] | undefined;
  readonly reason: Reason;
}

export interface Scope {
  readonly project: string;
  readonly stack: string;
  readonly preview: boolean;
  readonly options: DeploymentOptions;
}

export class Ledger {
  readonly scope: Scope;
  readonly base: Snapshot;
  readonly olds: OldState;
  readonly targets: UrnSet;
  readonly exclude: UrnSet;
  readonly replace: UrnSet;
  /** By the URN that the program knows the resource under. */
  readonly visits = new Map<string, Visit>();
  /** By the key of the old instance that the visit continues. */
  readonly claims = new Map<number, Visit>();
  /** By key. */
  readonly condemned = new Map<number, Condemned>();
  /** Keys of old instances that must not be deleted, since a resource that stays still needs them. */
  readonly spared = new Set<number>();
  /** Interrupted creates, by URN. */
  readonly unsettled: ReadonlyMap<string, PendingOperation>;
  #lastKey: number;

  constructor(snapshot: Snapshot, scope: Scope) {
    this.scope = scope;
    this.base = snapshot;
    this.olds = new OldState(snapshot);
    this.targets = new UrnSet(scope.options.targets);
    const guarded = scope.options.excludeProtected
      ? snapshot.resources.flatMap((old) => (old.protect ? old.urn : []))
      : [];
    this.exclude = new UrnSet(scope.options.exclude, guarded);
    this.replace = new UrnSet(scope.options.replace);
    const creates = snapshot.pending.filter((operation) => operation.type === "creating");
    this.unsettled = new Map(creates.map((operation) => [operation.resource.urn, operation]));
    this.#lastKey = [...snapshot.resources, ...snapshot.pending].reduce((last, { key }) => Math.max(last, key ?? 0), 0);
  }

  /** Whether the run must not delete its object. One that is replaced already has lost that claim. */
  protects(old: Instance): boolean {
    return Boolean(old.protect && !old.delete && !this.scope.options.ignoreProtect);
  }

  newKey(): number {
    return ++this.#lastKey;
  }

  newInstance({ state }: Goal, inputs = state.inputs): Instance {
    return { ...state, key: this.newKey(), inputs };
  }

  /** The resource stays as it was, so what it needed stays too. */
  spareNeeds(old: Instance | undefined): void {
    if (old) this.olds.addNeeds(this.spared, old, this.olds.position(old));
  }
}
