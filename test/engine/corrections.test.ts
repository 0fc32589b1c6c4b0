// Behaviour that Pulumi corrected after the version that the cases were recorded on.
import { expect, test } from "vitest";
import { isSecret, secret } from "../../src/model/values.ts";
import { fullUrn, provider, ref, Stack, thing, turns } from "./support.ts";

const targeting = (...names) => ({ options: { targets: names.map(thing) } });

test("3.126: a failed update keeps its old provider and dependencies", async () => {
  const stack = await Stack.with([
    provider("p", { region: "x" }),
    { name: "a" },
    { name: "b", provider: "p", dependsOn: ["a"], inputs: { value: 1 } },
  ]);
  const program = [provider("q", { region: "x" }), { name: "b", provider: "q", inputs: { value: 2 } }];
  const { calls } = await stack.up(program, { fail: { b: "update" }, options: { continueOnError: true } });
  expect(calls).toEqual(["update b-1 @x failed"]);
  expect([stack.get("a"), stack.get("p")]).not.toContain(undefined);
});

test.each([true, false])(
  "3.131: a pending replacement stays pending and is not deleted twice (delete first: %s)",
  async (again) => {
    const stack = await Stack.with([{ name: "a", inputs: { key: 1 } }]);
    await stack.up([{ name: "a", inputs: { key: 2 }, deleteBeforeReplace: true }], { fail: { a: "create" } });
    const program = [{ name: "a", inputs: { key: 2 }, deleteBeforeReplace: again }];
    expect((await stack.up(program, { fail: { a: "create" } })).calls).toEqual(["create a-2 failed"]);
    expect(stack.get("a").pendingReplacement).toBe(true);
    expect((await stack.up(program)).calls).toEqual(["create a-2"]);
    expect(stack.all("a")).toHaveLength(1);
  },
);

test("3.139: an untargeted resource keeps the parent and dependencies that left the program", async () => {
  const stack = await Stack.with([
    { name: "p" },
    { name: "d" },
    { name: "t" },
    { name: "c", parent: "p", dependsOn: ["d"] },
  ]);
  const program = [{ name: "t" }, { name: "c", aliases: [{ urn: `test:index:Thing$${thing("c")}` }] }];
  const { status, calls } = await stack.up(program, targeting("t", "p", "d"));
  expect([status, calls]).toEqual(["succeeded", []]);
  expect(stack.get("c")).toMatchObject({ parent: fullUrn(thing("p")), dependencies: [fullUrn(thing("d"))] });
});

test.each([{ parent: "new" }, { deletedWith: "new" }, { inputs: { value: ref("new.arn") } }])(
  "3.138: a need for a skipped create is found through %o",
  async (link) => {
    const stack = await Stack.with([]);
    const { errors, calls } = await stack.up([{ name: "new" }, { name: "b", ...link }], {
      options: { targets: ["**::b"] },
    });
    expect([errors[0].code, calls]).toEqual(["not-targeted", []]);
  },
);

test("3.134: a provider that needs a skipped create is refused", async () => {
  const stack = await Stack.with([]);
  const { errors } = await stack.up(
    [{ name: "new" }, provider("p", {}, { dependsOn: ["new"] }), { name: "b", provider: "p" }],
    targeting("b"),
  );
  expect(errors[0].message).toMatch(/::p needs .*::new/);
});

test("3.138: an alias rewrites deletedWith", async () => {
  const stack = await Stack.with([{ name: "a" }, { name: "b", deletedWith: "a" }]);
  await stack.up([{ name: "z", aliases: [{ name: "a" }] }, { throw: true }]);
  expect(stack.get("b").deletedWith).toBe(fullUrn(thing("z")));
});

test("3.139: a provider can be renamed in a targeted update", async () => {
  const stack = await Stack.with([provider("p", {}), { name: "a", provider: "p" }, { name: "t" }]);
  const { status } = await stack.up(
    [provider("q", {}, { aliases: [{ name: "p" }] }), { name: "a", provider: "q" }, { name: "t" }],
    targeting("t"),
  );
  expect(status).toBe("succeeded");
  expect(stack.get("a").provider).toContain("::q::");
});

test("3.149: every protected resource is named", async () => {
  const stack = await Stack.with([{ name: "a", protect: true }, { name: "b", protect: true }, { name: "c" }]);
  const { errors, calls } = await stack.run({ op: "destroy" });
  expect(errors.map(({ urn }) => urn).sort()).toEqual([fullUrn(thing("a")), fullUrn(thing("b"))]);
  expect(calls).toEqual(["delete c-1"]);
});

test("3.149: a provider that shows no difference is configured as before", async () => {
  const stack = await Stack.with([provider("p", { region: "old" })]);
  const lenient = stack.tampered(() => ({ diffConfig: async () => ({ changes: "none" }) }));
  expect((await stack.up([provider("p", { region: "new" }), { name: "a", provider: "p" }], {}, lenient)).calls).toEqual(
    ["create a-1 @old"],
  );
});

test.each([
  ["x", "same"],
  ["y", "replace"],
])("3.151: moving to a provider in region %s is a %s", async (region, op) => {
  const stack = await Stack.with([provider("p", { region: "x" }), { name: "a", provider: "p" }]);
  expect((await stack.up([provider("q", { region }), { name: "a", provider: "q" }])).change("a").op).toBe(op);
  expect(stack.get("a").provider).toContain("::q::");
});

test("3.163: the cascade honours replaceOnChanges and ignoreChanges", async () => {
  const program = (key) => [
    { name: "a", inputs: { key }, deleteBeforeReplace: true },
    { name: "b", inputs: { value: ref("a.arn") }, replaceOnChanges: ["value"] },
    { name: "c", inputs: { key: ref("a.arn") }, ignoreChanges: ["key"] },
  ];
  const stack = await Stack.with(program(1));
  expect((await stack.up(program(2))).calls).toEqual(["delete b-1", "delete a-1", "create a-2", "create b-2"]);
});

const existing = { cloud: { x: { name: "x", value: 1 } } };

test("3.165 and 3.174: an import that differs is an import and an update, and keeps its import ID", async () => {
  const stack = new Stack();
  const { calls, change } = await stack.up([{ name: "a", import: "x", inputs: { value: 2 } }], existing);
  expect(calls).toEqual(["read x", "update x"]);
  expect(change("a").steps).toEqual(["import", "update"]);
  expect(stack.get("a")).toMatchObject({ importID: "x", inputs: { value: 2 } });
});

test("3.181: untargeted resources reach the policies on the whole stack", async () => {
  const stack = await Stack.with([{ name: "a" }, { name: "b" }, { name: "gone" }]);
  const policies = [{ name: "few", level: "mandatory", maxResources: 2 }];
  expect((await stack.up([{ name: "a" }, { name: "b" }], { ...targeting("a"), policies })).errors[0].code).toBe(
    "policy-violation",
  );
});

test("3.182: a delete before replace waits for a former dependent to move away", async () => {
  const stack = await Stack.with([
    { name: "a", inputs: { key: 1 } },
    { name: "b", inputs: { value: ref("a.arn") } },
  ]);
  const slow = stack.tampered(({ update }) => ({ update: (request) => turns().then(() => update(request)) }));
  const program = [
    { name: "b", inputs: { value: 1 } },
    { name: "a", inputs: { key: 2 }, deleteBeforeReplace: true },
  ];
  const { calls } = await stack.up(program, { options: { parallel: 8 } }, { ...slow, concurrently: true });
  expect(calls).toEqual(["update b-1", "delete a-1", "create a-2"]);
});

test.each([
  ["3.190", "tags.x", { tags: { x: 1 } }, { value: 1 }, { value: 1 }],
  ["3.190", "tags.x.y", { value: 1 }, { tags: { x: { y: 2 } } }, { tags: { x: { y: 2 } } }],
  ["3.194", "xs[*]", { xs: [0, 1] }, { xs: [9, 8, 7] }, { xs: [0, 1, 7] }],
])("%s: ignoring %s where it cannot be followed gives a notice", async (_, path, before, after, expected) => {
  const stack = await Stack.with([{ name: "a", inputs: before }]);
  const { status, diagnostics } = await stack.up([{ name: "a", inputs: after, ignoreChanges: [path] }]);
  expect(status).toBe("succeeded");
  expect(diagnostics).toMatchObject([{ severity: "info", message: expect.stringContaining(path) }]);
  expect(stack.get("a").inputs).toEqual({ name: "a-v1", ...expected });
});

test("3.208: a resource that awaits deletion can be targeted, and counts as a dependent", async () => {
  const stack = await Stack.with([{ name: "a" }, { name: "b", inputs: { key: ref("a.arn") } }]);
  await stack.up([{ name: "a" }, { name: "b", inputs: { key: 2 } }], { fail: { b: "delete" } });
  await stack.run({ op: "refresh", cloud: { "b-2": null } });
  expect(stack.all("b")).toMatchObject([{ id: "b-1", delete: true }]);
  expect((await stack.run({ op: "destroy", ...targeting("a") })).errors[0].urn).toBe(fullUrn(thing("b")));
  expect((await stack.run({ op: "destroy", ...targeting("b") })).calls).toEqual(["delete b-1"]);
});

test("3.208: an alias never leaves a resource in the snapshot twice", async () => {
  const stack = await Stack.with([{ name: "a" }, { name: "b", dependsOn: ["a"] }, { name: "t" }]);
  await stack.up([{ name: "b" }, { name: "z", aliases: [{ name: "a" }] }, { name: "t" }], targeting("z"));
  expect(stack.snapshot.resources.filter(({ id }) => id === "a-1")).toMatchObject([{ urn: fullUrn(thing("z")) }]);
});

test("3.214: an update that only clears init errors passes ignoreChanges", async () => {
  const stack = new Stack();
  const program = [{ name: "a", ignoreChanges: ["tags"] }];
  await stack.up(program, { fail: { a: "init" } });
  const seen = [];
  await stack.up(
    program,
    {},
    stack.tampered(({ update }) => ({ update: (request) => seen.push(request.ignoreChanges) && update(request) })),
  );
  expect(seen).toEqual([["tags"]]);
});

test("3.225: a resource inherits its parent's provider, for the same package", async () => {
  const children = [
    { name: "c", parent: "a" },
    { name: "l", parent: "a", type: "legacy:index:Thing" },
  ];
  const { calls } = await new Stack().up([provider("p", { region: "x" }), { name: "a", provider: "p" }, ...children]);
  expect(calls).toEqual(["create a-1 @x", "create c-1 @x", "create l-1"]);
});

test("3.225: an invoke with a secret argument, on a provider without secrets, gives a secret", async () => {
  const stack = await Stack.with(
    [{ name: "i", kind: "invoke", type: "legacy:index:get", inputs: { value: { $secret: "s" } } }],
    { outputs: { out: ref("i.result") } },
  );
  expect(isSecret(stack.get("proj-dev").outputs.out)).toBe(true);
});

test("3.229: nothing about an import shows or records a secret in the clear", async () => {
  const stack = new Stack();
  const program = [{ name: "a", import: "x", inputs: { key: { $secret: "hunter-two" } } }];
  const { errors, events } = await stack.up(program, { cloud: { x: { name: "x", key: "hunter-one" } } });
  expect(errors[0].message).toContain("import");
  expect(JSON.stringify(events)).not.toContain("hunter");
  expect(stack.get("a").inputs.key).toEqual(secret("hunter-one"));
});

test("3.244: a refresh before a targeted update leaves the snapshot in dependency order", async () => {
  const stack = await Stack.with([{ name: "a" }, { name: "b", dependsOn: ["a"] }, { name: "c", dependsOn: ["b"] }]);
  await stack.up([{ name: "c" }, { name: "b" }, { name: "a" }], { options: { refresh: true, targets: [thing("a")] } });
  expect(stack.snapshot.resources.map(({ id }) => id).filter((id) => /^.-1$/.test(id))).toEqual(["a-1", "b-1", "c-1"]);
});

test.each(["X", "x"])("3.252: after the provider canonicalises an import ID, importing %s is a same", async (id) => {
  const stack = new Stack();
  const canonical = stack.tampered(({ read }) => ({
    read: (request) => read({ ...request, id: request.id.toLowerCase() }),
  }));
  await stack.up([{ name: "a", import: "X", inputs: { value: 1 } }], existing, canonical);
  expect((await stack.up([{ name: "a", import: id, inputs: { value: 1 } }], {}, canonical)).calls).toEqual([]);
});

test.each([
  [false, ["create a-2", "create b-2", "delete a-1"]],
  [true, ["delete a-1", "create a-2", "create b-2"]],
])(
  "after 3.259: what is deletedWith a replaced resource is replaced (delete first: %s)",
  async (deleteBeforeReplace, expected) => {
    const program = (key) => [
      { name: "a", inputs: { key }, deleteBeforeReplace },
      { name: "b", deletedWith: "a" },
    ];
    const stack = await Stack.with(program(1));
    expect((await stack.up(program(2))).calls).toEqual(expected);
  },
);

test("3.158: children inherit protect and retainOnDelete at any depth, unless they say false", async () => {
  const family = (options) => [
    { name: "top", kind: "component", type: "my:index:Group", ...options },
    { name: "child", parent: "top" },
    { name: "grandchild", parent: "child" },
    { name: "free", parent: "top", protect: false, retainOnDelete: false },
    { name: "under-free", parent: "free" },
  ];
  for (const options of [{ protect: true }, { retainOnDelete: true }]) {
    const stack = await Stack.with(family(options));
    await stack.run({ op: "destroy" });
    expect([...stack.cloud.objects.keys()]).toEqual(["child-1", "grandchild-1"]);
  }
});

test.each(["up", "destroy", "refresh"])("a refresh of a target and its dependents reads them all: %s", async (op) => {
  const program = [{ name: "a" }, { name: "b", dependsOn: ["a"] }, { name: "c", parent: "b" }, { name: "other" }];
  const stack = await Stack.with(program);
  const { calls } = await stack.run({
    op,
    program,
    options: { refresh: true, targets: [thing("a")], targetDependents: true },
  });
  expect(calls.filter((call) => call.startsWith("read"))).toEqual(["read a-1", "read b-1", "read c-1"]);
});

test("`__internal` is no difference in a provider, and is not among its outputs", async () => {
  const program = [{ name: "p", type: "pulumi:providers:legacy", pluginDownloadURL: "https://example.test/one" }];
  const stack = await Stack.with(program);
  expect(stack.get("p").outputs).toEqual({});
  const { change } = await stack.up([{ ...program[0], pluginDownloadURL: "https://example.test/two" }]);
  expect(change("p").op).toBe("same");
  expect(stack.get("p").inputs.__internal).toEqual({ pluginDownloadURL: "https://example.test/two" });
});

test("the read timeout is recorded, and given to an import and a refresh", async () => {
  const stack = new Stack();
  const timeouts = [];
  const spy = stack.tampered(({ read }) => ({
    read: (request) => read(request).finally(() => timeouts.push(request.timeout)),
  }));
  await stack.up([{ name: "a", import: "x", customTimeouts: { read: "2m" } }], { cloud: { x: { name: "x" } } }, spy);
  await stack.run({ op: "refresh" }, spy);
  expect([stack.get("a").customTimeouts, timeouts]).toEqual([{ read: 120 }, [120, 120]]);
});

/** A stack whose resource `a` has a view, as a newer Pulumi records one. */
async function withView() {
  const stack = await Stack.with([{ name: "a", inputs: { key: 1 } }]);
  const { urn } = stack.get("a");
  const view = {
    key: 99,
    urn: fullUrn("test:index:Thing$test:index:Part::part"),
    type: "test:index:Part",
    custom: false,
  };
  const resources = [
    ...stack.snapshot.resources,
    { ...view, inputs: {}, outputs: {}, parent: urn, extra: { viewOf: urn } },
  ];
  return Object.assign(stack, { snapshot: { resources, pending: [] } });
}

test("a view stays while its owner keeps its object, and follows a rename", async () => {
  const stack = await withView();
  expect((await stack.up([{ name: "a", inputs: { key: 1 } }])).counts).toEqual({ same: 3 });
  expect((await stack.up([{ name: "a", inputs: { key: 1, value: 2 } }], targeting("a"))).status).toBe("succeeded");
  await stack.up([{ name: "b", aliases: [{ name: "a" }], inputs: { key: 1 } }]);
  expect(stack.get("part").extra).toEqual({ viewOf: stack.get("b").urn });
});

test.each([
  ["deleted", []],
  ["replaced", [{ name: "a", inputs: { key: 2 } }]],
  ["deleted first", [{ name: "a", inputs: { key: 2 }, deleteBeforeReplace: true }]],
])("a view goes when its owner is %s", async (_, program) => {
  const stack = await withView();
  expect((await stack.up(program, targeting("a"))).status).toBe("succeeded");
  expect(stack.all("part")).toEqual([]);
});
