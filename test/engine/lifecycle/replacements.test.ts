import { expect, test } from "vitest";
import { OUTPUT_VALUE, SIGNATURE, secret } from "../../../src/model/values.ts";
import { fullUrn, provider, ref, Stack, thing } from "../support.ts";
import { except, group, only, story } from "./story.ts";

const root = (key, more) => ({ name: "a", inputs: { key }, ...more });
const first = { deleteBeforeReplace: true };
const ignoreProtect = true;

story(
  "with ignoreProtect, protected resources are deleted and replaced, and stay protected",
  [root(1, { protect: true }), { name: "b", protect: true }],
  {
    up: [root(2, { protect: true })],
    options: { ignoreProtect },
    gives: { ids: ["a-2"], state: { a: { protect: true } } },
  },
  { op: "destroy", gives: { error: "is protected" } },
  { op: "destroy", options: { ignoreProtect }, gives: { ids: [] } },
);

for (const [kind, link] of Object.entries({
  property: { inputs: { key: ref("a.id") } },
  deletedWith: { deletedWith: "a" },
})) {
  const program = (key) => [root(key, first), { name: "b", protect: true, ...link }];
  story(
    `a cascade by ${kind} passes a protected resource only with ignoreProtect`,
    program(1),
    { up: program(2), gives: { error: "is protected", calls: [] } },
    { up: program(2), options: { ignoreProtect }, gives: { ids: ["a-2", "b-2"] } },
  );
}

story(
  "excludeProtected keeps protected resources and what they need, beside other exclusions",
  [{ name: "a" }, { name: "b", protect: true, dependsOn: ["a"] }, { name: "c" }, { name: "d" }],
  { op: "destroy", options: { excludeProtected: true, ...except("c") }, gives: { calls: ["delete d-1"] } },
);

story(
  "a star in a protected resource's name excludes no other",
  [{ name: "*.example", protect: true }, { name: "www.example" }],
  { op: "destroy", options: { excludeProtected: true }, gives: { calls: ["delete www.example-1"] } },
);

story("excludeProtected leaves out a protected resource that the program renames", [root(1, { protect: true })], {
  up: [root(2, { name: "b", aliases: [{ name: "a" }], ...first })],
  options: { excludeProtected: true },
  gives: { calls: [], state: { a: { protect: true } } },
});

test("protected resources cannot be both excluded and deleted", async () => {
  const options = { excludeProtected: true, ignoreProtect };
  await expect(new Stack().run({ op: "destroy", options })).rejects.toThrow("not both");
});

const guarded = (key) => [root(key), { name: "b", protect: true, dependsOn: ["a"] }];
story(
  "a refused delete spares the live dependency, and not its replaced twin",
  guarded(1),
  { up: guarded(2), fail: { a: "delete" }, gives: { error: "scripted" } },
  { op: "destroy", gives: { error: "is protected", ids: ["a-2", "b-1"] } },
);

const chain = (key, more) => [root(key, more), { name: "b", deletedWith: "a" }, { name: "c", deletedWith: "b" }];
story(
  "a chain of deletedWith is replaced and deleted by its root's calls alone",
  chain(1),
  { up: chain(2, first), gives: { calls: ["delete a-1", "create a-2", "create b-2", "create c-2"] } },
  { up: chain(3), gives: { calls: ["create a-3", "create b-3", "create c-3", "delete a-2"] } },
  { op: "destroy", options: { ...only("a"), targetDependents: true }, gives: { calls: ["delete a-3"], ids: [] } },
);

story("deletedWith counts in the very update that adds it", [root(1), { name: "b" }], {
  up: chain(2, first).slice(0, 2),
  gives: { ids: ["a-2", "b-2"] },
});

story("deletedWith passes to children", [root(1), group("g", { deletedWith: "a" }), { name: "b", parent: "g" }], {
  op: "destroy",
  gives: { calls: ["delete a-1"] },
});

const along = (key, more, own = 1) => [root(key, more), { name: "b", replaceWith: ["a"], inputs: { key: own } }];
story(
  "replaceWith replaces once, in the order of the resource that it names",
  along(1),
  { up: along(2, {}, 2), gives: { calls: ["create a-2", "create b-2", "delete b-1", "delete a-1"] } },
  { up: along(3, first, 2), gives: { calls: ["delete b-2", "delete a-2", "create a-3", "create b-3"] } },
);

story(
  "an old object goes with its former deletedWith resource when replaceWith replaces it",
  [{ name: "holder" }, root(1), { name: "b", replaceWith: ["a"], deletedWith: "holder" }],
  {
    up: [root(2), { name: "b", replaceWith: ["a"] }],
    gives: { calls: ["create a-2", "create b-2", "delete a-1", "delete holder-1"] },
  },
);

const triggered = (replacementTrigger) => [{ name: "a", replacementTrigger }];
const OUTPUT = { [SIGNATURE]: OUTPUT_VALUE };
story(
  "a trigger is compared by its value, whatever wraps it",
  triggered(["one"]),
  { up: triggered(secret(["one"])), gives: { calls: [] } },
  { up: triggered([secret("one")]), gives: { calls: [] } },
  {
    up: triggered({ ...OUTPUT, value: ["one"], dependencies: [] }),
    gives: { calls: [], state: { a: { replacementTrigger: ["one"] } } },
  },
  { up: triggered({ ...OUTPUT, value: ["two"] }), gives: { ids: ["a-2"] } },
);

story(
  "an unknown trigger replaces in a preview, even a new one, and is refused in an update",
  triggered(undefined),
  { preview: triggered(OUTPUT), gives: { steps: { a: "create-replacement replace delete-replaced" } } },
  { up: triggered(OUTPUT), gives: { error: "replacementTrigger is unknown", calls: [] } },
);

story(
  "a tainted resource is replaced once, beside a tainted twin that awaits deletion",
  [root(1), { name: "b" }],
  { up: [root(2), { name: "b" }], fail: { a: "delete" }, gives: { error: "scripted" } },
  {
    up: [root(2), { name: "b" }],
    edit: { a: { taint: true } },
    gives: { ids: ["a-3", "b-1"], state: { a: { taint: undefined } } },
  },
);

story(
  "a pending replacement is made even if only an update is left to do",
  [root(1, first)],
  { up: [root(2, first)], fail: { a: "create" }, gives: { error: "scripted" } },
  { up: [{ name: "a", inputs: { key: 1, value: 5 } }], gives: { calls: ["create a-2"] } },
);

const dependent = (key, own) => [root(key, first), { name: "b", inputs: { key: [ref("a.id"), own] } }];
story(
  "a cascade deletes a dependent's replaced twin too, before the root",
  dependent(1, 1),
  { up: dependent(1, 2), fail: { b: "delete" }, gives: { error: "scripted" } },
  { up: dependent(2, 2), gives: { calls: ["delete b-1", "delete b-2", "delete a-1", "create a-2", "create b-3"] } },
);

const atOnce = { options: { parallel: 8 }, request: { concurrently: true } };
const upgraded = (key) => [
  provider("p", {}, { version: `${key}.0.0` }),
  root(key, first),
  { name: "b", provider: "p", inputs: { value: ref("a.id") } },
];
story("a provider may be upgraded while a cascade asks it for a diff", upgraded(1), {
  up: upgraded(2),
  ...atOnce,
  gives: { calls: ["delete a-1", "create a-2", "update b-1"] },
});

story(
  "former dependents that are replaced at once are each deleted once",
  [root(1, first), { name: "b", inputs: { key: ref("a.id") }, ...first }],
  {
    up: [{ name: "b", inputs: { key: 2 }, ...first }, root(2, first)],
    ...atOnce,
    gives: { ids: ["a-2", "b-2"] },
  },
);

const retyped = { name: "a", aliases: [{ type: "my:index:Group" }] };
story(
  "an alias turns a component into an object, and back",
  [group("a")],
  { up: [retyped], gives: { calls: ["create a-1"] } },
  { up: [group("a", { aliases: [{ type: "test:index:Thing" }] })], gives: { calls: ["delete a-1"] } },
);

const reading = (type, aliases) => [group("g", { type, aliases }), { name: "r", kind: "read", id: "x", parent: "g" }];
story(
  "a read resource follows its parent's alias",
  { up: reading("my:index:Old"), cloud: { x: { name: "x" } } },
  {
    up: reading("my:index:New", [{ type: "my:index:Old" }]),
    gives: { ids: ["x"], steps: { r: "read" }, state: { r: { urn: fullUrn(`my:index:New$${thing("r")}`) } } },
  },
);

const both = [group("g"), { name: "a", parent: "g" }, { name: "a", as: "outer" }];
story("a resource's own URN wins over its alias", both, {
  up: [group("g"), { name: "a", aliases: [{ parent: "my:index:Group::g" }] }],
  gives: { calls: ["delete a-1"] },
});

story(
  "an alias that is gone from the program is forgotten",
  [{ name: "a" }],
  [{ name: "b", aliases: [{ name: "a" }] }],
  {
    up: [{ name: "a" }],
    fail: { b: "delete" },
    gives: { error: "scripted", ids: ["a-1", "a-2"], state: { b: { id: "a-1" } } },
  },
);
