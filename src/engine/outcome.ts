// How a run is going: whether it has failed, and whether it has stopped. Neither is ever undone.
import { type ErrorCode, hasCode, messageOf, StackstepError } from "../model/errors.ts";
import type { RunResult } from "../model/run.ts";
import type { Diagnostic, SourceRange } from "../model/source.ts";
import { Refusal } from "../plan/questions.ts";
import type { Reporter } from "./reporter.ts";

/** `step`: a step failed. `unknown-outcome`: so did one whose provider may have changed something. */
type Failure = "error" | "step" | "unknown-outcome";

export const stoppedError = (): StackstepError => new StackstepError("cancelled", "The run has stopped");

export class Outcome {
  readonly #reporter: Reporter;
  readonly #locate: (urn: string) => SourceRange | undefined;
  readonly #failures = new Set<Failure>();
  readonly #stopper = new AbortController();
  readonly signal = this.#stopper.signal;

  /** `locate` finds where the program declares a resource. */
  constructor(reporter: Reporter, locate: (urn: string) => SourceRange | undefined) {
    this.#reporter = reporter;
    this.#locate = locate;
  }

  get status(): RunResult["status"] {
    return this.failed ? "failed" : this.stopped ? "cancelled" : "succeeded";
  }

  get failed(): boolean {
    return this.#failures.size > 0;
  }

  /** Once true, running calls finish and are recorded, and none starts. */
  get stopped(): boolean {
    return this.signal.aborted;
  }

  had(failure: Failure): boolean {
    return this.#failures.has(failure);
  }

  fail(failure: Failure): void {
    this.#failures.add(failure);
  }

  /** Returns the error for calls that can no longer be served. */
  stop(): StackstepError {
    this.#stopper.abort(stoppedError());
    return this.signal.reason;
  }

  throwIfStopped(): void {
    if (this.stopped) throw stoppedError();
  }

  /** Whether an error only follows from the stop. */
  isStop(error: unknown): boolean {
    return this.stopped && hasCode(error, "cancelled");
  }

  /** An error fails the run. */
  report(diagnostic: Diagnostic): void {
    if (diagnostic.severity === "error") this.fail("error");
    this.#reporter.diagnostic({ ...diagnostic, range: diagnostic.range ?? this.#locate(diagnostic.urn ?? "") });
  }

  /** Fails the run with a thrown error. `subject` is what the message should name. */
  reportError(error: unknown, fallback: ErrorCode, urn?: string, subject = urn): void {
    if (this.isStop(error)) return;
    this.fail("error");
    if (error instanceof Refusal) {
      for (const problem of error.problems) this.report(problem);
      return;
    }
    const known = error instanceof StackstepError ? error : undefined;
    const text = messageOf(error);
    const message = subject && !text.includes(subject) ? `${subject}: ${text}` : text;
    const code = known?.code ?? fallback;
    this.report({ severity: "error", code, urn: known?.urn ?? urn, range: known?.range, message });
  }
}
