import type { ChangeCounts, ResourceChange } from "./changes.ts";
import type { Diagnostic } from "./source.ts";
import type { Properties } from "./values.ts";

/** An update plan in the JSON form of `pulumi preview --save-plan`, with a `stackstep.version` beside Pulumi's fields. */
export type UpdatePlan = Properties;

/** In a list of URNs, `*` matches within one part of a URN and `**` across parts. */
export interface DeploymentOptions {
  /** The most provider calls that change or read objects at once. 32 if absent. */
  readonly parallel?: number | undefined;
  readonly targets?: readonly string[] | undefined;
  readonly targetDependents?: boolean | undefined;
  readonly exclude?: readonly string[] | undefined;
  readonly excludeDependents?: boolean | undefined;
  /** URNs to replace even if nothing changed. */
  readonly replace?: readonly string[] | undefined;
  /** Refresh the state first. */
  readonly refresh?: boolean | undefined;
  readonly continueOnError?: boolean | undefined;
  /** For a preview: return an update plan. */
  readonly savePlan?: boolean | undefined;
  /** Refuse any step outside this plan. */
  readonly plan?: UpdatePlan | undefined;
  /** Leave secrets readable in events and the result. */
  readonly showSecrets?: boolean | undefined;
}

/** An existing object to bring into the state. */
export interface ImportSpec {
  readonly type: string;
  readonly name: string;
  readonly id: string;
  readonly parent?: string | undefined;
  /** The URN of a provider in the state. The default provider if absent. */
  readonly provider?: string | undefined;
  readonly version?: string | undefined;
  readonly protect?: boolean | undefined;
}

/** What to do with an interrupted create: adopt the object with this ID, or forget the operation. */
export type RecoveryDecision =
  | { readonly operation: string; readonly action: "adopt"; readonly id: string }
  | { readonly operation: string; readonly action: "drop" };

export interface RunResult {
  readonly status: "succeeded" | "failed" | "cancelled";
  readonly preview: boolean;
  readonly changes: readonly ResourceChange[];
  readonly counts: ChangeCounts;
  /** Errors, warnings and notices, policy violations among them. */
  readonly diagnostics: readonly Diagnostic[];
  readonly outputs: Properties;
  readonly plan?: UpdatePlan | undefined;
}
