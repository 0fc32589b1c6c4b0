// Changes to a state that call no provider.
import type { Repair, StateEdit } from "../../api/stack.ts";
import type { State } from "../../backend/port.ts";
import { StackstepError } from "../../model/errors.ts";
import type { Edit } from "../../model/journal.ts";
import { isEmpty, type Snapshot } from "../../model/resource.ts";
import { deepEqual } from "../../model/values.ts";
import { applyEdit, moveSnapshot } from "../../state/edits.ts";
import { checkIntegrity } from "../../state/integrity.ts";
import { repair } from "../../state/repair.ts";
import { type Selection, stateOf } from "../workspace.ts";
import { asWriter, mirror, type StateChange, saveUnsaved } from "../writing.ts";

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
export function changeTo(snapshot: Snapshot, before: State): StateChange {
  if (isEmpty(snapshot)) return { state: { snapshot, carried: before.carried } };
  const edits = editsBetween(before.snapshot, snapshot);
  return { state: { ...before, snapshot }, entries: edits && [{ kind: "rebase" }, { kind: "outcome", edits }] };
}

export async function editState(selection: Selection, edit: StateEdit): Promise<void> {
  if (!Object.hasOwn(EDIT_WORDS, edit?.kind)) {
    const kinds = Object.keys(EDIT_WORDS).join(", ");
    throw new StackstepError("invalid-argument", `An edit's kind must be one of ${kinds}`);
  }
  const also = ("also" in edit && edit.also) || [];
  if (!Array.isArray(also)) throw new StackstepError("invalid-argument", "An edit's `also` must be a list of URNs");
  await asWriter(selection, "edit", {}, async (writer) => {
    const more = also.length > 0 ? ` and ${also.length} more` : "";
    const message = `${EDIT_WORDS[edit.kind]} ${edit.urn}${"name" in edit ? ` to ${edit.name}` : more}`;
    await writer.record(message, (before) => changeTo(applyEdit(before.snapshot, edit), before));
    await mirror(selection, "The edit was made all the same");
  });
}

export async function repairState(selection: Selection, apply: boolean): Promise<Repair> {
  async function propose(): Promise<Repair> {
    const { faults, fixes, remaining } = repair((await stateOf(selection)).snapshot);
    return { faults: faults.map(({ message }) => message), fixes, remaining: remaining.map(({ message }) => message) };
  }
  if (!apply) return propose();
  return asWriter(selection, "edit", {}, async (writer) => {
    const proposal = await propose();
    if (proposal.fixes.length === 0) return proposal;
    await writer.record("Repaired the state", (before) => changeTo(repair(before.snapshot).snapshot, before));
    await mirror(selection, "The repair was made all the same");
    return proposal;
  });
}

export function restoreState(selection: Selection, version: number): Promise<void> {
  return asWriter(selection, "restore", { replacing: true }, async (writer) => {
    await saveUnsaved(selection.open);
    const earlier = await selection.stored.load(version);
    const { resources, pending } = moveSnapshot(earlier.snapshot, selection.options);
    const known = new Set(pending.map(({ id }) => id));
    await writer.record(`Restored the state after update ${version}`, (before) => {
      // An interrupted create may have made an object, and going back does not unmake it.
      const creates = before.snapshot.pending.filter(({ id, type }) => type === "creating" && !known.has(id));
      const kept = creates.map((create) => ({ ...create, key: undefined }));
      // Nor does it bring back a former passphrase.
      const { secretsProvider } = (earlier.sealed || before.sealed ? earlier : before).carried ?? {};
      const carried = earlier.carried && { ...earlier.carried, secretsProvider };
      return { state: { ...earlier, carried, snapshot: { resources, pending: [...pending, ...kept] } } };
    });
    await mirror(selection, "The state was restored all the same");
  });
}
