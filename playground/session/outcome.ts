// A run's result whether it succeeded, failed or could not start, so that views show all three alike.
import { RunError, type RunResult, StackstepError } from "stackstep";
import { messageOf } from "../ui/notices.ts";
import { withLocalTimes } from "./update-words.ts";

export async function outcomeOf(run: Promise<RunResult>, preview: boolean): Promise<RunResult> {
  try {
    return await run;
  } catch (error) {
    if (error instanceof RunError) return error.result;
    const { code, range, urn } = error instanceof StackstepError ? error : ({} as Partial<StackstepError>);
    const cancelled = code === "cancelled" || code === "declined";
    const message = code === "locked" ? withLocalTimes(messageOf(error)) : messageOf(error);
    return {
      status: cancelled ? "cancelled" : "failed",
      preview,
      changes: [],
      counts: {},
      outputs: {},
      diagnostics: cancelled ? [] : [{ severity: "error", message, code, range, urn }],
    };
  }
}
