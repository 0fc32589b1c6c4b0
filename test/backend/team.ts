// A team with one bucket and one cloud. Each member has a browser profile of their own.
import { onTestFinished, vi } from "vitest";
import { bucketBackend } from "../../src/backend/bucket/backend.ts";
import { defineBackend } from "../../src/backend/handle.ts";
import { dev, fakeCloud, profile } from "../stack/support.ts";
import { memoryBlobs } from "./memory-blobs.ts";

export const CHECKPOINT = ".pulumi/stacks/shop/dev.json";
export const LOCKS = ".pulumi/locks/organization/shop/dev/";

/** What is read ahead goes stale by the clock. */
export function stopTheClock() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
}

export function team() {
  const [bucket, cloud] = [memoryBlobs(), fakeCloud()];
  /** `around` takes the place of each call to the bucket, and `provider` is given to the cloud's host. */
  function engine(user, { around, provider, browser = profile(), historyLimit, ...more } = {}) {
    const backend = defineBackend((context) =>
      bucketBackend({ blobs: bucket.connect(around), user, host: "test", ...more }, context),
    );
    return browser.tab({ backend, historyLimit, host: cloud.host(provider) });
  }
  return {
    bucket,
    cloud,
    engine,
    member: (user, options?, stack = {}) => engine(user, options).selectStack({ ...dev, ...stack }),
    keys: (prefix) => [...bucket.files.keys()].filter((key) => key.startsWith(prefix)),
    put: (key, json) => bucket.connect().put(key, Buffer.from(typeof json === "string" ? json : JSON.stringify(json))),
    /** Lets every lease run out. */
    wait() {
      bucket.clock.ahead += 60_000;
    },
  };
}
