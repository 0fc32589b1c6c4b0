// The signs and words for a change. Each has both, so that colour is never the only difference.
import { type ChangeOp, deletesLeftover, type ResourceChange } from "../model/changes.ts";
import { removesReplaced } from "../model/steps.ts";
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

/** What the counts and filters sort a resource under. "state" changes there alone. */
export type Group = ChangeOp | "state" | "skipped" | "failed";

const OTHER_GROUPS = { state: ["≈", "state only"], skipped: ["»", "skipped"], failed: ["!", "failed"] } as const;
const GROUP_WORDS = { ...WORDS, ...OTHER_GROUPS };
export const GROUPS = Object.keys(GROUP_WORDS) as readonly Group[];

export const signOf = (group: Group): string => GROUP_WORDS[group][0];
export const nameOfGroup = (group: Group): string => GROUP_WORDS[group][1];

export function groupOf(change: ResourceChange): Group {
  if (change.status === "failed" || change.status === "skipped") return change.status;
  if (change.op !== "same") return change.op;
  return deletesLeftover(change) ? "delete" : change.stateDiff ? "state" : "same";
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
  if (groupOf(change) === "state") return change.type === STACK_TYPE ? "outputs change" : nameOfGroup("state");
  const word = status === "done" ? done : plan;
  if (!deletesLeftover(change) || op === "delete" || op === "discard") return word;
  const leftover = status === "done" ? "deleted old object" : "delete old object";
  return op === "same" ? leftover : `${word}, ${leftover}`;
}

export const shortName = (urn: string): string => (isUrn(urn) ? nameOf(urn) : urn);
/** A URN in a message only pushes the rest out of sight, and its name says enough. */
export const withoutUrns = (text: string): string => text.replaceAll(/\burn:pulumi:(?:[^\s:]+::){2}\S{1,2000}?::/g, "");
export const count = (n: number): string => n.toLocaleString("en");
export const plural = (n: number, one: string, many = `${one}s`): string => `${count(n)} ${n === 1 ? one : many}`;
