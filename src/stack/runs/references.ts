// The outputs that a stack reference reads.
import { StackstepError } from "../../model/errors.ts";
import { outputsOf } from "../../model/resource.ts";
import type { Properties } from "../../model/values.ts";
import { type Selection, selectionOf, stateOf } from "../workspace.ts";

export async function lookUpStack(from: Selection, name: string): Promise<Properties | undefined> {
  const { workspace, options } = from;
  const stored = await workspace.backend.refer(name, options, {
    passphrase: options.passphrase,
    unwrapKey: options.unwrapKey,
  });
  if (!stored) return undefined;
  const state = await stateOf(selectionOf(workspace, stored, options));
  if (from.stored.mode === "real" && stored.mode === "simulated" && !state.previewOnly)
    throw new StackstepError(
      "wrong-mode",
      `The stack ${name} is simulated, so its outputs mean nothing to a real stack`,
    );
  if (state.sealed) throw new StackstepError("passphrase-required", `The secrets of ${name} were imported unopened`);
  return outputsOf(state.snapshot);
}
