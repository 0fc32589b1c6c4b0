// Many path patterns as one tree, so that a path is matched against all of them in one walk.
import { cached } from "./cached.ts";
import type { PropertyPath } from "./paths.ts";

export interface PathTree {
  /** A pattern ends here. */
  ends: boolean;
  readonly below: Map<string | number, PathTree>;
}

export function pathTree(patterns: readonly PropertyPath[]): PathTree {
  const leaf = (): PathTree => ({ ends: false, below: new Map() });
  const root = leaf();
  for (const pattern of patterns) pattern.reduce((node, key) => cached(node.below, key, leaf), root).ends = true;
  return root;
}

/** The branches that a key leads to, by its name or by a wildcard. */
export const descend = (trees: readonly PathTree[], key: string | number): PathTree[] =>
  trees.flatMap(({ below }) => [below.get(key), key === "*" ? undefined : below.get("*")].flatMap((it) => it ?? []));

/** The length of the shortest pattern that the path is or lies under, if there is one. */
export function coveredAt(tree: PathTree, path: PropertyPath): number | undefined {
  let trees = [tree];
  for (const [depth, key] of path.entries()) {
    if (trees.some(({ ends }) => ends)) return depth;
    trees = descend(trees, key);
  }
  return trees.some(({ ends }) => ends) ? path.length : undefined;
}
