// Reads JSON with errors that give the line and column. They never quote the text, which may hold secrets.
import { StackstepError } from "../model/errors.ts";
import { formatPath, type PropertyPath } from "../model/paths.ts";
import type { Value } from "../model/values.ts";
import { Malformed } from "./codec.ts";
import { JsonScanner, ScanError } from "./json-scanner.ts";
import { positionAt } from "./text.ts";

export interface JsonPlace {
  readonly name: string;
  /** The line of the file on which the text starts. */
  readonly line?: number | undefined;
}

const alike = (a: unknown, b: unknown) => a === b || String(a).toLowerCase() === String(b).toLowerCase();

/** Of the deepest value on the way to `path`, in text that is valid JSON. */
function offsetOf(text: string, path: PropertyPath): number {
  const scanner = new JsonScanner(text);
  const enter = (wanted: string | number) => {
    for (const key of scanner.keys()) {
      if (alike(key, wanted)) return true;
      scanner.skip();
    }
    return false;
  };
  for (const key of path) {
    const { offset } = scanner;
    if (!scanner.atContainer || !enter(key)) return offset;
  }
  return scanner.offset;
}

/** `JSON.parse` quotes the text in its errors, and not every browser gives a position. */
function parse(text: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    const scanner = new JsonScanner(text);
    scanner.check();
    scanner.checkEnd();
    throw new ScanError("the JSON is too large to read", 0, "limit-exceeded");
  }
}

function located(text: string, place: JsonPlace, { offset, message, code }: ScanError): StackstepError {
  const position = positionAt(text, offset);
  const start = { ...position, line: position.line + (place.line ?? 1) - 1 };
  return new StackstepError(code, `${place.name}:${start.line}:${start.column}: ${message}`, {
    range: { file: place.name, start, end: start },
  });
}

/** Parses `text` and hands it to `read`. A `Malformed` from there becomes an error at the value's line. */
export function readJson<T>(text: string, place: JsonPlace, read: (json: Value) => T): T {
  if (!/\S/.test(text)) throw new StackstepError("invalid-file", `${place.name} is empty`);
  try {
    return read(parse(text));
  } catch (error) {
    if (error instanceof ScanError) throw located(text, place, error);
    if (!(error instanceof Malformed)) throw error;
    throw located(text, place, new ScanError(describeMalformed(error), offsetOf(text, error.path), error.code));
  }
}

export function describeMalformed({ path, message }: Malformed): string {
  return path.length === 0 ? message : `${formatPath(path.slice(0, 10))}${path.length > 10 ? "…" : ""}: ${message}`;
}
