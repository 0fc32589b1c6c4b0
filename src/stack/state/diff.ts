// The difference between two states, in the form of a plan.
import { propertyChangesBetween } from "../../events/property-changes.ts";
import { dependenciesOf } from "../../events/resource-change.ts";
import { optionChanges } from "../../events/state-changes.ts";
import type { ResourceChange } from "../../model/changes.ts";
import type { ResourceState, Snapshot } from "../../model/resource.ts";
import { isDefaultProvider, isUrn, nameOf, providerUrnOf } from "../../model/urn.ts";
import { redactStates } from "../../secrets/redactor.ts";

/** The options whose change makes a resource differ even though its properties do not. */
const OPTIONS = ["protect", "taint", "retainOnDelete", "external", "pendingReplacement"] as const;

/** One instance for each URN: the live one, where a replaced one still stands beside it. */
function byUrn({ resources }: Snapshot): Map<string, ResourceState> {
  const found = new Map<string, ResourceState>();
  for (const resource of resources) if (!resource.delete || !found.has(resource.urn)) found.set(resource.urn, resource);
  return found;
}

function changeOf(before: ResourceState | undefined, after: ResourceState | undefined): ResourceChange {
  const state = (after ?? before) as ResourceState;
  const diff = propertyChangesBetween(before, after, redactStates(before, after));
  if (before && after) diff.push(...optionChanges(before, after, OPTIONS));
  const replaced = before?.id !== after?.id;
  const op = !before ? "create" : !after ? "delete" : replaced ? "replace" : diff.length > 0 ? "update" : "same";
  return {
    urn: state.urn,
    type: state.type,
    name: isUrn(state.urn) ? nameOf(state.urn) : state.urn,
    parent: state.parent || undefined,
    custom: state.custom,
    protect: state.protect === true,
    op,
    steps: [op],
    status: "done",
    diff,
    dependencies: dependenciesOf(state),
    provider: state.provider ? providerUrnOf(state.provider) : undefined,
  };
}

/** Secrets are compared open, and blinded in the result. Default providers are left out, as in a plan. */
export function diffSnapshots(from: Snapshot, to: Snapshot): ResourceChange[] {
  const [before, after] = [byUrn(from), byUrn(to)];
  return [...new Set([...after.keys(), ...before.keys()])]
    .filter((urn) => !isDefaultProvider(urn))
    .map((urn) => changeOf(before.get(urn), after.get(urn)));
}
