// The largest files that are read.
import { StackstepError } from "../model/errors.ts";

export const MB = 1024 * 1024;

/** For a state or an event log. JavaScript's longest string is not much longer. */
export const MAX_FILE_BYTES = 400 * MB;
export const MAX_SCHEMA_BYTES = 256 * MB;
export const MAX_CONFIG_BYTES = 4 * MB;
export const MAX_RESOURCES = 500_000;

/** Call it before reading a file whose size is known, so that the refusal is quick. */
export function checkSize(size: number, name: string, limit = MAX_FILE_BYTES): void {
  if (size <= limit) return;
  throw new StackstepError(
    "limit-exceeded",
    `${name} is ${Math.ceil(size / MB)} MB, and the limit is ${limit / MB} MB`,
  );
}
