import { describe, expect, test } from "vitest";
import { BLINDED, secret } from "../../src/model/values.ts";
import { createEngine } from "../../src/stack/engine.ts";
import { dev, failure, namesIn, profile, program, realStack, things } from "./support.ts";

const codeOf = async (promise) => (await failure(promise)).code;

test("stacks are made, listed by project, and removed only when empty or by force", async () => {
  const { engine, stack, browser } = await realStack();
  await engine.createStack({ project: "shop2", stack: "dev" });
  expect(await codeOf(engine.createStack(dev))).toBe("already-exists");
  await stack.up({ program: program({ a: {} }) });
  expect(await engine.listStacks("shop")).toMatchObject([{ ...dev, mode: "real", resources: 3 }]);

  expect(await codeOf(engine.removeStack(dev))).toBe("conflict");
  await engine.removeStack(dev, { force: true });
  await engine.removeStack({ project: "shop2", stack: "dev" });
  expect([...browser.records.keys()]).toEqual(["key"]);
  await engine.createStack(dev);
  for (const call of [stack.snapshot(), stack.setConfig("a", 1), stack.destroy()])
    expect(await codeOf(call)).toBe("not-found");
});

test("changing a snapshot does not change the stack", async () => {
  const { stack } = await realStack();
  await stack.up({ program: program({ a: { size: 1 } }) });
  (await stack.snapshot()).resources.reverse()[0].inputs.size = 2;
  expect((await stack.preview({ program: program({ a: { size: 1 } }) })).counts).toEqual({ same: 2 });
});

test("a rename moves URNs, config and history, and replaces nothing", async () => {
  const { engine, stack } = await realStack();
  const chain = program({ a: {}, b: { after: "a" } });
  await stack.setConfig("size", 1);
  await stack.setConfig("aws:region", "north");
  await stack.up({ program: chain });
  const to = { project: "store", stack: "prod" };
  await engine.createStack({ ...to, stack: "taken" });
  expect(await codeOf(engine.renameStack(dev, { ...to, stack: "taken" }))).toBe("already-exists");
  await engine.renameStack(dev, to);

  expect(await codeOf(stack.up({ program: chain }))).toBe("not-found");
  const renamed = await engine.selectStack(to);
  expect(await renamed.getConfig()).toEqual({ "store:size": 1, "aws:region": "north" });
  expect((await renamed.preview({ program: chain })).counts).toEqual({ same: 3 });
  await renamed.restore(1);
  expect(things(await renamed.snapshot())[0].urn).toMatch(/^urn:pulumi:prod::store::/);
});

test.each([
  { project: "", stack: "dev" },
  { project: "a::b", stack: "dev" },
  { project: "shop", stack: "a/b" },
  { project: "shop", stack: "x".repeat(101) },
  { project: "shop" },
  { ...dev, mode: "other" },
  undefined,
])("%j is not a stack", async (ref) => {
  expect(await codeOf(profile().tab().selectStack(ref))).toBe("invalid-argument");
});

test.each([{ historyLimit: 0 }, { historyLimit: 1.5 }, { storage: "disk" }, { namespace: 7 }, { schemaOrigins: "x" }])(
  "%j is not an engine's options",
  async (options) => expect(await codeOf(createEngine({ storage: "memory", ...options }))).toBe("invalid-argument"),
);

describe("a stack is simulated or real, never both", () => {
  const connection = { gateway: { url: "http://127.0.0.1:1", token: "t" } };

  test("its mode is fixed when it is made", async () => {
    const engine = profile().tab();
    await engine.selectStack(dev);
    for (const more of [{ mode: "real" }, { connection }, { dynamicProviders: [{ name: "a" }] }])
      expect(await codeOf(engine.selectStack({ ...dev, ...more }))).toBe("wrong-mode");
    const prod = { ...dev, stack: "prod" };
    const real = await engine.selectStack({ ...prod, connection });
    expect((await engine.selectStack(prod)).mode).toBe("real");
    for (const call of [engine.selectStack({ ...prod, mode: "simulated" }), real.cloud.list(), real.crash()])
      expect(await codeOf(call)).toBe("wrong-mode");
  });

  test("the simulation previews a real state, never changes it, and exports it as real", async () => {
    const real = (await realStack()).stack;
    await real.up({ program: program({ a: {} }) });
    const stack = await profile().tab().selectStack(dev);
    expect((await stack.import(await real.export())).warnings.join()).toContain("Real providers made this state");
    expect((await stack.preview({ destroy: true })).counts).toEqual({ delete: 2 });
    await stack.restore(1);
    const runs = [
      stack.destroy,
      stack.refresh,
      stack.recover,
      () => stack.up({ program: "{}" }),
      () => stack.importResources([]),
    ];
    for (const run of runs) expect(await codeOf(run())).toBe("wrong-mode");
    expect(await stack.info()).toMatchObject({ previewOnly: true, resources: 3 });
    await real.import(await stack.export());
    expect(await namesIn(real)).toEqual(["a"]);
  });

  test("a simulated state moves to another simulated stack, and not to a real one", async () => {
    const [from, to] = [await profile().tab().selectStack(dev), await profile().tab().selectStack(dev)];
    await from.up({ program: program({ a: {} }) });
    const file = await from.export();
    expect(await codeOf((await realStack()).stack.import(file))).toBe("wrong-mode");
    await to.import(file);
    expect((await to.destroy()).counts).toEqual({ delete: 2 });
  });
});

describe("config", () => {
  test("keeps keys in full, secrets blinded, and values as they were when set", async () => {
    const stack = await profile().tab().selectStack(dev);
    const sizes = JSON.parse('{"__proto__":[1]}');
    await stack.setConfig("sizes", sizes);
    await stack.setConfig("aws:config:region", "north");
    await stack.setConfig("word", "sesame", { secret: true });
    await stack.setConfig("gone", true);
    await stack.setConfig("shop:gone", undefined);
    expect(await stack.getConfig()).toEqual({ "shop:sizes": sizes, "aws:region": "north", "shop:word": BLINDED });
    expect((await stack.getConfig({ showSecrets: true }))["shop:word"]).toEqual(secret("sesame"));
  });

  test("refuses keys and values that it could not give back", async () => {
    const stack = await profile().tab().selectStack(dev);
    for (const [key, value] of [
      ["", 1],
      ["a:b:c", 1],
      ["a", Number.NaN],
      ["a", new Date()],
      ["a", BLINDED],
      ["a", [() => {}]],
    ])
      expect(await codeOf(stack.setConfig(key, value))).toBe("invalid-argument");
    const loop = [];
    loop.push(loop);
    expect(await codeOf(stack.setConfig("a", loop))).toBe("limit-exceeded");
    expect(await codeOf(stack.setTag("a b", "c"))).toBe("invalid-argument");
    expect(await stack.getConfig()).toEqual({});
  });

  test("goes to and from Pulumi.<stack>.yaml, with its comments and secrets", async () => {
    const [from, to] = [await profile().tab().selectStack(dev), await profile().tab().selectStack(dev)];
    await from.importConfig("# Ours\nconfig:\n  aws:region: north\n");
    await from.setConfig("word", "sesame", { secret: true });
    expect(await codeOf(from.exportConfig())).toBe("passphrase-required");
    const file = await from.exportConfig({ passphrase: "p" });
    expect(file).toMatch(/# Ours[\s\S]*secure: v1:/);
    expect(await codeOf(to.importConfig(file))).toBe("passphrase-required");
    await to.importConfig(file, { passphrase: "p" });
    expect(await to.getConfig({ showSecrets: true })).toEqual(await from.getConfig({ showSecrets: true }));
    expect(await to.exportConfig({ passphrase: "p" })).toBe(file);
  });
});
