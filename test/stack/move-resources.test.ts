import { expect, test } from "vitest";
import { nameOf } from "../../src/model/urn.ts";
import { secret } from "../../src/model/values.ts";
import { checkIntegrity } from "../../src/state/integrity.ts";
import { team } from "../backend/team.ts";
import { dev, failure, fakeCloud, namesIn, profile, program, TYPE, things, urnOf } from "./support.ts";

const prod = { project: "shop", stack: "prod" };
const GROUP = "my:index:Group";
const inGroup = (type, name, stack = "dev") => `urn:pulumi:${stack}::shop::${GROUP}$${type}::${name}`;
const groupUrn = (stack = "dev") => `urn:pulumi:${stack}::shop::${GROUP}::group`;

async function twoStacks(options = {}, cloud = fakeCloud()) {
  const browser = profile();
  const engine = browser.tab({ host: cloud.host(), ...options });
  return { browser, cloud, engine, from: await engine.selectStack(dev), to: await engine.selectStack(prod) };
}

/** A component with a provider of its own and a thing on it, and perhaps a thing outside on the same provider. */
const grouped =
  ({ group = true, outside = false } = {}) =>
  async (monitor, { project, stack }) => {
    const root = await monitor.registerResource({ type: "pulumi:pulumi:Stack", name: `${project}-${stack}` });
    const { urn: parent } = group
      ? await monitor.registerResource({ type: GROUP, name: "group", parent: root.urn })
      : root;
    const { urn, id } = await monitor.registerResource({
      type: "pulumi:providers:test",
      name: "p",
      custom: true,
      parent,
    });
    const thing = { type: TYPE, custom: true, provider: `${urn}::${id}` };
    if (group) await monitor.registerResource({ ...thing, name: "inner", parent });
    if (outside) await monitor.registerResource({ ...thing, name: "outer", parent: root.urn });
  };

const expectNoChanges = async (stack, program) =>
  expect(Object.keys((await stack.preview({ program })).counts)).toEqual(["same"]);

test("a resource moves with its secret and a copy of its provider, and neither program then changes anything", async () => {
  const { engine, from, to, cloud } = await twoStacks();
  const db = { password: secret("hunter2"), options: { retainOnDelete: true } };
  await from.up({ program: program({ net: {}, db: { ...db, after: "net" }, app: { after: "db" } }) });
  const [, { inputs }, app] = things(await from.snapshot({ showSecrets: true }));
  const calls = cloud.calls.length;

  expect(await engine.moveResources(dev, prod, [urnOf("db")])).toEqual({
    moved: [{ from: urnOf("db"), to: urnOf("db", "prod") }],
    warnings: [
      `${urnOf("db")} depends on ${urnOf("net")}, which is in the other stack. That link is cut.`,
      `${urnOf("app")} depends on ${urnOf("db")}, which is in the other stack. That link is cut.`,
    ],
  });
  expect(cloud.calls).toHaveLength(calls);
  const [arrived] = things(await to.snapshot({ showSecrets: true }));
  expect([arrived.inputs.password, arrived.protect, arrived.retainOnDelete]).toEqual([
    secret("hunter2"),
    undefined,
    true,
  ]);
  await expectNoChanges(to, program({ db: { ...db, zone: inputs.zone } }));
  await expectNoChanges(from, program({ net: {}, app: app.inputs }));
});

test("a preview of a move writes nothing", async () => {
  const { engine, from, to } = await twoStacks();
  await from.up({ program: program({ a: {} }) });
  const { moved } = await engine.moveResources(dev, prod, [urnOf("a")], { previewOnly: true });
  expect([moved.length, (await from.history()).length, await to.history()]).toEqual([1, 1, []]);
});

test("a component takes its children and its provider, which stays too while something needs it", async () => {
  const { engine, from, to } = await twoStacks();
  await from.up({ program: grouped({ outside: true }) });
  const { moved } = await engine.moveResources(dev, prod, [groupUrn()]);
  expect(moved.map(({ to }) => to)).toEqual([groupUrn("prod"), inGroup(TYPE, "inner", "prod")]);
  await expectNoChanges(to, grouped());
  await expectNoChanges(from, grouped({ group: false, outside: true }));
});

test.each([
  [false, [urnOf("inner", "prod")], ["shop-dev", "group", "p"]],
  [true, [groupUrn("prod"), inGroup(TYPE, "inner", "prod")], ["shop-dev"]],
])("a child goes under the root, or takes its parents along (%s)", async (includeParents, arrived, left) => {
  const { engine, from } = await twoStacks();
  await from.up({ program: grouped() });
  const { moved } = await engine.moveResources(dev, prod, [inGroup(TYPE, "inner")], { includeParents });
  expect(moved.map(({ to }) => to)).toEqual(arrived);
  expect((await from.snapshot()).resources.map(({ urn }) => nameOf(urn))).toEqual(left);
});

test("the root stands for all that is under it, and the emptied stack can be removed", async () => {
  const { engine, from, to } = await twoStacks();
  await from.up({ program: program({ a: {}, b: { after: "a" } }) });
  const { warnings } = await engine.moveResources(dev, prod, ["urn:pulumi:dev::shop::pulumi:pulumi:Stack::shop-dev"]);
  expect([warnings, await namesIn(from), await namesIn(to)]).toEqual([[], [], ["a", "b"]]);
  expect((await failure(engine.removeStack(prod))).code).toBe("conflict");
  await from.up({ program: program({}) });
  await engine.removeStack(dev);
});

test("the destination's provider is used if it is configured alike, and otherwise nothing moves", async () => {
  const { engine, from, to } = await twoStacks();
  await from.up({ program: program({ a: {}, b: {} }) });
  await to.up({ program: program({ own: {} }) });
  await engine.moveResources(dev, prod, [urnOf("a")]);
  expect(new Set(things(await to.snapshot()).map(({ provider }) => provider)).size).toBe(1);

  await to.setConfig("test:region", "far");
  await to.up({ program: program({ own: {}, a: {} }) });
  const error = await failure(engine.moveResources(dev, prod, [urnOf("b")]));
  expect([error.code, error.message]).toEqual([
    "already-exists",
    expect.stringMatching(/default, with another config/),
  ]);
  expect(things(await from.snapshot())).toMatchObject([{ urn: urnOf("b") }]);
});

test.each([
  [[urnOf("a")], prod, "already-exists", /already has .*::a$/],
  [["urn:pulumi:dev::shop::pulumi:providers:test::default"], prod, "invalid-argument", /is a provider/],
  [[urnOf("A", "test")], prod, "not-found", /Did you mean urn:pulumi:dev::.*::a\?/],
  [[], prod, "not-found", /no resource to move/],
  [urnOf("a"), prod, "invalid-argument", /list of URNs/],
  [[urnOf("a")], dev, "invalid-argument", /Both stacks/],
  [[urnOf("a")], { ...prod, stack: "none" }, "not-found", /shop\/none/],
  [[urnOf("a")], { ...prod, stack: "play" }, "wrong-mode", /is simulated/],
])("moving %j to %j is refused, and changes nothing", async (urns, target, code, message) => {
  const { engine, from, to } = await twoStacks();
  await engine.selectStack({ ...prod, stack: "play", mode: "simulated" });
  await Promise.all([from, to].map((stack) => stack.up({ program: program({ a: {} }) })));
  const error = await failure(engine.moveResources(dev, target, urns));
  expect([error.code, error.message]).toEqual([code, expect.stringMatching(message)]);
  for (const stack of [from, to]) expect(await stack.history()).toHaveLength(1);
});

test("a simulated resource takes its object into the other stack's cloud", async () => {
  const { engine, from, to } = await twoStacks({ host: undefined });
  await from.up({ program: program({ a: { size: 1 }, b: {} }) });
  const [object] = (await from.cloud.list()).filter(({ urn }) => urn === urnOf("a"));
  await engine.moveResources(dev, prod, [urnOf("a")]);
  expect(await to.cloud.list()).toEqual([{ ...object, urn: urnOf("a", "prod") }]);
  expect((await from.cloud.list()).map(({ urn }) => urn)).toEqual([urnOf("b")]);
  expect(Object.keys((await to.refresh()).counts)).toEqual(["same"]);
});

test("a move in a bucket that dies at any write loses nothing, and is finished by making it again", async () => {
  const seen = new Set();
  for (let dieAt = 1, finished = false; !finished; dieAt++) {
    const { engine, member, cloud, wait } = team();
    const [from, to] = [await member("ann"), await member("ann", {}, prod)];
    await from.up({ program: program({ a: {}, b: {} }) });
    let writes = 0;
    const around = ({ method }, act) => {
      if (method === "put" || method === "remove") writes++;
      return writes >= dieAt ? Promise.reject(new Error("Dead")) : act();
    };
    await engine("bob", { around })
      .moveResources(dev, prod, [urnOf("a")])
      .catch(() => {});
    finished = writes < dieAt;
    wait();

    const [inSource, inDestination] = [(await namesIn(from)).includes("a"), (await namesIn(to)).includes("a")];
    seen.add(`${inSource} ${inDestination}`);
    if (inSource && inDestination)
      expect((await failure(from.up({ program: program({ b: {} }) }))).code).toBe("protected");
    if (inSource) await engine("ann").moveResources(dev, prod, [urnOf("a")]);
    expect([await namesIn(from), await namesIn(to), cloud.objects.size]).toEqual([["b"], ["a"], 2]);
    for (const stack of [from, to]) expect(checkIntegrity((await stack.snapshot()).resources)).toEqual([]);
  }
  expect([...seen]).toEqual(["true false", "true true", "false true"]);
});

/** Gives the stack a root, and each of `records` as a thing on a provider of that name. */
async function holding(stack, ...records) {
  const urn = (type, name) => `urn:pulumi:${stack.stack}::shop::${type}::${name}`;
  const providerOf = (name) => ({ urn: urn("pulumi:providers:test", name), type: "pulumi:providers:test", id: name });
  const providers = [...new Set(records.map(({ on = "default" }) => on))].map(providerOf);
  const objects = records.map(({ name = "a", on = "default", ...rest }) => {
    const provider = `${providerOf(on).urn}::${on}`;
    return { urn: urn(TYPE, name), type: TYPE, id: "admin", provider, ...rest };
  });
  const resources = [...providers, ...objects].map((each) => ({ ...each, custom: true }));
  await stack.import(JSON.stringify({ version: 3, deployment: { resources } }));
}

test.each([
  ["is only read there", { external: true }],
  ["is in another account", { on: "other" }],
  ["was made at another time", { created: "2020-01-01T00:00:00Z" }],
])("a namesake with the same ID that %s is not taken for the moved resource", async (_, namesake) => {
  const { engine, from, to } = await twoStacks();
  await Promise.all([holding(from, {}), holding(to, namesake)]);
  expect((await failure(engine.moveResources(dev, prod, [urnOf("a")]))).code).toBe("already-exists");
  expect(await namesIn(from)).toEqual(["a"]);
});

test("a replaced object and a view go with their resource, and a view never goes alone", async () => {
  const { engine, from, to } = await twoStacks();
  await holding(from, {}, { id: "old", delete: true }, { name: "part", viewOf: urnOf("a") });
  expect((await failure(engine.moveResources(dev, prod, [urnOf("part")]))).message).toMatch(/is a view/);
  await engine.moveResources(dev, prod, [urnOf("a")]);
  expect(things(await to.snapshot())).toMatchObject([
    { id: "admin" },
    { id: "old", delete: true },
    { extra: { viewOf: urnOf("a", "prod") } },
  ]);
  expect(await namesIn(from)).toEqual([]);
});
