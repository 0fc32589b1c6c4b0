// Checks that a state's resources are well formed, and in an order that can be deployed.
import type { ResourceState } from "../model/resource.ts";
import { isProviderType, isUrn, providerReference } from "../model/urn.ts";
import { forEachLink, type LinkKind } from "./links.ts";

export interface IntegrityFault {
  readonly urn: string;
  readonly kind: "malformed" | "duplicate" | "missing" | "out-of-order";
  readonly message: string;
}

const ROLES: Record<LinkKind, string> = {
  parent: "parent",
  provider: "provider",
  dependency: "dependency",
  property: "property dependency",
  deletedWith: "deletedWith resource",
  replaceWith: "replaceWith resource",
};

/** Everything that a resource names stands before it, and a URN has one live resource. */
export function checkIntegrity(resources: readonly ResourceState[]): IntegrityFault[] {
  const names = (resource: ResourceState) =>
    isProviderType(resource.type) ? [resource.urn, providerReference(resource.urn, resource.id ?? "")] : [resource.urn];
  const faults: IntegrityFault[] = [];
  const earlier = new Set<string>();
  const live = new Set<string>();
  let all: Set<string> | undefined;

  for (const resource of resources) {
    const { urn } = resource;
    const report = (kind: IntegrityFault["kind"], problem: string) =>
      faults.push({ urn, kind, message: `${urn} ${problem}` });
    if (!isUrn(urn)) report("malformed", "is not a URN");
    if (!resource.custom && resource.id) report("malformed", "is a component, but has an ID");
    if (isProviderType(resource.type) && !resource.id) report("malformed", "is a provider, but has no ID");
    forEachLink(resource, (link, kind) => {
      const target = kind === "provider" ? (resource.provider as string) : link;
      // A deleted resource that awaits its replacement may outlive the provider that made it.
      if (earlier.has(target) || (kind === "provider" && resource.pendingReplacement)) return;
      all ??= new Set(resources.flatMap(names));
      if (all.has(target)) report("out-of-order", `comes before its ${ROLES[kind]} ${target}`);
      else report("missing", `names a missing ${ROLES[kind]}, ${target}`);
    });
    if (!resource.delete && live.has(urn))
      report("duplicate", "is in the state twice, and neither is marked for deletion");
    if (!resource.delete) live.add(urn);
    for (const name of names(resource)) earlier.add(name);
  }
  return faults;
}
