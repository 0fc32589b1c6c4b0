import "fake-indexeddb/auto";
import { IDBFactory } from "fake-indexeddb";
import { openDB } from "idb";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createEngine } from "../../src/stack/engine.ts";
import { DATABASE_NAME, FORMAT_VERSION, indexedDbStore } from "../../src/store/indexeddb.ts";

const dev = { project: "shop", stack: "dev" };

beforeEach(() => void vi.stubGlobal("indexedDB", new IDBFactory()));
afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

test("every write asks for strict durability", async () => {
  const transaction = vi.spyOn(IDBDatabase.prototype, "transaction");
  const engine = await createEngine();
  await (await engine.selectStack(dev)).setConfig("size", 1);
  await engine.close();
  const writes = transaction.mock.calls.filter(([, mode]) => mode === "readwrite");
  expect(writes.length).toBeGreaterThan(1);
  for (const [, , options] of writes) expect(options).toEqual({ durability: "strict" });
});

test("a missing IndexedDB is an error, and memory is used only when asked for", async () => {
  vi.stubGlobal("indexedDB", undefined);
  await expect(createEngine()).rejects.toMatchObject({
    code: "storage-unavailable",
    message: expect.stringContaining('storage: "memory"'),
  });
  expect(await (await createEngine({ storage: "memory" })).listStacks()).toEqual([]);
});

test("an IndexedDB that the browser forbids is an error that gives the cause", async () => {
  vi.spyOn(indexedDB, "open").mockImplementation(() => {
    throw new DOMException("Access is denied", "SecurityError");
  });
  await expect(createEngine()).rejects.toMatchObject({
    code: "storage-unavailable",
    message: expect.stringContaining("Access is denied"),
  });
});

test("a database of a newer format is refused and left as it is", async () => {
  const upgrade = (database) => database.createObjectStore("future").put("kept", "key");
  (await openDB(DATABASE_NAME, FORMAT_VERSION + 1, { upgrade })).close();
  await expect(createEngine()).rejects.toMatchObject({ code: "newer-format" });
  expect(await (await openDB(DATABASE_NAME)).get("future", "key")).toBe("kept");
});

test("an open engine lets a newer release upgrade, and then says so", async () => {
  const engine = await createEngine();
  await openDB(DATABASE_NAME, FORMAT_VERSION + 1);
  await expect(engine.listStacks()).rejects.toMatchObject({ code: "newer-format" });
  await engine.close();
});

test("an upgrade that another tab blocks is an error", async () => {
  const stubborn = await openDB("old", 1);
  await expect(indexedDbStore("old", 2)).rejects.toMatchObject({ code: "storage-blocked" });
  stubborn.close();
});

test("a full quota says what to do", async () => {
  const store = await indexedDbStore();
  vi.spyOn(IDBObjectStore.prototype, "put").mockImplementation(() => {
    throw new DOMException("", "QuotaExceededError");
  });
  await expect(store.commit([{ key: "a", value: 1 }])).rejects.toMatchObject({
    code: "storage-failed",
    message: expect.stringContaining("quota is full"),
  });
});

test("namespaces are apart, and a wipe erases one, closes its other engines and keeps the database", async () => {
  const names = ["ann", "ann", 'ann"/', "an", undefined];
  const [wiping, sibling, ...others] = await Promise.all(names.map((namespace) => createEngine({ namespace })));
  for (const [i, engine] of [wiping, ...others].entries()) {
    await engine.createStack(dev);
    await engine.setDraft("program", `text ${i}`);
  }
  await wiping.addSchema({ file: '{"name":"tiny","resources":{}}' });
  expect(await sibling.getDraft("program")).toBe("text 0");

  await wiping.wipe();
  await expect(wiping.listStacks()).rejects.toMatchObject({ code: "closed" });
  await expect.poll(() => sibling.listStacks().catch((error) => error.code)).toBe("closed");
  const keys = await (await openDB(DATABASE_NAME)).getAllKeys("records");
  expect(keys.filter((key) => key.startsWith('"ann"/'))).toEqual([]);
  for (const [i, engine] of others.entries()) {
    expect(await engine.getDraft("program")).toBe(`text ${i + 1}`);
    expect(await engine.listStacks()).toHaveLength(1);
    await engine.close();
  }
});

test("the namespace's key cannot be extracted, and engines that race to make it share one", async () => {
  const engines = await Promise.all([createEngine(), createEngine()]);
  await Promise.all(engines.map((engine, i) => engine.selectStack({ project: "shop", stack: `s${i}` })));
  for (const [i, engine] of engines.entries()) {
    expect(await (await engine.selectStack({ project: "shop", stack: `s${1 - i}` })).getConfig()).toEqual({});
    await engine.close();
  }
  const key = await (await openDB(DATABASE_NAME)).get("records", '""/key');
  await expect(crypto.subtle.exportKey("raw", key)).rejects.toThrow(/not extractable/);
});

test("the browser's answer on persistence is reported", async () => {
  const engine = await createEngine();
  for (const persisted of [true, false]) {
    const storage = { persist: async () => persisted, estimate: async () => ({ usage: 1, quota: 9 }) };
    vi.stubGlobal("navigator", { storage });
    expect(await engine.requestPersistence()).toEqual({ persisted, usage: 1, quota: 9 });
  }
  await engine.close();
});
