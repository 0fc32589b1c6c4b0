// Changes to a state that call no provider.
import type { Repair, StateEdit } from "../../api/stack.ts";
import { StackstepError } from "../../model/errors.ts";
import type { Edit } from "../../model/journal.ts";
import { isEmpty, type Snapshot } from "../../model/resource.ts";
import { deepEqual } from "../../model/values.ts";
import { applyEdit, moveSnapshot } from "../../state/edits.ts";
import { checkIntegrity } from "../../state/integrity.ts";
import { repair } from "../../state/repair.ts";
import type { StoredState } from "../../store/state-log.ts";
import type { UpdateLog } from "../../store/update-log.ts";
import type { Selection } from "../workspace.ts";
import { asWriter, mirror, record, saveUnsaved } from "../writing.ts";

const EDIT_WORDS: Record<StateEdit["kind"], string> = {
  protect: "Protected",
  unprotect: "Unprotected",
  taint: "Tainted",
  untaint: "Untainted",
  delete: "Forgot",
  rename: "Renamed",
};

/** The edits that turn one snapshot into the other, if it is only a matter of amending and dropping. */
function editsBetween(before: Snapshot, after: Snapshot): Edit[] | undefined {
  // Replaying a journal mends some faults, and an edit must leave those as they are.
  if (checkIntegrity(after.resources).length > 0 || !deepEqual(before.pending, after.pending)) return undefined;
  const edits: Edit[] = [];
  let next = 0;
  for (const old of before.resources) {
    const resource = after.resources[next];
    if (resource?.key !== old.key) edits.push({ kind: "drop", key: old.key });
    else if (after.resources[next++] !== old) edits.push({ kind: "amend", resource });
  }
  return next === after.resources.length ? edits : undefined;
}

/** Journals the difference where it can, so that a small edit of a large stack is a small write. */
function recordSnapshot(selection: Selection, log: UpdateLog, snapshot: Snapshot): Promise<StoredState> {
  const before = log.state();
  const edits = isEmpty(snapshot) ? undefined : editsBetween(before.snapshot, snapshot);
  if (edits) return record(selection, log, { entries: [{ kind: "rebase" }, { kind: "outcome", edits }] });
  const replacement = isEmpty(snapshot) ? { snapshot, carried: before.carried } : { ...before, snapshot };
  return record(selection, log, { replacement });
}

export async function editState(selection: Selection, edit: StateEdit): Promise<void> {
  if (!Object.hasOwn(EDIT_WORDS, edit?.kind)) {
    const kinds = Object.keys(EDIT_WORDS).join(", ");
    throw new StackstepError("invalid-argument", `An edit's kind must be one of ${kinds}`);
  }
  await asWriter(selection, "edit", {}, async (writer) => {
    const log = await writer.begin(`${EDIT_WORDS[edit.kind]} ${edit.urn}${"name" in edit ? ` to ${edit.name}` : ""}`);
    await mirror(selection, await recordSnapshot(selection, log, applyEdit(log.state().snapshot, edit)));
  });
}

export async function repairState(selection: Selection, apply: boolean): Promise<Repair> {
  const report = ({ faults, fixes, remaining }: ReturnType<typeof repair>): Repair => ({
    faults: faults.map((fault) => fault.message),
    fixes,
    remaining: remaining.map((fault) => fault.message),
  });
  if (!apply) return report(repair((await selection.open.state()).snapshot));
  return asWriter(selection, "edit", {}, async (writer) => {
    const log = await writer.begin("Repaired the state");
    const repaired = repair(log.state().snapshot);
    if (repaired.fixes.length > 0) await mirror(selection, await recordSnapshot(selection, log, repaired.snapshot));
    return report(repaired);
  });
}

export function restoreState(selection: Selection, version: number): Promise<void> {
  return asWriter(selection, "restore", { replacing: true }, async (writer) => {
    await saveUnsaved(selection.open);
    const earlier = await selection.open.state(version);
    const log = await writer.begin(`Restored the state after update ${version}`);
    const { resources, pending } = moveSnapshot(earlier.snapshot, selection.options);
    // An interrupted create may have made an object, and going back does not unmake it.
    const known = new Set(pending.map(({ id }) => id));
    const creates = log.state().snapshot.pending.filter(({ id, type }) => type === "creating" && !known.has(id));
    const snapshot = { resources, pending: [...pending, ...creates.map((create) => ({ ...create, key: undefined }))] };
    await mirror(selection, await record(selection, log, { replacement: { ...earlier, snapshot } }));
  });
}
