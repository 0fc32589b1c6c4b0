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
  const unfollowed: string[] = [];
  const wholly = new Set<string | number | undefined>();
  const copies = new Set<Value>();
  let inputs = news;
  let fresh = news;
  for (const pattern of new Set(patterns)) {
    const path = parsePath(pattern);
    const walk = { copies, changed: false, lost: false };
    inputs = restore(path, olds, inputs, false, walk) as Properties;
    if (walk.changed) ignored.push(pattern);
    if (walk.lost) unfollowed.push(pattern);
    if (path.length === 1) wholly.add(path[0]);
    else if (!wholly.has(path[0]) && !wholly.has("*")) fresh = restore(path, olds, fresh, false, walk) as Properties;
  }
  return { inputs, fresh, ignored, unfollowed };
}

interface Walk {
  /** A list or object is copied once, and the copy changed in place, however many paths lead through it. */
  readonly copies: Set<Value>;
  changed: boolean;
  lost: boolean;
}

/** `exposed` is true where the old value lay inside a secret and the new one does not, so it must be wrapped. */
function restore(path: PropertyPath, old: Maybe, next: Maybe, exposed: boolean, walk: Walk): Maybe {
  const [key, ...rest] = path;
  if (key === undefined) {
    const value = exposed && old !== undefined ? secret(old) : old;
    walk.changed ||= !sameValue(value, next);
    return value;
  }
  if (isSecret(next)) return secret(restore(path, isSecret(old) ? old.value : old, next.value, false, walk) ?? null);
  if (isSecret(old)) return restore(path, old.value, next, true, walk);

  if (isArray(old) && isArray(next) && (key === "*" || typeof key === "number")) {
    walk.lost ||= key === "*" ? old.length !== next.length : key in old !== key in next;
    const result = (walk.copies.has(next) ? next : [...next]) as Value[];
    walk.copies.add(result);
    for (const i of key === "*" ? next.keys() : [key])
      if (i in old && i in next) result[i] = restore(rest, old[i], next[i], exposed, walk) ?? null;
    return result;
  }
  if (isPlainObject(next) && typeof key === "string" && (isPlainObject(old) || (rest.length === 0 && key !== "*"))) {
    const olds = isPlainObject(old) ? old : {};
    const result: Record<string, Value> = walk.copies.has(next) ? next : { ...next };
    walk.copies.add(result);
    for (const name of key === "*" ? keysOf(olds, next) : [key]) {
      const value = restore(rest, own(olds, name), own(next, name), exposed, walk);
      if (value === undefined) delete result[name];
      else setOwn(result, name, value);
    }
    return result;
  }
  walk.lost ||= [old, next].some((value) => isArray(value) || isPlainObject(value));
  return next;
}
