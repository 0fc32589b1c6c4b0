// Plans and runs in a few words.
import type { ChangeOp, ResourceChange } from "stackstep";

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

/** The stack itself and its default providers come and go with every program, and are not what people count. */
export const isBookkeeping = ({ type, name }: Pick<ResourceChange, "type" | "name">): boolean =>
  type === "pulumi:pulumi:Stack" || (type.startsWith("pulumi:providers:") && name.startsWith("default"));

const own = (changes: readonly ResourceChange[]) => changes.filter((change) => !isBookkeeping(change));

export const planSummary = (changes: readonly ResourceChange[]): string =>
  tally(
    own(changes).filter(({ status }) => status !== "skipped"),
    (op) => `to ${op}`,
  ) || "No changes";

const done = (changes: readonly ResourceChange[]) => own(changes).filter(({ status }) => status === "done");

export const runSummary = (changes: readonly ResourceChange[]): string =>
  tally(done(changes), (op) => PAST[op]) || "nothing changed";

export const refreshSummary = (changes: readonly ResourceChange[]): string =>
  tally(done(changes), (op) => (op === "update" ? "had drifted" : op === "delete" ? "had gone" : undefined)) ||
  "the state matches the cloud";
