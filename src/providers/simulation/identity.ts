// IDs and automatic names. Both follow from the URN and from how many objects it has had, never from chance, so a
// preview shows the names that the update will use, and the same steps always build the same cloud.
import { nameOf, typeOf } from "../../model/urn.ts";
import { digest } from "./digest.ts";
import { kindOf } from "./plausible.ts";
import type { World } from "./world.ts";

export function nextId(world: World, urn: string): string {
  const type = typeOf(urn);
  for (let generation = 0; ; generation++) {
    const id = `${kindOf(type)}-${digest(`${generation} ${urn}`).slice(0, 12)}`;
    if (!world.find(type, id) && !world.isGone(type, id) && !world.elsewhere.has(id)) return id;
  }
}

export const nextName = (world: World, urn: string): string => `${nameOf(urn)}-${nextId(world, urn).slice(-12, -5)}`;
