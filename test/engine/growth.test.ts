// Work is counted, never timed: four times the resources may cost four times as much, and no more.
import fc from "fast-check";
import { expect, test } from "vitest";
import { mapValues } from "../../src/model/values.ts";
import { ignoreChanges } from "../../src/plan/ignore-changes.ts";
import { UrnSet } from "../../src/plan/urn-set.ts";
import { AWKWARD, PHASES, workload } from "../bench/workloads.ts";
import { ScriptedStack } from "../conformance/scripted/stack.ts";

/** Every look at an old resource is a visit, whichever index or scan it comes through. */
async function costOf(stack, op, spec = {}) {
  const cost = { visits: 0, calls: 0, bytes: 0 };
  const counted = {
    get(resource, field) {
      cost.visits++;
      return resource[field];
    },
  };
  const resources = stack.snapshot.resources.map((resource) => new Proxy({ ...resource }, counted));
  const counting = (method) => (request) => {
    cost.calls++;
    return method(request);
  };
  const load = async () =>
    Object.fromEntries(Object.entries(stack.cloud.provider(true)).map(([name, method]) => [name, counting(method)]));
  const program = op === "up" || op === "preview" ? workload(spec) : undefined;
  const overrides = { program, snapshot: { resources, pending: [] }, providers: { load } };
  const { status, entries } = await stack.run({ op, options: { parallel: 32, ...spec.options } }, overrides);
  expect(status).toBe("succeeded");
  return { ...cost, bytes: JSON.stringify(entries).length };
}

function expectLinear(small, large) {
  expect(small.calls).toBeGreaterThan(0);
  for (const kind of Object.keys(small)) expect(large[kind], kind).toBeLessThanOrEqual(small[kind] * 4.2);
}

test.each(Object.entries({ tree: {}, ...AWKWARD }))(
  "every phase of the shape %s is linear",
  async (name, { shape = name, next }) => {
    const [small, large] = [new ScriptedStack(), new ScriptedStack()];
    for (const [phase, op, edition] of PHASES) {
      const spec = { shape, edition, ...(phase === "preview" || phase === "update" ? next : {}) };
      expectLinear(await costOf(small, op, { ...spec, count: 200 }), await costOf(large, op, { ...spec, count: 800 }));
    }
  },
);

test("an unchanged resource costs a Check, a Diff and a few bytes", async () => {
  const stack = new ScriptedStack();
  await costOf(stack, "up", { count: 200 });
  const { calls, bytes } = await costOf(stack, "up", { count: 200 });
  expect(calls).toBeLessThan(2 * 200 + 5);
  expect(bytes).toBeLessThan(80 * 200);
});

test("nothing recurses on the depth of a chain of 10,000", async () => {
  const stack = new ScriptedStack();
  await costOf(stack, "up", { shape: "chain", count: 10_000 });
  await costOf(stack, "destroy", { options: { targets: ["**::r0"], targetDependents: true } });
  expect(stack.cloud.objects.size).toBe(0);
});

// Copying the list and the map for each path would take minutes.
test("ignoreChanges takes 60,000 paths, and leaves its arguments alone", () => {
  const keys = Array.from({ length: 30_000 }, (_, i) => `ключ${i}`);
  const inputs = (value) => ({
    tags: Object.fromEntries(keys.map((key) => [key, value])),
    list: keys.map(() => value),
  });
  const frozen = (value) => Object.freeze(mapValues(inputs(value), Object.freeze));
  const paths = keys.flatMap((key, i) => [`tags.${key}`, `list[${i}]`]);
  const result = ignoreChanges(frozen(2), frozen(1), paths);
  expect(JSON.stringify([result.inputs, result.fresh, result.ignored])).toBe(
    JSON.stringify([inputs(1), inputs(1), paths]),
  );
});

test("a glob matches as a regular expression would, and never backtracks", () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  const globs = fc.array(
    text("a", "é", ":", "*").filter((glob) => glob.includes("*")),
    { maxLength: 3 },
  );
  const expression = (glob) => new RegExp(`^${glob.replace(/\*+/g, (stars) => (stars === "*" ? "[^:]*" : ".*"))}$`);
  const agrees = (list, urn) => new UrnSet(list).has(urn) === list.some((glob) => expression(glob).test(urn));
  fc.assert(fc.property(globs, text("a", "é", ":"), agrees), { seed: 1, numRuns: 2000 });
  expect(new UrnSet([`${"**a".repeat(40)}b`]).has("a".repeat(200))).toBe(false);
});

test("aliases at every level of a deep tree do not multiply", async () => {
  const nameAt = (depth) => "n".repeat(depth + 1);
  const level = (_, depth) => ({
    name: nameAt(depth),
    kind: "component",
    type: "a:b:C",
    parent: depth > 0 ? nameAt(depth - 1) : undefined,
    aliases: [{ name: `${nameAt(depth)}x` }, { name: `${nameAt(depth)}y` }],
  });
  const { status } = await new ScriptedStack().run({ op: "up", program: Array.from({ length: 40 }, level) });
  expect(status).toBe("succeeded");
});

test("interrupted creates and deletes add up, and do not multiply", async () => {
  const visitsAt = async (count) => {
    const stack = new ScriptedStack();
    await costOf(stack, "up", { count });
    let visits = 0;
    const counted = {
      get(resource, field) {
        visits++;
        return resource[field];
      },
    };
    const resources = stack.snapshot.resources.map((resource) => new Proxy({ ...resource }, counted));
    const { key, ...last } = stack.snapshot.resources.at(-1);
    const creating = (_, i) => ({ id: `op${i}`, type: "creating", resource: { ...last, urn: `${last.urn}-${i}` } });
    const snapshot = { resources, pending: Array.from({ length: count }, creating) };
    const { diagnostics } = await stack.run({ op: "destroy" }, { snapshot });
    expect(diagnostics.filter(({ severity }) => severity === "error")).toMatchObject([{ code: "pending-operation" }]);
    return visits;
  };
  expect(await visitsAt(800)).toBeLessThan(4.2 * (await visitsAt(200)));
});
