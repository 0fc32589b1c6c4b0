// What is deleted once the program has ended?
import type { Reason } from "../model/reasons.ts";
import type { Instance } from "../model/resource.ts";
import type { Diagnostic } from "../model/source.ts";
import { linkedUrns } from "../state/links.ts";
import type { Ledger } from "./ledger.ts";
import { type Planning, problem, refuseOrReport } from "./questions.ts";
import { removal, type Step, step } from "./steps.ts";
import { listedInState } from "./targeting.ts";

export interface Remains {
  /** An old instance as the run has left it, or `undefined` if it is gone. */
  current(key: number): Instance | undefined;
  /** Keys of instances that must stay, since something that stays needs them. */
  readonly spared: ReadonlySet<number>;
  readonly destroying: boolean;
}

export function* planDeletes(ledger: Ledger, remains: Remains): Planning<Step[]> {
  const { targets, scope } = ledger;
  const inScope = scopeOf(ledger);
  const candidates = ledger.olds.resources.flatMap(
    (old) => (inScope(old) && !remains.spared.has(old.key) && candidate(ledger, old, remains)) || [],
  );
  const steps = withoutNeeded(ledger, candidates, remains);

  const outside = targets.given && !scope.options.targetDependents ? steps.filter(({ urn }) => !targets.has(urn)) : [];
  const describe = ({ urn }: Step): Diagnostic =>
    problem(
      "not-targeted",
      urn,
      `${urn} depends on a target and would be deleted, but is not a target; add it, or include dependents`,
    );
  yield* refuseOrReport(scope.preview, outside.map(describe));

  const going = new Set(steps.map(({ urn }) => urn));
  return steps.map((planned) => {
    const old = planned.old as Instance;
    const dragged = targets.given && !targets.has(old.urn) && planned.reason.kind === "destroy";
    const cause = dragged && [...linkedUrns(old)].find((urn) => going.has(urn));
    const reason: Reason = cause ? { kind: "dependent-of-target", urn: cause } : planned.reason;
    if (planned.op === "remove-pending-replace") return { ...planned, reason };
    return removal(old, old.delete ? "after-replacement" : "alone", reason, going.has(old.deletedWith ?? ""));
  });
}

function candidate(ledger: Ledger, old: Instance, { current, destroying }: Remains): Step | undefined {
  const now = current(old.key);
  const claim = ledger.claims.get(old.key);
  if (!now) return undefined;
  if (now.delete)
    return removal(
      { ...old, delete: true },
      "after-replacement",
      (!old.delete && claim?.reason) || { kind: "pending-delete" },
    );
  if (claim) return undefined;
  const reason: Reason = { kind: destroying ? "destroy" : "removed" };
  return now.pendingReplacement ? step("remove-pending-replace", { old, reason }) : removal(old, "alone", reason);
}

function scopeOf(ledger: Ledger): (old: Instance) => boolean {
  const { targets, exclude, olds, scope } = ledger;
  if (targets.given) {
    const reached = listedInState(ledger, targets, true);
    return (old) => reached.has(old.urn);
  }
  if (!exclude.given) return () => true;
  const excluded = listedInState(ledger, exclude, scope.options.excludeDependents);
  const needed = new Set<number>();
  for (const old of olds.resources) if (excluded.has(old.urn)) olds.addNeeds(needed, old, olds.position(old));
  return (old) => !excluded.has(old.urn) && !needed.has(old.key);
}

/** A replaced provider stays for as long as a resource that was left out of the run uses it. */
function withoutNeeded(ledger: Ledger, steps: Step[], { current }: Remains): Step[] {
  const { olds, targets, exclude } = ledger;
  if (!targets.given && !exclude.given) return steps;
  const going = new Set(steps.map(({ old }) => old?.key));
  const needed = new Set<number>();
  for (const old of olds.resources) {
    const reference = going.has(old.key) ? undefined : current(old.key)?.provider;
    const provider = reference && olds.provider(reference);
    if (!provider || !going.has(provider.key) || needed.has(provider.key)) continue;
    needed.add(provider.key);
    olds.addNeeds(needed, { parent: provider.parent });
  }
  return steps.filter(({ old }) => !needed.has(old?.key as number));
}
