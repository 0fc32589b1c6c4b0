// What goes into the planner, and what comes out.
import type { Alias, Registration } from "../model/goal.ts";
import type { Reason } from "../model/reasons.ts";
import type { Instance, ResourceState } from "../model/resource.ts";
import type { ResourceSource } from "../model/source.ts";
import type { StepOp, StepReport } from "../model/steps.ts";

/** A validated registration. `state` is the resource as the program wants it, with no outputs yet. */
export interface Goal {
  readonly state: ResourceState;
  readonly aliases?: readonly Alias[] | undefined;
  readonly deleteBeforeReplace?: boolean | undefined;
  /** `deleteBeforeReplace` comes from `pulumi:autonaming`. For reasons only. */
  readonly fixedName?: boolean | undefined;
  readonly reads?: Registration["reads"];
  readonly source?: ResourceSource | undefined;
}

interface Planned extends StepReport {
  readonly reason: Reason;
}

/** Records an instance, which may have a predecessor. */
interface Arrival extends Planned {
  readonly op: "same" | "create" | "read" | "import";
  readonly old?: Instance | undefined;
  readonly new: Instance;
}

/** Goes on from an instance in the state. */
interface Transition extends Planned {
  readonly op: "update" | "refresh" | "replace" | "create-replacement" | "read-replacement" | "import-replacement";
  readonly old: Instance;
  readonly new: Instance;
}

export interface Removal extends Planned {
  readonly op: "delete" | "delete-replaced" | "discard" | "discard-replaced" | "remove-pending-replace";
  readonly old: Instance;
  readonly new?: undefined;
  /** The record stays until the replacement is made. */
  readonly awaitsReplacement?: boolean | undefined;
  /** The object goes when its `deletedWith` resource does, so its provider is not called. */
  readonly goesWithAnother?: boolean | undefined;
}

export type Step = Arrival | Transition | Removal;

/** The steps that one registration leads to. */
export interface Chain {
  /** Dependents to delete before anything else, dependents first. */
  readonly cascade?: readonly Removal[] | undefined;
  /** Run in order, each only if those before it succeeded. */
  readonly steps: readonly [Step, ...Step[]];
  /** Keys of instances whose own steps, planned earlier, must end first. */
  readonly after?: readonly number[] | undefined;
}

export const lastStep = ({ steps }: Chain): Step => steps.at(-1) ?? steps[0];

type Subject = Pick<Arrival, "old" | "new"> | Pick<Removal, "old" | "new">;

export const subjectOf = (step: Subject): Instance => step.new ?? step.old;

/** The others are a refresh, and the parts of a replacement, which `replace` counts once. */
const LOGICAL = new Set<StepOp>(["same", "create", "update", "delete", "replace", "read", "discard", "import"]);

/** Adds what follows from the parts. */
export function step<Parts extends Omit<Planned, "urn" | "type"> & Subject>(parts: Parts) {
  const { urn, type, provider } = subjectOf(parts);
  return { urn, type, provider, logical: LOGICAL.has(parts.op), ...parts };
}

/** The step that removes an instance: a read resource is discarded, and a managed one deleted. */
export function removal(
  old: Instance,
  when: "alone" | "before-replacement" | "after-replacement",
  why: Reason,
  goesWithAnother?: boolean,
): Removal {
  const op = old.external ? "discard" : "delete";
  const kept = old.retainOnDelete ? "retainOnDelete" : goesWithAnother ? "deletedWith" : undefined;
  return step({
    op: when === "alone" ? op : `${op}-replaced`,
    old,
    reason: kept ? { ...why, kept } : why,
    awaitsReplacement: when === "before-replacement",
    goesWithAnother,
  });
}
