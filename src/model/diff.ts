// Pulumi's notion of a changed value: a null field equals an absent one, and assets are equal by hash.
import type { PropertyPath } from "./paths.ts";
import {
  isArchive,
  isArray,
  isAsset,
  isPlainObject,
  isResourceReference,
  isSecret,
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

/** `matches` may accept a pair of values that differ, at any depth. */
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

/** The innermost places where two values differ. A secret is compared whole. */
export function differences(before: Maybe, after: Maybe): Difference[] {
  const found: Difference[] = [];
  const visit = (a: Maybe, b: Maybe, path: PropertyPath): void => {
    if (a === b) return;
    if (isPlainObject(a) && isPlainObject(b)) {
      for (const key of keysOf(a, b)) visit(own(a, key) ?? undefined, own(b, key) ?? undefined, [...path, key]);
    } else if (isArray(a) && isArray(b)) {
      for (let i = 0; i < Math.max(a.length, b.length); i++) {
        if (i < a.length && i < b.length) visit(a[i] ?? undefined, b[i] ?? undefined, [...path, i]);
        else found.push({ path: [...path, i], before: a[i], after: b[i] });
      }
    } else if (!sameValue(a, b)) found.push({ path, before: a, after: b });
  };
  visit(before, after, []);
  return found;
}
