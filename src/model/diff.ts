// Whether two values differ, and where.
import type { PropertyPath } from "./paths.ts";
import {
  isArchive,
  isArray,
  isAsset,
  isPlainObject,
  isResourceReference,
  isSecret,
  isUnknown,
  own,
  type Properties,
  type Value,
} from "./values.ts";

export interface Difference {
  readonly path: PropertyPath;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

type Maybe = Value | undefined;

export const keysOf = (a: Properties, b: Properties): string[] => [
  ...Object.keys(a),
  ...Object.keys(b).filter((key) => !Object.hasOwn(a, key)),
];

/**
 * Pulumi's equality: a null field equals an absent one, and assets are equal by hash.
 * `matches` may accept a pair of values that differ, at any depth.
 */
export function sameValue(a: Maybe, b: Maybe, matches?: (a: Maybe, b: Maybe) => boolean): boolean {
  if ((a ?? null) === (b ?? null) || matches?.(a, b)) return true;
  if (isArray(a)) return isArray(b) && a.length === b.length && a.every((item, i) => sameValue(item, b[i], matches));
  if (isSecret(a)) return isSecret(b) && sameValue(a.value, b.value, matches);
  if (isResourceReference(a)) return isResourceReference(b) && a.urn === b.urn && sameValue(a.id, b.id, matches);
  if ((isAsset(a) && isAsset(b)) || (isArchive(a) && isArchive(b))) {
    if (a.hash && b.hash) return a.hash === b.hash;
  }
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null || isArray(b)) return false;
  return keysOf(a as Properties, b).every((key) => sameValue(own(a as Properties, key), own(b, key), matches));
}

/** What counts as a difference, which is not the same to the planner, a provider and a reader. */
export interface Comparison {
  /** Asked of all but two lists or two plain objects, so a secret is compared whole. */
  readonly same: (before: Maybe, after: Maybe) => boolean;
  readonly ignoresKey?: (key: string) => boolean;
  /** A null item is given as absent where both lists have its index, as a null field always is. */
  readonly nullItemsAreAbsent?: boolean;
  /** An unknown value may turn out to be anything, so it differs even from another. */
  readonly unknownsDiffer?: boolean;
}

const AS_PULUMI: Comparison = {
  // A list that gains or loses an item has changed, even if that item is null.
  same: (a, b) => a !== undefined && b !== undefined && sameValue(a, b),
  nullItemsAreAbsent: true,
};

/** The innermost places where two values differ. */
export function differences(before: Maybe, after: Maybe, comparison = AS_PULUMI): Difference[] {
  const { same, ignoresKey, nullItemsAreAbsent, unknownsDiffer } = comparison;
  const found: Difference[] = [];
  const visit = (a: Maybe, b: Maybe, path: PropertyPath): void => {
    if (a === b && !unknownsDiffer) return;
    if (isPlainObject(a) && isPlainObject(b)) {
      for (const key of keysOf(a, b))
        if (!ignoresKey?.(key)) visit(own(a, key) ?? undefined, own(b, key) ?? undefined, [...path, key]);
    } else if (isArray(a) && isArray(b)) {
      for (let i = 0; i < Math.max(a.length, b.length); i++) {
        if (nullItemsAreAbsent && i < a.length && i < b.length)
          visit(a[i] ?? undefined, b[i] ?? undefined, [...path, i]);
        else visit(a[i], b[i], [...path, i]);
      }
    } else if ((unknownsDiffer && isUnknown(b)) || !same(a, b)) found.push({ path, before: a, after: b });
  };
  visit(before ?? undefined, after ?? undefined, []);
  return found;
}
