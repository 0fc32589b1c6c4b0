// Places in a program's text, and the messages that point at them.
import type { ErrorCode } from "./error-codes.ts";

/** Lines and columns count from 1; the offset counts UTF-16 units from 0. */
export interface SourcePosition {
  readonly line: number;
  readonly column: number;
  readonly offset: number;
}

export interface SourceRange {
  readonly file?: string | undefined;
  readonly start: SourcePosition;
  readonly end: SourcePosition;
}

/** Where a program declares a resource. */
export interface ResourceSource {
  readonly range: SourceRange;
  /** By top-level property name. */
  readonly properties?: Readonly<Record<string, SourceRange>> | undefined;
}

export type Severity = "debug" | "info" | "info#err" | "warning" | "error";

export interface Diagnostic {
  readonly severity: Severity;
  readonly message: string;
  readonly code?: ErrorCode | undefined;
  readonly urn?: string | undefined;
  /** The resource's present status, which its next one replaces. It is an event, and not in a run's result. */
  readonly ephemeral?: boolean | undefined;
  readonly range?: SourceRange | undefined;
}
