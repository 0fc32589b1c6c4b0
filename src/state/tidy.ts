import { stableOrder } from "../graph/order.ts";
import type { Instance } from "../model/resource.ts";
import { isProviderType, providerReference } from "../model/urn.ts";
import { forEachLink, mapLinks } from "./links.ts";

/**
 * Mends what a run that stopped midway, or skipped resources, leaves behind: links to resources that are gone, and
 * users that stand before what they use. A link to a missing parent or provider is a real fault, and is left for the
 * integrity check to find.
 */
export function tidy(resources: readonly Instance[]): readonly Instance[] {
  // A provider is found by its reference, and everything else by the first instance with its URN.
  const first = new Map<string, number>();
  let orderly = true;
  const targets = (resource: Instance, visit: (position: number | undefined) => void) =>
    forEachLink(resource, (urn, kind) => visit(first.get(kind === "provider" ? (resource.provider as string) : urn)));
  for (const [position, resource] of resources.entries()) {
    targets(resource, (target) => {
      orderly &&= target !== undefined;
    });
    if (!first.has(resource.urn)) first.set(resource.urn, position);
    if (isProviderType(resource.type)) first.set(providerReference(resource.urn, resource.id ?? ""), position);
  }
  if (orderly) return resources;

  const order = stableOrder(resources.length, (position) => {
    const needed: number[] = [];
    targets(resources[position] as Instance, (target) => target === undefined || needed.push(target));
    return needed;
  });
  const placed = new Set<string>();
  return order.map((position) => {
    const resource = mapLinks(resources[position] as Instance, (urn, kind) =>
      placed.has(urn) || kind === "parent" || kind === "provider" ? urn : undefined,
    );
    placed.add(resource.urn);
    return resource;
  });
}
