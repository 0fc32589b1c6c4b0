// Objects that a run made and that its stack never recorded. Each needs a decision before anything else is changed.
import type { Orphan } from "../../api/stack.ts";
import type { StoredOrphan } from "../../backend/port.ts";
import { StackstepError } from "../../model/errors.ts";
import type { Instance, Snapshot } from "../../model/resource.ts";
import type { ImportSpec, RecoveryDecision } from "../../model/run.ts";
import { parseUrn, typeOf } from "../../model/urn.ts";
import { type Selection, stateOf } from "../workspace.ts";
import type { Writer } from "../writing.ts";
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

/** Records the components that the orphans were made in, if the state lacks them: their types are part of each URN. */
async function addComponents(writer: Writer, { resources }: Snapshot, orphans: readonly StoredOrphan[]): Promise<void> {
  const held = new Set(resources.map(({ urn }) => urn));
  const added: Instance[] = [];
  for (const { urn, parent } of orphans.flatMap(({ components = [] }) => components)) {
    if (held.has(urn) || (parent && !held.has(parent))) continue;
    held.add(urn);
    const key = resources.length + added.length;
    added.push({ key, urn, parent, type: typeOf(urn), custom: false, inputs: {}, outputs: {} });
  }
  if (added.length === 0) return;
  const withAdded: Parameters<Writer["record"]>[1] = (state) => ({
    state: { ...state, snapshot: { ...state.snapshot, resources: [...resources, ...added] } },
  });
  await writer.record("Recorded the components of objects that are to be adopted", withAdded, "edit");
}

/** Carries out the task's decisions on orphans, and resolves to what is left of it. The caller holds the lock. */
export async function settleOrphans(
  selection: Selection,
  writer: Writer,
  orphans: readonly StoredOrphan[],
  task: Task,
  adopt: (imports: readonly ImportSpec[]) => Promise<unknown>,
): Promise<Task> {
  const forget = async (settled: readonly Pick<Orphan, "operation">[]) =>
    settled.length > 0 && (await selection.stored.orphans?.forget(settled.map(({ operation }) => operation)));
  const { snapshot } = await stateOf(selection);
  const held = new Set(snapshot.resources.map(({ type, id }) => `${type} ${id}`));
  const isImported = ({ urn, id }: Orphan) => held.has(`${typeOf(urn)} ${id}`);
  await forget(orphans.filter(isImported));
  const left = new Map(orphans.filter((orphan) => !isImported(orphan)).map((orphan) => [orphan.operation, orphan]));
  if (left.size === 0 || task.kind === "import") return task;

  const decisions: readonly RecoveryDecision[] = task.kind === "recover" ? task.decisions : [];
  const decided = decisions.filter(({ operation }) => left.has(operation));
  if (decided.length === 0) throw undecided([...left.values()]);
  const ids = new Map(decided.map((each) => [each.operation, each.action === "adopt" ? each.id : undefined]));
  // In the order that they were made in, which has parents first.
  const adopted = orphans.filter(({ operation }) => ids.get(operation) !== undefined);
  await addComponents(writer, snapshot, adopted);
  const urns = new Set(snapshot.resources.map(({ urn }) => urn));
  const imports = adopted.map(({ operation, urn, parent, provider = "" }) => {
    const { type, name } = parseUrn(urn);
    return { type, name, parent, id: ids.get(operation) as string, ...(urns.has(provider) && { provider }) };
  });
  if (imports.length > 0) await adopt(imports);
  await forget(decided);
  return { kind: "recover", decisions: decisions.filter(({ operation }) => !left.has(operation)) };
}
