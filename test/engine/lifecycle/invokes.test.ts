// What the engine decides of an invoke: whose it is, and whether it can be made yet.
import { expect, test } from "vitest";
import { Stack, thing } from "../support.ts";

const GROUP = { type: "my:index:Group", custom: false };
const REMOTE = { type: "test:index:Site", custom: false, remote: true };
const get = (monitor, more) => monitor.invoke({ token: "test:index:get", args: { value: 1 }, ...more });

const constructing = (stack) =>
  stack.tampered(() => ({
    async construct({ type, name, parent }, monitor) {
      const { urn } = await monitor.registerResource({ type, name, parent });
      await monitor.registerResource({ type: "test:index:Thing", name: "child", custom: true, parent: urn });
      return { urn, outputs: {} };
    },
  }));

async function isUnknownAfter(stack, declareIt, op, overrides) {
  const answers = [];
  const body = async (monitor, declare) =>
    answers.push(await get(monitor, { dependsOn: [(await declareIt(declare)).urn] }));
  await stack.withMonitor(body, { ...constructing(stack), ...overrides }, op);
  return answers.map(({ unknown = false }) => unknown)[0];
}

const holding = (fields, wait) => async (declare) => {
  const outer = await declare("outer", GROUP);
  await wait(declare("inner", { ...fields, parent: outer.urn }));
  return outer;
};

test.each([
  ["a resource", (declare) => declare("a")],
  ["the child of a remote component", (declare) => declare("site", REMOTE)],
  ["a remote component in a local one", holding(REMOTE, (work) => work)],
  ["a remote component that has yet to be constructed", holding(REMOTE, () => {})],
  ["a child that is still being registered", holding({}, () => {})],
])("an invoke waits for %s to be made", async (_, declareIt) => {
  const stack = new Stack();
  const answers = [];
  for (const op of ["preview", "up", "preview"]) answers.push(await isUnknownAfter(stack, declareIt, op));
  expect(answers).toEqual([true, false, false]);
});

test("an invoke does not wait for the children of a custom resource", async () => {
  const stack = await Stack.with([{ name: "a" }]);
  async function withChild(declare) {
    const a = await declare("a");
    await declare("b", { parent: a.urn });
    return a;
  }
  expect(await isUnknownAfter(stack, withChild, "preview")).toBe(false);
});

test("an invoke is unknown in an update too, if its dependency's create is skipped", async () => {
  const options = { targets: [`**${thing("other")}`] };
  expect(await isUnknownAfter(new Stack(), (declare) => declare("a"), "up", { options })).toBe(true);
});

test("an invoke takes the provider of its parent component, unless it names one", async () => {
  const results = [];
  await new Stack().withMonitor(async (monitor, declare) => {
    const reference = async (region) => {
      const { urn, id } = await declare(region, { type: "pulumi:providers:test", inputs: { region } });
      return `${urn}::${id}`;
    };
    const outer = await declare("outer", { ...GROUP, providers: { test: await reference("north") } });
    const inner = await declare("inner", { ...GROUP, parent: outer.urn });
    const custom = await declare("a", { parent: outer.urn });
    const provider = await reference("south");
    for (const more of [{ parent: inner.urn }, { parent: inner.urn, provider }, { parent: custom.urn }, {}])
      results.push((await get(monitor, more)).outputs.result);
  });
  expect(results).toEqual(["1@north", "1@south", "1@none", "1@none"]);
});
