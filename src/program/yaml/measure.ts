// The size of a value, and whether it holds a secret or an unknown.
import { isArray, isSecret, isUnknown, type Value } from "../../model/values.ts";
import { COSTS } from "./limits.ts";

export interface Measure {
  /** In characters, with each item counted as 16. */
  readonly size: number;
  /** What it counts towards the total of a run. */
  readonly cost: number;
  readonly depth: number;
  readonly secret: boolean;
  readonly unknown: boolean;
}

export const ITEM_SIZE = 16;
/** A secret is also kept sealed, and in each form in which it must be hidden. */
const COPIES_OF_A_SECRET = 7;
const measured = new WeakMap<object, Measure>();

/** Visits a shared part once, so a value that variables have multiplied is measured before anything expands it. */
export function measure(value: Value): Measure {
  if (typeof value !== "object" || value === null) {
    const length = typeof value === "string" ? value.length : 0;
    return { size: ITEM_SIZE + length, cost: COSTS.item + length, depth: 0, secret: false, unknown: isUnknown(value) };
  }
  const known = measured.get(value);
  if (known) return known;
  const keys = isArray(value) ? 0 : Object.keys(value).reduce((sum, key) => sum + key.length, 0);
  const total = {
    size: ITEM_SIZE + keys,
    cost: COSTS.collection + keys,
    depth: 1,
    secret: isSecret(value),
    unknown: false,
  };
  for (const child of isArray(value) ? value : Object.values(value)) {
    const { size, cost, depth, secret, unknown } = measure(child);
    total.cost += cost;
    total.size += size;
    total.depth = Math.max(total.depth, depth + 1);
    total.secret ||= secret;
    total.unknown ||= unknown;
  }
  if (isSecret(value)) total.cost += COPIES_OF_A_SECRET * measure(value.value).size;
  measured.set(value, total);
  return total;
}
