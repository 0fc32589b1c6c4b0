// A run that fails, and is tried again, ends where an unbroken one would.
import fc from "fast-check";
import { expect, test } from "vitest";
import { systemEnvironment } from "../../src/engine/environment.ts";
import { StackstepError } from "../../src/model/errors.ts";
import { BREAKS, retryTrials, retryVerdicts } from "./retry-law.ts";
import { provider, ref, Stack, thing } from "./support.ts";

test("the law holds for drawn runs, broken in every way", { timeout: 120_000 }, async () => {
  const verdicts = [];
  for (const trial of fc.sample(retryTrials, { seed: 13, numRuns: 100 }))
    verdicts.push(...(await retryVerdicts(trial)));
  expect(verdicts.flatMap(({ faults }) => faults)).toEqual([]);
  expect(new Set(verdicts.map(({ how }) => how))).toEqual(new Set(BREAKS));
  expect(verdicts.filter(({ excluded }) => excluded).length).toBeLessThan(verdicts.length / 50);
});

const group = (name, options) => ({ name, kind: "component", type: "my:index:Group", ...options });
const STOP = { throw: true };

/** The calls of the retry, for each place where the program can fail first. */
async function retries(before, program) {
  const calls = [];
  for (let at = 0; at <= program.length; at++) {
    const stack = await Stack.with(before);
    const first = await stack.up(program.toSpliced(at, 0, STOP));
    const last = await stack.up(program);
    expect([first.status, last.status]).toEqual(["failed", "succeeded"]);
    calls.push([...first.calls, ...last.calls].join(", "));
  }
  return [...new Set(calls)];
}

const family = (name, aliases) => [
  group(name, { aliases }),
  group(`${name}-tier`, { parent: name }),
  { name: `${name}-tier-db`, parent: `${name}-tier` },
];

test("descendants that are named after a renamed component are kept", async () => {
  expect(await retries(family("old"), family("new", [{ name: "old" }]))).toEqual([""]);
});

test("they are kept when the component alone was targeted first", async () => {
  const stack = await Stack.with(family("old"));
  const program = family("new", [{ name: "old" }]);
  await stack.up(program, { options: { targets: ["my:index:Group::new"] } });
  expect((await stack.up(program)).calls).toEqual([]);
});

test("they are kept when the component alone is excluded", async () => {
  const stack = await Stack.with(family("old"));
  const { calls } = await stack.up(family("new", [{ name: "old" }]), { options: { exclude: ["my:index:Group::new"] } });
  expect(calls).toEqual([]);
});

test("a child that moves out of a parent whose type changes is kept", async () => {
  const program = [
    group("site", { type: "my:index:Site", aliases: [{ type: "my:index:Group" }] }),
    { name: "db", aliases: [{ urn: "my:index:Group$test:index:Thing::db" }] },
  ];
  expect(await retries([group("site"), { name: "db", parent: "site" }], program)).toEqual([""]);
});

test("an alias that is left in a program takes no child from a new component of that name", async () => {
  const stack = await Stack.with([group("new"), ...family("old")]);
  const { calls } = await stack.up([...family("new", [{ name: "old" }]), ...family("old")]);
  expect(calls).toEqual(["create new-tier-db-1"]);
});

test.each([
  [{ replaceWith: ["a"] }, "create a-2, create b-2, delete b-1, delete a-1"],
  [{ deletedWith: "a" }, "create a-2, create b-2, delete a-1"],
])("%j replaces its resource once, wherever the run fails", async (options, calls) => {
  const program = (key) => [
    { name: "a", inputs: { key } },
    { name: "b", ...options },
  ];
  expect(await retries(program(1), program(2))).toEqual([calls]);
});

test("what was made in a replacement is not forgotten when the replaced object goes", async () => {
  const stack = await Stack.with([{ name: "a", inputs: { key: 1 } }]);
  const a = { name: "a", inputs: { key: 2 } };
  await stack.up([a, { name: "b", deletedWith: "a", inputs: { key: ref("a.id") } }, STOP]);
  expect((await stack.up([a])).calls.toSorted()).toEqual(["delete a-1", "delete b-1"]);
});

test("a target may move under a former dependent that is left out", async () => {
  const stack = await Stack.with([{ name: "a" }, { name: "c" }, { name: "b", dependsOn: ["a", "c"] }]);
  const program = [{ name: "c" }, { name: "b" }, { name: "a", parent: "b", aliases: [{ urn: thing("a") }] }];
  const { status, calls } = await stack.up(program, { options: { targets: ["**::a"] } });
  expect([status, calls]).toEqual(["succeeded", []]);
  expect(stack.get("a").parent).toBe(stack.get("b").urn);
  expect(stack.get("b").dependencies).toEqual([stack.get("c").urn]);
});

test("a target may not move under a former child that is left out", async () => {
  const stack = await Stack.with([{ name: "a" }, { name: "b", parent: "a" }]);
  const program = [
    { name: "b", aliases: [{ urn: `test:index:Thing$${thing("b")}` }] },
    { name: "a", parent: "b", aliases: [{ urn: thing("a") }] },
  ];
  const { errors } = await stack.up(program, { options: { targets: ["**::a"] } });
  expect(errors).toMatchObject([{ code: "not-targeted", message: expect.stringContaining("target both") }]);
  expect((await stack.up(program)).calls).toEqual([]);
});

test("an object that is imported under another name is not deleted with its former record", async () => {
  const stack = await Stack.with([{ name: "a", inputs: { key: 1 } }]);
  const { calls, change } = await stack.up([{ name: "b", import: "a-1", inputs: { key: 1 } }]);
  expect([calls, change("a").op, stack.get("b").id]).toEqual([["read a-1"], "discard", "a-1"]);
});

test("a retry makes again what the cascade of a target has deleted, and nothing else that is gone", async () => {
  let now = 0;
  const environment = { ...systemEnvironment, now: () => now++ };
  const program = (key) => [
    { name: "a", inputs: { key }, deleteBeforeReplace: true },
    { name: "b", inputs: { key: ref("a.id") } },
    { name: "c", inputs: { key, value: ref("a.id") }, deleteBeforeReplace: true },
  ];
  const stack = new Stack();
  const up = (key, run) => stack.up(program(key), run, { environment });
  const options = { targets: [thing("a")] };
  await up(1);
  await up(1, { options: { replace: [thing("c")] }, fail: { c: "create" } });
  expect((await up(1, { options })).calls).toEqual([]);
  await up(1);
  await up(2, { options, fail: { b: "create" } });
  expect((await up(2, { options })).calls).toEqual(["create b-2"]);
});

test("a renamed target takes its removed dependents with it, as it would in a retry", async () => {
  const stack = await Stack.with([{ name: "a" }, { name: "b", dependsOn: ["a"] }]);
  const options = { targets: [thing("z")], targetDependents: true };
  expect((await stack.up([{ name: "z", aliases: [{ name: "a" }] }], { options })).calls).toEqual(["delete b-1"]);
});

test("objects do not pass to another region because their provider is also renamed", async () => {
  const program = (name, region, aliases) => [provider(name, { region }, { aliases }), { name: "a", provider: name }];
  const calls = await retries(program("p", "east"), program("q", "west", [{ name: "p" }]));
  expect(calls).toEqual(["create a-2 @west, delete a-1 @east"]);
});

test("a replacement keeps its ignored values when the answer to its delete was lost", async () => {
  const program = (key) => [
    { name: "a", inputs: { key, tags: { x: key } }, ignoreChanges: ["tags.x"], deleteBeforeReplace: true },
  ];
  const stack = await Stack.with(program(1));
  const lost = () => Promise.reject(new StackstepError("outcome-unknown", "No answer"));
  await stack.up(
    program(2),
    {},
    stack.tampered((loaded) => ({ delete: (request) => loaded.delete(request).then(lost) })),
  );
  await stack.up(program(2));
  expect(stack.get("a").inputs).toMatchObject({ key: 2, tags: { x: 1 } });
});

test("an object whose import under another name has failed keeps its former record", async () => {
  const stack = await Stack.with([{ name: "a" }]);
  const { calls } = await stack.up([{ name: "b", import: "a-1" }], {
    fail: { b: "read" },
    options: { continueOnError: true },
  });
  expect([calls, stack.get("a").id]).toEqual([["read a-1 failed"], "a-1"]);
});

test("a cascade passes over a dependent that an earlier one deleted with its provider", async () => {
  const program = (key) => [
    provider("p", { region: `r${key}` }, { deleteBeforeReplace: true }),
    { name: "a", inputs: { key }, deleteBeforeReplace: true },
    { name: "b", provider: "p", inputs: { key: ref("a.id") } },
  ];
  expect(await retries(program(1), program(2))).toEqual(["delete b-1 @r1, delete a-1, create a-2, create b-2 @r2"]);
});
