import { StackstepError } from "../model/errors.ts";

export const closedError = (): StackstepError => new StackstepError("closed", "The engine is closed");

export const damagedError = (key: string, problem: string): StackstepError =>
  new StackstepError(
    "storage-failed",
    `The stored record ${key} ${problem}. Import an export of the stack, or restore an earlier update`,
  );
