// A run's result whether it succeeded, failed or could not start, so that views show all three alike.
import { type Diagnostic, RunError, type RunResult, StackstepError } from "stackstep";
import { messageOf } from "../ui/notices.ts";
import { withLocalTimes } from "./update-words.ts";

/** The recovery panel tells of interrupted operations, so no warning repeats it, and an error names its buttons. */
export function forThePage<Message extends Diagnostic>(diagnostic: Message): Message[] {
  if (diagnostic.code !== "pending-operation") return [diagnostic];
  if (diagnostic.severity === "warning") return [];
  const message = diagnostic.message.replace(/; adopt it .*/, ". Press “Adopt it” or “It was never made” first.");
  return [{ ...diagnostic, message }];
}

const worded = (result: RunResult): RunResult => ({ ...result, diagnostics: result.diagnostics.flatMap(forThePage) });

export async function outcomeOf(run: Promise<RunResult>, preview: boolean): Promise<RunResult> {
  try {
    return worded(await run);
  } catch (error) {
    if (error instanceof RunError) return worded(error.result);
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
