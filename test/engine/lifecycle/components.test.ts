// What only the monitor itself shows: remote components, methods, references and packages.
import { expect, test } from "vitest";
import { OUTPUT_VALUE, RESOURCE_REFERENCE, SIGNATURE, secret, UNKNOWN } from "../../../src/model/values.ts";
import { fromStruct, toStruct } from "../../../src/rpc/wire.ts";
import { fullUrn, Stack, thing } from "../support.ts";
import { group, story } from "./story.ts";

const REMOTE = { type: "test:index:Site", custom: false, remote: true };
const referenceTo = ({ urn, id }) => ({ [SIGNATURE]: RESOURCE_REFERENCE, urn, id });

test("dependencies, secrets and unknowns reach Construct and Call, each dependency once", async () => {
  const stack = new Stack();
  const urn = fullUrn(thing("a"));
  const inputs = {
    made: { [SIGNATURE]: OUTPUT_VALUE, value: 1, dependencies: [urn] },
    hidden: secret("hunter-two"),
    later: UNKNOWN,
  };
  const seen = [];
  const overrides = stack.tampered(() => ({
    async construct({ type, name, inputs, propertyDependencies }, monitor) {
      seen.push([inputs, propertyDependencies.made]);
      return { urn: (await monitor.registerResource({ type, name })).urn, outputs: {} };
    },
    async call({ args, argDependencies }) {
      seen.push([args, argDependencies.made]);
      return { outputs: {} };
    },
  }));
  const body = async (monitor, declare) => {
    await declare("a");
    await declare("site", { ...REMOTE, inputs, propertyDependencies: { made: [urn] } });
    await monitor.call({ token: "test:index:Site/ping", args: inputs });
  };
  await stack.withMonitor(body, overrides, "preview");
  expect(seen).toEqual(Array(2).fill([{ ...inputs, made: 1 }, [urn]]));
});

test("a Construct that hangs does not hold up a failed run", async () => {
  const stack = new Stack();
  const overrides = stack.tampered(() => ({
    create: () => Promise.reject(new Error("refused")),
    construct: (_, monitor) =>
      monitor
        .registerResource({ type: "test:index:Thing", name: "child", custom: true })
        .catch(() => new Promise(() => {})),
  }));
  const { errors } = await stack.withMonitor((_, declare) => declare("site", REMOTE), overrides);
  expect(errors).toMatchObject([{ message: expect.stringContaining("refused") }]);
});

test("getResource gives a registered or a read resource, with its provider and references", async () => {
  const stack = new Stack();
  stack.cloud.begin({ cloud: { x: { value: 1 } } });
  const seen = [];
  await stack.withMonitor(
    async (monitor, declare) => {
      const read = await monitor.readResource({ type: "test:index:Thing", name: "r", id: "x" });
      for (const { urn } of [read, await declare("a", { inputs: { value: referenceTo(read) } })])
        seen.push((await monitor.invoke({ token: "pulumi:pulumi:getResource", args: { urn } })).outputs);
    },
    stack.tampered(() => ({ configure: async () => ({ acceptResources: true }) })),
  );
  const { provider } = stack.get("a");
  expect(seen).toMatchObject([
    { id: "x", provider, state: { value: 1 } },
    { id: "a-1", provider, state: { value: referenceTo(stack.get("r")) } },
  ]);
});

test("a reference leaves with its name and type, and is kept without them", () => {
  const properties = { list: [referenceTo({ urn: fullUrn(`my:index:Group$${thing("a")}`), id: "a-1" })] };
  expect(toStruct(properties).list).toEqual([{ ...properties.list[0], name: "a", type: "test:index:Thing" }]);
  expect(fromStruct(toStruct(properties))).toEqual(properties);
});

test("a package has one reference, which is not its parameterized twin's", async () => {
  const base = { name: "test", version: "1.0.0" };
  const references = [];
  await new Stack().withMonitor(async (monitor) => {
    for (const plugin of [{ ...base, parameterization: { name: "more", version: "2.0.0", value: "AQ==" } }, base, base])
      references.push(await monitor.registerPackage(plugin));
  });
  expect(references.map((reference) => references.indexOf(reference))).toEqual([0, 1, 1]);
});

test("without dependencies by property, each property has them all", async () => {
  const stack = new Stack();
  await stack.withMonitor(async (_, declare) =>
    declare("b", { inputs: { x: 1, y: 2 }, dependencies: [(await declare("a")).urn] }),
  );
  const { dependencies, propertyDependencies } = stack.get("b");
  expect(propertyDependencies).toEqual({ x: dependencies, y: dependencies });
});

test("a failed run keeps the stack's outputs that it did not give", async () => {
  const stack = await Stack.with([], { outputs: { first: 1, second: 1 } });
  await stack.withMonitor(async (monitor) => {
    await monitor.registerResourceOutputs(stack.get("proj-dev").urn, { first: 2 });
    throw new Error("broken");
  });
  expect(stack.get("proj-dev").outputs).toEqual({ first: 2, second: 1 });
});

test("a cancelled refresh keeps what it has read, and reads no more", async () => {
  const stack = await Stack.with([{ name: "a" }, { name: "b" }]);
  const stopper = new AbortController();
  const overrides = stack.tampered(({ read }) => ({ read: (request) => read(request).finally(() => stopper.abort()) }));
  const cloud = { "a-1": { value: 5 }, "b-1": { value: 5 } };
  const { status } = await stack.run({ op: "refresh", cloud }, { ...overrides, signal: stopper.signal });
  expect([status, stack.get("a").inputs.value, stack.get("b").inputs.value]).toEqual(["cancelled", 5, undefined]);
});

test("a method is called on the provider of its resource", async () => {
  const stack = new Stack();
  const overrides = stack.tampered(({ invoke }) => ({ call: invoke }));
  const results = [];
  await stack.withMonitor(async (monitor, declare) => {
    const p = await declare("p", { type: "pulumi:providers:test", inputs: { region: "north" } });
    const a = await declare("a", { provider: `${p.urn}::${p.id}` });
    const q = await declare("q", { type: "pulumi:providers:test", inputs: { region: "south" } });
    for (const provider of [undefined, `${q.urn}::${q.id}`])
      for (const [token, self] of [
        ["test:index:Thing/ping", a],
        ["pulumi:providers:test/ping", p],
      ]) {
        const args = { value: 1, __self__: referenceTo(self) };
        results.push((await monitor.call({ token, args, provider })).outputs.result);
      }
  }, overrides);
  expect(results).toEqual(["1@north", "1@north", "1@south", "1@north"]);
});

const [created, modified] = ["2001-01-01T00:00:00Z", "2002-01-01T00:00:00Z"];
story(
  "the times of a resource change only when its object does",
  [{ name: "a" }],
  { op: "refresh", edit: { a: { created, modified } }, gives: { state: { a: { created, modified } } } },
  {
    up: [{ name: "a", inputs: { value: 1 } }],
    gives: { state: { a: { created, modified: expect.not.stringContaining("2002-") } } },
  },
);

story(
  "what depends on a component is deleted before that component's children",
  [
    group("outer"),
    group("inner", { parent: "outer" }),
    { name: "a", parent: "inner" },
    { name: "b", dependsOn: ["outer"] },
  ],
  { op: "destroy", gives: { calls: ["delete b-1", "delete a-1"] } },
);

const nested = (value) => [
  { name: "a", inputs: { list: [value], tags: { "a.b": value } }, ignoreChanges: ["list.[0]", 'tags.["a.b"]'] },
];
story("a dot before a bracket is allowed in a path", nested(1), { up: nested(2), gives: { calls: [] } });

test("a transform that changes nothing leaves a child its parent's default provider", async () => {
  const stack = new Stack();
  await stack.withMonitor(async (monitor, declare) => {
    await monitor.registerCallback({ kind: "stack-transform", run: async (given) => given });
    await declare("b", { parent: (await declare("a", { version: "1.0.0" })).urn });
  });
  expect(stack.get("b").provider).toBe(stack.get("a").provider);
});
