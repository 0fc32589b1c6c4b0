// The planner calls nobody. It yields a question as data, and is resumed with the answer.
import type { ErrorCode } from "../model/errors.ts";
import type { ResourceState } from "../model/resource.ts";
import type { Diagnostic } from "../model/source.ts";
import type { Properties } from "../model/values.ts";
import type { CheckResult, DiffResult } from "../ports/provider.ts";
import type { Goal } from "./steps.ts";

export interface Questions {
  /** `skipped` if the provider's configuration is unknown, so it was not asked. */
  check: {
    asks: { resource: ResourceState; olds: Properties; news: Properties };
    answer: CheckResult & { readonly skipped?: boolean };
  };
  /** Asked of `resource`'s provider. A string says why no diff is available. */
  diff: { asks: { resource: ResourceState; old: ResourceState; news: Properties }; answer: DiffResult | string };
  /** Can the provider `to` manage what the provider `from` made? */
  "diff-providers": { asks: { from: ResourceState; to: string }; answer: DiffResult };
  "provider-loaded": { asks: { reference: string }; answer: boolean };
  /** The inputs after remediation, and whether a mandatory policy objects. */
  policies: { asks: { goal: Goal; inputs: Properties }; answer: { inputs: Properties; violated: boolean } };
  /** Answered when no other resource is being planned. That lasts until this one is planned. */
  exclusive: { asks: null; answer: undefined };
  /** An error fails the run in the end, but planning goes on so that a preview shows all of them. */
  report: { asks: Diagnostic; answer: undefined };
}

export type Question = { [K in keyof Questions]: { kind: K; asks: Questions[K]["asks"] } }[keyof Questions];
export type Planning<T> = Generator<Question, T, unknown>;

export function* ask<K extends keyof Questions>(kind: K, asks: Questions[K]["asks"]): Planning<Questions[K]["answer"]> {
  return (yield { kind, asks } as Question) as Questions[K]["answer"];
}

export const problem = (code: ErrorCode, urn: string | undefined, message: string): Diagnostic => ({
  severity: "error",
  code,
  urn,
  message,
});

/** Thrown when a resource cannot be planned. It stops the run. */
export class Refusal extends Error {
  readonly problems: readonly Diagnostic[];

  constructor(problems: readonly Diagnostic[]) {
    super(problems[0]?.message);
    this.problems = problems;
  }
}

/** An update stops at these problems. A preview reports them and goes on. */
export function* refuseOrReport(preview: boolean, problems: readonly Diagnostic[]): Planning<void> {
  if (problems.length > 0 && !preview) throw new Refusal(problems);
  for (const diagnostic of problems) yield* ask("report", diagnostic);
}

/** An update stops at this problem. A preview only warns of it. */
export function* refuseOrWarn(preview: boolean, diagnostic: Diagnostic): Planning<void> {
  if (!preview) throw new Refusal([diagnostic]);
  yield* ask("report", { ...diagnostic, severity: "warning" });
}
