// Erasing a namespace that other engines may have open.
import { randomHex } from "./cipher.ts";
import type { Database } from "./database.ts";
import { EVERYTHING } from "./store.ts";
import { writerLock } from "./writer-lock.ts";

/** Each open engine holds a lock whose name begins so. */
const PRESENT = "engine/";
/** How long a wipe waits for a tab that runs nothing, and may be suspended. */
const WIPE_PATIENCE_MS = 3000;

/** Counts an engine among the namespace's until it leaves. `onWipe` must make it leave. */
export function joinNamespace({ locks, channel, store }: Database, onWipe: () => void) {
  const own = PRESENT + randomHex(8);
  const present = locks.acquire(own).catch(() => undefined);
  channel.listen((notice) => notice.kind === "wipe" && onWipe());
  return {
    leave: async (): Promise<void> => (await present)?.(),
    /** The other engines are waited for, so that nothing is written afterwards. */
    async wipe(): Promise<void> {
      const others = (await locks.held()).filter((name) => name.startsWith(PRESENT) && name !== own);
      channel.post({ kind: "wipe" });
      const patience = AbortSignal.timeout(WIPE_PATIENCE_MS);
      await Promise.allSettled(others.map(async (name) => (await locks.acquire(name, patience))()));
      for (const name of (await locks.held()).filter((held) => held.startsWith(writerLock(""))))
        await (await locks.acquire(name))();
      await store.commit([{ remove: EVERYTHING }]);
    },
  };
}
