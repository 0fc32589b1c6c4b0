import { describe, expect, test } from "vitest";
import { ASSET, SIGNATURE, secret } from "../../src/model/values.ts";
import { standIn } from "../../src/providers/simulation/plausible.ts";
import { simulate } from "./support.ts";

const SUBNET = "other:ec2:Subnet";

test.each([
  [SUBNET, { vpcId: "b" }, ["vpcId"]],
  [SUBNET, { cidrBlock: "b", tags: { name: "b" } }, ["cidrBlock"]],
  [SUBNET, { resourceGroupName: "b", displayName: "b" }, ["resourceGroupName"]],
  [SUBNET, { securityGroupIds: ["b"], description: "b" }, []],
  [SUBNET, { metadata: { labels: { a: "b" } } }, []],
  [SUBNET, { metadata: { namespace: "b" } }, ["metadata"]],
  ["random:Later", { length: 3 }, ["length"]],
])("the rule is a guess: %s %j", async (type, edits, replaces) => {
  const sim = await simulate();
  const made = await sim.make(type, { vpcId: "a", cidrBlock: "a" });
  expect(await sim.diff(made, edits)).toMatchObject({ changes: "some", replaces, guessed: true });
});

test("an override takes the rule's place for its type, under either form of the token", async () => {
  const sim = await simulate();
  await sim.cloud.configure({ replaceOn: { "other:ec2/subnet:Subnet": ["rules[*].port"] } });
  const made = await sim.make(SUBNET, { vpcId: "a", rules: [{ port: 1 }] });
  expect(await sim.diff(made, { vpcId: "b" })).toMatchObject({ replaces: [], guessed: false });
  expect((await sim.diff(made, { rules: [{ port: 2 }] })).replaces).toEqual(["rules"]);
  expect((await sim.diff(made, { rules: [{ port: 1 }, { note: "x" }] })).replaces).toEqual([]);
  expect((await sim.diff(await sim.make("other:ec2:Route"), { vpcId: "b" })).replaces).toEqual(["vpcId"]);
});

test("__proto__ is an ordinary property", async () => {
  const sim = await simulate();
  const made = await sim.make(SUBNET, JSON.parse('{"__proto__": {"a": 1}}'));
  expect(Object.keys(made.oldOutputs)).toEqual(["__proto__"]);
  expect((await sim.diff(made, JSON.parse('{"__proto__": {"a": 2}}'))).diffs).toEqual(["__proto__"]);
});

test("stand-ins look like their names, in the shape that is asked for", () => {
  const at = (path, shape = "string", owner = "x") => standIn("aws:s3:Bucket", owner, path, shape);
  expect(at(["arn"])).toMatch(/^arn:aws:bucket:/);
  expect(at(["websiteUrl"])).toMatch(/^https:\/\/bucket-\w+\.example\.com$/);
  expect(at(["interfaces", 0, "natIp"])).toMatch(/^203\.0\.113\.\d+$/);
  expect(at(["port"], "number")).toBe(443);
  expect(at(["ids"], "list")).toEqual([0, 1, 2].map((index) => at(["ids", index])));
  expect(new Set(at(["ids"], "list")).size).toBe(3);
  expect(at(["arn"], "string", "y")).not.toBe(at(["arn"]));
  expect(standIn("aws:s3/bucket:Bucket", "x", ["etag"], "string")).toBe(at(["etag"]));
});

test("a random resource's result fits what was asked for", async () => {
  const sim = await simulate();
  expect((await sim.make("random:RandomPassword", { length: 20 })).oldOutputs.result.value).toHaveLength(20);
  expect((await sim.make("random:RandomInteger", { min: 7, max: 7 })).oldOutputs.result).toBe(7);
  const { results } = (await sim.make("random:RandomShuffle", { inputs: ["a", "b", "c"] })).oldOutputs;
  expect(results.toSorted()).toEqual(["a", "b", "c"]);
});

describe("a state from real providers", () => {
  const real = (sim, type, oldInputs, oldOutputs = oldInputs) => ({
    type,
    urn: sim.urnOf(type),
    id: "real-1",
    oldInputs,
    oldOutputs,
  });
  async function planned(sim, made, program) {
    const { inputs } = await sim.check(made.type, program, made.oldInputs);
    return (await sim.providerOf(made.type)).diff({ ...made, news: inputs, ignoreChanges: [] });
  }
  const file = (more) => ({ [SIGNATURE]: ASSET, hash: "abc", ...more });

  test("has no changes for what those providers added or restated", async () => {
    const sim = await simulate(undefined, true);
    const oldInputs = {
      __defaults: ["bucket", "forceDestroy"],
      bucket: "site-1a2b3c4",
      forceDestroy: false,
      policy: '{ "a": 1 }',
      rules: [{ __defaults: ["self"], self: false, protocol: "-1" }],
      source: file({ path: "index.html" }),
    };
    const made = real(sim, "aws:s3/bucket:Bucket", oldInputs, { policy: '{"a":1}', arn: "arn:real" });
    const program = { policy: '{ "a": 1 }', rules: [{ protocol: -1 }], source: file({ text: "hello" }) };
    expect(await planned(sim, made, program)).toEqual({ changes: "none" });
    expect((await planned(sim, made, { ...program, forceDestroy: true })).diffs).toEqual(["forceDestroy"]);
    expect((await sim.update(made, { forceDestroy: true })).oldOutputs).toMatchObject({
      policy: '{"a":1}',
      arn: "arn:real",
    });
    expect(await sim.refresh(made)).toEqual(made);
  });

  test("keeps automatic names", async () => {
    const sim = await simulate(undefined, true);
    const group = real(sim, "azure-native:resources:ResourceGroup", { resourceGroupName: "a1b2c3d4e" });
    expect(await planned(sim, group, {})).toEqual({ changes: "none" });
    const metadata = { name: "a-8f3k2j9x", annotations: { "pulumi.com/autonamed": "true" } };
    const namespace = real(sim, "kubernetes:core/v1:Namespace", { apiVersion: "v1", kind: "Namespace", metadata });
    expect(await planned(sim, namespace, {})).toEqual({ changes: "none" });
  });

  test("keeps its provider unless that moves", async () => {
    const provider = await (await simulate()).providerOf("aws");
    const replaces = async (news) =>
      (await provider.diffConfig({ oldInputs: { region: "a", version: "6" }, news })).replaces;
    expect([await replaces({}), await replaces({ region: "a" }), await replaces({ region: "b" })]).toEqual([
      [],
      [],
      ["region"],
    ]);
  });

  test("may give one ID to objects of several types", async () => {
    const sim = await simulate();
    const [bucket, policy] = [real(sim, "aws:s3:Bucket", { a: 1 }), real(sim, "aws:s3:BucketPolicy", { b: 2 })];
    expect([await sim.refresh(bucket), await sim.refresh(policy)]).toEqual([bucket, policy]);
    await sim.remove(policy);
    expect([await sim.refresh(bucket), await sim.refresh(policy)]).toEqual([bucket, undefined]);
  });
});

test("an ID that was never seen is made up, matches its importer, and then behaves as any object", async () => {
  const sim = await simulate();
  const found = await sim.get(SUBNET, "subnet-1");
  const imported = {
    type: SUBNET,
    urn: sim.urnOf(SUBNET),
    id: found.id,
    oldInputs: found.inputs,
    oldOutputs: found.outputs,
  };
  expect(await sim.diff(imported, { vpcId: "a" })).toEqual({ changes: "none" });
  expect((await sim.diff({ ...imported, oldInputs: { vpcId: "a" } }, { vpcId: "b" })).replaces).toEqual(["vpcId"]);
  expect(await sim.cloud.list()).toMatchObject([{ id: "subnet-1", inputs: { vpcId: "a" } }]);
  await sim.cloud.remove("subnet-1");
  expect(await sim.get(SUBNET, "subnet-1")).toBeUndefined();
  expect((await sim.get("acme:vm:Machine", "m-1")).outputs).toMatchObject({ name: "m-1", memory: expect.any(Number) });
});

test("a value that becomes secret beside another secret does not stay readable", async () => {
  const sim = await simulate();
  const made = await sim.make(SUBNET, { vpcId: [{ a: secret("1"), b: "2" }] });
  const edits = { vpcId: [{ a: secret("1"), b: secret("2") }] };
  expect(await sim.diff(made, edits)).toMatchObject({ diffs: ["vpcId"], replaces: [] });
  expect((await sim.update(made, edits)).oldOutputs).toEqual(edits);
});
