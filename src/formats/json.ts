// Reads JSON with errors that give the line and column. They never quote the text, which may hold secrets.
import { type ErrorCode, StackstepError } from "../model/errors.ts";
import { formatPath, type PropertyPath } from "../model/paths.ts";
import { MAX_DEPTH, type Value } from "../model/values.ts";
import { Malformed } from "./codec.ts";
import { positionAt } from "./text.ts";

export interface JsonPlace {
  readonly name: string;
  /** The line of the file on which the text starts. */
  readonly line?: number | undefined;
}

interface Stop {
  readonly offset: number;
  readonly cause?: string;
  readonly code?: ErrorCode;
}

const SPACE = /[ \t\r\n]*/y;
const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them in strings
const CHARACTERS = /[^"\\\x00-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;

const HINTS: readonly (readonly [RegExp, string])[] = [
  [/^(<{7}|={7}|>{7})/, "this is a merge conflict marker"],
  [/^(\/[/*]|#)/, "JSON has no comments"],
  [/^```/, "this is a Markdown code fence"],
  [/^(NaN|-?Inf)/, "JSON has no NaN or Infinity"],
  [/^['‘’“”]/, "JSON takes only straight double quotes"],
  [/^[\u00a0\u200b\ufeff]/, "this is an invisible character that is not a plain space"],
];

const alike = (a: unknown, b: unknown) => a === b || String(a).toLowerCase() === String(b).toLowerCase();

/** Walks the text up to its first syntax error, or to the deepest value on the way to `target`. */
function scan(text: string, target?: PropertyPath): Stop {
  const path: (string | number)[] = [];
  let at = 0;
  let nearest = { offset: 0, depth: -1 };
  const skip = (pattern: RegExp) => {
    pattern.lastIndex = at;
    if (!pattern.test(text)) return false;
    at = pattern.lastIndex;
    return true;
  };
  const eat = (char: string) => skip(SPACE) && text[at] === char && ++at > 0;
  const restOfString = () => {
    while (skip(CHARACTERS) && skip(ESCAPE));
    return text[at] === '"' && ++at > 0;
  };
  const fault = (cause: string): Stop => {
    if (text.slice(at).trim() === "") return { offset: at, cause: "the JSON ends early, so it was cut short" };
    const hint = HINTS.find(([pattern]) => pattern.test(text.slice(at, at + 7)));
    return { offset: at, cause: hint?.[1] ?? cause };
  };
  const badString = () => fault("a string has a line break, a control character or a wrong escape");

  for (;;) {
    if (typeof path.at(-1) === "string") {
      if (!eat('"')) return fault(text[at] === "}" ? "a comma comes before }" : "a name in double quotes is expected");
      const start = at - 1;
      if (!restOfString()) return badString();
      if (target) path[path.length - 1] = JSON.parse(text.slice(start, at));
      if (!eat(":")) return fault("a colon is expected");
    }
    skip(SPACE);
    if (target && path.length > nearest.depth && path.every((key, i) => alike(key, target[i]))) {
      nearest = { offset: at, depth: path.length };
      if (path.length === target.length) return nearest;
    }
    const opener = text[at];
    if (opener === "{" || opener === "[") {
      at++;
      if (!eat(opener === "{" ? "}" : "]")) {
        if (path.push(opener === "{" ? "" : 0) <= 4 * MAX_DEPTH) continue;
        if (target) return nearest;
        return { offset: at, cause: `values nest deeper than ${MAX_DEPTH} levels`, code: "limit-exceeded" };
      }
    } else if (eat('"')) {
      if (!restOfString()) return badString();
    } else if (!skip(LITERAL)) return fault(opener === "]" ? "a comma comes before ]" : "a JSON value is expected");

    for (;;) {
      const key = path.at(-1);
      if (key === undefined) return target ? nearest : skip(SPACE) ? fault("more text follows the JSON") : nearest;
      if (eat(",")) {
        if (typeof key === "number") path[path.length - 1] = key + 1;
        break;
      }
      const closer = typeof key === "number" ? "]" : "}";
      if (!eat(closer)) return fault(`a comma or ${closer} is expected`);
      if (path.pop() !== undefined && path.length === nearest.depth) return nearest;
    }
  }
}

function located(text: string, place: JsonPlace, { offset, cause, code }: Stop): StackstepError {
  const position = positionAt(text, offset);
  const start = { ...position, line: position.line + (place.line ?? 1) - 1 };
  return new StackstepError(code ?? "invalid-file", `${place.name}:${start.line}:${start.column}: ${cause}`, {
    range: { file: place.name, start, end: start },
  });
}

/** Parses `text` and hands it to `read`. A `Malformed` from there becomes an error at the value's line. */
export function readJson<T>(text: string, place: JsonPlace, read: (json: Value) => T): T {
  if (!/\S/.test(text)) throw new StackstepError("invalid-file", `${place.name} is empty`);
  let json: Value;
  try {
    json = JSON.parse(text);
  } catch {
    throw located(text, place, scan(text));
  }
  try {
    return read(json);
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    const { offset } = scan(text, error.path);
    throw located(text, place, { offset, cause: describeMalformed(error), code: error.code });
  }
}

export function describeMalformed({ path, message }: Malformed): string {
  return path.length === 0 ? message : `${formatPath(path.slice(0, 10))}${path.length > 10 ? "…" : ""}: ${message}`;
}
