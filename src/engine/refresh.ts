// Brings the state in line with what the providers find.
import type { Edit } from "../model/journal.ts";
import type { Instance } from "../model/resource.ts";
import { step } from "../plan/steps.ts";
import { listedInState, unknownUrns } from "../plan/targeting.ts";
import { mapLinks } from "../state/links.ts";
import type { Run } from "./run.ts";
import { runStep, type StepNeeds } from "./step-runner.ts";

export async function refresh(run: StepNeeds & Pick<Run, "slots" | "pacer">): Promise<void> {
  const { ledger, outcome, recorder } = run;
  const { targetDependents, excludeDependents } = ledger.scope.options;
  // Before an update, a target may name a resource that the program is about to make.
  const alone = run.operation.kind === "refresh";
  for (const list of alone ? [ledger.targets, ledger.exclude] : [])
    for (const diagnostic of unknownUrns(ledger, list)) outcome.report(diagnostic);
  if (outcome.failed) return;
  const targeted = ledger.targets.given ? listedInState(ledger, ledger.targets, targetDependents) : undefined;
  const excluded = listedInState(ledger, ledger.exclude, excludeDependents);

  const chosen = ledger.olds.resources.filter(({ urn }) => (targeted?.has(urn) ?? true) && !excluded.has(urn));
  const refreshOne = (old: Instance) =>
    runStep(run, step({ op: "refresh", old, new: old, reason: { kind: "refresh" } }));
  const results = await Promise.all(chosen.map((old) => run.slots.run(() => refreshOne(old), run.pacer)));
  const gone = new Set(chosen.filter((_, i) => results[i]?.ok && !results[i].result).map(({ key }) => key));
  if (gone.size > 0) recorder.outcome(forget(recorder.state.snapshot().resources, gone));
  recorder.rebase();
}

/** Drops instances whose objects are gone. Their children pass to the nearest ancestor left, and other links are cut. */
function forget(resources: readonly Instance[], gone: ReadonlySet<number>): Edit[] {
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
