// The ways in which one resource names another.
import type { ResourceState } from "../model/resource.ts";
import { providerIdOf, providerReference, providerUrnOf } from "../model/urn.ts";
import { mapValues } from "../model/values.ts";

export type Linked = Pick<
  ResourceState,
  "parent" | "provider" | "dependencies" | "propertyDependencies" | "deletedWith" | "replaceWith"
>;

export type LinkKind = "parent" | "provider" | "dependency" | "property" | "deletedWith" | "replaceWith";

export function forEachLink(resource: Linked, visit: (urn: string, kind: LinkKind) => void): void {
  if (resource.parent) visit(resource.parent, "parent");
  if (resource.provider) visit(providerUrnOf(resource.provider), "provider");
  for (const urn of resource.dependencies ?? []) visit(urn, "dependency");
  const { propertyDependencies } = resource;
  for (const key in propertyDependencies) for (const urn of propertyDependencies[key] ?? []) visit(urn, "property");
  if (resource.deletedWith) visit(resource.deletedWith, "deletedWith");
  for (const urn of resource.replaceWith ?? []) visit(urn, "replaceWith");
}

/** For a view, which a provider records of a part of one of its resources: the URN of that resource. */
export const ownerOf = ({ extra }: ResourceState): string | undefined =>
  typeof extra?.viewOf === "string" ? extra.viewOf : undefined;

export function linkedUrns(resource: Linked): Set<string> {
  const urns = new Set<string>();
  forEachLink(resource, (urn) => urns.add(urn));
  return urns;
}

/** Rewrites each link, and removes those that map to `undefined`. Returns the same resource if none changed. */
export function mapLinks<T extends Linked>(resource: T, f: (urn: string, kind: LinkKind) => string | undefined): T {
  let changed = false;
  forEachLink(resource, (urn, kind) => {
    changed ||= f(urn, kind) !== urn;
  });
  if (!changed) return resource;
  const list = (urns: readonly string[], kind: LinkKind) => [...new Set(urns.flatMap((urn) => f(urn, kind) ?? []))];
  const { parent, provider, dependencies, propertyDependencies, deletedWith, replaceWith } = resource;
  const providerUrn = provider && f(providerUrnOf(provider), "provider");
  return {
    ...resource,
    parent: parent && f(parent, "parent"),
    provider: providerUrn && providerReference(providerUrn, providerIdOf(provider)),
    dependencies: dependencies && list(dependencies, "dependency"),
    propertyDependencies: propertyDependencies && mapValues(propertyDependencies, (urns) => list(urns, "property")),
    deletedWith: deletedWith && f(deletedWith, "deletedWith"),
    replaceWith: replaceWith && list(replaceWith, "replaceWith"),
  };
}
