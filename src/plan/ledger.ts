import type { Reason } from "../model/reasons.ts";
import type { Instance, PendingOperation, Snapshot } from "../model/resource.ts";
import type { DeploymentOptions } from "../model/run.ts";
import { OldState } from "./old-state.ts";
import type { Goal } from "./steps.ts";
import { UrnSet } from "./urn-set.ts";

export type Fate = "same" | "create" | "update" | "replace" | "read" | "untargeted" | "skipped-create" | "skipped";

/** What a run knows of one registered resource. */
export interface Visit {
  readonly goal: Goal;
  /** The instance that it continues, found by URN or by alias. */
  readonly old: Instance | undefined;
  /** Absent until it is planned. */
  fate?: Fate;
  /** Why its last step was chosen. Only other reasons read this. */
  reason?: Reason | undefined;
  /** It is a target or excluded, and passes that on to its dependents. */
  chosen?: boolean;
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

/** All that the planner remembers during a run. */
export class Ledger {
  readonly scope: Scope;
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
  /** Interrupted creates, by URN. */
  readonly unsettled: ReadonlyMap<string, PendingOperation>;
  #lastKey: number;

  constructor(snapshot: Snapshot, scope: Scope) {
    this.scope = scope;
    this.olds = new OldState(snapshot);
    this.targets = new UrnSet(scope.options.targets);
    this.exclude = new UrnSet(scope.options.exclude);
    this.replace = new UrnSet(scope.options.replace);
    const creates = snapshot.pending.filter((operation) => operation.type === "creating");
    this.unsettled = new Map(creates.map((operation) => [operation.resource.urn, operation]));
    this.#lastKey = [...snapshot.resources, ...snapshot.pending].reduce((last, { key }) => Math.max(last, key ?? 0), 0);
  }

  newKey(): number {
    return ++this.#lastKey;
  }
}
