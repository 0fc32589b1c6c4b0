// The records, locks and notices that the engines of one namespace share: in IndexedDB, or in memory.
import { StackstepError } from "../model/errors.ts";
import { indexedDbStore } from "./indexeddb.ts";
import { type Locks, localLocks, scopedLocks, webLocks } from "./locks.ts";
import { memoryStore } from "./memory.ts";
import { type Store, scoped } from "./store.ts";

/** What the engines of one namespace tell each other. A notice never carries a stack's content. */
export type Notice =
  | { readonly kind: "events"; readonly stack: string; readonly version: number }
  | { readonly kind: "cloud"; readonly stack: string }
  | { readonly kind: "wipe" };

/** Reaches every engine of the namespace but this one. */
export interface Channel {
  post(notice: Notice): void;
  /** Returns the function that stops listening. */
  listen(listener: (notice: Notice) => void): () => void;
  close(): void;
}

export interface Database {
  readonly store: Store;
  readonly locks: Locks;
  readonly channel: Channel;
}

export function broadcastChannel(name: string): Channel {
  const channel = new BroadcastChannel(name);
  let closed = false;
  return {
    post: (notice) => closed || channel.postMessage(notice),
    listen(listener) {
      const receive = (message: MessageEvent) => listener(message.data);
      channel.addEventListener("message", receive);
      return () => channel.removeEventListener("message", receive);
    },
    close() {
      closed = true;
      channel.close();
    },
  };
}

export const memoryDatabase = (): Database => ({
  store: memoryStore(),
  locks: localLocks(),
  channel: { post() {}, listen: () => () => {}, close() {} },
});

/** Outside a browser an IndexedDB is a library within this process, so the locks can be too. */
const processLocks = localLocks();

export function requireSecureContext(): void {
  if (globalThis.crypto?.subtle) return;
  throw new StackstepError(
    "storage-unavailable",
    "Stackstep needs WebCrypto and Web Locks, which a browser offers only to pages on HTTPS or localhost",
  );
}

export async function indexedDbDatabase(namespace: string): Promise<Database> {
  const manager = globalThis.navigator?.locks;
  if (!manager && globalThis.isSecureContext !== undefined)
    throw new StackstepError("storage-unavailable", "This browser has no Web Locks, so tabs cannot be kept apart");
  // No quoted name is the beginning of another.
  const prefix = `${JSON.stringify(namespace)}/`;
  return {
    store: scoped(await indexedDbStore(), prefix),
    locks: scopedLocks(manager ? webLocks(manager) : processLocks, `stackstep/${prefix}`),
    channel: broadcastChannel(`stackstep/${prefix}`),
  };
}
