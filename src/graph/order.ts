// Orders on graphs of numbered nodes. Nothing here recurses, so depth costs no stack.

/**
 * The nodes 0 to count - 1 in their own order, except that each follows the nodes that it needs.
 * An edge that would close a cycle is passed over.
 */
export function stableOrder(count: number, needs: (node: number) => readonly number[]): number[] {
  const order: number[] = [];
  const seen = new Uint8Array(count);
  const path: { node: number; needed: readonly number[]; next: number }[] = [];
  const enter = (node: number) => {
    seen[node] = 1;
    path.push({ node, needed: needs(node), next: 0 });
  };
  for (let start = 0; start < count; start++) {
    if (!seen[start]) enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const needed = top.needed[top.next++];
      if (needed === undefined) order.push(path.pop()?.node as number);
      else if (!seen[needed]) enter(needed);
    }
  }
  return order;
}

/** Everything that can be reached from `starts`, and `starts` themselves. */
export function reachable<T>(starts: Iterable<T>, next: (node: T) => Iterable<T>): Set<T> {
  const found = new Set(starts);
  // A Set's iterator also visits what is added while it runs.
  for (const node of found) for (const neighbour of next(node)) found.add(neighbour);
  return found;
}

export function addTo<K, V>(index: Map<K, V[]>, key: K, value: V): void {
  const values = index.get(key);
  if (values) values.push(value);
  else index.set(key, [value]);
}
