// The simulated cloud's objects, in an encrypted file beside the state.
import type { Properties } from "../../../model/values.ts";
import type { SimulationStore } from "../../../providers/simulation/store.ts";
import type { PassphraseKey } from "../../../secrets/passphrase.ts";
import type { Keys } from "../keys.ts";
import { createLog, readLog } from "./record-log.ts";

/** `null` removes a key. */
type Batch = readonly (readonly [string, Properties | null])[];

/** With no `key` the file is only read, as a preview needs. */
export async function openCloudFile(
  statePath: string,
  keys: Keys,
  key: PassphraseKey | undefined,
): Promise<SimulationStore & { close(): Promise<void> }> {
  const path = `${statePath}.cloud`;
  const records = new Map<string, Properties>();
  for (const batch of (await readLog<Batch>(path, "cloud", keys))?.commits ?? []) {
    for (const [name, record] of batch) record ? records.set(name, record) : records.delete(name);
  }
  const log = key && createLog<Batch>(path, "cloud", {}, key);
  // Each run's first write starts the file afresh from what it held, so it does not grow from run to run.
  let earlier: Batch = [...records];
  return {
    load: async () => records,
    async write(batch) {
      await log?.commit(earlier.concat(Array.from(batch, ([name, record]) => [name, record ?? null] as const)));
      earlier = [];
    },
    close: async () => log?.close(),
  };
}
