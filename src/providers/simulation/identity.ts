// IDs and automatic names. Both follow from the URN and from how many objects it has had, never from chance, so a
// preview shows the names that the update will use, and the same steps always build the same cloud.
import { nameOf, typeOf } from "../../model/urn.ts";
import { tokenKey } from "../schema/tokens.ts";
import { digest } from "./digest.ts";
import { kindOf } from "./plausible.ts";
import type { Subject } from "./subject.ts";
import type { World } from "./world.ts";

/** A schema calls every resource's ID a string. The function that looks one up tells if it is really a number. */
function hasNumberForId({ schema, token }: Subject): boolean {
  const lookUp = tokenKey(token).replace(/:(?=[^:]*$)/, ":get");
  return schema?.function(lookUp)?.outputs.id?.type.kind === "integer";
}

function next(world: World, subject: Subject, urn: string): { id: string; hex: string } {
  const [type, isNumber] = [typeOf(urn), hasNumberForId(subject)];
  for (let generation = 0; ; generation++) {
    const hex = digest(`${generation} ${urn}`).slice(0, 12);
    // Programs pass it on as a 32-bit integer.
    const id = isNumber ? String(1e8 + (Number.parseInt(hex, 16) % 9e8)) : `${kindOf(type)}-${hex}`;
    if (!world.find(type, id) && !world.isGone(type, id) && !world.elsewhere.has(id)) return { id, hex };
  }
}

export const nextId = (world: World, subject: Subject, urn: string): string => next(world, subject, urn).id;

export const nextName = (world: World, subject: Subject, urn: string): string =>
  `${nameOf(urn)}-${next(world, subject, urn).hex.slice(0, 7)}`;

export const isMadeUpId = (text: string): boolean => /^[a-z\d-]+-[\da-f]{12}$/.test(text);

export const isAutomaticName = (value: unknown): boolean => typeof value === "string" && /-[\da-f]{7}$/.test(value);
