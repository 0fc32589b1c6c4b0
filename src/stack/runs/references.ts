// Stack references, between the stacks of one namespace.
import type { StackRef } from "../../api/stack.ts";
import { StackstepError } from "../../model/errors.ts";
import { outputsOf } from "../../model/resource.ts";
import type { Properties } from "../../model/values.ts";
import { findEntry } from "../../store/catalog.ts";
import { labelOf, openEntry, type Selection } from "../workspace.ts";

/** `stack`, `project/stack`, `organization/stack` or `organization/project/stack`. There is one organization. */
function candidates(name: string, project: string): StackRef[] {
  const [stack = "", owner, ...rest] = name.split("/").reverse();
  if (rest.length > 1) return [];
  const projects = owner === undefined ? [project] : rest.length > 0 ? [owner] : [owner, project];
  return projects.map((each) => ({ project: each, stack }));
}

export async function lookUpStack(
  { workspace, mode, options }: Selection,
  name: string,
): Promise<Properties | undefined> {
  for (const ref of candidates(name, options.project)) {
    const entry = await findEntry(workspace.backend, ref);
    if (!entry) continue;
    const state = await (await openEntry(workspace, entry, options.passphrase)).state();
    if (mode === "real" && entry.mode === "simulated" && !state.previewOnly) {
      const message = `The stack ${labelOf(entry)} is simulated, so its outputs mean nothing to a real stack`;
      throw new StackstepError("wrong-mode", message);
    }
    if (state.sealed)
      throw new StackstepError("passphrase-required", `The secrets of ${labelOf(entry)} were imported unopened`);
    return outputsOf(state.snapshot);
  }
  return undefined;
}
