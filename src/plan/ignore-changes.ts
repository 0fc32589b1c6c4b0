// What are a resource's inputs once its ignored paths hold their old values again?
import { cached } from "../model/cached.ts";
import { keysOf, sameValue } from "../model/diff.ts";
import { type PathTree, pathTree } from "../model/path-tree.ts";
import { parsePath } from "../model/paths.ts";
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

export function ignoreChanges(news: Properties, olds: Properties, given: readonly string[] = []): Ignoring {
  if (given.length === 0) return { inputs: news, fresh: news, ignored: [], unfollowed: [] };
  const patterns = [...new Set(given)];
  const paths = patterns.map(parsePath);
  const wholly = new Set<string | number | undefined>();
  const nested = paths.filter(([first, second]) => {
    if (second === undefined) wholly.add(first);
    return !wholly.has(first) && !wholly.has("*");
  });
  const tree = pathTree(paths);
  const walk: Walk = { changed: new Set(), lost: new Set(), shapes: new Map() };
  const inputs = restore(tree, olds, news, false, walk) as Properties;
  const fresh = restore(pathTree(nested), olds, news, false, walk) as Properties;
  const branches = paths.map((path) => {
    let branch = tree;
    return path.map((key) => (branch = branch.below.get(key) as PathTree));
  });
  return {
    inputs,
    fresh,
    ignored: patterns.filter((_, i) => walk.changed.has(branches[i]?.at(-1))),
    unfollowed: patterns.filter((_, i) => branches[i]?.some((branch) => walk.lost.has(branch))),
  };
}

interface Walk {
  readonly changed: Set<PathTree | undefined>;
  readonly lost: Set<PathTree>;
  /** The kinds of value that a tree's branches have been held against, so that a wildcard does not repeat that. */
  readonly shapes: Map<PathTree, Set<string>>;
}

/** `exposed` is true where the old value lay inside a secret and the new one does not, so it must be wrapped. */
function restore(tree: PathTree, old: Maybe, next: Maybe, exposed: boolean, walk: Walk): Maybe {
  if (tree.ends) {
    const value = exposed && old !== undefined ? secret(old) : old;
    if (!sameValue(value, next)) walk.changed.add(tree);
    return value;
  }
  if (isSecret(next)) return secret(restore(tree, isSecret(old) ? old.value : old, next.value, false, walk) ?? null);
  if (isSecret(old)) return restore(tree, old.value, next, true, walk);
  if (![old, next].some((value) => isArray(value) || isPlainObject(value))) return next;

  const [lists, wasMap, isMap] = [isArray(old) && isArray(next), isPlainObject(old), isPlainObject(next)];
  const fits = (key: string | number, { ends }: PathTree) =>
    lists
      ? key === "*" || typeof key === "number"
      : isMap && typeof key === "string" && (wasMap || (ends && key !== "*"));
  const shapes = cached(walk.shapes, tree, () => new Set());
  const shape = `${lists} ${wasMap} ${isMap}`;
  if (!shapes.has(shape)) for (const [key, branch] of tree.below) if (!fits(key, branch)) walk.lost.add(branch);
  shapes.add(shape);
  if (!lists && !isMap) return next;

  const olds = (lists || wasMap ? old : {}) as Properties;
  const result = (lists ? [...(next as Value[])] : { ...(next as Properties) }) as Record<string, Value>;
  for (const name of keysOf(olds, result)) {
    for (const key of new Set([lists ? Number(name) : name, "*"])) {
      const branch = tree.below.get(key);
      if (!branch || !fits(key, branch)) continue;
      if (lists && !(name in olds && name in result)) {
        walk.lost.add(branch);
        continue;
      }
      const value = restore(branch, own(olds, name), own(result, name), exposed, walk);
      if (value === undefined) delete result[name];
      else setOwn(result, name, value);
    }
  }
  return result;
}
