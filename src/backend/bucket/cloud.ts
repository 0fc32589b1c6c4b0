// A simulated stack's objects, as a log of batches. A writer's first batch holds them all, so the log stays short.
import type { Properties } from "../../model/values.ts";
import type { CloudRecords } from "../port.ts";
import { currentKey } from "./checkpoint.ts";
import { type Sealed, seal } from "./keys.ts";
import { numbered } from "./layout.ts";
import type { Place } from "./place.ts";
import { inParallel, keysUnder, putIf, readRecord, recordBytes, removeAll } from "./records.ts";

/** `null` removes a key. */
type Batch = readonly (readonly [string, Properties | null])[];

export interface CloudPart {
  readonly batch: Sealed<Batch>;
  /** It takes the place of all before it. */
  readonly whole: boolean;
}

export function cloudRecords(place: Place): CloudRecords {
  const { blobs, at, keys } = place;
  const records = new Map<string, Properties>();
  const newest = async () => Number((await keysUnder(blobs, at.cloud)).at(-1)?.slice(at.cloud.length) ?? 0);
  let loaded: readonly string[] = [];
  let last = 0;
  let overtaken = false;
  let key: ReturnType<typeof currentKey> | undefined;
  return {
    async load() {
      loaded = await keysUnder(blobs, at.cloud);
      last = Number(loaded.at(-1)?.slice(at.cloud.length) ?? 0);
      for (const part of await inParallel(loaded, (name) => readRecord<CloudPart>(blobs, name))) {
        overtaken ||= !part;
        if (part?.whole) records.clear();
        for (const [name, record] of part ? await keys.open(part.batch) : [])
          record ? records.set(name, record) : records.delete(name);
      }
      return records;
    },
    async write(changes) {
      const batch: Batch = Array.from(changes, ([name, record]) => [name, record ?? null]);
      const isFirst = !key;
      key ??= currentKey(place);
      for (;;) {
        if (isFirst || overtaken) {
          const found = await newest();
          overtaken ||= found !== last;
          last = found;
        }
        const whole = isFirst && !overtaken;
        const part: CloudPart = { batch: await seal(whole ? [...records, ...batch] : batch, await key), whole };
        const written = await putIf(blobs, numbered(at.cloud, last + 1), recordBytes(part), { ifAbsent: true });
        overtaken ||= !written;
        if (!written) continue;
        last++;
        if (whole) await removeAll(blobs, loaded);
        return;
      }
    },
    isStale: async () => overtaken || (await newest()) !== last,
    close() {},
  };
}
