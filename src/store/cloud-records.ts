// A simulated cloud's records, encrypted with its stack's key.
import type { CloudRecords } from "../backend/port.ts";
import { toHex } from "../model/hex.ts";
import type { Properties } from "../model/values.ts";
import { randomHex } from "./cipher.ts";
import type { StackRecords } from "./state-log.ts";
import { only, under, type Write } from "./store.ts";

export function cloudRecords({ id, store, channel, cipher, layout }: StackRecords): CloudRecords {
  const writer = randomHex(8);
  let writes = 0;
  let loadedStamp: unknown;
  // The stamp names only the last writer, so a notice tells of one who wrote between two of our writes.
  let overtaken = false;
  const close = channel.listen((notice) => {
    overtaken ||= notice.kind === "cloud" && notice.stack === id;
  });

  async function writeOf([name, record]: [string, Properties | undefined]): Promise<Write> {
    // An object's ID may be made of a secret, so it stays out of the key.
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify([id, name])));
    const key = `${layout.cloud}/${toHex(new Uint8Array(digest, 0, 16))}`;
    return record ? cipher.seal(key, [name, record]) : { remove: only(key) };
  }

  return {
    async load() {
      loadedStamp = await store.get(layout.cloudStamp);
      const records = await store.scan(under(layout.cloud));
      return Promise.all(records.map((record) => cipher.open<[string, Properties]>(record)));
    },
    async write(batch) {
      const stamp = { key: layout.cloudStamp, value: `${writer}/${++writes}` };
      await store.commit([stamp, ...(await Promise.all(Array.from(batch, writeOf)))]);
      channel.post({ kind: "cloud", stack: id });
    },
    async isStale() {
      const stamp = (await store.get(layout.cloudStamp)) as string | undefined;
      return overtaken || (stamp !== loadedStamp && !stamp?.startsWith(writer));
    },
    close,
  };
}
