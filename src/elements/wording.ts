// The signs and words for a change. Each has both, so that colour is never the only difference.
import { removesReplaced } from "../events/resource-change.ts";
import type { ChangeOp, ResourceChange } from "../model/changes.ts";
import { isUrn, nameOf, STACK_TYPE } from "../model/urn.ts";

const WORDS: Readonly<Record<ChangeOp, readonly [sign: string, plan: string, running: string, done: string]>> = {
  create: ["+", "create", "creating", "created"],
  update: ["~", "update", "updating", "updated"],
  replace: ["±", "replace", "replacing", "replaced"],
  delete: ["−", "delete", "deleting", "deleted"],
  import: ["←", "import", "importing", "imported"],
  read: ["→", "read", "reading", "read"],
  discard: ["×", "discard", "discarding", "discarded"],
  refresh: ["↻", "refresh", "refreshing", "refreshed"],
  same: ["·", "unchanged", "unchanged", "unchanged"],
};

/** What the counts and filters sort a resource under. */
export type Group = ChangeOp | "skipped" | "failed";
export const GROUPS = [...Object.keys(WORDS), "skipped", "failed"] as readonly Group[];

export const signOf = (group: Group): string =>
  group === "skipped" ? "»" : group === "failed" ? "!" : WORDS[group][0];
export const nameOfGroup = (group: Group): string =>
  group === "skipped" || group === "failed" ? group : WORDS[group][1];

/** An earlier run replaced the resource and left its old object, which this run deletes. */
const deletesLeftover = (change: ResourceChange) => change.op !== "replace" && change.steps.some(removesReplaced);

export function groupOf(change: ResourceChange): Group {
  if (change.status === "failed" || change.status === "skipped") return change.status;
  return change.op === "same" && deletesLeftover(change) ? "delete" : change.op;
}

/** `ended` says that the run is over, so what still runs was cut off. */
export function labelOf(change: ResourceChange, ended = false): string {
  const { op, status, steps } = change;
  const [, plan, running, done] = WORDS[op];
  if (status === "skipped") return "skipped";
  if (status === "failed" && op === "replace" && steps.every(removesReplaced)) return "deleted, not replaced";
  if (status === "failed") return op === "same" ? "failed" : `${plan} failed`;
  if (status === "running") return ended ? `${plan} interrupted` : op === "same" ? "deleting old object" : running;
  if (steps.length > 0 && steps.every((step) => step === "refresh"))
    return op === "delete" ? "gone" : op === "update" ? "drifted" : plan;
  if (op === "replace" && status === "planned") return change.certainty === "may" ? "may replace" : "will replace";
  if (op === "same" && change.type === STACK_TYPE && change.diff.length > 0) return "outputs change";
  const word = status === "done" ? done : plan;
  if (!deletesLeftover(change) || op === "delete" || op === "discard") return word;
  const leftover = status === "done" ? "deleted old object" : "delete old object";
  return op === "same" ? leftover : `${word}, ${leftover}`;
}

export const shortName = (urn: string): string => (isUrn(urn) ? nameOf(urn) : urn);
export const count = (n: number): string => n.toLocaleString("en");
export const plural = (n: number, one: string, many = `${one}s`): string => `${count(n)} ${n === 1 ? one : many}`;
