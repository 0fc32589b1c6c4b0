// Options of resources and runs that no recorded case has.
import { describe, expect, test } from "vitest";
import { StackstepError } from "../../src/model/errors.ts";
import { asUpperBound } from "../../src/plan/saved-plan.ts";
import { fullUrn, provider, ref, Stack, thing, turns } from "./support.ts";

test("replaceWith replaces a resource along with another", async () => {
  const program = (key) => [
    { name: "a", inputs: { key } },
    { name: "b", replaceWith: ["a"] },
  ];
  const stack = await Stack.with(program(1));
  expect((await stack.up(program(2))).calls).toEqual(["create a-2", "create b-2", "delete b-1", "delete a-1"]);
});

test("a replacementTrigger replaces when it changes, and not when it is added or removed", async () => {
  const stack = await Stack.with([{ name: "a" }]);
  const ops = [];
  for (const replacementTrigger of [0, 0, 1, undefined])
    ops.push((await stack.up([{ name: "a", replacementTrigger }])).change("a").op);
  expect(ops).toEqual(["same", "same", "replace", "same"]);
});

test("hideDiffs hides the values of a change, and still makes it", async () => {
  const stack = await Stack.with([{ name: "a", inputs: { tags: { x: 1 } } }]);
  const { change, calls } = await stack.up([{ name: "a", inputs: { tags: { x: 2 } }, hideDiffs: ["tags"] }]);
  expect(calls).toEqual(["update a-1"]);
  expect(change("a").diff).toEqual([{ path: "tags", kind: "update", replaces: false }]);
});

test("a tainted resource is replaced once", async () => {
  const stack = await Stack.with([{ name: "a" }]);
  stack.snapshot = {
    pending: [],
    resources: stack.snapshot.resources.map((r) => (r.id === "a-1" ? { ...r, taint: true } : r)),
  };
  expect((await stack.up([{ name: "a" }])).change("a")).toMatchObject({ op: "replace", reason: { kind: "tainted" } });
  expect((await stack.up([{ name: "a" }])).calls).toEqual([]);
});

test("quoted and wildcard paths are ignored, and replace", async () => {
  const inputs = (n) => ({ tags: { "a.b": n }, rules: [{ port: n }] });
  const stack = await Stack.with([{ name: "a", inputs: inputs(1) }]);
  const ignored = await stack.preview([
    { name: "a", inputs: inputs(2), ignoreChanges: ['tags["a.b"]', "rules[*].port"] },
  ]);
  expect(ignored.change("a")).toMatchObject({ op: "same", ignored: ['tags["a.b"]', "rules[*].port"] });
  for (const path of ['tags["a.b"]', "rules[*].port"]) {
    expect((await stack.preview([{ name: "a", inputs: inputs(2), replaceOnChanges: [path] }])).change("a").op).toBe(
      "replace",
    );
  }
});

describe("exclusions", () => {
  const program = (value) => [
    { name: "a", inputs: { value } },
    { name: "b", inputs: { value }, dependsOn: ["a"] },
    { name: "c", inputs: { value } },
  ];
  test.each([
    [false, ["update b-1", "update c-1"]],
    [true, ["update c-1"]],
  ])("leave resources out of an update (dependents: %s)", async (excludeDependents, calls) => {
    const stack = await Stack.with(program(1));
    expect((await stack.up(program(2), { options: { exclude: [thing("a")], excludeDependents } })).calls).toEqual(
      calls,
    );
  });

  test("keep what an excluded resource needs in a destroy", async () => {
    const stack = await Stack.with(program(1));
    expect((await stack.run({ op: "destroy", options: { exclude: [thing("b")] } })).calls).toEqual(["delete c-1"]);
  });
});

test("a cascade names every protected dependent, and deletes nothing", async () => {
  const program = (key) => [
    { name: "a", inputs: { key, exclusive: true } },
    ...["b", "c"].map((name) => ({ name, inputs: { key: ref("a.arn") }, protect: true })),
  ];
  const stack = await Stack.with(program(1));
  const { errors, calls } = await stack.up(program(2));
  expect([errors.map(({ urn }) => urn), calls]).toEqual([[fullUrn(thing("b")), fullUrn(thing("c"))], []]);
});

test("under continue-on-error, a failed delete in a cascade leaves both resources as they were", async () => {
  const program = (key) => [
    { name: "a", inputs: { key, exclusive: true } },
    { name: "b", inputs: { key: key === 1 ? ref("a.arn") : 5 } },
    { name: "c", inputs: { value: key } },
  ];
  const stack = await Stack.with(program(1));
  const { calls } = await stack.up(program(2), { fail: { b: "delete" }, options: { continueOnError: true } });
  expect(calls).toEqual(["delete b-1 failed", "update c-1"]);
});

test("an unavailable diff is an update with a warning", async () => {
  const stack = await Stack.with([{ name: "a" }]);
  const unavailable = stack.tampered(() => ({
    diff: () => Promise.reject(new StackstepError("diff-unavailable", "not yet")),
  }));
  const { change, diagnostics } = await stack.preview([{ name: "a" }], {}, unavailable);
  expect([change("a").op, diagnostics]).toMatchObject(["update", [{ severity: "warning", message: "not yet" }]]);
});

test("default providers can be disabled", async () => {
  const config = { "pulumi:disable-default-providers": '["test"]' };
  const { errors, calls } = await new Stack().up([provider("p", {}), { name: "a", provider: "p" }, { name: "b" }], {
    config,
  });
  expect([errors[0].message, calls]).toEqual([expect.stringMatching(/::b: .*disabled/), ["create a-1"]]);
});

test("a custom resource of an old state is given the default provider", async () => {
  const stack = await Stack.with([{ name: "a" }]);
  const resources = stack.snapshot.resources
    .filter(({ type }) => !type.includes("providers"))
    .map((r) => ({ ...r, provider: undefined }));
  stack.snapshot = { resources, pending: [] };
  expect((await stack.up([{ name: "a" }])).calls).toEqual([]);
  expect(stack.get("a").provider).toContain("::default::");
});

describe("running steps", () => {
  const many = Array.from({ length: 20 }, (_, i) => ({ name: `r${i}` }));

  test.each([1, 5])("no more than %i run at once, in creates and deletes", async (parallel) => {
    const stack = new Stack();
    let running = 0;
    const most = { create: 0, delete: 0 };
    const counted = (method, loaded) => async (request) => {
      most[method] = Math.max(most[method], ++running);
      await new Promise((resolve) => setTimeout(resolve, 2));
      running--;
      return loaded[method](request);
    };
    const overrides = stack.tampered((loaded) => ({
      create: counted("create", loaded),
      delete: counted("delete", loaded),
    }));
    await stack.up(many, { options: { parallel } }, { ...overrides, concurrently: true });
    await stack.run({ op: "destroy", options: { parallel } }, overrides);
    expect(most).toEqual({ create: parallel, delete: parallel });
  });

  test("after a cancellation, running calls are recorded and none starts", async () => {
    const stack = await Stack.with([{ name: "old" }]);
    const controller = new AbortController();
    let begun = 0;
    const overrides = stack.tampered(({ create }) => ({
      async create(request) {
        if (++begun === 3) controller.abort();
        while (!controller.signal.aborted) await new Promise((resolve) => setTimeout(resolve));
        await turns();
        return create(request);
      },
    }));
    const { status, calls } = await stack.up(
      many,
      { options: { parallel: 3 } },
      { ...overrides, signal: controller.signal, concurrently: true },
    );
    expect([status, calls.length, stack.snapshot.pending]).toEqual(["cancelled", 3, []]);
    expect(stack.snapshot.resources.filter(({ type }) => type === "test:index:Thing")).toHaveLength(4);
  });

  test("no provider is asked to change anything before the intent, and all before it, is durable", async () => {
    const stack = new Stack();
    const durable = [];
    let queue = Promise.resolve();
    const append = (entry) => {
      queue = queue.then(() => turns(50)).then(() => void durable.push(entry));
      return queue;
    };
    const seen = [];
    const overrides = stack.tampered(({ create }) => ({
      create(request) {
        seen.push([
          durable.some((entry) => entry.operation?.id === request.operationId),
          durable.filter((entry) => entry.settles).length,
        ]);
        return create(request);
      },
    }));
    await stack
      .fork()
      .run(
        { op: "up", program: [{ name: "a" }, { name: "b", dependsOn: ["a"] }] },
        { ...overrides, journal: { append } },
      );
    expect(seen).toEqual([
      [true, 0],
      [true, 1],
    ]);
  });
});

describe("update plans", () => {
  const program = (key) => [
    { name: "a", inputs: { key } },
    { name: "b", inputs: { key: ref("a.revision") } },
  ];

  test("carry the random seed from the preview to the update", async () => {
    const stack = new Stack();
    const seeds = [];
    const spy = stack.tampered(({ check }) => ({
      check: (request) => seeds.push(request.randomSeed) && check(request),
    }));
    const { plan } = await stack.preview([{ name: "a" }], { options: { savePlan: true } }, spy);
    await stack.up([{ name: "a" }], { options: { usePlan: true } }, spy);
    expect(seeds).toEqual([plan.resourcePlans[fullUrn(thing("a"))].seed, seeds[0]]);
    expect(atob(seeds[0])).toHaveLength(32);
  });

  test("as an upper bound allow a needless replacement to be left out, and nothing more", async () => {
    const stack = await Stack.with(program(1));
    const { plan, change } = await stack.preview(program(2), { options: { savePlan: true } });
    expect(change("b").certainty).toBe("may");
    expect((await stack.fork().run({ op: "up", program: program(2), options: { plan } })).status).toBe("failed");
    const options = { plan: asUpperBound(plan) };
    expect((await stack.up(program(3), { options })).errors[0].code).toBe("plan-violation");
    expect((await stack.up(program(2), { options })).status).toBe("succeeded");
  });

  test.each([
    [{}, "invalid-file"],
    [{ resourcePlans: { x: { steps: ["explode"] } } }, "invalid-file"],
    [{ resourcePlans: {}, stackstep: { version: 2 } }, "newer-format"],
  ])("%j is refused", async (plan, code) => {
    await expect(new Stack().up([], { options: { plan } })).rejects.toMatchObject({ code });
  });
});

test("a policy sees the resource's options and provider", async () => {
  const seen = [];
  const policies = [{ name: "spy", analyze: (resource) => seen.push(resource) && [] }];
  await new Stack().up(
    [provider("p", { region: "x" }), { name: "a", provider: "p", protect: true, customTimeouts: { create: "1m30s" } }],
    {},
    { policies },
  );
  expect(seen.at(-1)).toMatchObject({
    options: { protect: true, customTimeouts: { create: 90 } },
    provider: { name: "p", properties: { region: "x" } },
  });
});

describe("the operation, and not the program, says what a run is", () => {
  test("an update with no program is refused, and deletes nothing", async () => {
    const stack = await Stack.with([{ name: "a" }]);
    await expect(stack.up([], {}, { program: undefined })).rejects.toMatchObject({ code: "invalid-argument" });
    expect(stack.cloud.objects.size).toBe(1);
  });

  test.each(["refresh", "destroy"])("a %s does not run a program that it is given", async (op) => {
    const stack = await Stack.with([{ name: "a" }]);
    const program = () => Promise.reject(new Error("It ran"));
    const { status, change } = await stack.run({ op }, { program });
    expect([status, change("a").reason.kind]).toEqual(["succeeded", op]);
  });
});
