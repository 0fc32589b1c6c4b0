// Is a resource part of a run that has targets or exclusions?
import { reachable } from "../graph/order.ts";
import { cached } from "../model/cached.ts";
import type { Instance, ResourceState } from "../model/resource.ts";
import type { Diagnostic } from "../model/source.ts";
import { isDefaultProvider, isProviderType, providerUrnOf, STACK_TYPE, typeOf } from "../model/urn.ts";
import { linkedUrns, ownerOf } from "../state/links.ts";
import type { Ledger, Visit } from "./ledger.ts";
import { type Planning, problem, Refusal, refuseOrReport } from "./questions.ts";
import { type Goal, type Step, step } from "./steps.ts";
import type { UrnSet } from "./urn-set.ts";

export function isIncluded(ledger: Ledger, visit: Visit): boolean {
  const { targets, exclude, scope } = ledger;
  if (!targets.given && !exclude.given) return true;
  const { state } = visit.goal;
  const list = targets.given ? targets : exclude;
  const spreads = targets.given ? scope.options.targetDependents : scope.options.excludeDependents;
  const inherits = () => [...linkedUrns(state)].some((urn) => list.has(urn) || ledger.visits.get(urn)?.chosen);
  // The list has a protected resource's old URN, which an alias may be changing.
  const guarded = scope.options.excludeProtected && visit.old?.protect;
  const listed = list.has(state.urn) || Boolean(guarded || (spreads && inherits()));
  visit.chosen = listed;
  // Providers and the root are always brought up to date, since everything else needs them.
  return isProviderType(state.type) || state.type === STACK_TYPE || listed === targets.given;
}

/**
 * A cascade makes again what it deletes, target or not. If an earlier run broke off between the two, this finds the
 * resource: its provider is gone, or it depends on a target and something that it used has been made anew since.
 */
export function awaitsCascadeEnd(ledger: Ledger, old: Instance): boolean {
  const { olds, claims, targets } = ledger;
  if (!old.pendingReplacement) return false;
  if (old.provider && !olds.provider(old.provider)) return true;
  // A provider is part of every run, and may begin a cascade too.
  const has = (urn: string) => targets.has(urn) || (isProviderType(typeOf(urn)) && !isDefaultProvider(urn));
  const reached = cached(reachedByTargets, ledger, () => listedInState(ledger, { has }, true));
  const isNewer = ({ key }: Instance) => (claims.get(key)?.result?.created ?? "") > (old.modified ?? "");
  return reached.has(old.urn) && olds.needs(old).some(isNewer);
}

const reachedByTargets = new WeakMap<Ledger, Set<string>>();

/** Refuses a resource that needs others whose creation was skipped, or that would come to lie within itself. */
export function* guardNeeds(ledger: Ledger, { state }: Goal): Planning<void> {
  const { targets, exclude, visits, scope } = ledger;
  if (!targets.given && !exclude.given) return;
  if (wouldHoldItself(ledger, state)) {
    const message = `${state.urn} cannot move under a resource that is left out of this run and still lies under it; target both`;
    throw new Refusal([problem("not-targeted", state.urn, message)]);
  }
  const skipped = [...linkedUrns(state)].filter((urn) => visits.get(urn)?.fate === "skipped-create");
  const message = (urn: string) => `${state.urn} needs ${urn}, which does not exist yet and is left out of this run`;
  const problems = skipped.map((urn) => problem("not-targeted", state.urn, message(urn)));
  yield* refuseOrReport(scope.preview, problems);
}

/** A resource that is left out keeps its old parent and provider, and neither link can be cut. */
function wouldHoldItself({ olds, claims, visits }: Ledger, state: ResourceState): boolean {
  const visit = visits.get(state.urn);
  if (!visit?.old || (visit.old.parent === state.parent && visit.old.provider === state.provider)) return false;
  const holders = ({ parent, provider }: ResourceState) =>
    [parent ?? "", providerUrnOf(provider ?? "")].flatMap((urn) => {
      const old = olds.live(urn);
      const holder = visits.get(urn) ?? claims.get(old?.key ?? -1);
      return (holder?.fate === "untargeted" ? holder.old : holder?.goal.state) ?? old ?? [];
    });
  return reachable(holders(state), holders).has(state);
}

/** The errors for listed URNs that name nothing in the state or, so far, in the program. */
export function unknownUrns(ledger: Ledger, list: UrnSet): Diagnostic[] {
  return [...list.literals]
    .filter((urn) => ledger.olds.instances(urn).length === 0 && !ledger.visits.has(urn))
    .map((urn) => problem("not-found", undefined, `${urn} is not in the stack`));
}

/** The URNs in the old state that are listed and, with `dependents`, all that depend on those. */
export function listedInState(ledger: Ledger, list: Pick<UrnSet, "has">, dependents: boolean | undefined): Set<string> {
  const { olds } = ledger;
  const listed = olds.resources.filter(({ urn }) => list.has(urn)).map(({ urn }) => urn);
  return dependents ? reachable(listed, (urn) => olds.users(urn).map((user) => user.urn)) : new Set(listed);
}

/** The views of the resources that keep their objects. */
export function planViews({ olds, claims }: Ledger): Step[] {
  return olds.resources.flatMap((old) => {
    const fate = claims.get(olds.usedBy(old, ownerOf(old) ?? "")?.key ?? -1)?.fate;
    const stays = (fate === "same" || fate === "update" || fate === "untargeted") && !claims.has(old.key);
    return stays ? step({ op: "same", old, new: old, reason: { kind: "unchanged" } }) : [];
  });
}

/** Spares what untargeted resources need, even if it has left the program. */
export function planCarried(ledger: Ledger): Step[] {
  const { olds, claims, condemned } = ledger;
  const untargeted = [...claims.values()].flatMap(({ fate, old }) => (fate === "untargeted" && old) || []);
  const isLeft = (resource: Instance) =>
    !resource.delete && !claims.get(resource.key)?.fate && !condemned.has(resource.key);
  const kept = reachable(untargeted, (resource) => olds.needs(resource).filter(isLeft));
  const carried = [...kept].filter(isLeft);
  for (const { key } of carried) ledger.spared.add(key);
  return carried.map((old) => step({ op: "same", old, new: old, reason: { kind: "not-targeted" } }));
}
