// The lock port, on Web Locks and within one process.
import { waitCancelled } from "../backend/errors.ts";
import { StackstepError } from "../model/errors.ts";

export type Release = () => Promise<void>;

/** Exclusive named locks. Those of a tab that dies are freed. */
export interface Locks {
  /** `undefined` if the lock is held. */
  tryAcquire(name: string): Promise<Release | undefined>;
  /** Waits its turn, or fails with "cancelled". */
  acquire(name: string, signal?: AbortSignal): Promise<Release>;
  held(): Promise<string[]>;
}

export async function withLock<T>(locks: Locks, name: string, work: () => Promise<T>): Promise<T> {
  const release = await locks.acquire(name);
  try {
    return await work();
  } finally {
    await release();
  }
}

export function webLocks(manager: LockManager): Locks {
  const request = (name: string, options: LockOptions) =>
    new Promise<Release | undefined>((resolve, reject) => {
      const released: Promise<unknown> = manager.request(name, options, (lock) => {
        if (!lock) return resolve(undefined);
        return new Promise<void>((letGo) =>
          resolve(async () => {
            letGo();
            await released;
          }),
        );
      });
      released.catch((cause) =>
        reject(
          options.signal?.aborted
            ? waitCancelled()
            : new StackstepError("storage-unavailable", "The browser refused a Web Lock", { cause }),
        ),
      );
    });
  return {
    tryAcquire: (name) => request(name, { ifAvailable: true }),
    acquire: (name, signal) => request(name, signal ? { signal } : {}) as Promise<Release>,
    held: async () => (await manager.query()).held?.map((lock) => lock.name ?? "") ?? [],
  };
}

export function localLocks(): Locks {
  /** For each held lock, those who wait for it. */
  const queues = new Map<string, Set<() => void>>();
  function grant(name: string): Release {
    const queue = queues.get(name) ?? new Set();
    queues.set(name, queue);
    let released = false;
    return async () => {
      if (released) return;
      released = true;
      const [next] = queue;
      if (next) next();
      else queues.delete(name);
    };
  }
  return {
    tryAcquire: async (name) => (queues.has(name) ? undefined : grant(name)),
    acquire: (name, signal) =>
      new Promise((resolve, reject) => {
        const queue = queues.get(name);
        if (signal?.aborted) return reject(waitCancelled());
        if (!queue) return resolve(grant(name));
        const giveUp = () => {
          queue.delete(turn);
          reject(waitCancelled());
        };
        const turn = () => {
          queue.delete(turn);
          signal?.removeEventListener("abort", giveUp);
          resolve(grant(name));
        };
        queue.add(turn);
        signal?.addEventListener("abort", giveUp, { once: true });
      }),
    held: async () => [...queues.keys()],
  };
}

/** The locks whose names begin with `prefix`, as a set of their own. */
export const scopedLocks = (locks: Locks, prefix: string): Locks => ({
  tryAcquire: (name) => locks.tryAcquire(prefix + name),
  acquire: (name, signal) => locks.acquire(prefix + name, signal),
  held: async () => (await locks.held()).flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : [])),
});
