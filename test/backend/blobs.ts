// The contract of the blob port. `open` gives an empty store, and a way to reach it again as another user would.
import { expect, test } from "vitest";
import { bytes, increment, keysIn, textAt } from "./blobs-helpers.ts";

export function blobContract(open) {
  const it = (name, body) =>
    test(name, async () => {
      const connect = await open();
      await body(await connect(), connect);
    });

  it("gives back any bytes, with the etag that put and list give", async (store, connect) => {
    const contents = [new Uint8Array(), Uint8Array.from({ length: 70_000 }, (_, i) => i % 256), bytes("x")];
    const etags = new Set();
    for (const content of contents) {
      const etag = await store.put("a/b.json.gz", content);
      const blob = await (await connect()).get("a/b.json.gz");
      expect([Buffer.compare(blob.bytes, content), blob.etag]).toEqual([0, etag]);
      expect((await store.list("a/")).blobs).toMatchObject([{ key: "a/b.json.gz", etag }]);
      etags.add(etag);
    }
    expect(etags.size).toBe(3);
  });

  it("has nothing at an absent key, or at the beginning of a key", async (store) => {
    await store.put("a/b/c", bytes("1"));
    for (const key of ["b", "a/b", "a/b/c/d"]) {
      expect(await store.get(key)).toBeUndefined();
      await store.remove(key);
    }
    expect(await keysIn(store, "a/b/c/")).toEqual([]);
    expect(await keysIn(store)).toEqual(["a/b/c"]);
    await store.remove("a/b/c");
    expect([await store.get("a/b/c"), await keysIn(store)]).toEqual([undefined, []]);
  });

  it("writes if absent only once", async (store) => {
    expect(await store.put("k", bytes("first"), { ifAbsent: true })).toEqual(expect.any(String));
    expect(await store.put("k", bytes("second"), { ifAbsent: true })).toBeUndefined();
    expect(await textAt(store, "k")).toBe("first");
    await store.remove("k");
    expect(await store.put("k", bytes("third"), { ifAbsent: true })).toEqual(expect.any(String));
  });

  it("writes on a match only over that content, and never over nothing", async (store) => {
    const first = await store.put("k", bytes("1"));
    const second = await store.put("k", bytes("2"), { ifMatch: first });
    expect(await store.put("k", bytes("3"), { ifMatch: first })).toBeUndefined();
    expect([await textAt(store, "k"), (await store.get("k")).etag]).toEqual(["2", second]);
    await store.remove("k");
    expect(await store.put("k", bytes("4"), { ifMatch: second })).toBeUndefined();
    expect(await store.get("k")).toBeUndefined();
  });

  it("lets one of many conditional writers win", async (_store, connect) => {
    const stores = await Promise.all(Array.from({ length: 6 }, connect));
    const etags = await Promise.all(stores.map((each, i) => each.put("won", bytes(`${i}`), { ifAbsent: true })));
    expect(etags.filter(Boolean)).toHaveLength(1);
    expect(await textAt(stores[0], "won")).toBe(`${etags.findIndex(Boolean)}`);
    await Promise.all(stores.flatMap((each) => [increment(each, "count"), increment(each, "count")]));
    expect(await textAt(stores[0], "count")).toBe("12");
  });

  it("lists by any prefix, at any depth and in order", async (store) => {
    const keys = [".pulumi/x", "a-b", "a.json", "a/b", "a/c/d", "a0", "b/a"];
    for (const key of keys.toReversed()) await store.put(key, bytes(key));
    for (const prefix of ["", ".", "a", "a/", "a/c", "a.json", "c/", "b/a/"])
      expect(await keysIn(store, prefix)).toEqual(keys.filter((key) => key.startsWith(prefix)));
  });

  it("keeps keys with odd characters apart", async (store) => {
    const keys = ["a b", "a#b", "a%20b", "a%2Fb", "a&b=<c>", "a+b", "a..b", "é/名"];
    for (const key of keys) await store.put(key, bytes(key));
    expect(await keysIn(store)).toEqual(keys);
    for (const key of keys) expect(await textAt(store, key)).toBe(key);
  });

  it("dates a write between the store's times before and after it", async (store) => {
    const before = (await store.list("")).now;
    await store.put("k", bytes("1"));
    const { blobs, now } = await store.list("");
    expect(blobs[0].modified).toBeGreaterThanOrEqual(before - 1000);
    expect(blobs[0].modified).toBeLessThanOrEqual(now + 1000);
  });
}

/** For the stores that have an outside to escape to. */
export function refusesEscapes(open) {
  test.each(["", "/a", "a/", "a//b", "..", "../a", "a/../../b", "./a", "..\\a", "a\0b", "a\nb", "\ud800"])(
    "refuses the key %j",
    async (key) => {
      const store = await (await open())();
      const calls = [store.get(key), store.put(key, bytes("x")), store.remove(key), store.list(`${key}/`)];
      for (const { reason } of await Promise.allSettled(calls)) expect(reason?.code).toBe("invalid-argument");
      expect(await keysIn(store)).toEqual([]);
    },
  );
}
