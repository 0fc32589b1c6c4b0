// The snapshot that a run plans against, indexed.
import { addTo } from "../graph/order.ts";
import type { Instance, Snapshot } from "../model/resource.ts";
import { isProviderType, providerReference } from "../model/urn.ts";
import { forEachLink, type Linked, linkedUrns } from "../state/links.ts";

export class OldState {
  readonly resources: readonly Instance[];
  readonly #positions = new Map<number, number>();
  readonly #instances = new Map<string, Instance[]>();
  readonly #providers = new Map<string, Instance>();
  #users: Map<string, Instance[]> | undefined;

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

  /** Adds all that the resource needs, directly or not. What `found` holds already is not walked again. */
  addNeeds(found: Set<number>, resource: Linked, position?: number): void {
    const queue = this.needs(resource, position);
    for (const needed of queue) {
      if (found.has(needed.key)) continue;
      found.add(needed.key);
      for (const next of this.needs(needed, this.position(needed))) queue.push(next);
    }
  }
}
