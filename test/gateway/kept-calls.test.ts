// What a gateway asks of the bucket for its calls, and what recovery can then conclude.
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { layoutOf } from "../../src/backend/bucket/layout.ts";
import { recordBytes } from "../../src/backend/bucket/records.ts";
import { keepCalls } from "../../src/node/gateway/bucket/kept-calls.ts";
import { memoryBlobs } from "../backend/memory-blobs.ts";
import { LOCKS } from "../backend/team.ts";
import { DEV } from "./team.ts";

const [RECORD, LOCK] = [`${layoutOf(DEV).calls}a_b`, `${LOCKS}a.json`];

async function keeping(around = (act) => act()) {
  vi.useFakeTimers({ toFake: ["performance", "setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const [store, requests, made] = [memoryBlobs(), [], []];
  let begun = false;
  const blobs = store.connect(({ method }, act) => (begun ? requests.push(method) && around(act, method) : act()));
  for (const key of [RECORD, LOCK]) await blobs.put(key, recordBytes({}));
  const kept = await keepCalls({ blobs }, { ...DEV, name: "a_b" });
  begun = true;
  let operations = 0;
  const call = (id) => kept.run(id, async () => void made.push(id));
  async function round() {
    const ids = [1, 2, 3].map(() => `a_b_${++operations}`);
    await Promise.all(ids.map(call));
    for (const id of ids) kept.forget(id);
  }
  const record = () => JSON.parse(new TextDecoder().decode(store.files.get(RECORD).bytes));
  return { store, requests, made, call, round, record, kept };
}

test("the first round waits for one write and one look at the lock, and the next for no request", async () => {
  let answers = true;
  const { round, requests, made } = await keeping((act) => (answers ? act() : new Promise(() => {})));
  await round();
  expect(requests).toEqual(["put", "get"]);
  answers = false;
  await round();
  expect(requests).toHaveLength(2);
  vi.advanceTimersByTime(300);
  await round();
  expect(made).toHaveLength(9);
  expect(requests).toEqual(["put", "get", "get"]);
});

test("a round after a slow one waits only for a look at the lock", async () => {
  const { round, requests } = await keeping();
  await round();
  await vi.advanceTimersByTimeAsync(2000);
  await round();
  expect(requests).toEqual(["put", "get", "get"]);
});

test("the record stays open while calls come, and is closed after a pause and at the end", async () => {
  const { round, record, requests, kept } = await keeping();
  for (let i = 0; i < 20; i++) {
    await round();
    await vi.advanceTimersByTimeAsync(100);
    expect(record().open).toBe(true);
  }
  expect(requests.filter((method) => method === "put")).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(5000);
  expect(record().open).toBeUndefined();
  expect(vi.getTimerCount()).toBe(0);
  await round();
  expect(record().open).toBe(true);
  await kept.close();
  expect(record().open).toBeUndefined();
});

test.each([0, 100, 300, 500])(
  "calls stop within half a second of the loss of the lock, with a round after %i ms",
  async (ms) => {
    const { store, round } = await keeping();
    await round();
    store.files.delete(LOCK);
    await vi.advanceTimersByTimeAsync(ms);
    await round().catch(() => {});
    await vi.advanceTimersByTimeAsync(500 - ms);
    await expect(round()).rejects.toMatchObject({ code: "conflict" });
  },
);

test("an outcome that no journal takes is written, and after a failed write is tried again without haste", async () => {
  let works = true;
  const { call, record, requests } = await keeping((act) => (works ? act() : Promise.reject(new Error("No answer"))));
  await call("a_b_1");
  works = false;
  await vi.advanceTimersByTimeAsync(5000);
  expect(requests.filter((method) => method === "put")).toHaveLength(2);
  works = true;
  await vi.advanceTimersByTimeAsync(5000);
  expect(record()).toMatchObject({ calls: { a_b_1: { plain: { status: "succeeded" } } } });
  expect(record().open).toBeUndefined();
});

test("a record that cannot be written is not tried for ever", async () => {
  const { call, kept } = await keeping(() => Promise.reject(new Error("Access denied")));
  await expect(call("a_b_1")).rejects.toThrow("Access denied");
  kept.forget("a_b_1");
  await kept.close();
  await vi.advanceTimersByTimeAsync(600_000);
  expect(vi.getTimerCount()).toBe(0);
});

test("calls that are refused do not keep the record open, or open it again", async () => {
  let reads = true;
  const { store, round, record, requests } = await keeping((act, method) =>
    reads || method === "put" ? act() : Promise.reject(new Error("No answer")),
  );
  await round();
  reads = false;
  for (let i = 0; i < 2; i++) {
    await vi.advanceTimersByTimeAsync(2000);
    await expect(round()).rejects.toThrow("No answer");
  }
  await vi.advanceTimersByTimeAsync(1500);
  expect(record().open).toBeUndefined();

  reads = true;
  store.files.delete(LOCK);
  await expect(round()).rejects.toMatchObject({ code: "conflict" });
  await vi.advanceTimersByTimeAsync(1000);
  requests.length = 0;
  await expect(round()).rejects.toMatchObject({ code: "conflict" });
  expect(requests).toEqual([]);
});

test("a call does not trust a look that began long before it came", async () => {
  let delay = 0;
  const { store, call, made } = await keeping(async (act) => {
    const answer = await act();
    return delay ? new Promise((resolve) => setTimeout(resolve, delay, answer)) : answer;
  });
  await call("a_b_1");
  await vi.advanceTimersByTimeAsync(300);
  delay = 3000;
  await call("a_b_2");
  await vi.advanceTimersByTimeAsync(2500);
  store.files.delete(LOCK);
  call("a_b_3").catch(() => {});
  await vi.advanceTimersByTimeAsync(10_000);
  expect(made).toEqual(["a_b_1", "a_b_2"]);
});

test("a long call gets its signs of life after the bucket has long refused writes", async () => {
  let writes = true;
  const { round, record, kept } = await keeping((act, method) =>
    writes || method === "get" ? act() : Promise.reject(new Error("No answer")),
  );
  await round();
  writes = false;
  for (let i = 0; i < 200; i++) await vi.advanceTimersByTimeAsync(1000).then(round);
  writes = true;
  kept.run("a_b_long", () => new Promise(() => {}));
  await vi.advanceTimersByTimeAsync(10_000);
  expect(record().calls).toEqual({ a_b_long: { running: true } });
});

test("a late outcome does not bring back a record that was removed", async () => {
  const { store, kept } = await keeping();
  await kept.run("a_b_1", async () => ({ id: "made" }));
  store.files.clear();
  await kept.close();
  expect(store.files.size).toBe(0);
});

test("once a write has found the record removed, no call is made, however lately the lock was seen", async () => {
  const { store, call, made } = await keeping();
  await call("a_b_1");
  store.files.delete(RECORD);
  await vi.advanceTimersByTimeAsync(220);
  await expect(call("a_b_2")).rejects.toMatchObject({ code: "conflict" });
  expect(made).toEqual(["a_b_1"]);
});

test("a call that a closed record lacks once the lock is gone is never made, however slow or broken the bucket", async () => {
  const wait = fc.oneof(fc.nat(40), fc.nat(700), fc.integer({ min: 4000, max: 6000 }));
  const request = fc.record({
    there: wait,
    back: wait,
    fate: fc.constantFrom(...Array(6).fill("ok"), "lost", "unheard"),
  });
  const draws = [fc.infiniteStream(request), fc.array(wait, { minLength: 5, maxLength: 20 }), fc.nat(20_000)];
  let concluded = 0;
  const law = fc.asyncProperty(...draws, async (fates, gaps, lockGoes) => {
    const { store, made, call, record } = await keeping(async (act) => {
      const { there, back, fate } = fates.next().value;
      await new Promise((resolve) => setTimeout(resolve, there));
      const answer = fate === "lost" ? undefined : await act();
      await new Promise((resolve) => setTimeout(resolve, back));
      if (fate === "ok") return answer;
      throw new Error("No answer");
    });
    const ids = gaps.map((_, i) => `a_b_${i}`);
    const callFrom = (i) =>
      setTimeout(() => {
        call(ids[i]).catch(() => {});
        if (ids[i + 1]) callFrom(i + 1);
      }, gaps[i]);
    callFrom(0);
    setTimeout(() => store.files.delete(LOCK), lockGoes);
    const never = new Set();
    for (let steps = 0; steps < 400 && vi.getTimerCount() > 0; steps++) {
      await vi.advanceTimersToNextTimerAsync();
      const { open, calls = {} } = record();
      if (!open && !store.files.has(LOCK)) for (const id of ids) if (!calls[id]) never.add(id);
    }
    vi.clearAllTimers();
    concluded += never.size;
    expect(made.filter((id) => never.has(id))).toEqual([]);
  });
  await fc.assert(law, { seed: 1, numRuns: 300 });
  expect(concluded).toBeGreaterThan(100);
});
