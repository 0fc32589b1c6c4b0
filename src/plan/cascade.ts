// What else must go when a resource is deleted before its replacement is made?
import { MinHeap } from "../graph/heap.ts";
import type { Reason } from "../model/reasons.ts";
import type { Instance } from "../model/resource.ts";
import { providerUrnOf } from "../model/urn.ts";
import { mapValues, own, UNKNOWN } from "../model/values.ts";
import { diffResource, replaces, withReplaceOnChanges } from "./diff.ts";
import { ignoreChanges } from "./ignore-changes.ts";
import type { Condemned, Ledger } from "./ledger.ts";
import { type Planning, problem, Refusal } from "./questions.ts";
import { type Chain, removal } from "./steps.ts";

const isPlanned = (ledger: Ledger, resource: Instance): boolean =>
  ledger.condemned.has(resource.key) ||
  (ledger.claims.get(resource.key) ?? ledger.visits.get(resource.urn))?.fate !== undefined;

export const mayCascade = (ledger: Ledger, root: Instance): boolean =>
  ledger.olds.users(root.urn).some((user) => !isPlanned(ledger, user));

/** Condemns each dependent that would be replaced if what it takes from a deleted resource changed. */
export function* planCascade(
  ledger: Ledger,
  root: Instance,
  successor: string,
  uncertain: boolean | undefined,
): Planning<Pick<Chain, "cascade" | "after">> {
  const { olds } = ledger;
  // Old URN to the URN that reasons name it by.
  const doomed = new Map([[root.urn, successor]]);
  const found = new Map<Instance, Condemned>();
  // Former dependents that already have steps of their own.
  const after: number[] = [];
  const queued = new Set<number>();
  const queue = new MinHeap();
  const enqueueUsers = (resource: Instance) => {
    for (const user of olds.users(resource.urn)) {
      if (olds.position(user) <= olds.position(resource) || queued.has(user.key)) continue;
      queued.add(user.key);
      if (isPlanned(ledger, user)) after.push(user.key);
      else queue.push(olds.position(user));
    }
  };

  // In state order, so that each dependent is judged once, knowing the fate of all that it needs.
  enqueueUsers(root);
  for (let position = queue.pop(); position !== undefined; position = queue.pop()) {
    const dependent = olds.resources[position] as Instance;
    // An earlier cascade has deleted it and its provider, so there is nothing to delete and nobody to ask.
    if (dependent.provider && !olds.provider(dependent.provider)) continue;
    const verdict = yield* judge(dependent, doomed);
    if (!verdict) continue;
    found.set(dependent, { keys: verdict.keys, reason: { ...verdict.reason, deleteFirst: "cascade", uncertain } });
    doomed.set(dependent.urn, dependent.urn);
    enqueueUsers(dependent);
  }

  const protectedOnes = [...found.keys()].filter((resource) => ledger.protects(resource));
  if (protectedOnes.length > 0) {
    const message = (urn: string) =>
      `${urn} is protected, and replacing ${successor} would delete it first; unprotect it and deploy again`;
    throw new Refusal(protectedOnes.map(({ urn }) => problem("protected", urn, message(urn))));
  }
  for (const [resource, verdict] of found) ledger.condemned.set(resource.key, verdict);
  const cascade = [...found].map(([resource, { reason }]) =>
    removal(resource, resource.delete ? "alone" : "before-replacement", reason, doomed.has(resource.deletedWith ?? "")),
  );
  return { cascade: cascade.reverse(), after };
}

function* judge(dependent: Instance, doomed: ReadonlyMap<string, string>): Planning<Condemned | undefined> {
  if (!dependent.custom || dependent.external) return undefined;
  const firstDoomed = (urns: readonly (string | undefined)[] = []) =>
    urns.map((urn) => doomed.get(urn ?? "")).find(Boolean);

  const provider = firstDoomed([dependent.provider && providerUrnOf(dependent.provider)]);
  if (provider) return { keys: undefined, reason: { kind: "provider-changed", urn: provider } };
  const container = firstDoomed([dependent.deletedWith, ...(dependent.replaceWith ?? [])]);
  if (container) return { keys: undefined, reason: { kind: "replaced-with", urn: container } };

  const sourceOf = (key: string) => firstDoomed(own(dependent.propertyDependencies, key));
  const affected = Object.keys(dependent.inputs).filter(sourceOf);
  if (affected.length === 0) return undefined;
  const shaken = mapValues(dependent.inputs, (value, key) => (sourceOf(key) ? UNKNOWN : value));
  const { inputs } = ignoreChanges(shaken, dependent.inputs, dependent.ignoreChanges);
  const diff = withReplaceOnChanges(yield* diffResource(dependent, dependent, inputs), dependent.replaceOnChanges);
  if (!replaces(diff)) return undefined;
  const replacing = affected.filter((key) => diff.replaces?.includes(key));
  const paths = replacing.length > 0 ? replacing : affected;
  const reason: Reason = { kind: "cascade", urn: sourceOf(paths[0] as string) as string, paths, guessed: diff.guessed };
  return { keys: diff.replaces, reason };
}
