// What are a resource's inputs once its ignored paths hold their old values again?
import { keysOf, sameValue } from "../model/diff.ts";
import { type PropertyPath, parsePath } from "../model/paths.ts";
import { isArray, isPlainObject, isSecret, own, type Properties, secret, setOwn, type Value } from "../model/values.ts";

type Maybe = Value | undefined;

export interface Ignoring {
  readonly inputs: Properties;
  /** The inputs for a replacement. As in Pulumi, nested paths stay ignored there and top-level ones do not. */
  readonly fresh: Properties;
  /** The paths that held a change back. */
  readonly ignored: readonly string[];
  /** The paths that could not be followed on both sides, where the new value is used. */
  readonly unfollowed: readonly string[];
}

export function ignoreChanges(news: Properties, olds: Properties, patterns: readonly string[] = []): Ignoring {
  const ignored: string[] = [];
  const unfollowed = new Set<string>();
  const wholly = new Set<string | number | undefined>();
  let inputs = news;
  let fresh = news;
  for (const pattern of patterns) {
    const path = parsePath(pattern);
    const restored = restore(path, olds, inputs, false, () => unfollowed.add(pattern)) as Properties;
    if (!sameValue(restored, inputs)) ignored.push(pattern);
    inputs = restored;
    if (path.length === 1) wholly.add(path[0]);
    else if (!wholly.has(path[0]) && !wholly.has("*"))
      fresh = restore(path, olds, fresh, false, () => {}) as Properties;
  }
  return { inputs, fresh, ignored, unfollowed: [...unfollowed] };
}

/** `exposed` is true where the old value lay inside a secret and the new one does not, so it must be wrapped. */
function restore(path: PropertyPath, old: Maybe, next: Maybe, exposed: boolean, lost: () => void): Maybe {
  const [key, ...rest] = path;
  if (key === undefined) return exposed && old !== undefined ? secret(old) : old;
  if (isSecret(next)) return secret(restore(path, isSecret(old) ? old.value : old, next.value, false, lost) ?? null);
  if (isSecret(old)) return restore(path, old.value, next, true, lost);

  if (isArray(old) && isArray(next) && (key === "*" || typeof key === "number")) {
    if (key === "*" ? old.length !== next.length : key in old !== key in next) lost();
    const applies = (i: number) => i < old.length && (key === "*" || key === i);
    return next.map((item, i) => (applies(i) ? (restore(rest, old[i], item, exposed, lost) ?? null) : item));
  }
  if (isPlainObject(next) && typeof key === "string" && (isPlainObject(old) || (rest.length === 0 && key !== "*"))) {
    const olds = isPlainObject(old) ? old : {};
    const result: Record<string, Value> = { ...next };
    for (const name of key === "*" ? keysOf(olds, next) : [key]) {
      const value = restore(rest, own(olds, name), own(next, name), exposed, lost);
      if (value === undefined) delete result[name];
      else setOwn(result, name, value);
    }
    return result;
  }
  if ([old, next].some((value) => isArray(value) || isPlainObject(value))) lost();
  return next;
}
