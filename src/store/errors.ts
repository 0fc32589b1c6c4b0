import { messageOf, StackstepError } from "../model/errors.ts";

export const closedError = (): StackstepError => new StackstepError("closed", "The engine is closed");

export const damagedError = (key: string, problem: string): StackstepError =>
  new StackstepError(
    "storage-failed",
    `The stored record ${key} ${problem}. Import an export of the stack, or restore an earlier update`,
  );

export const nameOf = (error: unknown): string | undefined => (error as { name?: string } | null)?.name;

export function storeFailure(doing: string, cause: unknown): StackstepError {
  const why =
    nameOf(cause) === "QuotaExceededError"
      ? "this site's storage quota is full. Remove schemas or stacks that you no longer need, or free disk space"
      : messageOf(cause);
  return new StackstepError("storage-failed", `Could not ${doing} the database: ${why}`, { cause });
}
