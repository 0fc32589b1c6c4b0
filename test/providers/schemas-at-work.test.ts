import { describe, expect, test } from "vitest";
import { isSecret, secret, UNKNOWN } from "../../src/model/values.ts";
import { simulate } from "./support.ts";

const MACHINE = "acme:vm/machine:Machine";

describe("Check", () => {
  test("applies defaults, names the object, converts scalars and marks secrets", async () => {
    const sim = await simulate();
    const news = { image: 12, backups: "true", password: "pw", disks: [{ key: "k" }], tags: { a: 1 }, tier: null };
    expect(await sim.check("acme:vm:Machine", news, {}, "web")).toEqual({
      failures: [],
      inputs: {
        name: expect.stringMatching(/^web-[\da-f]{7}$/),
        image: "12",
        cores: 2,
        backups: true,
        password: secret("pw"),
        disks: [{ size: 8, key: secret("k") }],
        tags: { a: "1" },
      },
    });
  });

  test("reports every fault at its path, and quotes no value", async () => {
    const sim = await simulate();
    const news = {
      cores: secret("hunter2"),
      tier: "gold",
      plan: 7,
      disks: [{ size: 1.5, sise: 1 }],
      tags: [],
      script: "x",
    };
    const { failures } = await sim.check(MACHINE, news);
    expect(failures.map(({ property, reason }) => `${property} ${reason}`)).toEqual([
      "cores must be a whole number, not a string",
      'tier must be one of "free", "paid"',
      'plan must be one of "free", "paid" or a list, not a number',
      "disks[0].size must be a whole number, not a number",
      "disks[0].sise is not a known property",
      "tags must be an object, not a list",
      "script must be an asset, not a string",
      "image is required",
    ]);
    await expect(sim.check("acme:vm:Nothing", {})).rejects.toThrow("no resource type acme:vm:Nothing");
  });

  test("points into a union's nearest option, but not into a secret", async () => {
    const news = { image: "a", plan: ["a", []], tags: secret({ hidden: [] }) };
    expect((await (await simulate()).check(MACHINE, news)).failures).toEqual([
      { property: "plan[1]", reason: "must be a string, not a list" },
      { property: "tags", reason: "has a part that must be a string, not a list" },
    ]);
  });

  test("does not name an object that was made before the schema came", async () => {
    const { inputs } = await (await simulate()).check(MACHINE, { image: "a" }, { image: "a" });
    expect(inputs).toEqual({ image: "a", cores: 2 });
  });

  test("keeps an automatic name, and gives a replacement another, before or after the delete", async () => {
    const sim = await simulate();
    const made = await sim.make(MACHINE, { image: "a" });
    expect((await sim.check(MACHINE, { image: "b" }, made.oldInputs)).inputs.name).toBe(made.oldInputs.name);
    const { name } = (await sim.check(MACHINE, { image: "b" })).inputs;
    expect(name).not.toBe(made.oldInputs.name);
    await sim.remove(made);
    const successor = await sim.make(MACHINE, { image: "b" });
    expect([successor.oldInputs.name, successor.id === made.id]).toEqual([name, false]);
  });

  test("asks a provider for no credentials, and keeps those given secret", async () => {
    const provider = await (await simulate()).providerOf("acme");
    const urn = "urn:pulumi:dev::shop::pulumi:providers:acme::default";
    expect(await provider.checkConfig({ urn, olds: {}, news: {} })).toEqual({ inputs: {} });
    expect(await provider.checkConfig({ urn, olds: {}, news: { token: "t" } })).toEqual({
      inputs: { token: secret("t") },
    });
  });
});

describe("Diff", () => {
  test.each([
    [{ cores: 4 }, { cores: "update" }],
    [{ image: "b" }, { image: "update-replace" }],
    [{ image: UNKNOWN }, { image: "update-replace" }],
    [{ tags: { "a.b": "c" } }, { 'tags["a.b"]': "add", "tags.x": "delete" }],
    [{ disks: [{ size: 9, format: "ext4" }] }, { "disks[0].size": "update" }],
    [{ disks: [{ size: 8, format: "xfs" }] }, { "disks[0].format": "update-replace" }],
    [{ disks: [] }, { "disks[0]": "delete-replace" }],
    [{ disks: [{ size: 8, format: "ext4" }, { size: 8 }] }, { "disks[1]": "add" }],
    [{ tags: secret({ hidden: "y" }) }, { tags: "update" }],
    [{ image: secret("a") }, { image: "update" }],
  ])("replaces on the schema's marks: %j", async (edits, kinds) => {
    const sim = await simulate();
    const made = await sim.make(MACHINE, { image: "a", disks: [{ format: "ext4" }], tags: { x: "y" } });
    const { detailedDiff, guessed } = await sim.diff(made, edits);
    expect(Object.fromEntries(Object.entries(detailedDiff).map(([path, { kind }]) => [path, kind]))).toEqual(kinds);
    expect(guessed).toBe(false);
  });
});

describe("outputs", () => {
  const inputs = { image: "a", disks: [{ size: 1 }] };

  test("have the schema's types, and are the same in any cloud", async () => {
    const made = await (await simulate()).make(MACHINE, inputs);
    expect(made.id).toMatch(/^machine-[\da-f]{12}$/);
    expect(made.oldOutputs).toMatchObject({
      publicIp: expect.stringMatching(/^203\.0\.113\.\d+$/),
      memory: expect.any(Number),
      locked: false,
      disks: [{ size: 1, volumeId: expect.stringMatching(/^volume-/) }],
      rule: { and: [{ and: expect.any(Array) }] },
    });
    expect([isSecret(made.oldOutputs.consoleToken), "backups" in made.oldOutputs]).toEqual([true, false]);
    expect(await (await simulate()).make(MACHINE, inputs)).toEqual(made);
  });

  test("that the cloud chooses are unknown in a preview, and steady through an update", async () => {
    const planned = await (await simulate(undefined, true)).make(MACHINE, inputs);
    expect(planned.oldOutputs).toMatchObject({
      image: "a",
      publicIp: UNKNOWN,
      disks: [{ size: 1, volumeId: UNKNOWN }],
    });
    const sim = await simulate();
    const made = await sim.make(MACHINE, { ...inputs, backups: true });
    const { backups: _, ...rest } = made.oldOutputs;
    const updated = await sim.update(
      { ...made, oldInputs: (await sim.check(MACHINE, inputs, made.oldInputs)).inputs },
      { cores: 8 },
    );
    expect(updated.oldOutputs).toEqual({ ...rest, cores: 8 });
  });

  test("of an invoke follow from its arguments", async () => {
    const sim = await simulate();
    const { outputs } = await sim.invoke("acme:getZones", { region: "x" });
    expect(outputs).toEqual({ names: ["sim-1a", "sim-1b", "sim-1c"], count: expect.any(Number) });
    expect((await sim.invoke("acme:getZones", { region: "x" })).outputs).toEqual(outputs);
    expect((await sim.invoke("acme:getZones", { region: UNKNOWN })).outputs.names).toBe(UNKNOWN);
    expect((await sim.invoke("acme:getZones")).failures).toEqual([{ property: "region", reason: "is required" }]);
    expect(Object.values((await sim.invoke("acme:countMachines")).outputs)).toEqual([expect.any(Number)]);
  });
});
