// Turns what a sandbox says of its files into ranges and diagnostics, believing only what can be checked.
import { decodeText } from "../../src/formats/text.ts";
import { cached } from "../../src/model/cached.ts";
import type { ErrorCode } from "../../src/model/errors.ts";
import type { Diagnostic, SourceRange } from "../../src/model/source.ts";
import { own } from "../../src/model/values.ts";
import type { Files, Place, Problem } from "../protocol.ts";

const MAX_MESSAGE_LENGTH = 20_000;

/** The engine finds a secret whole or line by line, so a cut is made where it is least likely to split one. */
export function shortened(message: string): string {
  if (message.length <= MAX_MESSAGE_LENGTH) return message;
  const head = message.slice(0, MAX_MESSAGE_LENGTH);
  const end = ["\n", '"', " "].map((mark) => head.lastIndexOf(mark)).find((at) => at > MAX_MESSAGE_LENGTH / 2);
  return `${head.slice(0, end ?? head.lastIndexOf(" ") + 1)}… (the rest is too long to show)`;
}

const CODES: readonly ErrorCode[] = [
  ...(["invalid-program", "invalid-file", "missing-config", "not-found"] as const),
  ...(["unsupported", "limit-exceeded", "worker-failed"] as const),
];

export function placesIn(files: Files) {
  const lineLists = new Map<string, readonly RegExpExecArray[]>();

  /** From the column, or else the line's first word, to the end of the line. */
  function rangeOf(place: Place | undefined): SourceRange | undefined {
    const { file, line, column } = place ?? {};
    const contents = typeof file === "string" ? own(files, file) : undefined;
    if (!file || contents === undefined || typeof line !== "number") return undefined;
    const lines = cached(lineLists, file, () => [
      ...decodeText(contents, file, { lenient: true }).matchAll(/(?<=^|\n|\r(?!\n))[^\r\n]*/g),
    ]);
    const found = lines[line - 1];
    if (!found) return undefined;
    const [text] = found;
    const end = text.trimEnd().length;
    const start = Number.isInteger(column) ? Math.max(0, Number(column) - 1) : text.length - text.trimStart().length;
    const at = (index: number) => ({ line, column: index + 1, offset: found.index + index });
    return { file, start: at(Math.min(start, end)), end: at(end) };
  }

  const diagnosticOf = (problem: Problem | undefined): Diagnostic => ({
    severity: problem?.severity === "warning" ? "warning" : "error",
    code: CODES.find((code) => code === problem?.code) ?? "program-failed",
    message: typeof problem?.message === "string" ? shortened(problem.message) : "The program failed",
    range: rangeOf(problem?.place),
  });

  return { rangeOf, diagnosticOf };
}
