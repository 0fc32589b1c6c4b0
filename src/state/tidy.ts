// Mends the few faults of order and links that a correct run leaves in the raw state.
import { stableOrder } from "../graph/order.ts";
import type { Instance } from "../model/resource.ts";
import { isProviderType, providerReference } from "../model/urn.ts";
import { deepEqual } from "../model/values.ts";
import { forEachLink, type Linked, mapLinks } from "./links.ts";

/**
 * Puts each resource after what it uses, and cuts links that cannot be kept. The engine's laws allow only these cases:
 *
 * - Left out: a resource that a run does not target is recorded when it is registered, with its old links. What they
 *   name may be recorded later, or may by now use it in turn, and then a link of that circle is cut.
 * - Recovered: the outcome of an interrupted create or update is recorded first in a run, ahead of all that it uses.
 * - Given a provider: a resource that had none may stand before the default provider that it gets.
 * - Provider kept on: a replaced provider stays while a resource that is left out uses it, and may outlive its own
 *   dependencies.
 *
 * A link to a parent or a provider is never cut. One that cannot be kept is left for the integrity check to find.
 */
export function tidy(resources: readonly Instance[]): readonly Instance[] {
  const order = orderByLinks(resources);
  if (!order) return resources;
  const placed = new Set<string>();
  return order.map((position) => {
    const resource = mapLinks(resources[position] as Instance, (urn, kind) =>
      placed.has(urn) || kind === "parent" || kind === "provider" ? urn : undefined,
    );
    placed.add(resource.urn);
    return resource;
  });
}

/** The positions, each after those that it links to; or `undefined` if every link already names an earlier resource. */
export function orderByLinks(resources: readonly Instance[]): number[] | undefined {
  // A provider is found by its reference, and everything else by the first instance with its URN.
  const first = new Map<string, number>();
  let orderly = true;
  const targets = (resource: Linked, visit: (position: number | undefined) => void) =>
    forEachLink(resource, (urn, kind) => visit(first.get(kind === "provider" ? (resource.provider as string) : urn)));
  for (const [position, resource] of resources.entries()) {
    targets(resource, (target) => {
      orderly &&= target !== undefined;
    });
    if (!first.has(resource.urn)) first.set(resource.urn, position);
    if (isProviderType(resource.type)) first.set(providerReference(resource.urn, resource.id ?? ""), position);
  }
  if (orderly) return undefined;

  const reorder = (order: readonly number[], linksOf = (resource: Linked) => resource): number[] => {
    const places = new Map(order.map((position, place) => [position, place]));
    const sorted = stableOrder(order.length, (place) => {
      const needed: number[] = [];
      const resource = linksOf(resources[order[place] as number] as Instance);
      targets(resource, (target) => target === undefined || needed.push(places.get(target) as number));
      return needed;
    });
    return sorted.map((place) => order[place] as number);
  };
  const byHolders = (order: number[]) => reorder(order, ({ parent, provider }) => ({ parent, provider }));
  const order = reorder([...resources.keys()]);
  // A circle may have been opened at a parent or a provider. Entered from that end, it opens at another link.
  return deepEqual(byHolders(order), order) ? order : byHolders(reorder(order));
}
