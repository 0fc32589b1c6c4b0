import { isArray, isSecret, isUnknown, type Value } from "../../model/values.ts";

export interface Measure {
  /** In characters, with each item counted as 16. */
  readonly size: number;
  readonly depth: number;
  readonly secret: boolean;
  readonly unknown: boolean;
}

const ITEM_SIZE = 16;
const measured = new WeakMap<object, Measure>();

/** Visits a shared part once, so a value that variables have multiplied is measured before anything expands it. */
export function measure(value: Value): Measure {
  if (typeof value !== "object" || value === null) {
    const size = ITEM_SIZE + (typeof value === "string" ? value.length : 0);
    return { size, depth: 0, secret: false, unknown: isUnknown(value) };
  }
  const known = measured.get(value);
  if (known) return known;
  const total = { size: ITEM_SIZE, depth: 1, secret: isSecret(value), unknown: false };
  if (!isArray(value)) for (const key of Object.keys(value)) total.size += key.length;
  for (const child of isArray(value) ? value : Object.values(value)) {
    const { size, depth, secret, unknown } = measure(child);
    total.size += size;
    total.depth = Math.max(total.depth, depth + 1);
    total.secret ||= secret;
    total.unknown ||= unknown;
  }
  measured.set(value, total);
  return total;
}
