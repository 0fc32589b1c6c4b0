import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createChangeLog } from "../../src/events/changes.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { dev, failure, namesIn, profile, program, realStack, things, urnOf } from "./support.ts";

const chain = program({ a: {}, b: { after: "a" } });
const plain = (data) => JSON.parse(JSON.stringify(data));

test("history holds each update with its result, changes, program and events", async () => {
  const browser = profile();
  const stack = await browser.tab().selectStack(dev);
  const source = {
    yaml: "resources:\n  files: { type: demo:Bucket }\n",
    files: { "logo.png": new Uint8Array([0, 255]) },
  };
  const events = [];
  await stack.up({ program: source, message: "First", onEvent: (event) => events.push(event) });
  const { revision } = await stack.info();
  await failure(stack.up({ program: "resources: [" }));
  expect((await stack.info()).revision).toBe(revision);

  const other = await browser.tab().selectStack(dev);
  const [second, first] = await other.history();
  expect(second).toMatchObject({ version: 2, status: "failed" });
  expect(first).toMatchObject({
    version: 1,
    kind: "update",
    status: "succeeded",
    message: "First",
    counts: { create: 2 },
  });
  expect(first.ended >= first.started).toBe(true);
  expect(await other.getUpdate(1)).toMatchObject({ ...first, program: source, events: plain(events) });
  for (const version of [0, 3, 1.5]) {
    expect((await failure(other.getUpdate(version))).code).toBe("not-found");
    expect((await failure(other.restore(version))).message).toContain("It keeps 1 to 2");
  }
});

test("history keeps the steps that changed or failed, and the counts of the rest", async () => {
  const { stack, cloud } = await realStack();
  await stack.up({ program: program({ a: {}, b: {}, c: {} }) });
  const [a, b] = cloud.objects.values();
  cloud.objects.delete(a.id);
  Object.assign(b, { inputs: { size: 9 }, outputs: { ...b.outputs, size: 9 } });
  const { changes } = await stack.refresh();
  const { events, counts } = await stack.getUpdate(2);
  const log = createChangeLog();
  for (const event of events) log.add(event);
  const changed = (list) => plain(list.filter(({ custom, op }) => custom && op !== "same"));
  expect(log.changes().filter(({ custom }) => custom)).toHaveLength(2);
  expect(changed(log.changes())).toEqual(changed(changes));
  expect(counts).toEqual({ same: 2, update: 1, delete: 1 });
});

test("two updates are compared, and an earlier one is restored without a provider call", async () => {
  const { stack, cloud } = await realStack();
  await stack.up({ program: program({ same: {}, resized: { size: 1 }, moved: { zone: "a" }, dropped: {} }) });
  await stack.up({ program: program({ same: {}, resized: { size: 2 }, moved: { zone: "b" }, added: {} }) });
  const changes = await stack.diff(1, 2);
  expect(Object.fromEntries(changes.map(({ name, op }) => [name, op]))).toEqual({
    "shop-dev": "same",
    same: "same",
    resized: "update",
    moved: "replace",
    added: "create",
    dropped: "delete",
  });
  expect(changes.find(({ name }) => name === "resized").diff).toMatchObject([{ path: "size", before: 1, after: 2 }]);

  const calls = cloud.calls.length;
  await stack.restore(1);
  expect(await stack.snapshot()).toEqual(await stack.snapshot({ version: 1 }));
  expect([cloud.calls.length, (await stack.history())[0].kind]).toEqual([calls, "restore"]);
});

test("a restore keeps an interrupted create, and an import that drops it says so", async () => {
  const lost = new StackstepError("outcome-unknown", "No answer");
  const around = ({ method, name }, act) => (method === "create" && name === "b" ? Promise.reject(lost) : act());
  const { stack } = await realStack({ provider: { around } });
  await stack.up({ program: program({ a: {} }) });
  const file = await stack.export();
  await failure(stack.up({ program: chain }));
  await stack.restore(1);
  expect((await stack.snapshot()).pending).toMatchObject([{ type: "creating", resource: { urn: urnOf("b") } }]);
  expect((await stack.import(file)).warnings).toEqual([expect.stringContaining(urnOf("b"))]);
});

test("whatever was done and pruned, each kept update opens as the state that it left", async () => {
  const step = fc.oneof(
    {
      weight: 4,
      arbitrary: fc.dictionary(fc.constantFrom("a", "b", "c"), fc.record({ size: fc.nat(2), zone: fc.nat(1) })),
    },
    fc.constantFrom("refresh", "destroy", "restore", "import", "taint"),
  );
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 25, maxLength: 45 }),
    fc.integer({ min: 1, max: 30 }),
    async (steps, historyLimit) => {
      const { stack, reopen } = await realStack({ tab: { historyLimit } });
      const states = [];
      for (const next of [{}, ...steps]) {
        const [first] = things(await stack.snapshot());
        if (next === "restore") await stack.restore((await stack.history()).at(-1).version);
        else if (next === "import") await stack.import(await stack.export());
        else if (next === "taint") await (first ? stack.edit({ kind: "taint", urn: first.urn }) : stack.refresh());
        else await (typeof next === "string" ? stack[next]() : stack.up({ program: program(next) }));
        states.push(plain(await stack.snapshot()));
      }
      const other = await reopen();
      const kept = await other.history();
      expect(kept).toHaveLength(Math.min(historyLimit, states.length));
      for (const { version } of kept) expect(await other.snapshot({ version })).toEqual(states[version - 1]);
      expect((await failure(other.snapshot({ version: kept.at(-1).version - 1 }))).code).toBe("not-found");
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 5 });
});

describe("state edits", () => {
  test("are recorded in history, survive a reload, and steer the next run", async () => {
    const { stack, reopen } = await realStack();
    await stack.up({ program: chain });
    await stack.edit({ kind: "protect", urn: urnOf("b") });
    expect((await failure((await reopen()).preview({ destroy: true }))).code).toBe("protected");
    expect((await stack.diff(1, 2)).at(-1).diff).toMatchObject([{ path: "(protect)", after: true }]);
    await stack.edit({ kind: "unprotect", urn: urnOf("b") });
    await stack.edit({ kind: "rename", urn: urnOf("a"), name: "z" });
    await stack.edit({ kind: "taint", urn: urnOf("b") });
    const renamed = program({ z: {}, b: { after: "z" } });
    expect((await (await reopen()).preview({ program: renamed })).counts).toEqual({ same: 2, replace: 1 });
    await stack.edit({ kind: "delete", urn: urnOf("b") });
    expect(await namesIn(await reopen())).toEqual(["z"]);
    expect((await stack.history())[0]).toMatchObject({ version: 6, kind: "edit", message: `Forgot ${urnOf("b")}` });
  });

  test("that would break the state are refused, and leave it as it was", async () => {
    const { stack } = await realStack();
    await stack.up({ program: chain });
    const before = await stack.info();
    expect((await failure(stack.edit({ kind: "delete", urn: urnOf("a") }))).code).toBe("integrity");
    expect((await failure(stack.edit({ kind: "protect", urn: urnOf("z") }))).code).toBe("not-found");
    expect((await failure(stack.edit({ kind: "melt", urn: urnOf("a") }))).code).toBe("invalid-argument");
    expect(await stack.info()).toEqual(before);
  });

  test("an existing object is imported by its ID", async () => {
    const stack = await profile().tab().selectStack(dev);
    await stack.cloud.put({ id: "net-1", type: "demo:index:Network", inputs: { cidr: "10.0.0.0/16" } });
    await stack.importResources([{ type: "demo:index:Network", name: "net", id: "net-1" }]);
    expect((await stack.snapshot()).resources.at(-1)).toMatchObject({ id: "net-1", inputs: { cidr: "10.0.0.0/16" } });
    expect((await stack.history())[0]).toMatchObject({ kind: "import-resources", counts: { import: 1 } });
  });
});
