// The store port: ordered records that change in atomic, durable commits.

/** The keys from `from` up to, and without, `to`. */
export interface KeyRange {
  readonly from: string;
  readonly to: string;
}

export type Write = { readonly key: string; readonly value: unknown } | { readonly remove: KeyRange };
export type StoredRecord = readonly [key: string, value: unknown];

/** Values are whatever `structuredClone` copies. Every failure is a `StackstepError`. */
export interface Store {
  get(key: string): Promise<unknown>;
  /** In the order of their keys, and all as of one moment. */
  scan(range: KeyRange): Promise<StoredRecord[]>;
  /** Makes all of the writes, in order, or none. Resolves once they would survive a power cut. */
  commit(writes: readonly Write[]): Promise<void>;
  /** Later calls fail with "closed". */
  close(): void;
}

/** The keys that begin with `folder` and a slash. "0" is the character after the slash. */
export const under = (folder: string): KeyRange => ({ from: `${folder}/`, to: `${folder}0` });
export const only = (key: string): KeyRange => ({ from: key, to: `${key}\0` });
export const EVERYTHING: KeyRange = { from: "", to: "\uffff" };

/** The part of a store whose keys begin with `prefix`, as a store of its own. */
export function scoped(store: Store, prefix: string): Store {
  const inside = ({ from, to }: KeyRange) => ({ from: prefix + from, to: prefix + to });
  return {
    get: (key) => store.get(prefix + key),
    scan: async (range) => (await store.scan(inside(range))).map(([key, value]) => [key.slice(prefix.length), value]),
    commit: (writes) =>
      store.commit(
        writes.map((write) =>
          "remove" in write ? { remove: inside(write.remove) } : { key: prefix + write.key, value: write.value },
        ),
      ),
    close: () => store.close(),
  };
}
