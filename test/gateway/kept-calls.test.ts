// What a gateway asks of the bucket before each round of calls.
import { expect, onTestFinished, test, vi } from "vitest";
import { layoutOf } from "../../src/backend/bucket/layout.ts";
import { recordBytes } from "../../src/backend/bucket/records.ts";
import { keepCalls } from "../../src/node/gateway/bucket/kept-calls.ts";
import { memoryBlobs } from "../backend/memory-blobs.ts";
import { LOCKS } from "../backend/team.ts";
import { DEV } from "./team.ts";

const [RECORD, LOCK] = [`${layoutOf(DEV).calls}a_b`, `${LOCKS}a.json`];

/** As MinIO does, the store makes a conditional write to a blob that is gone, unless it looks first. */
async function keeping() {
  vi.useFakeTimers({ toFake: ["performance", "setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const [store, requests, made] = [memoryBlobs(), [], []];
  const blobs = store.connect(({ method }, act) => requests.push(method) && act());
  for (const key of [RECORD, LOCK]) await blobs.put(key, recordBytes({}));
  function put(key, bytes, condition) {
    if (!condition.orGone) requests.push("head");
    return blobs.put(key, bytes, condition.orGone && !store.files.has(key) ? undefined : condition);
  }
  const kept = await keepCalls({ blobs: { ...blobs, put } }, { ...DEV, name: "a_b" });
  let operations = 0;
  async function round() {
    requests.length = 0;
    const ids = [1, 2, 3].map(() => `a_b_${++operations}`);
    await Promise.all(ids.map((id) => kept.run(id, async () => void made.push(id))));
    for (const id of ids) kept.forget(id);
    return requests.join(" ");
  }
  return { store, made, round, kept };
}

test("a round takes one write and one look at the lock, and only after a pause a look for the record", async () => {
  const { round } = await keeping();
  expect([await round(), await round()]).toEqual(["head put get", "put get"]);
  vi.advanceTimersByTime(1000);
  expect(await round()).toBe("head put get");
});

test("a late outcome does not bring back a record that was removed", async () => {
  const { store, kept } = await keeping();
  await kept.run("a_b_1", async () => ({ id: "made" }));
  store.files.clear();
  await kept.close();
  expect(store.files.size).toBe(0);
});

test("a record that comes back after its run was taken over admits no call", async () => {
  const { store, made, round } = await keeping();
  await round();
  store.files.clear();
  await expect(round()).rejects.toMatchObject({ code: "conflict" });
  expect(made).toHaveLength(3);
});
