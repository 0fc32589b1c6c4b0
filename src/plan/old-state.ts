// The snapshot that a run plans against, indexed.
import { addTo } from "../graph/order.ts";
import type { Instance, Snapshot } from "../model/resource.ts";
import { isProviderType, nameOf, providerReference } from "../model/urn.ts";
import { forEachLink, type Linked, linkedUrns } from "../state/links.ts";

export class OldState {
  readonly resources: readonly Instance[];
  readonly #positions = new Map<number, number>();
  readonly #instances = new Map<string, Instance[]>();
  readonly #providers = new Map<string, Instance>();
  #users: Map<string, Instance[]> | undefined;
  #names: { readonly owners: Map<string, Instance[]>; readonly sorted: readonly string[] } | undefined;

  constructor(snapshot: Snapshot) {
    this.resources = snapshot.resources;
    for (const [position, resource] of this.resources.entries()) {
      this.#positions.set(resource.key, position);
      addTo(this.#instances, resource.urn, resource);
      if (isProviderType(resource.type))
        this.#providers.set(providerReference(resource.urn, resource.id ?? ""), resource);
    }
  }

  /** The live one, and any that await deletion. */
  instances(urn: string): readonly Instance[] {
    return this.#instances.get(urn) ?? [];
  }

  live(urn: string): Instance | undefined {
    return this.#instances.get(urn)?.find((resource) => !resource.delete);
  }

  /** The instance of a URN that a resource was recorded with: the last one before it. */
  usedBy(resource: Instance, urn: string): Instance | undefined {
    return this.instances(urn).findLast((instance) => this.position(instance) < this.position(resource));
  }

  named(name: string): readonly Instance[] {
    return this.#byName().owners.get(name) ?? [];
  }

  hasNameStarting(prefix: string): boolean {
    const { sorted } = this.#byName();
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sorted[middle] as string) < prefix) low = middle + 1;
      else high = middle;
    }
    return sorted[low]?.startsWith(prefix) ?? false;
  }

  #byName() {
    if (!this.#names) {
      const owners = new Map<string, Instance[]>();
      for (const resource of this.resources) addTo(owners, nameOf(resource.urn), resource);
      this.#names = { owners, sorted: [...owners.keys()].sort() };
    }
    return this.#names;
  }

  provider(reference: string): Instance | undefined {
    return this.#providers.get(reference);
  }

  /** Infinity for an instance that this run made. */
  position(resource: Instance): number {
    return this.#positions.get(resource.key) ?? Number.POSITIVE_INFINITY;
  }

  /** The resources that name this URN in any way. */
  users(urn: string): readonly Instance[] {
    if (!this.#users) {
      this.#users = new Map();
      for (const resource of this.resources)
        for (const used of linkedUrns(resource)) addTo(this.#users, used, resource);
    }
    return this.#users.get(urn) ?? [];
  }

  /** The instances that a resource names. One that stands after it is a later replacement, which it never used. */
  needs(resource: Linked, position = Number.POSITIVE_INFINITY): Instance[] {
    const needed: Instance[] = [];
    forEachLink(resource, (urn, kind) => {
      const candidates = kind === "provider" ? [this.provider(resource.provider as string)] : this.instances(urn);
      for (const candidate of candidates) if (candidate && this.position(candidate) < position) needed.push(candidate);
    });
    return needed;
  }

  /** Adds all that the resource needs, directly or not. What `found` holds already is not walked again, nor returned. */
  addNeeds(found: Set<number>, resource: Linked, position?: number): number[] {
    const added: number[] = [];
    const queue = this.needs(resource, position);
    for (const needed of queue) {
      if (found.has(needed.key)) continue;
      found.add(needed.key);
      added.push(needed.key);
      for (const next of this.needs(needed, this.position(needed))) queue.push(next);
    }
    return added;
  }
}
