// Is a resource replaced whatever its properties are?
import { sameValue } from "../model/diff.ts";
import type { Reason } from "../model/reasons.ts";
import type { Instance, ResourceState } from "../model/resource.ts";
import { providerUrnOf } from "../model/urn.ts";
import { containsUnknown, reveal } from "../model/values.ts";
import { replaces } from "./diff.ts";
import type { Ledger } from "./ledger.ts";
import { ask, type Planning } from "./questions.ts";

export interface Forced {
  /** What Pulumi's events blame. */
  readonly keys: readonly string[];
  readonly reason: Reason;
}

/** Asked for by the user, so the old inputs play no part in Check. */
export function requestedReplacement(ledger: Ledger, urn: string, old: Instance): Forced | undefined {
  if (ledger.replace.has(urn)) return { keys: ["id"], reason: { kind: "replace-requested" } };
  return old.taint ? { keys: ["id"], reason: { kind: "tainted" } } : undefined;
}

export function* forcedReplacement(ledger: Ledger, state: ResourceState, old: Instance): Planning<Forced | undefined> {
  return changedTrigger(state, old) ?? replacedWith(ledger, state, old) ?? (yield* changedProvider(ledger, state, old));
}

/** Adding or removing a trigger replaces nothing, though a preview takes any unknown one for a change. */
function changedTrigger(state: ResourceState, old: Instance): Forced | undefined {
  const after = reveal(state.replacementTrigger ?? null);
  if (after === null) return undefined;
  const before = reveal(old.replacementTrigger ?? null);
  const unknown = containsUnknown(after) || undefined;
  if (!unknown && (before === null || sameValue(before, after))) return undefined;
  return {
    keys: [],
    reason: {
      kind: "trigger-changed",
      causes: [{ path: "replacementTrigger", unknown, from: [] }],
      uncertain: unknown,
    },
  };
}

function replacedWith(ledger: Ledger, state: ResourceState, old: Instance): Forced | undefined {
  for (const [key, urns] of [
    ["replaceWith", state.replaceWith],
    ["deletedWith", state.deletedWith && [state.deletedWith]],
  ] as const) {
    for (const urn of urns || []) {
      const other = ledger.visits.get(urn);
      if (other?.fate === "replace")
        return { keys: [key], reason: { kind: "replaced-with", urn, uncertain: other.reason?.uncertain } };
      // An earlier run replaced the other one and did not get here, or this one would stand before the replaced half.
      if (other?.old && ledger.olds.position(old) < Infinity && ledger.olds.usedBy(old, other.old.urn)?.delete)
        return { keys: [key], reason: { kind: "replaced-with", urn } };
    }
  }
  return undefined;
}

function* changedProvider(ledger: Ledger, state: ResourceState, old: Instance): Planning<Forced | undefined> {
  if (old.provider === state.provider) return undefined;
  const urn = providerUrnOf(state.provider ?? old.provider ?? "");
  const from = old.provider && ledger.olds.provider(old.provider);
  // With no provider on one side it changes between component and custom, or its provider is already gone.
  if (!from || !state.provider) return { keys: ["provider"], reason: { kind: "provider-changed", urn } };

  const provider = ledger.visits.get(urn);
  // A provider that is only renamed is the same one.
  if (provider?.old?.key === from.key && provider.fate !== "replace") return undefined;
  const diff = yield* ask("diff-providers", { from, to: state.provider });
  if (!replaces(diff)) return undefined;
  const uncertain = containsUnknown(provider?.result?.inputs) || undefined;
  return { keys: ["provider"], reason: { kind: "provider-changed", urn, uncertain, guessed: diff.guessed } };
}
