import { expect, test } from "vitest";
import { secret } from "../../src/model/values.ts";
import acme from "./fixtures/acme.json";
import { changesOf, deploy, errorsOf } from "./support.ts";

const schemas = [acme];
const bucket = (properties, more = "") => `resources:
  b: { type: acme:storage:Bucket, properties: { ${properties} } }
${more}`;

test("a schema gives the full token, constants, secrets and replacements", async () => {
  const yaml = bucket("zone: 1, key: k, rules: [{ days: 1, prefix: a }]");
  const stack = await deploy(yaml, { schemas });
  expect(stack.resource("b")).toMatchObject({
    type: "acme:storage/bucket:Bucket",
    inputs: { kind: "Bucket", key: secret("k") },
    additionalSecretOutputs: ["key"],
  });
  expect(changesOf(await stack.preview(yaml.replace("days: 1", "days: 2")))).toEqual(["update b"]);
  expect(changesOf(await stack.preview(yaml.replace("zone: 1", "zone: 2")))).toEqual(["replace b"]);
  expect(changesOf(await stack.preview(yaml.replace("prefix: a", "prefix: b")))).toEqual(["replace b"]);
});

test.each([
  [bucket("zome: a"), "2:49 `acme:storage:Bucket` has no property `zome`: did you mean `zone`?"],
  [bucket("tier: hot"), "2:49 `acme:storage:Bucket` needs the property `zone`"],
  [bucket("zone: [a]"), "2:55 `zone` must be a string, not a list"],
  [bucket("zone: a, tier: hoot"), "2:64 `tier` must be one of hot, archive: did you mean `hot`?"],
  [bucket("zone: a, rules: [{ days: 1.5 }]"), "2:74 `days` must be a whole number"],
  [bucket("zone: a, rules: '${v}'", "variables:\n  v: [{ days: x }]"), "4:15 `days` must be an integer, not a string"],
  [bucket("zone: a, public: '${c}'", "config: { c: text }"), "2:67 `public` must be a boolean, not a string"],
  [bucket("zone: a", "outputs:\n  o: ${b.endpont}"), "4:6 `b` has no output `endpont`: did you mean `endpoint`?"],
  [bucket("zone: a", "outputs:\n  o: ${b.rules[0].dys}"), "4:6 `b.rules[0]` has no field `dys`: did you mean `days`?"],
  [
    "resources:\n  b: { type: acme:storage:Bukcet }",
    "2:14 The package `acme` has no resource type `acme:storage:Bukcet`: did you mean `acme:storage:Bucket`?",
  ],
  [
    "variables:\n  v: { fn::acme:getZone: {} }",
    "2:8 The package `acme` has no function `acme:getZone`: did you mean `acme:getZones`?",
  ],
  [
    "variables:\n  v: { fn::invoke: { function: acme:getZones, return: name } }",
    "2:55 The result of `acme:getZones` has no field `name`: did you mean `names`?",
  ],
])("locates the fault in %s", async (yaml, error) => {
  expect(await errorsOf(yaml, { schemas })).toEqual([error]);
});

test("a component of a schema is constructed by its provider", async () => {
  const stack = await deploy(
    "resources: { site: { type: demo:Website, properties: { domain: a } } }\noutputs: { u: '${site.url}' }",
  );
  expect([stack.resource("site").custom, typeof stack.outputs.u]).toEqual([false, "string"]);
});

test("a simulated resource survives its package's gaining or losing a schema", async () => {
  const yaml = bucket("zone: a, kind: Bucket");
  const bare = await deploy(yaml);
  expect(bare.resource("b").type).toBe("acme:storage:Bucket");
  const id = bare.resource("b").id;
  const typed = await deploy(yaml, { schemas, snapshot: bare.snapshot });
  expect(typed.resource("b")).toMatchObject({ type: "acme:storage/bucket:Bucket", id });
  expect((await deploy(yaml, { snapshot: typed.snapshot })).resource("b").id).toBe(id);
});
