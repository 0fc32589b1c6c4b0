// In which order is a resource replaced, and may it be at all?
import type { Reason } from "../model/reasons.ts";
import type { Instance } from "../model/resource.ts";
import type { DiffResult } from "../ports/provider.ts";
import { mayCascade, planCascade } from "./cascade.ts";
import type { Condemned, Ledger, Visit } from "./ledger.ts";
import { ask, type Planning, problem, refuseOrReport, refuseOrWarn } from "./questions.ts";
import { type Chain, removal, type Step, step } from "./steps.ts";

type Parts = Pick<Step, "source" | "ignored"> & { readonly old: Instance; readonly new: Instance };

export function* guardReplacement(ledger: Ledger, { goal }: Visit, old: Instance, diff: DiffResult): Planning<void> {
  const { urn, protect, importID } = goal.state;
  const { preview } = ledger.scope;
  if (protect && ledger.protects(old)) {
    const message = `${urn} is protected, so it cannot be replaced; remove its protect option to allow that`;
    yield* refuseOrReport(preview, [problem("protected", urn, message)]);
  }
  if (importID) {
    const cause = diff.replaces?.length ? ` for a change in ${diff.replaces.join(", ")}` : "";
    const message = `${urn} still names the ID that it was imported by, so it cannot be replaced${cause}; remove its import option`;
    yield* refuseOrWarn(preview, problem("invalid-program", urn, message));
  }
}

/** The old instance is deleted at the end of the run, once its dependents have moved on. */
export function createFirst(parts: Parts, reason: Reason, diff?: DiffResult): Chain {
  const details = { ...parts, ...detailsOf(diff), reason };
  return { steps: [step({ op: "create-replacement", ...details }), step({ op: "replace", ...details })] };
}

/** A cascade has deleted the old instance already. */
export function createAgain(parts: Parts, { keys, reason }: Condemned): Chain {
  return {
    steps: [step({ op: "replace", ...parts, reason }), step({ op: "create-replacement", ...parts, keys, reason })],
  };
}

export function* planReplacement(
  ledger: Ledger,
  visit: Visit,
  parts: Parts,
  diff: DiffResult,
  why: Reason,
): Planning<Chain> {
  const { old } = parts;
  const option = visit.goal.deleteBeforeReplace;
  if (!(option ?? diff.deleteBeforeReplace)) return createFirst(parts, why, diff);

  if (mayCascade(ledger, old)) {
    const wasCondemned = ledger.condemned.has(old.key);
    yield* ask("exclusive", null);
    // Another resource's cascade may have reached this one while it waited.
    const condemned = !wasCondemned && ledger.condemned.get(old.key);
    if (condemned) return createAgain(parts, condemned);
  }
  const { fixedName } = visit.goal;
  const reason: Reason = { ...why, deleteFirst: option ? "option" : "provider", ...(fixedName && { fixedName }) };
  const cascade = yield* planCascade(ledger, old, parts.new.urn, reason.uncertain);
  const details = { ...parts, ...detailsOf(diff), reason };
  const rest = [step({ op: "replace", ...details }), step({ op: "create-replacement", ...details })] as const;
  return { ...cascade, steps: isGone(ledger, old) ? rest : [removal(old, "before-replacement", reason), ...rest] };
}

/** An earlier run has deleted its object, or a cascade of this one does. */
export const isGone = (ledger: Ledger, old: Instance): boolean =>
  old.pendingReplacement || ledger.condemned.has(old.key);

const detailsOf = (diff: DiffResult | undefined) => ({
  keys: diff?.replaces,
  diffs: diff?.diffs,
  detailedDiff: diff?.detailedDiff,
});
