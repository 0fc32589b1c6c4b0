// Plans and runs in a few words.
import { type ChangeOp, parseUrn, type ResourceChange } from "stackstep";
import type { Session } from "../session/session.ts";

const PAST: Partial<Record<ChangeOp, string>> = {
  create: "created",
  update: "updated",
  replace: "replaced",
  delete: "deleted",
  import: "imported",
  read: "read",
  discard: "discarded",
};

function tally(changes: readonly ResourceChange[], words: (op: ChangeOp) => string | undefined): string {
  const counts = new Map(Object.keys(PAST).map((op) => [op as ChangeOp, 0]));
  for (const { op } of changes) counts.set(op, (counts.get(op) ?? 0) + 1);
  return [...counts]
    .filter(([op, count]) => count > 0 && op in PAST && words(op))
    .map(([op, count]) => `${count.toLocaleString("en")} ${words(op)}`)
    .join(", ");
}

/** The stack itself and its default providers come and go with every program, and nobody declares them. */
export const isBookkeeping = ({ type, name }: Pick<ResourceChange, "type" | "name">): boolean =>
  type === "pulumi:pulumi:Stack" || (type.startsWith("pulumi:providers:") && name.startsWith("default"));

/** The resources in the state or in the plan. */
export function resourcesOf({ view, planner }: Session) {
  const urns = new Set([...view.snapshot.resources, ...planner.changes].map(({ urn }) => urn));
  return [...urns].map((urn) => ({ urn, ...parseUrn(urn) })).filter((resource) => !isBookkeeping(resource));
}

const having = (changes: readonly ResourceChange[], status: ResourceChange["status"]) =>
  changes.filter((change) => change.status === status);

export const planSummary = (changes: readonly ResourceChange[]): string =>
  tally(
    changes.filter(({ status }) => status !== "skipped"),
    (op) => `to ${op}`,
  ) || "No changes";

/** Empty if no step finished. An unfinished replacement may have deleted the old object, so it is never left out. */
export const runSummary = (changes: readonly ResourceChange[]): string =>
  [
    tally(having(changes, "done"), (op) => PAST[op]),
    tally(having(changes, "failed"), (op) => (op === "replace" ? "not fully replaced" : undefined)),
  ]
    .filter(Boolean)
    .join(", ");

export const refreshSummary = (changes: readonly ResourceChange[]): string =>
  tally(having(changes, "done"), (op) => (op === "update" ? "had drifted" : op === "delete" ? "had gone" : undefined));
