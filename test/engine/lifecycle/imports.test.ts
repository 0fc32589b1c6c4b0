import fc from "fast-check";
import { expect, test } from "vitest";
import { secret, UNKNOWN } from "../../../src/model/values.ts";
import { fullUrn, provider, Stack, thing } from "../support.ts";
import { group, story } from "./story.ts";

const cloud = { x: { name: "x", value: 1 }, y: { name: "y", value: 2 } };
const object = (name, id, more) => ({ type: "test:index:Thing", name, id, ...more });
const part = (name, more) => ({ type: "my:index:Group", name, component: true, ...more });
const canonical = ({ read }) => ({ read: (request) => read({ ...request, id: request.id.toLowerCase() }) });

story(
  "importing an object again is harmless, and another under its URN is refused",
  { imports: [object("a", "x")], cloud, gives: { steps: { a: "import" } } },
  { imports: [object("a", "x"), object("b", "y")], gives: { calls: ["read y"], steps: { a: "same", b: "import" } } },
  { imports: [object("a", "y")], gives: { error: "another resource under that URN", calls: [] } },
);

story(
  "so is importing by the ID that a program imported it by",
  { up: [{ name: "a", import: "X", inputs: { value: 1 } }], cloud, provider: canonical },
  { imports: [object("a", "X")], gives: { calls: [], ids: ["x"] } },
);

story("an import records the ID that the provider gives", {
  imports: [object("a", "X")],
  cloud,
  provider: canonical,
  gives: { state: { a: { id: "x", created: expect.any(String), importID: undefined } } },
});

story("a child may be listed before its parent, by name or by URN", {
  imports: [object("c", "y", { parent: "b" }), object("b", "x", { parent: fullUrn("my:index:Group::g") }), part("g")],
  cloud,
  gives: { calls: ["read x", "read y"], state: { c: { parent: fullUrn(`my:index:Group$${thing("b")}`) } } },
});

story(
  "a component is imported with what it is given, and a program takes it over",
  {
    imports: [part("g", { inputs: { size: 3 }, outputs: { url: "u" } }), object("a", "x", { parent: "g" })],
    cloud,
    gives: { state: { g: { custom: false, inputs: { size: 3 }, outputs: { url: "u" } } } },
  },
  {
    up: [group("g", { inputs: { size: 3 } }), { name: "a", parent: "g", inputs: { value: 1 } }],
    gives: { steps: { g: "same", a: "same" } },
  },
);

story(
  "a provider of the import, or of the state, reads the objects that name it",
  {
    imports: [object("a", "x", { provider: "p" }), provider("p", { region: "north" })],
    cloud,
    gives: { calls: ["read x @north"] },
  },
  {
    imports: [object("b", "y", { provider: fullUrn("pulumi:providers:test::p") })],
    gives: { calls: ["read y @north"] },
  },
);

story("an import with no version takes the state's", [{ name: "a", version: "2.0.0" }], {
  imports: [object("b", "x")],
  cloud,
  gives: { state: { b: { provider: expect.stringContaining("::default_2_0_0::") } } },
});

story("an import can be under a parameterized package", {
  imports: [
    {
      ...object("a", "x"),
      type: "extra:index:Thing",
      version: "0.5.0",
      parameterization: { pluginName: "test", pluginVersion: "1.0.0", value: "AQ==" },
    },
  ],
  cloud,
  gives: {
    state: {
      default_0_5_0: {
        inputs: { version: "0.5.0", __internal: { name: "test", version: "1.0.0", parameterization: "AQ==" } },
      },
    },
  },
});

story("with outputs given, nothing is read", {
  imports: [object("a", "z", { inputs: { value: secret("hunter-two") }, outputs: { arn: "given" } })],
  gives: { calls: [], state: { a: { id: "z", inputs: { value: secret("hunter-two") }, outputs: { arn: "given" } } } },
});

story("given inputs fill in what was not read, and mark secrets", {
  imports: [object("a", "x", { inputs: { password: "p", value: secret(7) } })],
  cloud,
  gives: { state: { a: { inputs: { name: "x", password: "p", value: secret(1) } } } },
});

story("only the named properties are kept as inputs", {
  imports: [object("a", "x", { properties: ["name"] })],
  cloud,
  gives: { state: { a: { inputs: { name: "x" }, outputs: expect.objectContaining({ value: 1 }) } } },
});

story("inputs that fail Check are imported with a warning", {
  imports: [object("a", "x")],
  cloud,
  fail: { a: "check" },
  gives: { warning: "value: scripted check failure", ids: ["x"] },
});

story("a missing object is named, and holds back only its children", {
  imports: [object("a", "nowhere"), object("child", "y", { parent: "a" }), object("b", "x")],
  cloud,
  gives: { error: '"nowhere" does not exist', ids: ["x"] },
});

for (const [error, ...entries] of [
  ["listed twice", object("a", "y")],
  ["has no ID", object("b")],
  ["a value is unknown", object("b", "y", { inputs: { value: [UNKNOWN] } })],
  ["is not imported before it", object("b", "y", { parent: "c" }), part("c", { parent: "b" })],
  ["several entries are named a", part("a"), object("b", "y", { parent: "a" })],
  ["is not a provider of its package", object("b", "y", { provider: "a" })],
  ["a provider is not a component", { ...provider("p"), component: true }],
  ["takes no ID", part("b", { id: "y" })],
])
  story(`an import is refused whole: ${error}`, {
    imports: [object("a", "x"), ...entries],
    cloud,
    gives: { error, calls: [] },
  });

for (const type of ["pulumi:pulumi:StackReference", "pulumi:index:Stash"])
  story(
    `a ${type} cannot be imported`,
    { imports: [{ type, name: "a", id: "other" }], gives: { error: "cannot be imported" } },
    { up: [{ type, name: "a", import: "other" }], gives: { error: "cannot be imported" } },
  );

story(
  "an imported value that the program makes a secret replaces nothing",
  { imports: [{ ...object("a", "x"), type: "test:index:Opaque" }], cloud },
  {
    up: [{ name: "a", type: "test:index:Opaque", inputs: { value: { $secret: 1 } }, replaceOnChanges: ["value"] }],
    gives: {
      calls: [],
      state: { a: { inputs: { name: "x", value: secret(1) }, outputs: expect.objectContaining({ value: secret(1) }) } },
    },
  },
);

story("an import whose update fails is still recorded as it was read", {
  up: [{ name: "a", import: "x", inputs: { value: 5 } }],
  cloud,
  fail: { a: "update" },
  gives: { error: "scripted update", state: { a: { inputs: cloud.x } } },
});

story("an import that fails under continue-on-error holds back only what needs it", {
  up: [{ name: "a", import: "nowhere" }, { name: "b", dependsOn: ["a"] }, { name: "c" }],
  options: { continueOnError: true },
  gives: { error: "does not exist", ids: ["c-1"] },
});

const mismatched = [{ name: "a", import: "x", inputs: { key: 2, exclusive: true } }];
story(
  "an import that would be replaced names the property, in a preview as a warning",
  { preview: mismatched, cloud, gives: { warning: "for a change in key" } },
  { up: mismatched, gives: { error: "for a change in key", calls: ["read x"] } },
);

story("a provider that fails its check holds back only its users", {
  imports: [provider("p", { region: "nowhere" }), object("a", "x", { provider: "p" }), object("b", "y")],
  cloud,
  provider: () => ({
    checkConfig: async ({ news }) => ({ inputs: news, failures: news.region ? [{ reason: "no such region" }] : [] }),
  }),
  gives: { error: "no such region", ids: ["y"] },
});

story(
  "a provider is passed over only if the state has it as it is given",
  { imports: [provider("p", { region: "north", retries: "3" })] },
  {
    imports: [provider("p", { region: "south" }), object("a", "x", { provider: "p" })],
    cloud,
    gives: { error: "with another region", calls: [] },
  },
  {
    imports: [provider("p", { region: secret("north"), retries: 3 }), object("a", "x", { provider: "p" })],
    gives: { calls: ["read x @north"] },
  },
);

story(
  "an object that the stack only reads is not taken for imported",
  { up: [{ name: "a", kind: "read", id: "x" }], cloud },
  { imports: [object("a", "x")], gives: { error: "only reads it" } },
);

story(
  "a second name for an object is warned of, in one import or in two",
  { imports: [object("a", "x"), object("b", "x")], cloud, gives: { warning: `ID of ${fullUrn(thing("a"))}` } },
  { imports: [object("c", "X")], provider: canonical, gives: { warning: "deleting either deletes it" } },
);

story("a given output is secret if its input is, even one that is not kept", {
  imports: [object("a", "z", { inputs: { pin: secret(12), name: "z" }, outputs: { pin: 12 }, properties: ["name"] })],
  gives: { state: { a: { outputs: { pin: secret(12) } } } },
});

test("a drawn import takes all that it can, a retry takes the rest, and a repeat asks nothing", async () => {
  const entry = fc.record({ component: fc.boolean(), parent: fc.nat(), missing: fc.boolean(), place: fc.nat() });
  const property = fc.asyncProperty(fc.array(entry, { minLength: 1, maxLength: 8 }), async (drawn) => {
    const parentOf = (i) => (drawn[i].parent % (i + 1)) - 1;
    const isHeldBack = (i) => i >= 0 && ((drawn[i].missing && !drawn[i].component) || isHeldBack(parentOf(i)));
    const names = drawn.map((_, i) => `r${i}`);
    const imports = [...drawn.entries()]
      .sort(([, a], [, b]) => a.place - b.place)
      .map(([i, { component }]) => ({
        ...(component ? part : object)(names[i], component ? {} : names[i]),
        parent: names[parentOf(i)],
      }));
    const stack = new Stack();
    async function importWith(existing) {
      const cloud = Object.fromEntries(existing.map((name) => [name, { name }]));
      const { calls } = await stack.run({ op: "import", cloud, operation: { imports } });
      return { calls, present: names.filter(stack.get) };
    }
    const { present } = await importWith(names.filter((_, i) => !drawn[i].missing));
    expect(present).toEqual(names.filter((_, i) => !isHeldBack(i)));
    expect((await importWith(names)).present).toEqual(names);
    expect(await importWith(names)).toEqual({ calls: [], present: names });
  });
  await fc.assert(property, { seed: 15, numRuns: 40 });
});
