// What a team's console asks of a run: its own config, fewer questions, and a history that names programs.
import { expect, test } from "vitest";
import { defineDynamicProvider, defineProgram } from "../../src/entries/program.ts";
import { secret } from "../../src/model/values.ts";
import { dev, failure, profile, program, realStack } from "./support.ts";

const sized = defineProgram(({ config }) => ({ size: config.get("size") ?? "none" }));
const codeOf = async (promise) => (await failure(promise)).code;

test("a run's own config is stored only once the run is approved", async () => {
  const { stack } = await realStack();
  await stack.setConfig("size", "small");
  const run = { program: sized, config: { size: "large" } };
  expect((await stack.preview(run)).outputs).toEqual({ size: "large" });
  expect(await codeOf(stack.up({ ...run, approve: () => false }))).toBe("declined");
  expect((await stack.up({ ...run, storeConfig: false })).outputs).toEqual({ size: "large" });
  expect(await stack.getConfig()).toEqual({ "shop:size": "small" });

  await stack.up({ ...run, approve: () => stack.setConfig("meanwhile", 1).then(() => true) });
  expect(await stack.getConfig()).toEqual({ "shop:size": "large", "shop:meanwhile": 1 });
  expect((await stack.up({ program: sized, config: { size: undefined } })).outputs).toEqual({ size: "none" });
  expect(await stack.getConfig()).toEqual({ "shop:meanwhile": 1 });
});

test("a run's config is checked, and a key that was secret stays so", async () => {
  const { stack } = await realStack();
  for (const config of ["size=1", { "a:b:c:d": 1 }, { size: () => {} }])
    expect(await codeOf(stack.up({ program: sized, config }))).toBe("invalid-argument");
  await stack.setConfig("token", "old", { secret: true });
  await stack.up({ program: sized, config: { token: "new" } });
  expect(await stack.getConfig({ showSecrets: true })).toEqual({ "shop:token": secret("new") });
});

test("approval can be kept for runs that change a resource, an output or the config", async () => {
  const { stack } = await realStack();
  async function asks(options, run = stack.up) {
    let asked = false;
    await run({ ...options, approveChangesOnly: true, approve: () => (asked = true) });
    return asked;
  }
  const [first, second] = [program({ a: { size: 1 } }), program({ a: { size: 2 } }, { url: "x" })];
  expect([await asks({ program: first }), await asks({ program: first, refresh: true })]).toEqual([true, false]);
  expect(await asks({ program: program({ a: { size: 1 } }, { url: "x" }) })).toBe(true);
  expect([await asks({ program: second }), await asks({ program: second })]).toEqual([true, false]);
  const configured = { program: second, config: { zone: "b" } };
  expect([await asks(configured), await asks(configured)]).toEqual([true, false]);
  expect([await asks({}, stack.destroy), await asks({}, stack.destroy)]).toEqual([true, false]);
});

test("history has a function program's name and version", async () => {
  const { stack, reopen } = await realStack();
  const named = defineProgram(() => {}, { name: "site", version: "1.2" });
  await stack.up({ program: named });
  await stack.up({ program: named, programInfo: { name: "other" } });
  await stack.refresh();
  expect((await (await reopen()).history()).map(({ programInfo }) => programInfo)).toEqual([
    undefined,
    { name: "other" },
    { name: "site", version: "1.2" },
  ]);
  expect(await codeOf(stack.up({ program: named, programInfo: { name: "site", version: 2 } }))).toBe(
    "invalid-argument",
  );
});

test("a simulated stack simulates dynamic resources, and calls none of their code", async () => {
  const calls = [];
  const notes = defineDynamicProvider({ name: "notes", version: "1" }, () => calls.push("called"));
  const stack = await profile()
    .tab()
    .selectStack({ ...dev, mode: "simulated", dynamicProviders: [notes] });
  const noting = (text) => ({ program: defineProgram(({ dynamic }) => ({ url: dynamic(notes, "n", { text }).url })) });
  expect((await stack.up(noting("one"))).outputs).toEqual({ url: expect.any(String) });
  expect((await stack.up(noting("one"))).counts).toEqual({ same: 2 });
  expect((await stack.up(noting("two"))).counts).toEqual({ same: 1, update: 1 });
  expect(await stack.cloud.list()).toMatchObject([{ outputs: { text: "two" } }]);
  await stack.destroy();
  expect([await stack.cloud.list(), calls]).toEqual([[], []]);
});

test("a program or a component may return a component, or spread its outputs", async () => {
  const stack = await profile().tab().selectStack(dev);
  const site = ({ component }) =>
    component("my:index:Site", "site", ({ resource }) => ({ id: resource("demo:index:Bucket", "b").id, size: 2 }));
  const outputsOf = async (body) => (await stack.up({ program: defineProgram(body) })).outputs;
  const expected = { id: expect.any(String), size: 2 };
  expect(await outputsOf(site)).toEqual(expected);
  expect(await outputsOf(async (context) => ({ ...site(context), more: 1 }))).toEqual({ ...expected, more: 1 });
  expect(await outputsOf(({ component }) => component("my:index:Outer", "outer", site))).toEqual(expected);
});

test("after a change of passphrase its handle goes on, and its files open with the new one alone", async () => {
  const { stack, engine, reopen } = await realStack({ passphrase: "old" });
  await stack.importConfig(`# A note\n${await stack.exportConfig()}`);
  await stack.import(await stack.export());
  const [other, before] = [await engine.selectStack({ ...dev, passphrase: "old" }), await stack.export()];
  const watching = codeOf((await reopen({ passphrase: "old" })).watch(() => {}, new AbortController().signal));
  await stack.changePassphrase("new");
  expect(await watching).toBe("wrong-passphrase");
  await stack.restore(1);

  const saltIn = (state) => JSON.parse(state).deployment.secrets_providers.state.salt;
  const salt = saltIn(await stack.export());
  expect(salt).not.toBe(saltIn(before));
  expect(await stack.exportConfig()).toEqual(expect.stringContaining(salt));
  expect(await stack.exportConfig()).toContain("# A note");
  for (const attempt of [other.export(), other.changePassphrase("old"), reopen({ passphrase: "old" })].map(codeOf))
    expect(await attempt).toBe("wrong-passphrase");
  await engine.renameStack(dev, { ...dev, stack: "prod" });
});
