// Brings the state in line with what the providers find.
import type { Edit } from "../../model/journal.ts";
import type { Instance } from "../../model/resource.ts";
import { step } from "../../plan/steps.ts";
import { listedInState, unknownUrns } from "../../plan/targeting.ts";
import { mapLinks } from "../../state/links.ts";
import type { Run } from "../run.ts";
import { runStep, type StepNeeds } from "../step-runner.ts";

type Needs = StepNeeds & Pick<Run, "slots" | "pacer">;

export type Refresher = ReturnType<typeof refresher>;

export function refresher(run: Needs, requested?: boolean) {
  const { ledger, outcome, recorder } = run;
  const { targetDependents, excludeDependents } = ledger.scope.options;
  // Before an update, a list may name a resource that the program is about to make.
  for (const list of run.operation.kind === "update" ? [] : [ledger.targets, ledger.exclude])
    for (const diagnostic of unknownUrns(ledger, list)) outcome.report(diagnostic);
  const targeted = ledger.targets.given ? listedInState(ledger, ledger.targets, targetDependents) : undefined;
  const excluded = listedInState(ledger, ledger.exclude, excludeDependents);
  const gone = new Set<number>();

  /** The caller holds a slot. */
  async function one({ key }: Instance) {
    const old = recorder.state.get(key) as Instance;
    const read = await runStep(
      run,
      step({ op: "refresh", old, new: old, reason: { kind: "refresh", ...(requested && { requested }) } }),
    );
    if (read.ok && !read.result) gone.add(key);
    return read;
  }

  return {
    /** The instances that the run's targets and exclusions leave in it. */
    chosen: outcome.failed
      ? []
      : ledger.olds.resources.filter(({ urn }) => (targeted?.has(urn) ?? true) && !excluded.has(urn)),
    one,
    /** Reads these too, and ends the phase. */
    async finish(rest: readonly Instance[]): Promise<void> {
      await Promise.all(rest.map((old) => run.slots.run(() => one(old), run.pacer)));
      if (gone.size > 0) recorder.outcome(forget(recorder.state.snapshot().resources, gone));
      recorder.rebase();
    },
  };
}

/** With `requested`, only of the objects whose providers ask to read them before every update. */
export function refresh(run: Needs, requested: boolean): Promise<void> {
  const { chosen, finish } = refresher(run, requested);
  return finish(chosen.filter(({ extra, external }) => !requested || (extra?.refreshBeforeUpdate && !external)));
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
