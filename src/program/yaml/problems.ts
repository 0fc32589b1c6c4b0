// Collects a program's errors and warnings, each at its place.
import editsBetween from "damerau-levenshtein";
import { LineCounter } from "yaml";
import type { ErrorCode } from "../../model/errors.ts";
import type { Diagnostic, SourcePosition, SourceRange } from "../../model/source.ts";
import { MAX_COMPARISONS, MAX_PROBLEMS } from "./limits.ts";

/** A stretch of a file, as offsets. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface SyntaxFault extends Span {
  readonly message: string;
  readonly code?: ErrorCode;
}

/** Reports problems at their places in one file. */
export interface Problems {
  range(span: Span): SourceRange;
  error(span: Span, message: string, code?: ErrorCode): void;
  warn(span: Span, message: string, code?: ErrorCode): void;
  /** The end of a message that offers the nearest candidate, or else `otherwise`. */
  suggest(word: string, candidates: Iterable<string>, otherwise?: string): string;
}

/** Collects the problems of all the files of one run. */
export class Report {
  errors = 0;
  /** Of each file, in the order of reading. */
  readonly texts: string[] = [];
  private compared = 0;
  private readonly seen = new Set<string>();
  private readonly counts = { error: 0, warning: 0 };
  private held: Diagnostic[] | undefined = [];
  private readonly log: (diagnostic: Diagnostic) => void;

  constructor(log: (diagnostic: Diagnostic) => void = () => {}) {
    this.log = log;
  }

  /** Logs what was found so far in the order of the text, and from now on each problem as it is found. */
  release(): void {
    const offset = (diagnostic: Diagnostic) => diagnostic.range?.start.offset ?? Number.MAX_SAFE_INTEGER;
    for (const diagnostic of this.held?.sort((a, b) => offset(a) - offset(b)) ?? []) this.log(diagnostic);
    this.held = undefined;
  }

  /** Many unknown names among many declared ones would take their product. */
  private *affordable(candidates: Iterable<string>): Iterable<string> {
    for (const candidate of candidates) {
      if (this.compared++ >= MAX_COMPARISONS) return;
      yield candidate;
    }
  }

  file(text: string, file?: string): Problems {
    this.texts.push(text);
    const range = rangesIn(text, file);
    const add = (severity: "error" | "warning", span: Span, message: string, code?: ErrorCode) => {
      if (severity === "error") this.errors++;
      const key = `${file}:${span.start}:${message}`;
      if (this.counts[severity] > MAX_PROBLEMS || this.seen.has(key)) return;
      this.seen.add(key);
      const diagnostic: Diagnostic =
        this.counts[severity]++ < MAX_PROBLEMS
          ? { severity, message, code, range: range(span) }
          : { severity, code, message: `Only the first ${MAX_PROBLEMS} ${severity}s are shown` };
      if (this.held) this.held.push(diagnostic);
      else this.log(diagnostic);
    };
    return {
      range,
      error: (span, message, code = "invalid-program") => add("error", span, message, code),
      warn: (span, message, code) => add("warning", span, message, code),
      suggest: (word, candidates, otherwise = "") => {
        // The search is linear in the candidates, so it stops with the reporting.
        const full = Math.max(this.counts.error, this.counts.warning) > MAX_PROBLEMS;
        const near = full ? undefined : nearest(word, this.affordable(candidates));
        return near === undefined ? otherwise : `: did you mean \`${near}\`?`;
      },
    };
  }
}

/** For reading a program when its problems are of no interest. */
export const ignoreProblems = (): Problems => new Report().file("");

function rangesIn(text: string, file: string | undefined): (span: Span) => SourceRange {
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines.addNewLine(at + 1);
  const position = (offset: number): SourcePosition => {
    const { line, col } = lines.linePos(offset);
    return { line, column: col, offset };
  };
  return ({ start, end }) => ({ ...(file !== undefined && { file }), start: position(start), end: position(end) });
}

/** Swapping two neighbouring letters counts as one edit. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > 200) return undefined;
  const lower = word.toLowerCase();
  let limit = Math.min(3, Math.floor(word.length / 3));
  let best: string | undefined;
  let tried = 0;
  for (const candidate of candidates) {
    if (limit < 0 || ++tried > 20_000) break;
    if (candidate === word || Math.abs(candidate.length - word.length) > limit) continue;
    const edits = editsBetween(lower, candidate.toLowerCase()).steps;
    if (edits <= limit) [best, limit] = [candidate, edits - 1];
  }
  return best;
}
