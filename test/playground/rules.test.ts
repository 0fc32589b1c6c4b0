import { type PolicyResource, type Properties, secret } from "stackstep/engine";
import { expect, test } from "vitest";
import { type PolicyRule, policyPack } from "../../playground/policies/rules.ts";
import { UNKNOWN } from "../../src/model/values.ts";

const TYPE = "aws:s3/bucket:Bucket";
const resource = (properties: Properties, type = TYPE) => ({ type, name: "logs", properties }) as PolicyResource;
const rule = (more: Partial<PolicyRule>): PolicyRule => ({
  type: "*",
  property: "tags.owner",
  test: "set",
  level: "mandatory",
  ...more,
});
const broken = async (more: Partial<PolicyRule>, properties: Properties, type?: string) =>
  (await policyPack([rule(more)]).analyze?.(resource(properties, type)))?.length === 1;

test.each([
  ["*", TYPE, true],
  ["aws:s3:Bucket", TYPE, true],
  ["aws:*:Bucket", TYPE, true],
  ["demo:Server", "demo:index:Server", true],
  ["aws:s3:Bucket", "aws:s3/bucketPolicy:BucketPolicy", false],
  ["gcp:*", TYPE, false],
  ["*", "pulumi:providers:aws", false],
])("a rule for %s covers %s: %s", async (type, actual, covered) => {
  expect(await broken({ type }, {}, actual)).toBe(covered);
});

test("values are compared by content, through secrets, and not while they are unknown", async () => {
  const is = { property: "tags", test: "is", value: { a: 1, b: 2 } } as const;
  expect(await broken(is, { tags: secret({ b: 2, a: 1 }) })).toBe(false);
  expect(await broken(is, { tags: { a: 1 } })).toBe(true);
  expect(await broken({ ...is, test: "is-not" }, { tags: { a: 1, b: 2 } })).toBe(true);
  expect(await broken({}, { tags: UNKNOWN })).toBe(false);
  expect(await broken(is, { tags: { a: 1, b: UNKNOWN } })).toBe(false);
});

test("remediations build on each other, and keep a secret secret", async () => {
  const pack = policyPack([
    rule({ level: "remediate", value: "ops" }),
    rule({ level: "remediate", property: "rules[0].open", test: "is", value: false }),
  ]);
  const mended = await pack.remediate?.(resource({ tags: secret({ team: "a" }), rules: [{ open: true, port: 22 }] }));
  expect(mended?.at(-1)?.properties).toEqual({
    tags: secret({ team: "a", owner: "ops" }),
    rules: [{ open: false, port: 22 }],
  });
});
