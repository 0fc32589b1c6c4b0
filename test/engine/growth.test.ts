// Work is counted, never timed: four times the resources may cost four times as much, and no more.
import { expect, test } from "vitest";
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
