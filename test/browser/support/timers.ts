// Holds back a page's or a worker's timers, so that a test never has to act before one fires.
import type { Page, Worker } from "playwright-core";
import { expect } from "vitest";

/** From now until `release`, timers that are set for exactly `ms` do not fire. */
export async function holdTimers(scope: Page | Worker, kind: "setTimeout" | "setInterval", ms: number) {
  const hold = await scope.evaluateHandle(
    ([kind, ms]) => {
      const set = globalThis[kind].bind(globalThis);
      const held = [];
      globalThis[kind] = (callback, delay, ...args) => {
        if (delay !== ms) return set(callback, delay, ...args);
        held.push(() => callback(...args));
        return set(() => {}, delay);
      };
      return { set, held };
    },
    [kind, ms] as const,
  );
  /** Fails if no such timer is ever set, so that a change to its length cannot bring the race back. */
  const reached = () => expect.poll(() => hold.evaluate(({ held }) => held.length)).toBeGreaterThan(0);
  return {
    reached,
    /** Fires each held timer once, and lets later ones run. */
    async release() {
      await reached();
      await hold.evaluate(({ set, held }, kind) => {
        globalThis[kind] = set;
        for (const fire of held) fire();
      }, kind);
    },
  };
}

/** Holds the calls that a simulated fault delays by `ms`, in the page's engine. */
export async function holdSlowCalls(page: Page, ms: number) {
  await expect.poll(() => page.workers()).toHaveLength(1);
  return holdTimers(page.workers()[0], "setTimeout", ms);
}
