// What is deleted once the program has ended?
import type { Reason } from "../model/reasons.ts";
import type { Instance, ResourceState } from "../model/resource.ts";
import { isDefaultProvider, providerUrnOf } from "../model/urn.ts";
import { linkedUrns, ownerOf } from "../state/links.ts";
import type { Ledger } from "./ledger.ts";
import type { OldState } from "./old-state.ts";
import { ask, type Planning, problem, refuseOrReport } from "./questions.ts";
import { type Removal, removal, type Step, step } from "./steps.ts";
import { listedInState } from "./targeting.ts";

export interface Remains {
  /** An old instance as the run has left it, or `undefined` if it is gone. */
  current(key: number): Instance | undefined;
  readonly destroying: boolean;
}

export function* planDeletes(ledger: Ledger, { current, destroying }: Remains): Planning<Removal[]> {
  const { targets, scope, claims, spared } = ledger;
  const imported = importedObjects(ledger);
  const inScope = scopeOf(ledger);
  const isLeftOver = ({ key }: Instance) => (claims.has(key) ? current(key)?.delete : current(key));
  const candidates = ledger.olds.resources.filter((old) => inScope(old) && !spared.has(old.key) && isLeftOver(old));
  const leaving = withoutLastingViews(ledger, withoutNeeded(ledger, candidates, current));

  const isOutside = ({ urn }: Instance) => targets.given && !targets.has(urn);
  const advice = "depends on a target and would be deleted, but is not a target; add it, or include dependents";
  const describe = ({ urn }: Instance) => problem("not-targeted", urn, `${urn} ${advice}`);
  if (!scope.options.targetDependents)
    yield* refuseOrReport(scope.preview, leaving.filter((old) => isOutside(old) && !ownerOf(old)).map(describe));

  const going = new Set(leaving.map(({ urn }) => urn));
  const goingKeys = new Set<number | undefined>(leaving.map(({ key }) => key));
  const steps = leaving.map((old): Removal => {
    const now = current(old.key);
    // Not by URN: what was made in a replacement does not go when the replaced object does.
    const withAnother = goingKeys.has(ledger.olds.usedBy(old, old.deletedWith ?? "")?.key);
    if (now?.delete) {
      const reason: Reason = (!old.delete && claims.get(old.key)?.reason) || { kind: "pending-delete" };
      return removal({ ...old, delete: true }, "after-replacement", reason, withAnother);
    }
    const urn = destroying && isOutside(old) && [...linkedUrns(old)].find((link) => going.has(link));
    const reason: Reason = urn ? { kind: "dependent-of-target", urn } : { kind: destroying ? "destroy" : "removed" };
    if (now?.pendingReplacement) return step({ op: "remove-pending-replace", old, reason });
    // Deleting the object would take it from the resource that has imported it.
    return removal(imported.has(objectOf(old)) ? { ...old, external: true } : old, "alone", reason, withAnother);
  });
  return yield* withoutNeedsOfUnsettled(ledger, steps);
}

/** Spares the record that still holds an object whose import has failed. */
function importedObjects(ledger: Ledger): Set<string> {
  const [imported, wanted] = [new Set<string>(), new Set<string>()];
  for (const { goal, result } of ledger.visits.values()) {
    const { importID } = goal.state;
    if (importID) (result ? imported : wanted).add(objectOf(result ?? { ...goal.state, id: importID }));
  }
  for (const old of wanted.size > 0 ? ledger.olds.resources : []) {
    if (!wanted.has(objectOf(old))) continue;
    ledger.spared.add(old.key);
    ledger.spareNeeds(old);
  }
  return imported;
}

/** The default providers of a package, one for each version, reach the same objects. */
export function objectOf({ type, id, provider = "" }: ResourceState): string {
  return JSON.stringify([type, id, isDefaultProvider(providerUrnOf(provider)) || provider]);
}

function scopeOf(ledger: Ledger): (old: Instance) => boolean {
  const { targets, exclude, olds, scope } = ledger;
  if (targets.given) {
    // A retry finds a renamed target under its new URN, so its dependents count now too. As in Pulumi, its own old half does not.
    const renamed = new Set<string>();
    for (const { old, goal } of ledger.claims.values())
      if (old && !targets.has(old.urn) && targets.has(goal.state.urn)) renamed.add(old.urn);
    const reached = listedInState(ledger, { has: (urn) => targets.has(urn) || renamed.has(urn) }, true);
    return (old) => reached.has(old.urn) && !renamed.has(old.urn);
  }
  if (!exclude.given) return () => true;
  const kept = withAllNeeds(olds, listedInState(ledger, exclude, scope.options.excludeDependents));
  return (old) => !kept.has(old.key);
}

/** The keys of these and of what they need. To depend on a component is to need all that was in it by then. */
function withAllNeeds(olds: OldState, urns: ReadonlySet<string>): Set<number> {
  const kept = new Set<number>();
  const within = new Set<string>();
  for (const old of olds.resources.toReversed()) {
    if (!urns.has(old.urn) && !kept.has(old.key) && !within.has(old.urn)) continue;
    for (const { key } of [old, ...olds.needs(old, olds.position(old))]) kept.add(key);
    const queue = old.dependencies?.filter((urn) => olds.live(urn)?.custom === false) ?? [];
    for (const urn of queue) {
      if (within.has(urn)) continue;
      within.add(urn);
      for (const user of olds.users(urn)) if (user.parent === urn) queue.push(user.urn);
    }
  }
  return kept;
}

/** What the program did not register, and stays because the run does not reach it. */
export function planLeftOut(ledger: Ledger, carried: readonly Step[]): Step[] {
  const inScope = scopeOf(ledger);
  const shown = new Set([...carried, ...ledger.claims.values()].map(({ old }) => old?.urn));
  return ledger.olds.resources
    .filter((old) => !inScope(old) && !shown.has(old.urn) && !ledger.condemned.has(old.key) && !ownerOf(old))
    .map((old) => step({ op: "same", old, new: old, reason: { kind: "not-targeted" } }));
}

/** No program registers a view. It goes with the object that it shows a part of, and not before. */
function withoutLastingViews({ olds, claims }: Ledger, leaving: Instance[]): Instance[] {
  const going = new Set(leaving.map(({ key }) => key));
  return leaving.filter((old) => {
    const owner = olds.usedBy(old, ownerOf(old) ?? "");
    return !owner || going.has(owner.key) || claims.get(owner.key)?.fate === "replace";
  });
}

/** A replaced provider stays for as long as a resource that was left out of the run uses it. */
function withoutNeeded(ledger: Ledger, leaving: Instance[], current: Remains["current"]): Instance[] {
  const { olds, targets, exclude } = ledger;
  if (!targets.given && !exclude.given) return leaving;
  const going = new Set(leaving.map(({ key }) => key));
  const needed = new Set<number>();
  for (const old of olds.resources) {
    const reference = going.has(old.key) ? undefined : current(old.key)?.provider;
    const provider = reference && olds.provider(reference);
    if (!provider || !going.has(provider.key) || needed.has(provider.key)) continue;
    needed.add(provider.key);
    olds.addNeeds(needed, { parent: provider.parent });
  }
  return leaving.filter(({ key }) => !needed.has(key));
}

/** The object of an interrupted create can be adopted only while its provider and parent are in the state. */
function* withoutNeedsOfUnsettled({ olds, unsettled, scope }: Ledger, steps: Removal[]): Planning<Removal[]> {
  const going = new Set(steps.map(({ old }) => old.key));
  const needed = new Set<number>();
  for (const [urn, { resource }] of unsettled) {
    if (!olds.addNeeds(needed, resource).some((key) => going.has(key))) continue;
    const message = `An earlier run was interrupted while creating ${urn}, so what it needs is not deleted; adopt it by its ID, or drop the operation`;
    const severity = scope.preview ? "warning" : "error";
    yield* ask("report", { severity, code: "pending-operation", urn, message });
  }
  return steps.filter(({ old }) => !needed.has(old.key));
}
