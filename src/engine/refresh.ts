// Brings the state in line with what the providers find.

import { sameValue } from "../model/diff.ts";
import type { Edit } from "../model/journal.ts";
import type { Instance } from "../model/resource.ts";
import type { DiffKind, StepOp } from "../model/steps.ts";
import { isProviderType } from "../model/urn.ts";
import { deepEqual, mapValues } from "../model/values.ts";
import { diffResource } from "../plan/diff.ts";
import { type Step, step } from "../plan/steps.ts";
import { listedInState, unknownUrns } from "../plan/targeting.ts";
import { mapLinks } from "../state/links.ts";
import { sameRecord } from "../state/records.ts";
import { madeInstance } from "./effects.ts";
import { drive } from "./oracle.ts";
import type { Made } from "./providers/session.ts";
import type { Run } from "./run.ts";

/** One failed read does not stop the others. `counted` is false for the refresh before an update. */
export async function refresh(run: Run, counted: boolean): Promise<void> {
  const { ledger, options, reporter } = run;
  const unknown = unknownUrns(ledger, ledger.targets);
  for (const diagnostic of counted ? unknown : []) run.report(diagnostic);
  if (run.failed) return;
  const targeted = ledger.targets.given
    ? listedInState(ledger, ledger.targets, counted && options.targetDependents)
    : undefined;
  const excluded = listedInState(ledger, ledger.exclude, options.excludeDependents);
  const gone = new Set<number>();

  async function refreshOne(old: Instance): Promise<void> {
    await run.pacer.breathe();
    if (run.stopped) return;
    const begun = step("refresh", { old, new: old, reason: { kind: "refresh" } });
    reporter.begin(begun);
    try {
      const { op, ...outcome } = await reread(run, old);
      if (!outcome.new) gone.add(old.key);
      else if (!sameRecord(old, outcome.new)) run.recorder.outcome([{ kind: "amend", resource: outcome.new }]);
      if (counted) reporter.count(op, old.urn);
      reporter.end({ ...begun, ...outcome, op: counted ? op : "refresh" });
    } catch (error) {
      run.reportError(error, "provider-failed", old.urn);
      reporter.fail(begun, 0);
    }
  }

  const chosen = ledger.olds.resources.filter(({ urn }) => (targeted?.has(urn) ?? true) && !excluded.has(urn));
  await Promise.all(chosen.map((old) => run.slots.run(() => refreshOne(old))));
  if (gone.size > 0) run.recorder.outcome(forget(run.recorder.state.snapshot().resources, gone));
  run.rebase();
}

async function reread(run: Run, old: Instance): Promise<{ op: StepOp } & Pick<Step, "new" | "diffs" | "detailedDiff">> {
  if (!old.custom || isProviderType(old.type) || old.pendingReplacement) return { op: "same", new: old };
  const found = await (await run.providers.session(old.provider)).read({ ...old, id: old.id ?? "" });
  if (!found) return { op: "delete", new: undefined };
  const next = refreshed(run, old, found);
  if (next.initErrors)
    run.report({
      severity: "warning",
      urn: old.urn,
      message: `${old.urn} is unhealthy: ${next.initErrors.join("; ")}`,
    });
  if (old.external) return { op: sameValue(old.outputs, next.outputs) ? "same" : "update", new: next };

  // The provider is asked what an update back to the old inputs would do, and its answer is turned round.
  const diff = await drive(run, diffResource(next, next, old.inputs));
  const detailedDiff =
    diff.detailedDiff && mapValues(diff.detailedDiff, (change) => ({ ...change, kind: inverse(change.kind) }));
  return { op: diff.changes === "none" ? "same" : "update", new: next, diffs: diff.diffs, detailedDiff };
}

export function refreshed(run: Run, old: Instance, found: Made): Instance {
  // The old values are kept where they are equal, so that they are neither held nor written twice.
  const [inputs, outputs] = [found.inputs ?? old.inputs, found.outputs];
  const next = madeInstance(
    run,
    { ...old, inputs: deepEqual(inputs, old.inputs) ? old.inputs : inputs },
    { ...found, outputs },
  );
  const unchanged = next.inputs === old.inputs && deepEqual(next.outputs, old.outputs);
  return unchanged ? { ...next, outputs: old.outputs } : { ...next, modified: run.timestamp() };
}

const inverse = (kind: DiffKind) =>
  kind.replace(/^add|^delete/, (verb) => (verb === "add" ? "delete" : "add")) as DiffKind;

/** Drops instances whose objects are gone. Their children pass to the nearest ancestor left, and other links are cut. */
export function forget(resources: readonly Instance[], gone: ReadonlySet<number>): Edit[] {
  const edits: Edit[] = [];
  const present = new Set<string>();
  const parents = new Map<string, string | undefined>();
  for (const resource of resources) {
    const mended = mapLinks(resource, (urn, kind) => {
      if (present.has(urn) || kind === "provider") return urn;
      return kind === "parent" ? parents.get(urn) : undefined;
    });
    parents.set(resource.urn, mended.parent);
    if (gone.has(resource.key)) edits.push({ kind: "drop", key: resource.key });
    else {
      present.add(resource.urn);
      if (mended !== resource) edits.push({ kind: "amend", resource: mended });
    }
  }
  return edits;
}
