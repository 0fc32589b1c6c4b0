// Do a delete and a create look like one resource that was renamed or moved?
import { addTo } from "../graph/order.ts";
import type { ResourceChange } from "../model/changes.ts";
import { keysOf, sameValue } from "../model/diff.ts";
import type { ResourceState } from "../model/resource.ts";
import { isDefaultProvider, nameOf, parseUrn } from "../model/urn.ts";
import { containsUnknown, own, type Value } from "../model/values.ts";

/** How many deleted resources of its type each new one is compared with, which keeps the work linear. */
const WINDOW = 32;
/** More than this share of the inputs must agree. */
const THRESHOLD = 0.5;

/** By the created resource's URN. */
export function findRenames(
  created: readonly ResourceState[],
  deleted: readonly ResourceState[],
): Map<string, ResourceChange["rename"]> {
  const renames = new Map<string, ResourceChange["rename"]>();
  const byType = new Map<string, ResourceState[]>();
  // Reversed, so that taking the earliest candidate is cheap.
  for (const old of deleted.toReversed()) if (!isDefaultProvider(old.urn)) addTo(byType, old.type, old);

  for (const next of created) {
    const candidates = byType.get(next.type) ?? [];
    let best = -1;
    let bestScore = THRESHOLD;
    for (let i = candidates.length - 1; i >= Math.max(0, candidates.length - WINDOW); i--) {
      const score = likeness(candidates[i] as ResourceState, next);
      if (score > bestScore) [best, bestScore] = [i, score];
    }
    const [old] = best < 0 ? [] : candidates.splice(best, 1);
    if (!old) continue;
    const moved = parseUrn(old.urn).qualifiedType !== parseUrn(next.urn).qualifiedType;
    renames.set(next.urn, { from: old.urn, alias: moved ? { urn: old.urn } : { name: nameOf(old.urn) } });
  }
  return renames;
}

function likeness(old: ResourceState, next: ResourceState): number {
  if (old.custom !== next.custom) return 0;
  const [oldName, newName] = [nameOf(old.urn), nameOf(next.urn)];
  const namedAfter = (value: Value | undefined, name: string) =>
    typeof value === "string" && value.toLowerCase().startsWith(name.toLowerCase());
  let agreed = 0;
  let compared = 0;
  for (const key of keysOf(old.inputs, next.inputs)) {
    const [before, after] = [own(old.inputs, key), own(next.inputs, key)];
    // A generated name says nothing either way.
    if (key.startsWith("__") || (namedAfter(before, oldName) && namedAfter(after, newName))) continue;
    compared++;
    if (sameValue(before, after)) agreed++;
    else if (before !== undefined && containsUnknown(after)) agreed += 0.75;
  }
  return (compared === 0 ? 0.75 : agreed / compared) + (oldName === newName ? 0.5 : 0);
}
