// Where a simulated cloud's records are stored.
import type { Properties } from "../../model/values.ts";

/**
 * Where a simulated cloud keeps its records. They are JSON with secrets open in their envelopes, so a store that
 * outlives the process must encrypt them.
 */
export interface SimulationStore {
  load(): Promise<Iterable<readonly [key: string, record: Properties]>>;
  /** Writes all of the batch or none, and resolves when it is durable. `undefined` removes a key. Never overlaps. */
  write(batch: ReadonlyMap<string, Properties | undefined>): Promise<void>;
}

export function memorySimulationStore(): SimulationStore {
  const records = new Map<string, Properties>();
  return {
    load: async () => [...records],
    async write(batch) {
      for (const [key, record] of batch) {
        if (record) records.set(key, record);
        else records.delete(key);
      }
    },
  };
}
