// Mends a snapshot that fails the integrity check. No object is forgotten, and none is marked for deletion.
import type { Instance, Snapshot } from "../model/resource.ts";
import { isProviderType, providerReference, providerUrnOf, STACK_TYPE } from "../model/urn.ts";
import { checkIntegrity, type IntegrityFault } from "./integrity.ts";
import { mapLinks } from "./links.ts";
import { orderByLinks } from "./tidy.ts";

export interface Repaired {
  readonly snapshot: Snapshot;
  /** What was wrong. */
  readonly faults: readonly IntegrityFault[];
  /** What the repair changes, in words. */
  readonly fixes: readonly string[];
  /** What only a person can mend, such as a malformed URN. */
  readonly remaining: readonly IntegrityFault[];
}

type Pass = (resources: readonly Instance[], note: (urn: string, fix: string) => void) => readonly Instance[];

const referenceTo = (provider: Instance) => providerReference(provider.urn, provider.id ?? "");

const mendIds: Pass = (resources, note) =>
  resources.map((resource) => {
    if (isProviderType(resource.type) && !(resource.id && resource.custom)) {
      const id = resource.id || `repaired-${resource.key}`;
      note(resource.urn, `becomes a provider with the ID ${id}`);
      return { ...resource, custom: true, id };
    }
    if (resource.custom || !resource.id) return resource;
    note(resource.urn, `has the ID ${resource.id}, so it becomes a custom resource`);
    return { ...resource, custom: true };
  });

/** Of the live resources with one URN, the last keeps it. */
const mendDuplicates: Pass = (resources, note) => {
  const last = new Map(resources.filter((resource) => !resource.delete).map((resource) => [resource.urn, resource]));
  const urns = new Set(resources.map(({ urn }) => urn));
  const objects = new Set(Array.from(last.values(), referenceTo));
  return resources.flatMap((resource) => {
    if (resource.delete || last.get(resource.urn) === resource) return [resource];
    if (objects.has(referenceTo(resource))) {
      note(resource.urn, "is recorded twice with one ID, and the earlier record goes");
      return [];
    }
    objects.add(referenceTo(resource));
    if (isProviderType(resource.type) || !resource.custom) {
      note(resource.urn, "has an earlier instance with no object of its own, which is marked as replaced");
      return [{ ...resource, delete: true }];
    }
    let urn = `${resource.urn}-duplicate-${resource.key}`;
    while (urns.has(urn)) urn += "-2";
    note(resource.urn, `also names the object ${resource.id}, which becomes ${urn}, protected until you decide on it`);
    return [{ ...resource, urn, protect: true }];
  });
};

const mendProviders: Pass = (resources, note) => {
  const providers = resources.filter(({ type }) => isProviderType(type));
  const references = new Set(providers.map(referenceTo));
  const live = new Map(providers.filter((each) => !each.delete).map((each) => [each.urn, referenceTo(each)]));
  return resources.map((resource) => {
    const { provider: missing, ...rest } = resource;
    if (!missing || references.has(missing) || resource.pendingReplacement) return resource;
    const provider = live.get(providerUrnOf(missing));
    const now = provider ?? "the default provider; check that its account and region are the same";
    note(resource.urn, `names the missing provider ${missing}, and will use ${now}`);
    return provider ? { ...rest, provider } : rest;
  });
};

const mendOrder: Pass = (resources, note) => {
  const order = orderByLinks(resources);
  if (!order) return resources;
  // A resource has moved up if one that stood before it now follows it.
  const moved = new Set<number>();
  let lowest = resources.length;
  for (const position of order.toReversed()) {
    if (position > lowest) moved.add(position);
    else lowest = position;
  }
  return order.map((position) => {
    const resource = resources[position] as Instance;
    if (moved.has(position)) note(resource.urn, "moves up, before the resources that need it");
    return resource;
  });
};

/** After ordering, a link that does not point backward is to a missing resource, or closes a cycle. */
const mendLinks: Pass = (resources, note) => {
  const all = new Set(resources.map(({ urn }) => urn));
  const placed = new Set<string>();
  let root: string | undefined;
  return resources.map((resource) => {
    const cut = new Set<string>();
    const mended = mapLinks(resource, (urn, kind) => {
      if (
        kind === "provider" ? resource.pendingReplacement || placed.has(resource.provider as string) : placed.has(urn)
      ) {
        return urn;
      }
      cut.add(urn);
      return kind === "parent" ? root : undefined;
    });
    for (const urn of cut) {
      const parent = urn === resource.parent && root ? ", and becomes a child of the stack" : "";
      note(resource.urn, `loses its link to ${urn}, which ${all.has(urn) ? "closes a cycle" : "is missing"}${parent}`);
    }
    placed.add(resource.urn);
    if (isProviderType(resource.type)) placed.add(referenceTo(resource));
    if (resource.type === STACK_TYPE && !mended.parent) root ??= resource.urn;
    return mended;
  });
};

export function repair(snapshot: Snapshot): Repaired {
  const faults = checkIntegrity(snapshot.resources);
  const fixes: string[] = [];
  if (faults.length === 0) return { snapshot, faults, fixes, remaining: [] };
  let { resources } = snapshot;
  for (const pass of [mendIds, mendDuplicates, mendProviders, mendOrder, mendLinks]) {
    resources = pass(resources, (urn, fix) => fixes.push(`${urn} ${fix}`));
  }
  return { snapshot: { ...snapshot, resources }, faults, fixes, remaining: checkIntegrity(resources) };
}
