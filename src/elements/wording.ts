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

/** What becomes of an old object that an earlier run left. One that was only read is not deleted. */
function leftoverOp(change: ResourceChange): "delete" | "discard" | undefined {
  if (!deletesLeftover(change)) return undefined;
  return change.steps.includes("delete-replaced") ? "delete" : "discard";
}

export function groupOf(change: ResourceChange): Group {
  if (change.status === "failed" || change.status === "skipped") return change.status;
  if (change.op !== "same") return change.op;
  return leftoverOp(change) ?? (change.stateDiff ? "state" : "same");
}

/** `ended` says that the run is over, so what still runs was cut off. */
export function labelOf(change: ResourceChange, ended = false): string {
  const { op, status, steps } = change;
  const [, plan, running, done] = WORDS[op];
  const leftover = leftoverOp(change);
  const [, oldPlan, oldRunning, oldDone] = WORDS[leftover ?? "delete"];
  if (status === "skipped") return "skipped";
  if (status === "failed" && op === "replace" && steps.every(removesReplaced)) return "deleted, not replaced";
  if (status === "failed") return op === "same" ? "failed" : `${plan} failed`;
  if (status === "running") return ended ? `${plan} interrupted` : op === "same" ? `${oldRunning} old object` : running;
  if (steps.length > 0 && steps.every((step) => step === "refresh"))
    return op === "delete" ? "gone" : op === "update" ? "drifted" : plan;
  if (op === "replace" && status === "planned") return change.certainty === "may" ? "may replace" : "will replace";
  if (groupOf(change) === "state") return change.type === STACK_TYPE ? "outputs change" : nameOfGroup("state");
  const word = status === "done" ? done : plan;
  if (!leftover || leftover === op) return word;
  const ofOld = `${status === "done" ? oldDone : oldPlan} old object`;
  return op === "same" ? ofOld : `${word}, ${ofOld}`;
}

export const shortName = (urn: string): string => (isUrn(urn) ? nameOf(urn) : urn);
/** A URN in a message only pushes the rest out of sight, and its name says enough. */
export const withoutUrns = (text: string): string => text.replaceAll(/\burn:pulumi:(?:[^\s:]+::){2}\S{1,2000}?::/g, "");
export const count = (n: number): string => n.toLocaleString("en");
export const plural = (n: number, one: string, many = `${one}s`): string => `${count(n)} ${n === 1 ? one : many}`;
