// How the two sides of a property's change are signed and shortened.
import type { PropertyChange } from "../../model/changes.ts";
import type { Value } from "../../model/values.ts";

export const SIGNS = { add: "+", update: "~", delete: "−" } as const;
export const VERBS = { add: "added", update: "changed", delete: "removed" } as const;

export const isHidden = (change: PropertyChange): boolean => change.before === undefined && change.after === undefined;

const CONTEXT_LINES = 2;

/** Two long texts without the lines that both start and end with, so that the difference is in sight. */
export function differingParts(before: Value | undefined, after: Value | undefined): (Value | undefined)[] {
  if (typeof before !== "string" || typeof after !== "string") return [before, after];
  const a = before.split("\n");
  const b = after.split("\n");
  const shorter = Math.min(a.length, b.length);
  let head = 0;
  while (head < shorter && a[head] === b[head]) head++;
  let tail = 0;
  while (tail < shorter - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [skipHead = 0, skipTail = 0] = [head, tail].map((same) =>
    same > CONTEXT_LINES + 1 ? same - CONTEXT_LINES : 0,
  );
  const note = (skipped: number) => (skipped ? [`⋯ ${skipped} unchanged lines`] : []);
  return [a, b].map((lines) =>
    note(skipHead)
      .concat(lines.slice(skipHead, lines.length - skipTail), note(skipTail))
      .join("\n"),
  );
}
