// The typed result of a preview or an update: one entry for each resource.
import type { Alias } from "./goal.ts";
import type { Reason } from "./reasons.ts";
import type { ResourceSource } from "./source.ts";
import { removesReplaced, type StepOp } from "./steps.ts";
import type { Value } from "./values.ts";

export interface PropertyChange {
  readonly path: string;
  readonly kind: "add" | "update" | "delete";
  readonly replaces: boolean;
  readonly before?: Value | undefined;
  readonly after?: Value | undefined;
}

export type ChangeOp = "same" | "create" | "update" | "replace" | "delete" | "read" | "discard" | "import" | "refresh";

export interface ResourceChange {
  readonly urn: string;
  readonly type: string;
  readonly name: string;
  readonly parent?: string | undefined;
  readonly custom: boolean;
  readonly protect: boolean;
  /** What happens to the resource as a whole. After a refresh: same, update or delete. */
  readonly op: ChangeOp;
  /** The steps that make it up, in order. */
  readonly steps: readonly StepOp[];
  readonly status: "planned" | "running" | "done" | "failed" | "skipped";
  /** For a replacement: "may" if it rests only on unknown values, or in the simulation on what a value is. */
  readonly certainty?: "will" | "may" | undefined;
  readonly deleteFirst?: boolean | undefined;
  readonly diff: readonly PropertyChange[];
  /** What changes in the state with no provider's work: the stack's outputs, or a resource's URN, parent and options. */
  readonly stateDiff?: readonly PropertyChange[] | undefined;
  readonly reason?: Reason | undefined;
  readonly ignored?: readonly string[] | undefined;
  /** What it depends on, and through which of its own properties. */
  readonly dependencies: readonly { readonly urn: string; readonly properties: readonly string[] }[];
  /** Its provider's URN. */
  readonly provider?: string | undefined;
  readonly source?: ResourceSource | undefined;
  /** On a create that looks like a rename or a move: the resource that would be deleted, and the alias that keeps it. */
  readonly rename?: { readonly from: string; readonly alias: Alias } | undefined;
}

/** Counted as Pulumi's summary counts them. */
export type ChangeCounts = Readonly<Partial<Record<StepOp, number>>>;

/** An earlier run replaced the resource and left its old object, which this run deletes. */
export const deletesLeftover = ({ op, steps }: ResourceChange): boolean =>
  op !== "replace" && steps.some(removesReplaced);
