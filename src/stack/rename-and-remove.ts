// Renaming and removing stacks.
import type { StackRef } from "../api/stack.ts";
import { labelOf } from "../backend/errors.ts";
import type { StackInfo } from "../backend/port.ts";
import { StackstepError } from "../model/errors.ts";
import { STACK_TYPE } from "../model/urn.ts";
import { moveSnapshot } from "../state/edits.ts";
import { movedConfig } from "./config.ts";
import { checkNames, checkUnlessStored, summarize } from "./stacks.ts";
import { selectByName, stateOf, type Workspace } from "./workspace.ts";
import { asWriter } from "./writing.ts";

export async function renameStack(workspace: Workspace, from: StackRef, to: StackRef): Promise<void> {
  await checkUnlessStored(workspace, from);
  checkNames(to);
  const selection = await selectByName(workspace, from);
  await asWriter(selection, "edit", {}, (writer) =>
    writer.record(`Renamed the stack from ${labelOf(from)} to ${labelOf(to)}`, (state) => ({
      state: { ...state, snapshot: moveSnapshot(state.snapshot, to) },
      rename: { to, settings: (old) => ({ ...old, config: movedConfig(old.config, from.project, to.project) }) },
    })),
  );
}

export async function removeStack(workspace: Workspace, ref: StackRef, force: boolean): Promise<void> {
  await checkUnlessStored(workspace, ref);
  async function hasOnlyRoot(): Promise<boolean> {
    const { resources } = (await stateOf(await selectByName(workspace, ref))).snapshot;
    return resources.every(({ type }) => type === STACK_TYPE);
  }
  async function requireEmpty(info: StackInfo): Promise<void> {
    const { resources, pending } = summarize(workspace, info);
    const interrupted = info.outdated || info.orphans;
    const holdsNothing = resources === 0 || (resources === 1 && (await hasOnlyRoot().catch(() => false)));
    if (!interrupted && pending === 0 && holdsNothing) return;
    const holds = interrupted ? "an interrupted update" : `${resources} resources and ${pending} pending operations`;
    const message = `The stack ${labelOf(ref)} has ${holds}. Destroy it first, or force its removal`;
    throw new StackstepError("conflict", message);
  }
  workspace.stacks.delete(await workspace.backend.remove(ref, force ? undefined : requireEmpty));
}
