import { expect, test, vi } from "vitest";
import { readingAhead } from "../../src/backend/bucket/read-ahead.ts";
import { program } from "../stack/support.ts";
import { bytes } from "./blobs-helpers.ts";
import { memoryBlobs } from "./memory-blobs.ts";
import { CHECKPOINT, stopTheClock, team } from "./team.ts";

/** The key `a/one` and the listing of `a/` have been read ahead, and then a teammate has written that key. */
async function outdated() {
  stopTheClock();
  const store = memoryBlobs();
  const reader = readingAhead(store.connect());
  const drop = reader.readAhead(["a/one"], ["a/"]);
  await store.connect().put("a/one", bytes("theirs"));
  const seen = async (from = reader.recent) => [!!(await from.get("a/one")), (await from.list("a/")).blobs.length];
  return { ...reader, drop, seen };
}

test("early answers serve only those who ask for them", async () => {
  const { blobs, seen } = await outdated();
  await blobs.put("b/other", bytes("ours"));
  expect(await seen()).toEqual([false, 0]);
  expect(await seen(blobs)).toEqual([true, 1]);
});

test.each([
  ["a second has passed", () => vi.advanceTimersByTime(1000), [true, 1]],
  ["the clock is set back", () => vi.setSystemTime(0), [true, 1]],
  ["they are dropped", ({ drop }) => drop(), [true, 1]],
  ["a key in the listing is written", ({ blobs }) => blobs.put("a/two", bytes("ours")), [false, 2]],
  ["a key in the listing is removed", ({ blobs }) => blobs.remove("a/two"), [false, 1]],
  ["a write loses", ({ blobs }) => blobs.put("a/one", bytes("ours"), { ifAbsent: true }), [true, 1]],
])("the store is asked again once %s", async (_, act, expected) => {
  const reader = await outdated();
  await act(reader);
  expect(await reader.seen()).toEqual(expected);
});

test("an early read that failed is made again", async () => {
  const around = vi.fn((_call, act) => act()).mockRejectedValueOnce(new Error("down"));
  const { recent, readAhead } = readingAhead(memoryBlobs().connect(around));
  readAhead([], ["a/"]);
  await expect(recent.list("a/")).rejects.toThrow("down");
  expect((await recent.list("a/")).blobs).toEqual([]);
});

test("a teammate's config is seen as soon as a run has let go of the lock", async () => {
  stopTheClock();
  const all = team();
  const [ann, bob] = [await all.member("ann"), await all.member("bob")];
  await expect(ann.up({ program: program({ a: {} }), approve: () => false })).rejects.toMatchObject({
    code: "declined",
  });
  await bob.setConfig("size", "large");
  expect(await ann.getConfig()).toEqual({ "shop:size": "large" });
});

test("a rename takes along the config that a teammate set while it copied history", async () => {
  stopTheClock();
  const all = team();
  const [bob, to] = [await all.member("bob"), { project: "shop", stack: "prod" }];
  await bob.up({ program: program({ a: {} }) });
  async function around({ method, key }, act) {
    if (method === "put" && key.includes("/prod-") && all.keys(CHECKPOINT).length > 0)
      await bob.setConfig("size", "large");
    return act();
  }
  await all.engine("ann", { around }).renameStack({ project: "shop", stack: "dev" }, to);
  expect(await (await all.member("bob", {}, to)).getConfig()).toEqual({ "shop:size": "large" });
});
