import type { SourceRange } from "./source.ts";

/** Stable names for what went wrong. A release may add codes, and never changes one. */
export type ErrorCode =
  | "invalid-argument"
  | "invalid-program"
  | "invalid-file"
  | "limit-exceeded"
  | "missing-config"
  | "not-found"
  | "already-exists"
  | "program-failed"
  | "check-failed"
  | "protected"
  | "not-targeted"
  | "plan-violation"
  | "policy-violation"
  | "integrity"
  | "pending-operation"
  | "provider-failed"
  | "provider-missing"
  | "provider-unreachable"
  /** The provider has no such method, so the engine uses its default. */
  | "unimplemented"
  /** The provider cannot diff yet; a preview goes on with a warning. */
  | "diff-unavailable"
  /** The object exists but is unhealthy. See `InitFailedError`. */
  | "init-failed"
  /** A changing call may or may not have happened, so its operation stays pending. */
  | "outcome-unknown"
  | "unauthorized"
  | "wrong-mode"
  | "wrong-passphrase"
  | "passphrase-required"
  | "unsupported"
  | "locked"
  | "conflict"
  | "storage-unavailable"
  | "storage-failed"
  | "storage-blocked"
  | "newer-format"
  | "cancelled"
  | "declined"
  | "closed"
  | "worker-failed"
  | "internal";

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
