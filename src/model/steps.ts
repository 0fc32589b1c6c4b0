import type { Reason } from "./reasons.ts";
import type { ResourceState } from "./resource.ts";
import type { ResourceSource } from "./source.ts";
import type { Properties } from "./values.ts";

export const STEP_OPS = [
  "same",
  "create",
  "update",
  "delete",
  "replace",
  "create-replacement",
  "delete-replaced",
  "read",
  "read-replacement",
  "refresh",
  "discard",
  "discard-replaced",
  "remove-pending-replace",
  "import",
  "import-replacement",
] as const;
export type StepOp = (typeof STEP_OPS)[number];

export const removesReplaced = (op: StepOp): boolean => op === "delete-replaced" || op === "discard-replaced";

export const DIFF_KINDS = ["add", "add-replace", "delete", "delete-replace", "update", "update-replace"] as const;
export type DiffKind = (typeof DIFF_KINDS)[number];

export interface PropertyDiff {
  readonly kind: DiffKind;
  /** The new value was compared with the old inputs, and not with the old outputs. */
  readonly inputDiff?: boolean | undefined;
}

/** By property path. */
export type DetailedDiff = Readonly<Record<string, PropertyDiff>>;

/** A step as events report it. From `reason` on, the fields are Stackstep's own; Pulumi's logs lack them. */
export interface StepReport {
  readonly op: StepOp;
  readonly urn: string;
  readonly type: string;
  readonly provider?: string | undefined;
  readonly old?: ResourceState | undefined;
  readonly new?: ResourceState | undefined;
  /** The top-level properties that force a replacement. */
  readonly keys?: readonly string[] | undefined;
  /** The top-level properties that changed. */
  readonly diffs?: readonly string[] | undefined;
  readonly detailedDiff?: DetailedDiff | undefined;
  /** False for the halves of a replacement, which the `replace` step counts once. */
  readonly logical?: boolean | undefined;
  readonly reason?: Reason | undefined;
  /** Paths whose changes `ignoreChanges` held back. */
  readonly ignored?: readonly string[] | undefined;
  readonly source?: ResourceSource | undefined;
  /** Of the stack: the outputs that differ. Two blinded secrets cannot show that. */
  readonly changedOutputs?: readonly string[] | undefined;
  /** Fields of an imported event that are kept only to be written again. */
  readonly extra?: Properties | undefined;
}
