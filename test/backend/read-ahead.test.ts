import { expect, onTestFinished, test, vi } from "vitest";
import { readingAhead } from "../../src/backend/bucket/read-ahead.ts";
import { bytes } from "./blobs-helpers.ts";
import { memoryBlobs } from "./memory-blobs.ts";

/** The key `a/one` and the listing of `a/` have been read ahead, and then a teammate has written that key. */
async function outdated() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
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
