// In which order is a resource replaced, and may it be at all?
import type { Reason } from "../model/reasons.ts";
import type { Instance } from "../model/resource.ts";
import type { Diagnostic } from "../model/source.ts";
import type { DiffResult } from "../ports/provider.ts";
import { mayCascade, planCascade } from "./cascade.ts";
import type { Condemned, Ledger, Visit } from "./ledger.ts";
import { ask, type Planning, problem, Refusal, refuseOrReport } from "./questions.ts";
import { type Chain, removal, type Step, step } from "./steps.ts";

type Parts = Pick<Step, "source" | "ignored"> & { readonly old: Instance; readonly new: Instance };

export function* guardReplacement(ledger: Ledger, { goal }: Visit, old: Instance): Planning<void> {
  const { urn, protect, importID } = goal.state;
  const { preview } = ledger.scope;
  if (protect && old.protect) {
    const message = `${urn} is protected, so it cannot be replaced; remove its protect option to allow that`;
    yield* refuseOrReport(preview, [problem("protected", urn, message)]);
  }
  if (importID) {
    const message = `${urn} still names the ID that it was imported by, so it cannot be replaced; remove its import option`;
    const diagnostic: Diagnostic = problem("invalid-program", urn, message);
    if (!preview) throw new Refusal([diagnostic]);
    yield* ask("report", { ...diagnostic, severity: "warning" });
  }
}

/** The old instance is deleted at the end of the run, once its dependents have moved on. */
export function createFirst(parts: Parts, reason: Reason, diff?: DiffResult): Step[] {
  const details = { ...parts, ...detailsOf(diff), reason };
  return [step("create-replacement", details), step("replace", details)];
}

/** A cascade has deleted the old instance already. */
export function createAgain(parts: Parts, { keys, reason }: Condemned): Step[] {
  return [step("replace", { ...parts, reason }), step("create-replacement", { ...parts, keys, reason })];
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
  if (!(option ?? diff.deleteBeforeReplace)) return { steps: createFirst(parts, why, diff) };

  if (mayCascade(ledger, old)) {
    const wasCondemned = ledger.condemned.has(old.key);
    yield* ask("exclusive", null);
    // Another resource's cascade may have reached this one while it waited.
    const condemned = !wasCondemned && ledger.condemned.get(old.key);
    if (condemned) return { steps: createAgain(parts, condemned) };
  }
  const reason: Reason = { ...why, deleteFirst: option ? "option" : "provider" };
  const cascade = yield* planCascade(ledger, old, parts.new.urn, reason.uncertain);
  const details = { ...parts, ...detailsOf(diff), reason };
  const gone = old.pendingReplacement || ledger.condemned.has(old.key);
  const first = gone ? [] : [removal(old, "before-replacement", reason)];
  return { ...cascade, steps: [...first, step("replace", details), step("create-replacement", details)] };
}

const detailsOf = (diff: DiffResult | undefined) => ({
  keys: diff?.replaces,
  diffs: diff?.diffs,
  detailedDiff: diff?.detailedDiff,
});
