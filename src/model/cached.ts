/** What `cache` holds under `key`, which is made the first time that it is asked for. */
export function cached<K, V>(
  cache: Pick<Map<K, V>, "get"> & { set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = cache.get(key);
  if (value !== undefined) return value;
  value = make();
  // A miss is not kept, as an editor asks for every half-typed name.
  if (value !== undefined) cache.set(key, value);
  return value;
}
