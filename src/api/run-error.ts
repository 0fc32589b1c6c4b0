import { StackstepError } from "../model/errors.ts";
import type { RunResult } from "../model/run.ts";

/** A run that failed or was cancelled. Its code, URN and range are those of the first error. */
export class RunError extends StackstepError {
  readonly result: RunResult;

  constructor(result: RunResult) {
    const errors = result.diagnostics.filter((diagnostic) => diagnostic.severity === "error");
    const [first] = errors;
    const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : "";
    const code = result.status === "cancelled" ? "cancelled" : (first?.code ?? "program-failed");
    super(
      code,
      first ? first.message + more : `The run ${result.status === "failed" ? "failed" : "was cancelled"}`,
      first,
    );
    this.result = result;
  }
}
