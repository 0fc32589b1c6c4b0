import { afterEach, describe, expect, test, vi } from "vitest";
import { BLINDED, secret } from "../../src/model/values.ts";
import { memorySimulationStore } from "../../src/providers/simulation/store.ts";
import { simulate, watchedStore } from "./support.ts";

const SERVER = "demo:index:Server";

describe("behind the engine's back", () => {
  test.each([SERVER, "aws:ec2:Instance"])(
    "a change to a %s shows after a refresh, and an update undoes it",
    async (type) => {
      const sim = await simulate();
      const made = await sim.make(type, { size: "small" });
      await sim.cloud.change(made.id, { size: "large", ip: "192.0.2.1" });
      expect(await sim.diff(made)).toEqual({ changes: "none" });
      const refreshed = await sim.refresh(made);
      expect([refreshed.oldOutputs.size, refreshed.oldInputs.size]).toEqual(["large", "small"]);
      expect((await sim.diff(refreshed)).detailedDiff).toEqual({ size: { kind: "update", inputDiff: false } });
      const updated = await sim.update(refreshed);
      expect(updated.oldOutputs).toMatchObject({ size: "small", ip: "192.0.2.1" });
      expect(await sim.diff(await sim.refresh(updated))).toEqual({ changes: "none" });
    },
  );

  test("an added property is taken away again, and an ignored one is left", async () => {
    const sim = await simulate();
    const made = await sim.make(SERVER, { tags: { team: "a" } });
    await sim.cloud.change(made.id, { env: { DEBUG: "1" }, tags: { team: "a", cost: "x" } });
    const refreshed = await sim.refresh(made);
    expect((await sim.diff(refreshed, {}, ["tags.cost"])).diffs).toEqual(["env"]);
    const updated = await sim.update(refreshed, {}, ["tags.cost"]);
    expect([updated.oldOutputs.env, updated.oldOutputs.tags]).toEqual([undefined, { team: "a", cost: "x" }]);
    expect((await sim.diff(updated)).diffs).toEqual(["tags"]);
  });

  test("a removed object is gone, in a later process too", async () => {
    const store = memorySimulationStore();
    const sim = await simulate(store);
    const [kept, removed] = [await sim.make(SERVER, {}, "kept"), await sim.make(SERVER, {}, "removed")];
    await sim.cloud.remove(removed.id);
    const later = await simulate(store);
    expect([await later.refresh(kept), await later.refresh(removed)]).toEqual([kept, undefined]);
    await expect(later.cloud.change(removed.id, {})).rejects.toMatchObject({ code: "not-found" });
  });

  test("secrets are blinded in a list, and survive being changed or put back", async () => {
    const sim = await simulate();
    const { id } = await sim.make("demo:Database", { password: "first" });
    await sim.cloud.change(id, { password: "second" });
    const [listed] = await sim.cloud.list();
    expect([listed.inputs.password, listed.outputs.password]).toEqual([BLINDED, BLINDED]);
    await sim.cloud.put(listed);
    expect((await sim.cloud.list({ showSecrets: true }))[0].outputs.password).toEqual(secret("second"));
  });

  test.each([
    [(cloud) => cloud.put({ id: "", type: SERVER, inputs: {} }), /needs an id/],
    [(cloud) => cloud.put({ id: "a", type: "Server", inputs: {} }), /type token/],
    [(cloud) => cloud.put({ id: "a", type: SERVER, inputs: [] }), /must be an object/],
    [(cloud) => cloud.configure({ faults: [{ fail: "explode" }] }), /faults\[0\]\.fail must be one of/],
    [(cloud) => cloud.configure({ faults: [{ delay: 5 }] }), /has delay/],
    [(cloud) => cloud.configure({ replaceOn: { [SERVER]: "size" } }), /list of property paths/],
  ])("bad input is refused (%#)", async (act, message) => {
    const store = watchedStore();
    await expect(act((await simulate(store)).cloud)).rejects.toThrow(message);
    expect(store.writes).toBe(0);
  });
});

describe("faults", () => {
  afterEach(() => vi.useRealTimers());

  test.each([
    ["error", "provider-failed", 0],
    ["unhealthy", "init-failed", 1],
    ["lost", "outcome-unknown", 1],
  ])("%s rejects with %s and leaves %i objects, for as many calls as asked", async (fail, code, objects) => {
    const sim = await simulate();
    await sim.cloud.configure({ faults: [{ resource: "web", fail, times: 1 }] });
    await sim.remove(await sim.make(SERVER, {}, "other"));
    await expect(sim.make(SERVER, {}, "web")).rejects.toMatchObject({ code });
    expect(await sim.cloud.list()).toHaveLength(objects);
    await sim.make(SERVER, {}, "web");
    expect(await sim.cloud.settings()).toEqual({ faults: [] });
  });

  test("a delay holds a call back until it is over, or the run is cancelled", async () => {
    vi.useFakeTimers();
    const sim = await simulate();
    await sim.cloud.configure({ faults: [{ method: "create", resource: "demo:Server", delayMs: 5000 }] });
    const first = sim.make(SERVER, {}, "first");
    await vi.advanceTimersByTimeAsync(4999);
    const second = sim.make(SERVER, {}, "second");
    expect(await sim.cloud.list()).toEqual([]);
    await vi.advanceTimersByTimeAsync(1);
    await first;
    await (await sim.providerOf(SERVER)).cancel();
    await second;
    expect(await sim.cloud.list()).toHaveLength(2);
  });
});

describe("the store", () => {
  test("a preview writes nothing, and uses up no fault", async () => {
    const store = watchedStore();
    const sim = await simulate(store);
    const made = await sim.make(SERVER);
    await sim.cloud.configure({ faults: [{ method: "diff", fail: "error", times: 1 }, { fail: "error" }] });
    store.writes = 0;
    const preview = await simulate(store, true);
    await expect(preview.diff(made)).rejects.toThrow("simulated fault");
    await preview.diff(made);
    await preview.make(SERVER, {}, "b");
    await preview.update(made, { size: "large" });
    await preview.get("aws:ec2:Vpc", "vpc-1");
    expect(store.writes).toBe(0);
  });

  test("calls made together share a write", async () => {
    const store = watchedStore();
    const sim = await simulate(store);
    await Promise.all(Array.from({ length: 200 }, (_, index) => sim.make(SERVER, {}, `s${index}`)));
    expect(store.writes).toBe(1);
    expect(await (await simulate(store)).cloud.list()).toHaveLength(200);
  });

  test("a call whose write fails has changed nothing", async () => {
    const store = watchedStore();
    const sim = await simulate(store);
    const made = await sim.make(SERVER, { name: "taken" });
    const before = await sim.cloud.list();
    store.failing = true;
    const results = await Promise.allSettled([sim.remove(made), sim.make(SERVER, { name: "free" }, "b")]);
    expect(results.map(({ reason }) => reason.code)).toEqual(["storage-failed", "storage-failed"]);
    expect(await sim.cloud.list()).toEqual(before);
    store.failing = false;
    await sim.make(SERVER, { name: "free" }, "b");
    await expect(sim.make(SERVER, { name: "taken" }, "c")).rejects.toThrow("is taken");
  });

  test("only the latest removals are remembered", async () => {
    const store = memorySimulationStore();
    const sim = await simulate(store);
    const object = (index) => ({ type: "a:b:C", urn: sim.urnOf("a:b:C"), id: `id-${index}` });
    await Promise.all(Array.from({ length: 20_500 }, (_, index) => sim.remove(object(index))));
    expect([...(await store.load())]).toHaveLength(20_001);
    expect(await sim.get("a:b:C", "id-500")).toBeUndefined();
  });

  test("records of format 1 open, and newer or damaged ones are refused", async () => {
    const holding = (records) => simulate({ load: async () => Object.entries(records), write: async () => {} });
    const object = { id: "s-1", type: SERVER, inputs: { size: "small" }, outputs: { size: "large" } };
    const sim = await holding({
      format: { version: 1 },
      "object//s-1": { ...object, drifted: ["size"] },
      "object/aws:ec2:vpc/v-1": { gone: 1 },
      settings: { replaceOn: { [SERVER]: ["size"] } },
    });
    expect(await sim.cloud.list()).toEqual([object]);
    expect(await sim.get("aws:ec2:Vpc", "v-1")).toBeUndefined();
    await expect(holding({ format: { version: 2 } })).rejects.toMatchObject({ code: "newer-format" });
    await expect(holding({ "object//s-1": { id: "s-1" } })).rejects.toMatchObject({ code: "invalid-file" });
  });
});
