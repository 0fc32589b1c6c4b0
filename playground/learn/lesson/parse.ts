// Reads and checks a lesson file.
import { decodeText, type ErrorCode, parsePath, StackstepError } from "stackstep";
import { type BaseIssue, safeParse } from "valibot";
import { isNode, isScalar, LineCounter, parseDocument } from "yaml";
import { type Condition, LESSON_FORMAT, type Lesson, lessonFormat } from "./format.ts";

export const MAX_LESSON_BYTES = 2 ** 20;

export const lessonTooLarge = (name: string): StackstepError =>
  new StackstepError(
    "limit-exceeded",
    `${name} is larger than the ${MAX_LESSON_BYTES / 2 ** 20} MB that a lesson may be.`,
  );

export type Path = readonly (string | number)[];

export interface LessonFile {
  readonly lesson: Lesson;
  /** Names the line and the field at `path`. `line` is a line within a field that is a block of text. */
  describe(path: Path, cause: string, line?: number): string;
}

export const parseLesson = (input: string | Uint8Array, name?: string): Lesson => readLesson(input, name).lesson;

/** Reads a lesson from YAML or JSON. An error names the line and the field. */
export function readLesson(input: string | Uint8Array, name = "The lesson"): LessonFile {
  if (input.length > MAX_LESSON_BYTES) throw lessonTooLarge(name);
  const lines = new LineCounter();
  const document = parseDocument(asTyped(decodeText(input, name)), { lineCounter: lines, prettyErrors: false });
  const fail = (offset: number, cause: string): never => {
    throw new StackstepError("invalid-file", `${name}, line ${Math.max(1, lines.linePos(offset).line)}: ${cause}`);
  };
  const describe: LessonFile["describe"] = (path, cause, within) => {
    // A missing field has no place of its own, so the nearest mapping stands for it.
    const node = path.map((_, i) => document.getIn(path.slice(0, path.length - i), true)).find(isNode);
    const field = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`)).join("");
    const below = isScalar(node) && node.type === "BLOCK_LITERAL" ? (within ?? 0) : 0;
    return `${name}, line ${Math.max(1, lines.linePos(node?.range?.[0] ?? 0).line) + below}: ${field.slice(1)}: ${cause}`;
  };
  const failAt = (path: Path, cause: string, code: ErrorCode = "invalid-file"): never => {
    throw new StackstepError(code, describe(path, cause));
  };

  const [error] = document.errors;
  if (error) fail(error.pos[0], error.message);
  let data: { format?: unknown } | null = null;
  try {
    // By way of JSON, so that an anchor which holds itself is refused here.
    data = JSON.parse(JSON.stringify(document.toJS() ?? null));
  } catch {
    fail(0, "its anchors hold themselves, or expand too far");
  }
  if (data?.format === undefined) return fail(0, `this is not a lesson, as it has no "format: ${LESSON_FORMAT}"`);
  if (typeof data.format === "number" && data.format > LESSON_FORMAT)
    failAt(["format"], `${data.format} needs a newer release of Stackstep`, "newer-format");

  const result = safeParse(lessonFormat, data, { abortEarly: true });
  if (!result.success) {
    const [issue] = result.issues;
    return failAt(issue.path?.map(({ key }) => key as string | number) ?? [], causeOf(issue));
  }
  for (const [path, text] of propertyPaths(result.output)) {
    try {
      parsePath(text);
    } catch (error) {
      failAt(path, (error as Error).message);
    }
  }
  return { lesson: result.output, describe };
}

/** Undoes what copying from a web page or a chat adds, and keeps every line where it is. */
const asTyped = (text: string) =>
  text
    .replaceAll(/\r\n?/g, "\n")
    .replace(/^```\w*(\n.*\n)```\s*$/s, "$1")
    .replaceAll(/^[ \u00A0-]*(\w+:[ \u00A0]*)?/gm, (start) => start.replaceAll("\u00A0", " "));

function causeOf({ kind, type, expected, received, message }: BaseIssue<unknown>): string {
  if (kind !== "schema" || type === "custom") return message;
  if (expected === "never") return "there is no such field";
  if (received === "undefined") return "it is missing";
  const wanted = { Object: "a mapping", Array: "a list", string: "text", boolean: "true or false" }[expected ?? ""];
  return `it must be ${wanted ?? expected}, not ${received.slice(0, 40)}`;
}

/** Every condition in a lesson, with its place. */
export const conditionsOf = ({ check, wrong = [] }: Lesson): (readonly [Path, Condition])[] => [
  ...check.map((condition, i) => [["check", i], condition] as const),
  ...wrong.flatMap(({ when }, i) => when.map((condition, j) => [["wrong", i, "when", j], condition] as const)),
];

function* propertyPaths(lesson: Lesson): Generator<[Path, string]> {
  for (const [i, { property }] of (lesson.policies ?? []).entries()) yield [["policies", i, "property"], property];
  for (const [path, { state, cloud, program }] of conditionsOf(lesson)) {
    const keyed = { ...(state ?? cloud)?.properties, ...state?.takes, ...program?.values };
    for (const text of [...Object.keys(keyed), ...Object.values(state?.takes ?? {}), ...(state?.secret ?? [])])
      yield [path, text];
  }
}
