// A refresh or a destroy that runs the program, and the refresh that a provider asks for.
import { expect, test } from "vitest";
import { explainer } from "../../../src/plan/explain.ts";
import { provider, ref, Stack, thing } from "../support.ts";
import { except, group, only, story } from "./story.ts";

const [a, b, c] = ["a", "b", "c"].map((name) => ({ name }));
const running =
  (op) =>
  (program, more = {}) => ({ op, program, ...more, options: { runProgram: true, ...more.options } });
const [refresh, destroy] = [running("refresh"), running("destroy")];
const up = (program, more = {}) => ({
  up: program,
  ...more,
  options: { runProgram: true, refresh: true, ...more.options },
});

/** Providers whose reads and deletes need this label, as if it were a token, or else this version. */
const needing = (token) => (inner, plugin) => {
  let given = "";
  const guarded = (method) => (request) =>
    given === token ? inner[method](request) : Promise.reject(new Error(`${given} has expired`));
  const configure = (request) => {
    given = request.args.label ?? plugin.version;
    return inner.configure(request);
  };
  return { configure, read: guarded("read"), delete: guarded("delete") };
};
const label = (value) => ({ "test:label": value });
const explicit = (value, more) => [provider("p", { label: value }, more), { ...a, provider: "p" }];

story(
  "a destroy deletes what the program declares and what it does not, and makes and changes nothing",
  [{ ...a, inputs: { value: 1 } }, b],
  destroy([{ ...a, inputs: { value: 2, key: 2 } }, c], {
    gives: { calls: ["delete b-1", "delete a-1"], steps: { a: "delete", c: "same" }, ids: [] },
  }),
);

story(
  "the default provider gets the config of today",
  { up: [a], config: label("old") },
  { op: "refresh", config: label("new"), provider: needing("new"), gives: { error: "old has expired" } },
  refresh([a], {
    config: label("new"),
    provider: needing("new"),
    gives: { state: { default: { inputs: { label: "new" } } } },
  }),
  up([a], { config: label("newer"), provider: needing("newer"), gives: { calls: ["read a-1"] } }),
  destroy([a], { config: label("newest"), provider: needing("newest"), gives: { ids: [] } }),
);

story(
  "but not if the program does not use it",
  { up: [a], config: label("old") },
  refresh([], { config: label("new"), provider: needing("old"), gives: { calls: ["read a-1"] } }),
);

story(
  "an explicit provider does too, also for what has left the program",
  [...explicit("old"), { ...b, provider: "p" }],
  refresh(explicit("new"), { provider: needing("new"), gives: { calls: ["read a-1", "read b-1"] } }),
  destroy(explicit("newer"), { provider: needing("newer"), gives: { ids: [] } }),
);

story(
  "a resource moves to a new version of its provider",
  [{ ...a, version: "1.0.0" }],
  refresh([{ ...a, version: "2.0.0" }], {
    provider: needing("2.0.0"),
    gives: { state: { a: { provider: expect.stringContaining("default_2_0_0") } } },
  }),
  destroy([{ ...a, version: "3.0.0" }], { provider: needing("3.0.0"), gives: { ids: [] } }),
);

story(
  "or to a provider that is new in the program",
  [a],
  destroy(explicit("new"), { provider: needing("new"), gives: { ids: [] } }),
);

story(
  "a provider that would be replaced keeps its region, so that no object is taken for gone",
  [provider("p", { region: "east" }), { ...a, provider: "p" }, b],
  destroy([provider("p", { region: "west" }), { ...a, provider: "p" }, { ...b, provider: "p" }], {
    gives: { warning: "keeps the configuration that the state has", calls: ["delete a-1 @east", "delete b-1"] },
  }),
);

story(
  "so does one that needs a resource which is not deployed",
  explicit("old"),
  refresh([b, ...explicit(ref("b.arn")), provider("q", { label: ref("b.arn") }), { ...c, provider: "q" }], {
    provider: needing("old"),
    gives: { warning: "needs a resource that is not deployed", calls: ["read a-1"], ids: ["a-1"] },
  }),
);

story(
  "a provider can be configured from what the program reads, and reads leave with a destroy",
  { up: [{ name: "vault", kind: "read", id: "v" }, ...explicit(ref("vault.value"))], cloud: { v: { value: "old" } } },
  destroy([{ name: "vault", kind: "read", id: "v" }, ...explicit(ref("vault.value"))], {
    cloud: { v: { value: "new" } },
    provider: (inner, plugin) => ({ ...needing("new")(inner, plugin), read: inner.read }),
    gives: { calls: ["read v", "delete a-1"], ids: [] },
  }),
);

story(
  "an object that the program only reads now is not deleted",
  [a],
  destroy([{ ...a, kind: "read", id: "a-1" }], { gives: { calls: ["read a-1"], ids: [] } }),
);

story(
  "the program sees what the refresh found, and the stack's outputs follow",
  { up: [{ ...a, inputs: { value: 1 } }], outputs: { seen: ref("a.value") } },
  refresh([{ ...a, inputs: { value: 2 } }], {
    cloud: { "a-1": { value: 7 } },
    outputs: { seen: ref("a.value") },
    gives: {
      calls: ["read a-1"],
      state: { a: { inputs: { name: "a-v1", value: 7 } }, "proj-dev": { outputs: { seen: 7 } } },
    },
  }),
);

story(
  "an object that is gone leaves the state, and its children and dependents stay",
  [a, { ...b, dependsOn: ["a"] }, { ...c, parent: "a" }],
  refresh([a, { ...b, dependsOn: ["a"] }, { ...c, parent: "a" }], {
    cloud: { "a-1": null },
    gives: { ids: ["b-1", "c-1"], state: { b: { dependencies: [] } } },
  }),
);

story(
  "a failed read fails the run, and the others go on",
  [a, b],
  refresh([a, b], {
    fail: { a: "read" },
    gives: { error: "scripted read failure", calls: ["read a-1 failed", "read b-1"], ids: ["a-1", "b-1"] },
  }),
);

story(
  "a program that fails deletes nothing",
  [a],
  destroy([a, { throw: true }], { gives: { error: "scripted program failure", calls: [] } }),
);

story(
  "an alias renames before the read",
  [a],
  refresh([{ ...b, type: "test:index:Coarse", aliases: [{ name: "a", type: "test:index:Thing" }] }], {
    gives: { state: { b: { id: "a-1", type: "test:index:Coarse" } } },
  }),
);

const underNew = [
  c,
  group("g", { dependsOn: ["c"], deletedWith: "c" }),
  { ...a, parent: "g", aliases: [{ urn: thing("a") }] },
  { ...b, deletedWith: "g", inputs: { value: ref("c.arn") } },
];
story(
  "a resource that has moved under what is not deployed stays where it is",
  [a, b],
  refresh(underNew, { gives: { calls: ["read a-1", "read b-1"], steps: { c: "same", g: "same" } } }),
  destroy(underNew, { gives: { calls: ["delete b-1", "delete a-1"], ids: [] } }),
);

story(
  "components go after their children",
  [group("g"), { ...a, parent: "g" }],
  destroy([group("g"), { ...a, parent: "g" }], { gives: { steps: { g: "delete" }, ids: [] } }),
);

story(
  "what a failed delete needs stays",
  [a, { ...b, dependsOn: ["a"] }, c],
  destroy([a, { ...b, dependsOn: ["a"] }, c], {
    fail: { b: "delete" },
    options: { continueOnError: true },
    gives: { error: "scripted delete failure", ids: ["a-1", "b-1"] },
  }),
);

story(
  "targets and exclusions hold",
  [a, b, c],
  refresh([a, b], { options: only("b", "c"), gives: { calls: ["read b-1", "read c-1"] } }),
  refresh([a, b], { options: except("b", "c"), gives: { calls: ["read a-1"] } }),
  refresh([a], { options: { targets: [thing("d")] }, gives: { error: "is not in the stack", calls: [] } }),
  destroy([{ name: "d", aliases: [{ name: "a" }] }, b], {
    options: only("a"),
    gives: { calls: ["delete a-1"], ids: ["b-1", "c-1"] },
  }),
);

story(
  "a destroy takes the program's protection, retention and hooks",
  [a, { ...b, protect: true }, c],
  destroy(
    [
      { ...a, protect: true },
      { ...b, hooks: { beforeDelete: ["note"] } },
      { ...c, retainOnDelete: true },
    ],
    {
      gives: { error: "is protected", calls: ["note b", "delete b-1"], ids: ["a-1"] },
    },
  ),
);

story(
  "an update that refreshes with its program makes again what is gone, and replaces in either order",
  [a, b, c],
  up([a, { ...b, inputs: { key: 1 } }, { ...c, inputs: { key: 1, exclusive: true } }], {
    cloud: { "a-1": null },
    gives: { steps: { a: "refresh create" }, ids: ["a-2", "b-2", "c-2"] },
  }),
);

story(
  "and finishes a replacement that deleted first, with no second delete",
  [a],
  { up: [{ ...a, inputs: { key: 1, exclusive: true } }], fail: { a: "create" }, gives: { error: "scripted" } },
  up([{ ...a, inputs: { key: 1, exclusive: true } }], { gives: { calls: ["create a-2"], ids: ["a-2"] } }),
);

story("its preview plans against what was read", [a], {
  preview: [a],
  options: { refresh: true, runProgram: true },
  cloud: { "a-1": { value: 7 } },
  gives: { steps: { a: "refresh update" } },
});

test("more resources than slots do not block each other, and a skipped one says why", async () => {
  const program = Array.from({ length: 40 }, (_, i) => ({ name: `r${i}` }));
  const stack = await Stack.with(program);
  const { calls, changes, change, counts } = await stack.run(refresh([...program, a], { options: { parallel: 2 } }), {
    concurrently: true,
  });
  expect([calls.length, counts]).toEqual([40, { same: 41 }]);
  expect(change("a").status).toBe("skipped");
  expect(explainer(changes)(change("a").urn)[0].text).toBe(
    "`a` is skipped because it is not in the state, and this run creates nothing.",
  );
});

const volatile = (value) => ({ ...a, inputs: { volatile: true, value } });
const asks = { a: { extra: { refreshBeforeUpdate: true } } };

story(
  "an object is read before each update for as long as its provider asks",
  { up: [volatile(1), b], gives: { state: asks } },
  { up: [volatile(1), b], gives: { calls: ["read a-1"], state: asks } },
  { up: [volatile(1), b], cloud: { "a-1": { value: 7 } }, gives: { calls: ["read a-1", "update a-1"], state: asks } },
  { up: [volatile(1), b], options: { refresh: true }, gives: { calls: ["read a-1", "read b-1"], state: asks } },
  { up: [volatile(1), b], options: only("b"), gives: { calls: [] } },
  { up: [a, b], gives: { calls: ["read a-1", "update a-1"], state: { a: { extra: undefined } } } },
  { up: [a, b], gives: { calls: [] } },
);

test("that read says why it was made", async () => {
  const { events } = await (await Stack.with([volatile(1)])).up([volatile(1)]);
  const reads = events.filter(({ kind, step }) => kind === "resource-pre" && step.op === "refresh");
  expect(reads.map(({ step }) => step.reason)).toEqual([{ kind: "refresh", requested: true }]);
});

story(
  "one that is gone is made again, or needs no delete",
  [volatile(1), { ...b, dependsOn: ["a"] }],
  {
    up: [volatile(1), { ...b, dependsOn: ["a"] }],
    cloud: { "a-1": null },
    gives: { calls: ["read a-1", "create a-2"] },
  },
  { op: "destroy", cloud: { "a-2": null }, gives: { calls: ["read a-2", "delete b-1"] } },
);

story(
  "an imported or an unhealthy one asks too",
  {
    imports: [{ type: "test:index:Thing", name: "a", id: "x" }],
    cloud: { x: { volatile: true } },
    gives: { state: asks },
  },
  {
    up: [{ ...volatile(1), name: "b" }],
    fail: { b: "init" },
    gives: { error: "healthy", state: { b: asks.a } },
  },
);
