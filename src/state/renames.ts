// Gives aliased resources their new URNs, in their records and in every link.
import type { ResourceState, Snapshot } from "../model/resource.ts";
import { makeUrn, parseUrn } from "../model/urn.ts";
import { mapLinks, ownerOf } from "./links.ts";

/** Applies the aliases of a run. A URN holds its ancestors' types, so the children of a renamed parent follow it. */
export function withRenames({ resources, pending }: Snapshot, aliases: ReadonlyMap<string, string>): Snapshot {
  const renames = new Map(aliases);
  const taken = new Set(resources.map(({ urn }) => urn));
  for (const { urn, parent } of resources) {
    const newParent = parent && renames.get(parent);
    if (!newParent || renames.has(urn)) continue;
    const { stack, project, type, name } = parseUrn(urn);
    const followed = makeUrn(stack, project, type, name, newParent);
    // A child that was itself aliased has its final URN already.
    if (taken.has(followed) || urn !== makeUrn(stack, project, type, name, parent)) continue;
    renames.set(urn, followed);
    taken.add(followed);
  }

  const rename = (urn: string) => renames.get(urn) ?? urn;
  const renamed = <T extends ResourceState>(resource: T): T => {
    const owner = renames.get(ownerOf(resource) ?? "");
    const linked = mapLinks(owner ? { ...resource, extra: { ...resource.extra, viewOf: owner } } : resource, rename);
    return renames.has(resource.urn) ? { ...linked, urn: rename(resource.urn) } : linked;
  };
  return {
    resources: resources.map(renamed),
    pending: pending.map((operation) => ({ ...operation, resource: renamed(operation.resource) })),
  };
}
