import { expect, test } from "vitest";
import { toPulumiEvent } from "../../../src/formats/events.ts";
import { secret, UNKNOWN } from "../../../src/model/values.ts";
import { provider, ref, Stack } from "../support.ts";
import { story } from "./story.ts";

const checking = (change) => () => ({ checkConfig: async ({ news }) => ({ inputs: change(news) }) });
const pinned = [{ name: "a", version: "1.0.0", pluginDownloadURL: "https://example.test" }];
const NAME = "default_1_0_0_https_/example.test";
const inputs = { version: "1.0.0", __internal: { pluginDownloadURL: "https://example.test" } };

story("a version that CheckConfig drops is put back", {
  up: pinned,
  provider: checking(() => ({})),
  gives: { state: { [NAME]: { inputs } } },
});

story("CheckConfig may not change the version", {
  up: pinned,
  provider: checking(() => ({ version: "2.0.0" })),
  gives: { error: "changes the provider's version", calls: [] },
});

story("CheckConfig's own __internal is dropped with a warning", {
  up: pinned,
  provider: checking((news) => ({ ...news, __internal: { own: 1 } })),
  gives: { warning: "__internal", state: { [NAME]: { inputs } } },
});

story("the version option wins over a version among a provider's inputs", {
  up: [provider("p", { version: "1.5.0" }, { version: "1.0.0" })],
  gives: { state: { p: { inputs: { version: "1.0.0" } } } },
});

story("a version that DiffConfig cannot take over replaces the objects", [{ name: "a", version: "1.0.0" }], {
  up: [{ name: "a", version: "2.0.0" }],
  provider: () => ({ diffConfig: async () => ({ changes: "some", replaces: ["version"] }) }),
  gives: { calls: ["create a-2", "delete a-1"] },
});

story(
  "a renamed provider deletes with its new configuration",
  [provider("p", { region: "old" }), { name: "a", provider: "p" }],
  {
    up: [provider("q", { region: "new" }, { aliases: [{ name: "p" }] })],
    provider: () => ({ diffConfig: async () => ({ changes: "some" }) }),
    gives: { calls: ["delete a-1 @new"] },
  },
);

story(
  "DiffConfig gets the old inputs where a provider has no outputs",
  { up: [{ name: "a" }], config: { "test:region": "x" } },
  {
    up: [{ name: "a" }],
    config: { "test:region": "x" },
    edit: { default: { outputs: {} } },
    provider: () => ({
      diffConfig: async ({ oldOutputs }) => ({ changes: "some", replaces: oldOutputs.region ? [] : ["region"] }),
    }),
    gives: { calls: [] },
  },
);

story(
  "a failed replacement under another provider keeps the old provider",
  [provider("p", { region: "x" }), { name: "a", provider: "p" }],
  {
    up: [provider("q", { region: "y" }), { name: "a", provider: "q" }],
    fail: { a: "create" },
    options: { continueOnError: true },
    gives: { error: "scripted", state: { p: { custom: true }, a: { provider: expect.stringContaining("::p::") } } },
  },
);

story("under continue-on-error, every kind of link to a failure is skipped", {
  up: [
    { name: "a" },
    { name: "b", parent: "a" },
    { name: "c", deletedWith: "a" },
    { name: "d", inputs: { value: ref("a.id") } },
    { name: "e" },
  ],
  fail: { a: "create" },
  options: { continueOnError: true },
  gives: { error: "scripted", ids: ["e-1"] },
});

story(
  "under continue-on-error, a failed update after a refresh keeps what was read",
  [{ name: "a", inputs: { value: 1 } }],
  {
    up: [{ name: "a", inputs: { value: 2 } }, { name: "b" }],
    cloud: { "a-1": { value: 9 } },
    fail: { a: "update" },
    options: { continueOnError: true, refresh: true },
    gives: { error: "scripted", ids: ["a-1", "b-1"], state: { a: { inputs: { name: "a-v1", value: 9 } } } },
  },
);

story("an SDK that takes no results is told of a failure by an error", {
  up: [{ name: "a", supportsResultReporting: false }],
  fail: { a: "create" },
  options: { continueOnError: true },
  gives: { error: "The resource failed" },
});

const reads = (answer) => () => ({ read: async () => answer });
story("a refresh records a new ID, and keeps the inputs if none are read", [{ name: "a", inputs: { value: 1 } }], {
  op: "refresh",
  provider: reads({ id: "other", outputs: { value: 2 } }),
  gives: { state: { a: { id: "other", inputs: { name: "a-v1", value: 1 }, outputs: { value: 2 } } } },
});

story(
  "a refresh asks for no diff of a read resource",
  { up: [{ name: "r", kind: "read", id: "x" }], cloud: { x: { value: 1 } } },
  {
    op: "refresh",
    cloud: { x: { value: 2 } },
    fail: { r: "diff" },
    gives: { state: { r: { external: true, outputs: expect.objectContaining({ value: 2 }) } } },
  },
);

story(
  "a refresh cuts every kind of link to an object that is gone",
  [{ name: "a" }, { name: "b", inputs: { value: ref("a.id") }, deletedWith: "a", replaceWith: ["a"] }],
  {
    op: "refresh",
    cloud: { "a-1": null },
    gives: { state: { b: { deletedWith: undefined, replaceWith: expect.toSatisfy((urns) => !urns?.length) } } },
  },
);

story(
  "a refresh keeps a child whose parent is gone and has a replaced twin",
  [{ name: "a", inputs: { key: 1 } }, provider("p", {}, { parent: "a" })],
  {
    up: [{ name: "a", inputs: { key: 2 } }, provider("p", {}, { parent: "a" })],
    fail: { a: "delete" },
    gives: { error: "scripted" },
  },
  { op: "refresh", cloud: { "a-2": null }, gives: { ids: ["a-1"], state: { p: { custom: true } } } },
);

story(
  "a provider's word makes an update of equal inputs, and a detailed diff alone a replacement",
  [{ name: "a" }],
  {
    up: [{ name: "a" }],
    provider: () => ({ diff: async () => ({ changes: "some" }) }),
    gives: { calls: ["update a-1"] },
  },
  {
    up: [{ name: "a" }],
    provider: () => ({ diff: async () => ({ changes: "some", detailedDiff: { x: { kind: "add-replace" } } }) }),
    gives: { ids: ["a-2"] },
  },
);

story("an output is secret if its input is", {
  up: [{ name: "a", inputs: { value: { $secret: "hunter-two" } } }],
  provider: () => ({ create: async () => ({ id: "x", outputs: { value: "other" } }) }),
  gives: { state: { a: { outputs: { value: secret("other") } } } },
});

story("an ID cannot be made a secret", {
  up: [{ name: "a", additionalSecretOutputs: ["id"] }],
  gives: { warning: "An ID cannot" },
});

const other = { lookUpStack: async (name) => (name === "other" ? { x: 1 } : undefined) };
const reference = (inputs, more) => ({ name: "ref", type: "pulumi:pulumi:StackReference", inputs, ...more });
story(
  "a stack reference is read, or registered with a warning, and has only a name",
  { up: [reference({ name: "other" })], request: other, gives: { warning: "deprecated" } },
  { up: [reference({ name: "other", extra: 1 })], request: other, gives: { error: "extra" } },
  {
    up: [reference({ name: "other", extra: 1 }, { kind: "read", id: "other" })],
    request: other,
    gives: { error: "no property extra" },
  },
  {
    up: [reference({ name: "absent" }, { kind: "read", id: "absent" })],
    request: other,
    gives: { error: "no stack named" },
  },
);

const planned = (program) => ({ preview: program, options: { savePlan: true } });
const held = (program, gives) => ({ up: program, options: { usePlan: true }, gives });
const valued = (value, more) => [{ name: "a", inputs: { name: "fixed", value, ...more } }];

story(
  "what a plan leaves unknown may be anything, or absent",
  planned(valued({ x: UNKNOWN, y: [UNKNOWN] }, { tags: UNKNOWN })),
  held(valued({ y: [null] }), { ids: ["a-1"] }),
);

story(
  "a planned create or delete may have been made already",
  [{ name: "t" }],
  planned([{ name: "t" }, ...valued(1)]),
  [{ name: "t" }, ...valued(1)],
  held([{ name: "t" }, ...valued(1)], { calls: [] }),
  planned([{ name: "t" }]),
  [{ name: "t" }],
  held([{ name: "t" }], { calls: [] }),
);

story(
  "a resource that a plan does not name may stay as it is",
  [{ name: "t" }],
  planned([{ name: "t" }]),
  [{ name: "t" }, ...valued(1)],
  held([{ name: "t" }, ...valued(1)], { calls: [] }),
  held([{ name: "t" }, ...valued(2)], { error: "value changed" }),
);

story(
  "a plan is broken by a state that has changed since",
  valued(1, { tags: 1 }),
  planned(valued(2, { tags: 1 })),
  valued(1, { tags: 5 }),
  held(valued(2, { tags: 1 }), { error: "tags changed", calls: [] }),
);

story("a planned delete must come, and holds a preview too", valued(1), planned([]), {
  preview: valued(1),
  options: { usePlan: true },
  gives: { error: "it was to be deleted" },
});

story(
  "a plan holds the stack's outputs",
  { ...planned([]), outputs: { x: 1, y: 2 } },
  { ...held([], { error: "outputs y changed" }), outputs: { x: 1 } },
);

const renamed = [{ ...valued(1)[0], name: "b", aliases: [{ name: "a" }] }];
story("a plan may rename", valued(1), planned(renamed), held(renamed, { calls: [] }));

story("a plan is broken by a Check that gives another default", planned([{ name: "a" }]), {
  ...held([{ name: "a" }], { error: "name changed" }),
  provider: () => ({ check: async () => ({ inputs: { name: "random" } }) }),
});

const cascading = (key) => [
  { name: "a", inputs: { key, exclusive: true } },
  { name: "b", inputs: { key: ref("a.arn") } },
];
story("a plan holds a cascade", cascading(1), planned(cascading(2)), held(cascading(2), { ids: ["a-2", "b-2"] }));

const pack = (methods) => ({ policies: [{ name: "pack", ...methods }] });
const onThings =
  (answer) =>
  ({ type }) =>
    type === "test:index:Thing" ? answer : [];
story("the last remediation wins, and one that only warns changes nothing", {
  up: [{ name: "a" }],
  request: pack({
    remediate: onThings([
      { policy: "one", properties: { x: 1 } },
      { policy: "two", properties: { y: 2 } },
      { policy: "three", diagnostic: "could not" },
    ]),
  }),
  gives: { warning: "could not", state: { a: { inputs: { y: 2 } } } },
});

story("a remediation that throws stops the run", {
  up: [{ name: "a" }],
  request: pack({ remediate: () => Promise.reject(new Error("broken")) }),
  gives: { error: "broken", calls: [] },
});

for (const method of ["analyze", "analyzeStack"])
  story(`a violation at the level remediate is mandatory: ${method}`, {
    up: [],
    request: pack({ [method]: () => [{ policy: "p", level: "remediate", message: "unmended" }] }),
    gives: { error: "unmended" },
  });

for (const method of ["analyze", "analyzeStack"]) {
  let answer: (violations: object[]) => void;
  const asked = new Promise((resolve) => (answer = resolve));
  const waiting = { name: "first", [method]: () => asked };
  const answering = { name: "second", [method]: () => answer([{ policy: "p", level: "advisory", message: "met" }]) };
  story(`packs are asked side by side: ${method}`, {
    up: [],
    request: { policies: [waiting, answering] },
    gives: { warning: "met" },
  });
}

story("a child takes its parent's default provider, unless it names a version", {
  up: [
    { name: "a", version: "1.0.0" },
    { name: "b", parent: "a" },
    { name: "c", parent: "a", version: "2.0.0" },
  ],
  gives: {
    state: {
      b: { provider: expect.stringContaining("default_1_0_0") },
      c: { provider: expect.stringContaining("default_2_0_0") },
    },
  },
});

test("a violation's severity reaches its event", async () => {
  const analyzeStack = () => [{ policy: "p", level: "advisory", message: "", severity: "high" }];
  const { events } = await new Stack().up([], {}, pack({ analyzeStack }));
  expect(events.flatMap((event) => toPulumiEvent(event).policyEvent ?? [])).toMatchObject([{ severity: "high" }]);
});

story("policies judge a resource that fails its Check too", {
  up: [{ name: "a", inputs: { value: 1 } }],
  fail: { a: "check" },
  policies: [{ name: "rule", level: "advisory", property: "value", forbids: 1 }],
  gives: { error: "scripted check", warning: "rule" },
});
