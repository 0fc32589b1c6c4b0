// What a run tells its host as it goes.
import type { ChangeCounts } from "./changes.ts";
import type { Diagnostic } from "./source.ts";
import type { StepReport } from "./steps.ts";
import type { Properties } from "./values.ts";

interface PolicyOrigin {
  readonly urn?: string | undefined;
  readonly policy: string;
  readonly pack: string;
  readonly packVersion: string;
}

/** The names of a pack's policies. One that is disabled, or does not apply, is in neither list. */
interface PolicySummary extends Omit<PolicyOrigin, "policy"> {
  readonly passed?: readonly string[] | undefined;
  readonly failed?: readonly string[] | undefined;
}

export type EventBody =
  /** The last event of every run, as in Pulumi. */
  | { readonly kind: "cancel" }
  | { readonly kind: "stdout"; readonly message: string }
  | ({ readonly kind: "diagnostic" } & Diagnostic)
  | { readonly kind: "start-debugging"; readonly config: Properties }
  | ({
      readonly kind: "policy-violation";
      readonly message: string;
      readonly level: string;
      readonly severity?: string | undefined;
    } & PolicyOrigin)
  | ({ readonly kind: "policy-remediation"; readonly before: Properties; readonly after: Properties } & PolicyOrigin)
  | { readonly kind: "policy-load" }
  /** In a remediation's summary, a policy that changed the inputs has failed. */
  | ({ readonly kind: "policy-remediate-summary" } & PolicySummary)
  | ({ readonly kind: "policy-analyze-summary" } & PolicySummary)
  | ({ readonly kind: "policy-stack-summary" } & PolicySummary)
  /** Only in Pulumi's logs: a fault of its own engine. */
  | { readonly kind: "error"; readonly message: string }
  | { readonly kind: "prelude"; readonly config: Readonly<Record<string, string>> }
  | {
      readonly kind: "summary";
      readonly counts: ChangeCounts;
      readonly durationSeconds: number;
      readonly maybeCorrupt: boolean;
      /** Name to version. */
      readonly policyPacks: Readonly<Record<string, string>>;
      /** Older logs have neither of these. */
      readonly preview?: boolean | undefined;
      /** In Pulumi's words: "succeeded", "failed" or "canceled". */
      readonly result?: string | undefined;
    }
  | { readonly kind: "resource-pre"; readonly step: StepReport; readonly planning: boolean }
  | { readonly kind: "resource-outputs"; readonly step: StepReport; readonly planning: boolean }
  /** `status` is Pulumi's: 0 nothing changed, 1 made but unhealthy, 2 unknown. */
  | { readonly kind: "operation-failed"; readonly step: StepReport; readonly status: number; readonly steps: number }
  | {
      readonly kind: "progress";
      readonly type: string;
      readonly id: string;
      readonly message: string;
      readonly completed: number;
      readonly total: number;
      readonly done: boolean;
    };

export type EngineEvent = EventBody & {
  readonly sequence: number;
  /** Seconds since 1970. */
  readonly timestamp: number;
  /** Fields of an imported event that are kept only to be written again. */
  readonly extra?: Properties | undefined;
};
