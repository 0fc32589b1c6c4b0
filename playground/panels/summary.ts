// Plans and runs in a few words.

import { type ChangeOp, parsePath, parseUrn, type ResourceChange } from "stackstep";
import { STACK_TYPE } from "../session/names.ts";
import type { Session } from "../session/session.ts";
import { plural } from "../ui/values.ts";

const PAST: Partial<Record<ChangeOp, string>> = {
  create: "created",
  update: "updated",
  replace: "replaced",
  delete: "deleted",
  import: "imported",
  read: "read",
  discard: "discarded",
};

/** What this run does to an old object that an earlier run replaced, unless the change's own `op` says so already. */
function oldObjectOps({ op, steps }: ResourceChange): ChangeOp[] {
  if (op === "replace") return [];
  return (["delete", "discard"] as const).filter((removal) => removal !== op && steps.includes(`${removal}-replaced`));
}

export const deletesOldObject = (change: ResourceChange): boolean => oldObjectOps(change).includes("delete");

function tally(changes: readonly ResourceChange[], words: (op: ChangeOp) => string | undefined): string {
  const counts = new Map(Object.keys(PAST).map((op) => [op as ChangeOp, 0]));
  const ops = changes.flatMap((change) => [change.op, ...oldObjectOps(change)]);
  for (const op of ops) counts.set(op, (counts.get(op) ?? 0) + 1);
  return [...counts]
    .filter(([op, count]) => count > 0 && op in PAST && words(op))
    .map(([op, count]) => `${count.toLocaleString("en")} ${words(op)}`)
    .join(", ");
}

/** Outputs follow nearly every change to a resource, so they are named only when no provider has work to do. */
function withStateChanges(summary: string, changes: readonly ResourceChange[], verb: string): string {
  const recorded = changes.filter(({ op, stateDiff }) => op === "same" && stateDiff);
  const resources = recorded.filter(({ type }) => type !== STACK_TYPE).length;
  const paths = recorded.find(({ type }) => type === STACK_TYPE)?.stateDiff ?? [];
  const outputs = new Set(paths.map(({ path }) => parsePath(path)[0])).size;
  const isQuiet = changes.every(({ op }) => op === "same" || op === "read");
  return [
    summary,
    resources > 0 && `${resources.toLocaleString("en")} ${verb} in the state only`,
    outputs > 0 && isQuiet && `${plural(outputs, "output")} ${verb}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** The stack itself and its default providers come and go with every program, and nobody declares them. */
export const isBookkeeping = ({ type, name }: Pick<ResourceChange, "type" | "name">): boolean =>
  type === STACK_TYPE || (type.startsWith("pulumi:providers:") && name.startsWith("default"));

/** The resources in the state or in the plan. */
export function resourcesOf({ view, planner }: Session) {
  const urns = new Set([...view.snapshot.resources, ...planner.changes].map(({ urn }) => urn));
  return [...urns].map((urn) => ({ urn, ...parseUrn(urn) })).filter((resource) => !isBookkeeping(resource));
}

const having = (changes: readonly ResourceChange[], status: ResourceChange["status"]) =>
  changes.filter((change) => change.status === status);

export function planSummary(changes: readonly ResourceChange[]): string {
  const planned = changes.filter(({ status }) => status !== "skipped");
  return (
    withStateChanges(
      tally(planned, (op) => `to ${op}`),
      planned,
      "to change",
    ) || "No changes"
  );
}

/** Empty if no step finished. An unfinished replacement may have deleted the old object, so it is never left out. */
export function runSummary(changes: readonly ResourceChange[]): string {
  const done = having(changes, "done");
  const unfinished = tally(having(changes, "failed"), (op) => (op === "replace" ? "not fully replaced" : undefined));
  return [
    withStateChanges(
      tally(done, (op) => PAST[op]),
      done,
      "changed",
    ),
    unfinished,
  ]
    .filter(Boolean)
    .join(", ");
}

export const refreshSummary = (changes: readonly ResourceChange[]): string =>
  tally(having(changes, "done"), (op) => (op === "update" ? "had drifted" : op === "delete" ? "had gone" : undefined));
