// Objects that a run made and that its stack never recorded. Each needs a decision before anything else is changed.
import type { Orphan } from "../../api/stack.ts";
import { StackstepError } from "../../model/errors.ts";
import type { ImportSpec, RecoveryDecision } from "../../model/run.ts";
import { parseUrn } from "../../model/urn.ts";
import { type Selection, stateOf } from "../workspace.ts";
import type { Task } from "./deploy.ts";

const LISTED = 20;

function undecided(orphans: readonly Orphan[]): StackstepError {
  const lines = orphans
    .slice(0, LISTED)
    .map(
      ({ urn, id, operation }) =>
        `\n  ${urn}: ${id === undefined ? "may have been made" : `made as ${id}`} (operation ${operation})`,
    );
  const more = orphans.length > LISTED ? `\n  and ${orphans.length - LISTED} more` : "";
  const message =
    "A run's lock was broken and the stack changed meanwhile, so the state lacks these objects. Adopt or drop each by recovering it, or import it under another name:";
  return new StackstepError("pending-operation", message + lines.join("") + more, { urn: orphans[0]?.urn });
}

/** Carries out the task's decisions on orphans, and resolves to what is left of it. The caller holds the lock. */
export async function settleOrphans(
  selection: Selection,
  orphans: readonly Orphan[],
  task: Task,
  adopt: (imports: readonly ImportSpec[]) => Promise<unknown>,
): Promise<Task> {
  const forget = async (settled: readonly Pick<Orphan, "operation">[]) =>
    settled.length > 0 && (await selection.stored.orphans?.forget(settled.map(({ operation }) => operation)));
  const held = new Set((await stateOf(selection)).snapshot.resources.map(({ type, id }) => `${type} ${id}`));
  const isImported = ({ urn, id }: Orphan) => held.has(`${parseUrn(urn).type} ${id}`);
  await forget(orphans.filter(isImported));
  const left = new Map(orphans.filter((orphan) => !isImported(orphan)).map((orphan) => [orphan.operation, orphan]));
  if (left.size === 0 || task.kind === "import") return task;

  const decisions: readonly RecoveryDecision[] = task.kind === "recover" ? task.decisions : [];
  const decided = decisions.filter(({ operation }) => left.has(operation));
  if (decided.length === 0) throw undecided([...left.values()]);
  const imports = decided.flatMap((decision) => {
    const { type, name } = parseUrn((left.get(decision.operation) as Orphan).urn);
    return decision.action === "adopt" ? { type, name, id: decision.id } : [];
  });
  if (imports.length > 0) await adopt(imports);
  await forget(decided);
  return { kind: "recover", decisions: decisions.filter(({ operation }) => !left.has(operation)) };
}
