import { describe, expect, test } from "vitest";
import { mergedProperties } from "../../src/model/resource.ts";
import { ASSET, OUTPUT_VALUE, own, RESOURCE_REFERENCE, SIGNATURE, secret, UNKNOWN } from "../../src/model/values.ts";
import { fullUrn, Stack, thing } from "./support.ts";

test("SupportsFeature says what is and is not there", async () => {
  const answers = [];
  const features = [
    "secrets",
    "resourceReferences",
    "outputValues",
    "aliasSpecs",
    "deletedWith",
    "transforms",
    "resourceHooks",
    "teleporting",
  ];
  await new Stack().withMonitor(async (monitor) =>
    answers.push(...(await Promise.all(features.map(monitor.supportsFeature)))),
  );
  expect(answers).toEqual([true, true, true, true, true, true, true, false]);
});

test("a registered package chooses the plugin, and a later run finds it from the state", async () => {
  const stack = new Stack();
  const plugin = {
    name: "base",
    version: "1.0.0",
    pluginDownloadURL: "github://x/y",
    parameterization: { name: "test", version: "2.1.0", value: "YQ==" },
  };
  const loaded = [];
  const spy = stack.tampered((_, spec) => loaded.push(spec) && {});
  await stack.withMonitor(
    async (monitor, declare) => declare("a", { packageRef: await monitor.registerPackage(plugin) }),
    spy,
  );
  expect(stack.get("a").provider).toContain("pulumi:providers:test::default_2_1_0_github_/x/y::");
  await stack.run({ op: "destroy" }, spy);
  expect(loaded).toEqual([plugin, plugin]);
});

test("children take providers from a component's map", async () => {
  const { calls } = await new Stack().withMonitor(async (_, declare) => {
    const explicit = await declare("p", { type: "pulumi:providers:test", inputs: { region: "x" } });
    const outer = await declare("outer", {
      type: "my:index:Group",
      custom: false,
      providers: { test: `${explicit.urn}::${explicit.id}` },
    });
    const inner = await declare("inner", { type: "my:index:Group", custom: false, parent: outer.urn });
    await declare("a", { parent: inner.urn });
  });
  expect(calls).toEqual(["create a-1 @x"]);
});

test("a remote component is constructed by its provider, and its methods are called", async () => {
  const stack = new Stack();
  const overrides = stack.tampered(() => ({
    async construct({ type, name, parent, inputs }, monitor) {
      const { urn } = await monitor.registerResource({ type, name, parent });
      const child = await monitor.registerResource({
        type: "test:index:Thing",
        name: `${name}-child`,
        custom: true,
        parent: urn,
        inputs,
      });
      await monitor.registerResourceOutputs(urn, { arn: child.outputs.arn });
      return {
        urn,
        outputs: { arn: { [SIGNATURE]: OUTPUT_VALUE, value: child.outputs.arn, dependencies: [child.urn] } },
      };
    },
    call: async ({ args, argDependencies }) => ({
      outputs: { echo: args.x },
      outputDependencies: { echo: argDependencies.x },
      failures: [{ property: "y", reason: "missing" }],
    }),
  }));
  const seen = {};
  await stack.withMonitor(async (monitor, declare) => {
    seen.site = await declare("site", { type: "test:index:Site", custom: false, remote: true, inputs: { value: 1 } });
    seen.call = await monitor.call({
      token: "test:index:Site/ping",
      args: { x: 1 },
      argDependencies: { x: [seen.site.urn] },
    });
  }, overrides);
  expect(seen.site).toMatchObject({
    id: "",
    outputs: { arn: "arn:site-child-1" },
    propertyDependencies: { arn: [stack.get("site-child").urn] },
  });
  expect(seen.call).toEqual({
    outputs: { echo: 1 },
    outputDependencies: { echo: [seen.site.urn] },
    failures: [{ property: "y", reason: "missing" }],
  });
  expect(stack.get("site")).not.toHaveProperty("id");
  expect(stack.get("site").outputs).toEqual({ arn: "arn:site-child-1" });
});

test("an invoke returns its check failures, and is not made with unknown arguments", async () => {
  const stack = new Stack();
  const failures = [{ property: "value", reason: "bad" }];
  const results = [];
  const body = async (monitor) => {
    for (const value of [1, UNKNOWN]) results.push(await monitor.invoke({ token: "test:index:get", args: { value } }));
  };
  await stack.withMonitor(
    body,
    stack.tampered(() => ({ invoke: async () => ({ outputs: {}, failures }) })),
    "preview",
  );
  expect(results).toEqual([
    { outputs: {}, failures },
    { outputs: {}, unknown: true },
  ]);
});

test("the built-in provider reads other stacks and registered resources", async () => {
  const seen = {};
  const lookUpStack = async (name) => (name === "net" ? { id: 1, token: secret("t") } : undefined);
  const { errors } = await new Stack().withMonitor(
    async (monitor, declare) => {
      const reference = (name) =>
        monitor.readResource({ type: "pulumi:pulumi:StackReference", name, id: name, inputs: { name } });
      seen.stack = (await reference("net")).outputs;
      seen.resource = (
        await monitor.invoke({ token: "pulumi:pulumi:getResource", args: { urn: (await declare("a")).urn } })
      ).outputs;
      await reference("nowhere");
    },
    { lookUpStack },
  );
  expect(seen.stack).toEqual({ name: "net", outputs: { id: 1, token: secret("t") }, secretOutputNames: ["token"] });
  expect(seen.resource).toMatchObject({ id: "a-1", state: { arn: "arn:a-1" } });
  expect(errors).toMatchObject([{ code: "not-found", message: expect.stringContaining('"nowhere"') }]);
});

test("a stash keeps its first input", async () => {
  const program = (input) => [{ name: "s", type: "pulumi:index:Stash", inputs: { input } }];
  const stack = await Stack.with(program(1));
  await stack.up(program(2), { options: { refresh: true } });
  expect(stack.get("s").outputs).toEqual({ input: 2, output: 1 });
});

describe("values", () => {
  test("output values, references and assets are stored in their plain forms", async () => {
    const stack = new Stack();
    await stack.withMonitor(async (_, declare) => {
      const { urn, id } = await declare("a");
      const out = { [SIGNATURE]: OUTPUT_VALUE, value: 5, secret: true, dependencies: [urn] };
      await declare("b", {
        inputs: { out, link: { [SIGNATURE]: RESOURCE_REFERENCE, urn, id }, file: { [SIGNATURE]: ASSET, text: "a" } },
      });
    });
    expect(stack.get("b").propertyDependencies).toEqual({ out: [fullUrn(thing("a"))] });
    expect(mergedProperties(stack.get("b"))).toMatchObject({
      out: secret(5),
      link: "a-1",
      file: { hash: expect.stringMatching(/^ca978112/) },
      revision: 1,
    });
  });

  test("a caller is given only what it accepts", async () => {
    const inputs = { hidden: secret(1), partly: { x: UNKNOWN } };
    const seen = [];
    const body = async (_, declare) =>
      seen.push((await declare("a", { inputs, acceptSecrets: false, supportsPartialValues: false })).outputs);
    await new Stack().withMonitor(body, {}, "preview");
    expect(seen).toEqual([{ name: "a-v1", hidden: 1 }]);
  });

  test("__proto__ is an ordinary property name", async () => {
    const program = (n, options) => [
      { name: "a", type: "test:index:Opaque", inputs: JSON.parse(`{"__proto__":{"x":${n}}}`), ...options },
    ];
    const stack = await Stack.with(program(1));
    expect((await stack.up(program(2, { ignoreChanges: ["__proto__.x"] }))).calls).toEqual([]);
    expect((await stack.up(program(3))).change("a").diff).toMatchObject([{ path: "__proto__.x", before: 1, after: 3 }]);
    expect(own(stack.get("a").outputs, "__proto__")).toEqual({ x: 3 });
    expect({}.x).toBeUndefined();
  });

  test("a secret that a provider quotes is in no event, diagnostic or init error", async () => {
    const stack = new Stack();
    const quoting = stack.tampered(() => ({
      create: ({ inputs }) => Promise.reject(new Error(`bad ${JSON.stringify(inputs)}`)),
    }));
    const { events, errors } = await stack.up([{ name: "a", inputs: { value: { $secret: 'hun"ter' } } }], {}, quoting);
    expect(errors[0].message).toContain("[secret]");
    expect(JSON.stringify(events)).not.toContain("hun");
  });

  test("a value that has just become a secret is hidden in the old state too", async () => {
    const stack = await Stack.with([{ name: "a", inputs: { value: "hunter" } }]);
    expect(
      JSON.stringify((await stack.up([{ name: "a", inputs: { value: { $secret: "hunter" } } }])).events),
    ).not.toContain("hunter");
  });
});

describe("bad input fails the resource by name, and deletes nothing", () => {
  const cyclic = {};
  cyclic.self = cyclic;
  test.each([
    [{ parent: "nonsense" }, /not a URN/],
    [{ parent: fullUrn(thing("nobody")) }, /parent .* has not been registered/],
    [{ dependencies: [fullUrn(thing("nobody"))] }, /nobody, which has not been registered/],
    [{ type: "Thing" }, /not a token/],
    [{ provider: "p" }, /not a URN/],
    [{ version: "latest!" }, /not a version/],
    [{ ignoreChanges: ["a["] }, /not a property path/],
    [{ replaceOnChanges: ["a[x]"] }, /not a property path/],
    [{ aliases: [{ urn: "old" }] }, /not a URN/],
    [{ customTimeouts: { create: "5 minutes" } }, /not a duration/],
    [{ inputs: { n: [Number.NaN] } }, /n\[0\] is not a finite number/],
    [{ inputs: cyclic }, /nested more than 200/],
    [{ inputs: { n: UNKNOWN } }, /n is unknown/],
  ])("case %#", async (fields, message) => {
    const stack = await Stack.with([{ name: "kept" }]);
    const { errors, calls } = await stack.withMonitor((_, declare) => declare("culprit", fields).catch(() => {}));
    expect(errors).toMatchObject([{ message: expect.stringMatching(message) }]);
    expect([errors[0].message.includes("culprit"), calls]).toEqual([true, []]);
  });

  test("a Create with no ID stays pending", async () => {
    const stack = new Stack();
    const { errors } = await stack.up(
      [{ name: "a" }],
      {},
      stack.tampered(() => ({ create: async () => ({ outputs: {} }) })),
    );
    expect(errors[0].message).toMatch(/::a: .*no ID/);
    expect(stack.snapshot.pending).toMatchObject([{ type: "creating" }]);
  });

  test("an unknown in a real result leaves the object recorded as unhealthy", async () => {
    const stack = new Stack();
    const { errors } = await stack.up(
      [{ name: "a" }],
      {},
      stack.tampered(() => ({ create: async () => ({ id: "x", outputs: { ok: 1, arn: UNKNOWN } }) })),
    );
    expect(errors[0].message).toMatch(/::a: .*arn is unknown/);
    expect([stack.get("a").id, stack.get("a").outputs]).toEqual(["x", { ok: 1 }]);
  });

  test.each([[{ diff: async () => ({ changes: "perhaps" }) }], [{ check: async () => ({ inputs: 5 }) }]])(
    "a malformed answer %#",
    async (methods) => {
      const stack = await Stack.with([{ name: "a" }]);
      expect(
        (
          await stack.up(
            [{ name: "a" }],
            {},
            stack.tampered(() => methods),
          )
        ).errors[0].message,
      ).toMatch(/::a: .*malformed/);
    },
  );
});
