import type { ErrorCode } from "./error-codes.ts";
import type { SourceRange } from "./source.ts";

export type { ErrorCode };

export interface ErrorDetails {
  readonly urn?: string | undefined;
  readonly range?: SourceRange | undefined;
  readonly cause?: unknown;
}

export class StackstepError extends Error {
  override readonly name: string = "StackstepError";
  readonly code: ErrorCode;
  readonly urn: string | undefined;
  readonly range: SourceRange | undefined;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.urn = details.urn;
    this.range = details.range;
  }
}

export const hasCode = (error: unknown, code: ErrorCode): error is StackstepError & { code: typeof code } =>
  error instanceof StackstepError && error.code === code;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The answer to a call that the other side need not implement. */
export async function unlessUnimplemented<T>(call: Promise<T> | undefined): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasCode(error, "unimplemented")) return undefined;
    throw error;
  }
}
