import "fake-indexeddb/auto";
import { describe, expect, test } from "vitest";
import { indexedDbStore } from "../../src/store/indexeddb.ts";
import { localLocks } from "../../src/store/locks.ts";
import { memoryStore } from "../../src/store/memory.ts";
import { EVERYTHING, only, scoped, under } from "../../src/store/store.ts";

/** Each gives a function that opens one more connection to the same, new, records. */
const backEnds = {
  memory() {
    const records = new Map();
    return async () => memoryStore(records);
  },
  indexeddb() {
    const name = crypto.randomUUID();
    return () => indexedDbStore(name);
  },
  "a part of a store"() {
    const records = new Map([
      ["a", 1],
      ["b0", 2],
    ]);
    return async () => scoped(memoryStore(records), "b/");
  },
};

const puts = (...keys) => keys.map((key) => ({ key, value: key }));
const keysOf = async (store, range = EVERYTHING) => (await store.scan(range)).map(([key]) => key);

describe.each(Object.entries(backEnds))("the store contract: %s", (_, make) => {
  test("a commit is seen by every connection, and outlives its own", async () => {
    const open = make();
    const first = await open();
    await first.commit([{ key: "a", value: { bytes: new Uint8Array([1, 2]) } }]);
    first.close();
    const second = await open();
    expect(await second.get("a")).toEqual({ bytes: new Uint8Array([1, 2]) });
    expect(await second.get("b")).toBeUndefined();
  });

  test("a scan is ordered, takes its start and leaves out its end", async () => {
    const store = await make()();
    await store.commit(puts("x/é", "x0", "x/b", "x", "x/B", "x/a/1", "x.", "x/\uffff"));
    expect(await keysOf(store, under("x"))).toEqual(["x/B", "x/a/1", "x/b", "x/é", "x/\uffff"]);
    expect(await store.scan({ from: "x/B", to: "x/b" })).toEqual([
      ["x/B", "x/B"],
      ["x/a/1", "x/a/1"],
    ]);
    expect(await keysOf(store, only("x"))).toEqual(["x"]);
  });

  test("the writes of a commit are made in order", async () => {
    const store = await make()();
    await store.commit([...puts("a/1", "a/2", "b"), { remove: under("a") }, ...puts("a/3"), { key: "b", value: 2 }]);
    expect(await store.scan(EVERYTHING)).toEqual([
      ["a/3", "a/3"],
      ["b", 2],
    ]);
  });

  test("a commit that fails changes nothing", async () => {
    const store = await make()();
    await store.commit(puts("a"));
    const writes = [{ remove: only("a") }, ...puts("b"), { key: "c", value: () => {} }];
    await expect(store.commit(writes)).rejects.toMatchObject({ code: "storage-failed" });
    expect(await keysOf(store)).toEqual(["a"]);
  });

  test("values are copied on the way in and out", async () => {
    const store = await make()();
    const value = { list: [1] };
    await store.commit([{ key: "a", value }]);
    value.list.push(2);
    (await store.get("a")).list.push(3);
    expect(await store.get("a")).toEqual({ list: [1] });
  });

  test("a closed store refuses every call", async () => {
    const store = await make()();
    store.close();
    for (const call of [store.get("a"), store.scan(EVERYTHING), store.commit(puts("a"))])
      await expect(call).rejects.toMatchObject({ code: "closed" });
  });
});

test("local locks are exclusive, and are granted in turn to those who still wait", async () => {
  const locks = localLocks();
  const release = await locks.acquire("a");
  expect(await locks.tryAcquire("a")).toBeUndefined();
  const controller = new AbortController();
  const [impatient, patient] = [locks.acquire("a", controller.signal), locks.acquire("a")];
  controller.abort();
  await expect(impatient).rejects.toMatchObject({ code: "cancelled" });
  await release();
  await release();
  expect(await locks.held()).toEqual(["a"]);
  await (await patient)();
  expect(await locks.held()).toEqual([]);
});
