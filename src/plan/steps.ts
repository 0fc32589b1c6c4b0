// What goes into the planner, and what comes out.
import type { Alias, Registration } from "../model/goal.ts";
import type { Reason } from "../model/reasons.ts";
import type { Instance, ResourceState } from "../model/resource.ts";
import type { ResourceSource } from "../model/source.ts";
import type { StepReport } from "../model/steps.ts";
import type { Properties } from "../model/values.ts";

/** A validated registration. `state` is the resource as the program wants it, with no outputs yet. */
export interface Goal {
  readonly state: ResourceState;
  readonly aliases?: readonly Alias[] | undefined;
  readonly deleteBeforeReplace?: boolean | undefined;
  readonly reads?: Registration["reads"];
  readonly source?: ResourceSource | undefined;
}

export interface Step extends StepReport {
  readonly old?: Instance | undefined;
  readonly new?: Instance | undefined;
  readonly reason: Reason;
  /** For a delete: the record stays until the replacement is made. */
  readonly awaitsReplacement?: boolean | undefined;
  /** For a delete: the object goes when its `deletedWith` resource does, so its provider is not called. */
  readonly goesWithAnother?: boolean | undefined;
}

/** The steps that one registration leads to. */
export interface Chain {
  /** Dependents to delete before anything else, dependents first. */
  readonly cascade?: readonly Step[] | undefined;
  /** Run in order, each only if those before it succeeded. */
  readonly steps: readonly Step[];
  /** Keys of instances whose own steps, planned earlier, must end first. */
  readonly after?: readonly number[] | undefined;
  /** The inputs as first checked, which is what an update plan records. */
  readonly checked?: { readonly inputs: Properties; readonly skipped: boolean } | undefined;
}

const HALVES = /-replace(ment|d)?$|^refresh$/;

export function step(op: Step["op"], parts: Omit<Step, "op" | "urn" | "type" | "provider" | "logical">): Step {
  const { urn, type, provider } = (parts.new ?? parts.old) as Instance;
  return { op, urn, type, provider, logical: !HALVES.test(op), ...parts };
}

/** The step that removes an instance: a read resource is discarded, and a managed one deleted. */
export function removal(
  old: Instance,
  when: "alone" | "before-replacement" | "after-replacement",
  why: Reason,
  goesWithAnother?: boolean,
): Step {
  const op = old.external ? "discard" : "delete";
  const kept = old.retainOnDelete ? "retainOnDelete" : goesWithAnother ? "deletedWith" : undefined;
  const parts = {
    old,
    reason: kept ? ({ ...why, kept } as const) : why,
    awaitsReplacement: when === "before-replacement",
    goesWithAnother,
  };
  return step(when === "alone" ? op : `${op}-replaced`, parts);
}
