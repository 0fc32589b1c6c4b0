import { expect, test } from "vitest";
import { explainer } from "../../src/plan/explain.ts";
import { fullUrn, ref, Stack, thing } from "./support.ts";

const chainOf = ({ changes }, name) => explainer(changes)(fullUrn(thing(name))).map(({ text }) => text);

test("a chain of reasons leads back to the edit, and tells will from may", async () => {
  const program = (key) => [
    { name: "lb", inputs: { key } },
    { name: "dns", inputs: { key: ref("lb.arn") } },
  ];
  const preview = await (await Stack.with(program(1))).preview(program(2));
  expect([preview.change("lb").certainty, preview.change("dns").certainty]).toEqual(["will", "may"]);
  expect(chainOf(preview, "dns")).toEqual([
    expect.stringContaining("`dns` may be replaced because `key` comes from `lb.arn`, which is unknown"),
    expect.stringContaining("`lb` is replaced because you changed `key`"),
  ]);
});

test("a change of the program's own is not blamed on a dependency that also changed", async () => {
  const program = (n) => [
    { name: "a", inputs: { value: n } },
    { name: "b", inputs: { value: ref(n === 1 ? "a.arn" : "a.id") } },
  ];
  expect(chainOf(await (await Stack.with(program(1))).up(program(2)), "b")).toEqual([
    "`b` is updated because you changed `value`.",
  ]);
});

test("reasons say why a resource goes first, is skipped, and what was ignored", async () => {
  const program = (n) => [
    { name: "a", inputs: { key: n, exclusive: true, value: n }, ignoreChanges: ["value"] },
    { name: "b", inputs: { key: ref("a.arn") } },
    { name: "c", inputs: { value: n }, dependsOn: ["b"] },
  ];
  const result = await (await Stack.with(program(1))).up(program(2), {
    fail: { b: "create" },
    options: { continueOnError: true },
  });
  expect(chainOf(result, "c")).toEqual([
    "`c` is skipped because it needs `b`, which did not succeed.",
    expect.stringMatching(/`key` comes from `a`, which is deleted before it is replaced\. It is deleted first/),
    expect.stringMatching(/deleted first because its provider .* Changes to `value` are ignored/),
  ]);
});

test("a chain of reasons passes through a resource that is renamed within the cascade", async () => {
  const program = (key, name) => [
    { name: "a", inputs: { key, exclusive: true } },
    { name, inputs: { key: ref("a.arn") }, aliases: [{ name: "b" }] },
    { name: "c", inputs: { key: ref(`${name}.arn`) } },
  ];
  const chain = chainOf(await (await Stack.with(program(1, "b"))).preview(program(2, "z")), "c");
  expect(chain.map((text) => text[1])).toEqual(["c", "z", "a"]);
});

test("a rename and a move come with their aliases, and an unrelated pair with none", async () => {
  const stack = await Stack.with([
    { name: "old", inputs: { key: 1 } },
    { name: "moved", inputs: { key: 2 } },
    { name: "x", inputs: { key: 3 } },
  ]);
  const group = { name: "g", kind: "component", type: "my:index:Group" };
  const { changes } = await stack.preview([
    { name: "y", inputs: { key: 4 } },
    { name: "new", inputs: { key: 1 } },
    group,
    { name: "moved", parent: "g", inputs: { key: 2 } },
  ]);
  expect(changes.filter(({ rename }) => rename).map(({ name, rename }) => [name, rename.alias])).toEqual([
    ["new", { name: "old" }],
    ["moved", { urn: fullUrn(thing("moved")) }],
  ]);
});
