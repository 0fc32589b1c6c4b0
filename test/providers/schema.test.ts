import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { parseSchema } from "../../src/providers/schema/parse.ts";
import { acmeText } from "./support.ts";

const MACHINE = "acme:vm/machine:Machine";
const clean = await parseSchema(acmeText);

test("short and long tokens resolve to the schema's own", () => {
  expect([clean.name, clean.version]).toEqual(["acme", "2.1.0"]);
  for (const token of [MACHINE, "acme:vm:Machine"]) expect(clean.resource(token).token).toBe(MACHINE);
  expect(clean.resource("acme:Cluster")).toMatchObject({ token: "acme:index:Cluster", component: true });
  expect(clean.function("acme:getZones").token).toBe("acme:index/getZones:getZones");
  expect(clean.resource("pulumi:providers:acme").inputs.token).toMatchObject({ secret: true, required: true });
  for (const token of ["acme:Machine", "acme:vm:Machin", "", "__proto__"])
    expect(clean.resource(token)).toBeUndefined();
});

test("properties have their types and marks", () => {
  const { inputs, aliases } = clean.resource(MACHINE);
  expect(aliases).toEqual(["acme:index/machine:Machine"]);
  expect(inputs.image).toMatchObject({ type: { kind: "string" }, required: true, replaces: true });
  expect(inputs.tier.type).toEqual({ kind: "enum", values: ["free", "paid"] });
  expect(inputs.disks.type).toEqual({ kind: "array", element: { kind: "object", token: "acme:vm/Disk:Disk" } });
  expect([inputs.script.type.kind, inputs.extra.type.kind]).toEqual(["asset", "any"]);
  expect(clean.objectType("acme:vm/Disk:Disk").size.default).toBe(8);
  expect(clean.function("acme:countMachines").outputs).toEqual({});
});

test.each([
  ["gzipped", gzipSync(acmeText)],
  ["with a BOM and CRLF", Buffer.from(`\uFEFF${acmeText.replaceAll("\n", "\r\n")}`)],
  ["in UTF-16", Buffer.from(`\uFEFF${acmeText}`, "utf16le")],
  ["minified", JSON.stringify(JSON.parse(acmeText))],
])("a schema reads the same %s", async (_, input) => {
  expect((await parseSchema(input)).resource(MACHINE)).toEqual(clean.resource(MACHINE));
});

test.each([
  ["", /empty/],
  [acmeText.slice(0, 900), /line \d+, column \d+, the JSON ends early, so it was cut short/],
  [gzipSync(acmeText).subarray(0, 300), /gzip/],
  ["name: acme\nresources: {}", /line 1, column 1, expected a JSON object/],
  ['{"name": "acme",\n "resources": {},}', /line 2, column 18, a comma comes before }/],
  ['{"name": "acme",\n resources: {}}', /line 2, column 2, a name in double quotes is expected/],
  ['{"name": "acme",\n// mine\n"resources": {}}', /line 2, column 1, JSON has no comments/],
  ['{"version": 3, "deployment": {}}', /no package "name"/],
  ['{"name": "left-pad", "version": "1.0.0"}', /no "resources"/],
  ['{"name": "site", "resources": {"bucket": {"type": "aws:s3:Bucket"}}}', /"bucket" .* is not a type token/],
  [`${acmeText}{}`, /more text/],
])("what is not a schema is refused with the cause (%#)", async (input, message) => {
  await expect(parseSchema(input)).rejects.toMatchObject({
    code: "invalid-file",
    message: expect.stringMatching(message),
  });
});

test("a member is parsed only when it is asked for", async () => {
  const schema = await parseSchema('{"name": "a", "resources": {"a:index:Good": {},\n"a:index:Bad": {oops}}}');
  expect(schema.resourceTokens()).toEqual(["a:index:Good", "a:index:Bad"]);
  expect(schema.resource("a:Good").inputs).toEqual({});
  expect(() => schema.resource("a:Bad")).toThrow(/line 2, column 16/);
});

test("control characters around a schema's members count as space", async () => {
  const schema = await parseSchema('{"name": "a"\f,\v"resources": {"a:index:B": {"description": "b"}\f}}\r\n\x1a\0\0');
  expect([schema.name, schema.resource("a:B")?.description]).toEqual(["a", "b"]);
});
