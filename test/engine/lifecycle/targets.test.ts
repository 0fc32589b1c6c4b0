import { expect } from "vitest";
import { fullUrn, provider, ref, thing } from "../support.ts";
import { childUrn, except, group, only, story } from "./story.ts";

const line = [{ name: "a" }, { name: "b", parent: "a" }, { name: "c", parent: "b" }, { name: "d", parent: "c" }];
const pair = [{ name: "a" }, { name: "b" }];

story(
  "what a targeted run leaves in the state is shown as the same",
  [...pair, { name: "c" }],
  { up: [{ name: "a" }], options: only("a"), gives: { steps: { b: "same", c: "same" } } },
  { op: "destroy", options: only("a"), gives: { steps: { a: "delete", b: "same" }, ids: ["b-1", "c-1"] } },
  { op: "destroy", options: except("b"), gives: { steps: { b: "same", c: "delete" } } },
);

story(
  "a saved plan holds those same steps, and the targets that it was made with",
  pair,
  { preview: [{ name: "a" }, { name: "c" }], options: { ...only("a"), savePlan: true } },
  { up: [{ name: "a" }, { name: "c" }], options: { usePlan: true }, gives: { error: "violates the plan", calls: [] } },
  { up: [{ name: "a" }, { name: "c" }], options: { ...only("a"), usePlan: true }, gives: { calls: [] } },
);

story(
  "a replaced object that is no target stays marked",
  [{ name: "a" }, { name: "b", inputs: { key: 1 } }],
  { up: [{ name: "a" }, { name: "b", inputs: { key: 2 } }], fail: { b: "delete" }, gives: { error: "scripted" } },
  { op: "destroy", options: only("a"), gives: { ids: ["b-1", "b-2"] } },
  { op: "destroy", gives: { ids: [] } },
);

story(
  "an excluded resource is not made, nor with their option its dependents",
  { up: line, options: { ...except("b"), excludeDependents: true }, gives: { ids: ["a-1"] } },
  { up: line, options: except("d"), gives: { ids: ["a-1", "b-1", "c-1"] } },
);

story(
  "a destroy keeps what is excluded, by a glob too, with its parents and provider",
  line,
  { up: [], options: { exclude: ["**test:index**"] }, gives: { calls: [] } },
  { op: "destroy", options: { ...except("a"), excludeDependents: true }, gives: { calls: [] } },
  { op: "destroy", options: except("b"), gives: { ids: ["a-1", "b-1"], state: { default: { custom: true } } } },
  { op: "destroy", options: except("default"), gives: { ids: [], state: { default: { custom: true } } } },
);

story(
  "an excluded resource keeps all that was in a component that it depends on",
  [
    group("g"),
    group("inner", { parent: "g" }),
    { name: "a", parent: "inner" },
    { name: "b", dependsOn: ["g"] },
    { name: "later", parent: "g" },
  ],
  { op: "destroy", options: except("b"), gives: { calls: ["delete later-1"] } },
);

story("excluding dependents does not spare the dependents of what an excluded resource needs", pair, {
  op: "destroy",
  options: { ...except("a"), excludeDependents: true },
  gives: { calls: ["delete b-1"] },
});

story(
  "a refresh passes over what is excluded, and refuses an exclusion that names nothing",
  line,
  { op: "refresh", options: { exclude: [childUrn("b")] }, gives: { calls: ["read a-1", "read c-1", "read d-1"] } },
  { op: "refresh", options: { ...except("b"), excludeDependents: true }, gives: { calls: ["read a-1"] } },
  { op: "refresh", options: { exclude: [thing("typo")] }, gives: { error: "not in the stack", calls: [] } },
);

const mistyped = { exclude: [thing("typo")] };
story(
  "an exclusion that names nothing is warned of, and stops a destroy that refreshes",
  pair,
  { preview: [], options: mistyped, gives: { warning: "typo is not in the stack" } },
  { op: "destroy", options: { ...mistyped, refresh: true }, gives: { error: "typo is not in the stack", calls: [] } },
  { op: "destroy", options: mistyped, gives: { warning: "typo is not in the stack", ids: [] } },
);

const underProvider = [
  provider("p", {}),
  { name: "a", provider: "p" },
  { name: "b", provider: "p" },
  { name: "c", parent: "a" },
];
story(
  "a provider's dependents are its users, and a user's are not its siblings",
  { up: underProvider, options: only("p"), gives: { ids: [] } },
  { up: underProvider, options: { ...only("a"), targetDependents: true }, gives: { ids: ["a-1", "c-1"] } },
  { up: underProvider, options: { ...only("p"), targetDependents: true }, gives: { ids: ["a-1", "b-1", "c-1"] } },
);

story("a resource to replace that is no target stays", pair, {
  up: pair,
  options: { ...only("b"), replace: [thing("a")] },
  gives: { calls: [] },
});

story("a new component that is no target is not made, nor what needs it", [{ name: "a" }], {
  up: [{ name: "a" }, group("g", { outputs: { x: 1 } }), { name: "b", parent: "g" }, { name: "c", dependsOn: ["b"] }],
  options: only("a"),
  gives: { calls: [], steps: { g: "same", c: "same" } },
});

story("a target that is unchanged may not come to need a skipped create", [{ name: "b" }], {
  up: [{ name: "a" }, { name: "b", dependsOn: ["a"] }],
  options: only("b"),
  gives: { error: "does not exist yet" },
});

story(
  "a targeted delete that fails leaves the target and its dependent",
  line.slice(0, 2),
  {
    op: "destroy",
    options: { ...only("a"), targetDependents: true },
    fail: { b: "delete" },
    gives: { error: "scripted", ids: ["a-1", "b-1"] },
  },
  { op: "destroy", options: only("a", "b"), fail: { a: "delete" }, gives: { error: "scripted", ids: ["a-1"] } },
);

for (const [kind, link] of Object.entries({
  parent: (parent) => ({ parent }),
  dependency: (name) => ({ dependsOn: [name] }),
  property: (name) => ({ inputs: { value: ref(`${name}.id`) } }),
  deletedWith: (deletedWith) => ({ deletedWith }),
  replaceWith: (name) => ({ replaceWith: [name] }),
}))
  story(
    `an untargeted chain stays whichever of it leaves the program: ${kind}`,
    [{ name: "a" }, { name: "b", ...link("a") }, { name: "c", ...link("b") }, { name: "t" }],
    ...[
      [{ name: "b" }, { name: "c", ...link("b") }],
      [{ name: "a" }, { name: "c" }],
      [{ name: "c" }],
      [{ name: "z", aliases: [{ name: "b" }] }],
    ].map((rest) => ({
      up: [...rest, { name: "t" }],
      options: only("t"),
      gives: { calls: [], ids: ["a-1", "b-1", "c-1", "t-1"] },
    })),
  );

for (const [change, before, after] of [
  ["another version", [{ name: "b", version: "1.0.0" }], [{ name: "b", version: "2.0.0" }]],
  ["the default one", [provider("p", {}), { name: "b", provider: "p" }], [{ name: "b" }]],
])
  story(
    `an untargeted resource may not move to ${change} of its provider`,
    [{ name: "t", type: "legacy:index:Thing" }, ...before],
    {
      up: [{ name: "t", type: "legacy:index:Thing" }, ...after],
      options: only("t"),
      gives: { error: "no longer has its provider", ids: ["b-1", "t-1"] },
    },
  );

const expired = (_, { name }) => name === "legacy" && { configure: () => Promise.reject(new Error("expired")) };
story(
  "a provider that no target uses is not configured",
  [{ name: "a", type: "legacy:index:Thing" }, { name: "b" }],
  { up: [{ name: "b" }], options: only("b"), provider: expired },
  { op: "destroy", options: only("b"), provider: expired, gives: { ids: ["a-1"] } },
);

story(
  "a target is updated though an untargeted former dependent is registered first",
  [
    { name: "a", inputs: { value: 1 } },
    { name: "b", dependsOn: ["a"] },
  ],
  { up: [{ name: "b" }, { name: "a", inputs: { value: 2 } }], options: only("a"), gives: { calls: ["update a-1"] } },
);

const moved = [
  { name: "p" },
  { name: "a", aliases: [{ parent: thing("p") }], inputs: { key: 2 } },
  { name: "b", deletedWith: "a" },
];
story(
  "an untargeted resource may name one whose old object could not be deleted",
  [{ name: "p" }, { name: "a", parent: "p" }, { name: "b", deletedWith: "a" }],
  {
    up: moved,
    options: only("a"),
    fail: { a: "delete" },
    gives: { error: "scripted", ids: ["a-1", "a-2", "b-1", "p-1"] },
  },
  { up: moved, options: only("b"), gives: { calls: [] } },
  { up: moved, gives: { state: { b: { deletedWith: fullUrn(thing("a")) } } } },
);

story(
  "a targeted refresh and a newer provider leave policies the older provider of the rest",
  [
    { name: "a", version: "1.0.0" },
    { name: "b", version: "1.0.0" },
  ],
  {
    up: [{ name: "a", version: "2.0.0" }],
    options: { ...only("a"), refresh: true },
    request: {
      policies: [
        {
          name: "pack",
          analyzeStack: (all) => [
            {
              policy: "p",
              level: "advisory",
              message: all
                .flatMap(({ provider }) => provider?.name ?? [])
                .sort()
                .join(),
            },
          ],
        },
      ],
    },
    gives: { warning: "default_1_0_0,default_2_0_0" },
  },
);

story(
  "a target with a refresh keeps a provider that has left its component",
  [
    group("g"),
    provider("p", {}, { parent: "g" }),
    { name: "a", parent: "g", provider: "p" },
    { name: "b", provider: "p" },
  ],
  {
    up: [group("g"), provider("p", {}), { name: "a", aliases: [{ parent: "my:index:Group::g" }] }],
    options: { ...only("a"), refresh: true },
    gives: { state: { b: { provider: expect.stringContaining("Group$pulumi:providers:test::p") } } },
  },
);
