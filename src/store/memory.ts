import { closedError, storeFailure } from "./errors.ts";
import { type KeyRange, only, type Store, type Write } from "./store.ts";

function copied(writes: readonly Write[]): readonly Write[] {
  try {
    return structuredClone(writes);
  } catch (error) {
    throw storeFailure("write to", error);
  }
}

/** Stores that are given the same `records` share them, as tabs share a database. */
export function memoryStore(records = new Map<string, unknown>()): Store {
  let closed = false;
  const checkOpen = () => {
    if (closed) throw closedError();
  };
  function keysIn({ from, to }: KeyRange): string[] {
    // A range of one key needs no search.
    if (to === only(from).to) return records.has(from) ? [from] : [];
    return [...records.keys()].filter((key) => key >= from && key < to);
  }
  return {
    async get(key) {
      checkOpen();
      return structuredClone(records.get(key));
    },
    async scan(range) {
      checkOpen();
      return keysIn(range)
        .sort()
        .map((key) => [key, structuredClone(records.get(key))]);
    },
    async commit(writes) {
      checkOpen();
      for (const write of copied(writes)) {
        if ("remove" in write) for (const key of keysIn(write.remove)) records.delete(key);
        else records.set(write.key, write.value);
      }
    },
    close() {
      closed = true;
    },
  };
}
