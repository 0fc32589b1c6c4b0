import { expect, test } from "vitest";
import { secret } from "../../src/model/values.ts";
import { projectConfigOf } from "../../src/program/yaml/program.ts";
import { deploy, errorsOf, problemsOf } from "./support.ts";

const program = (declaration, section = "config") =>
  `runtime: yaml\n${section}:\n  key: ${declaration}\noutputs:\n  v: \${key}`;
const configOf = (value) => ({ config: value === undefined ? {} : { "shop:key": value } });

test.each([
  ["plain", undefined, "plain"],
  ["[1, 2]", undefined, [1, 2]],
  ["3", "4", 4],
  ["{ default: a }", "12", "12"],
  ["{ value: { a: '${b}' } }", undefined, { a: "${b}" }],
  ["{ type: string, default: 1.10 }", undefined, "1.10"],
  ["{ type: String }", 7, "7"],
  ["{ type: integer }", "12", 12],
  ["{ type: Number }", "1.5", 1.5],
  ["{ type: boolean, default: true }", "false", false],
  ["{ type: array, items: { type: integer } }", '["1", 2]', [1, 2]],
  ["{ type: 'List<String>' }", ["a"], ["a"]],
  ["{ type: object }", '{"a":1}', { a: 1 }],
  ["{}", "true", true],
  ["{}", "007", "007"],
  ["{ secret: true, default: a }", undefined, secret("a")],
  ["{ type: integer }", secret("5"), secret(5)],
])("%s with the stack's value %j", async (declaration, set, value) => {
  expect((await deploy(program(declaration), configOf(set))).outputs.v).toEqual(value);
});

test.each([
  ["{ type: string }", undefined, "3:3 The config `shop:key` is missing"],
  ["{ type: integer }", secret("hunter2"), "3:3 The stack's value for `shop:key` is not of the type integer"],
  ["{ type: integer, default: 1.5 }", undefined, "The default of `shop:key` is not of the type integer"],
  ["{ type: 'List<Boolean>' }", "[3]", "list of boolean"],
  ["{ type: strnig, default: a }", undefined, "did you mean `string`"],
  ["{ secret: false }", secret("a"), "the stack's value is a secret"],
])("%s with %j is an error", async (declaration, set, message) => {
  expect(await errorsOf(program(declaration), configOf(set))).toEqual([expect.stringContaining(message)]);
});

test("the older section evaluates its defaults, and can rename a key", async () => {
  const { outputs, result } = await deploy(program("{ default: 'in-${pulumi.stack}' }", "configuration"));
  expect([outputs.v, problemsOf(result, "warning")]).toEqual(["in-dev", [expect.stringContaining("deprecated")]]);
  const renamed = await deploy(program("{ name: other, type: String }", "configuration"), {
    config: { "shop:other": "x" },
  });
  expect(renamed.outputs.v).toBe("x");
});

test("undeclared and namespaced keys can be read", async () => {
  const yaml = "name: site\nconfig: { 'site:a': 1 }\noutputs: { v: '${a} ${site:a} ${shop:b} ${b} ${aws:region}' }";
  const { outputs } = await deploy(yaml, { config: { "shop:a": "2", "shop:b": "x", "aws:region": "north" } });
  expect(outputs.v).toBe("2 2 x x north");
});

test("a provider's config reaches its default provider, and is not demanded", async () => {
  const yaml = `name: shop
config:
  x:region: north
  x:tags: { value: { team: a } }
  x:token: { secret: true }
  shop:size: 3
resources: { r: { type: x:y:Z } }`;
  expect(projectConfigOf(yaml)).toEqual({ "x:region": "north", "x:tags": { team: "a" } });
  expect((await deploy(yaml)).resource("default").inputs.region).toBe("north");
});

test("placeholders are marked, and have the shape that is read", async () => {
  const yaml = `template: { config: { "gcp:region": { default: us-central1 } } }
config:
  name: { type: string }
  count: { type: integer }
  password: { type: string, secret: true }
  zones: { type: array }
  settings: {}
  inputs: {}
resources:
  net: { type: demo:DnsRecord, properties: "\${inputs}" }
outputs:
  v: ["\${name}", "\${count}", "\${password}", "\${zones[4]}", "\${settings.db.host}", "\${gcp:project}", "\${gcp:region}", "\${net.target}"]`;
  const { outputs, result } = await deploy(yaml, { placeholders: true });
  expect(outputs.v).toEqual([
    "placeholder-name",
    1,
    secret("placeholder-password"),
    "placeholder-zones-4",
    "placeholder-settings-db-host",
    "placeholder-gcp-project",
    "us-central1",
    "placeholder-inputs-target",
  ]);
  expect(result.diagnostics.filter(({ code }) => code === "missing-config")).toHaveLength(8);
  expect(await errorsOf(yaml, { placeholders: true, real: true })).toHaveLength(8);
});

test.each([
  "properties: { a: '${bukcet}' }",
  "properties: { a: '${other.id}' }",
  "options: { dependsOn: ['${other}'] }",
])("placeholders do not hide the wrong reference in %s", async (field) => {
  const yaml = `resources: { bucket: { type: x:y:Z }, r: { type: x:y:Z, ${field} } }`;
  expect(await errorsOf(yaml, { placeholders: true })).toEqual([expect.stringContaining("There is no resource")]);
});

test("a project file leads to its Main file, whose problems name that file", async () => {
  const project = "name: shop\nruntime: yaml\nmain: src/\nconfig: { size: 2 }";
  const files = { "src/Main.json": '{ "outputs": { "v": "${size}", "t": { "fn::readFile": "a" } } }', "src/a": "text" };
  expect((await deploy(project, { files })).outputs).toEqual({ v: 2, t: "text" });
  expect(await errorsOf(project)).toEqual(["3:7 There is no Main.yaml or Main.json in `src`"]);
  const stack = await deploy(project, { files });
  const { diagnostics } = await stack.preview(project, { files: { "src/Main.yaml": "outputs:\n  v: ${sise}" } });
  expect(diagnostics[0].range).toMatchObject({ file: "src/Main.yaml", start: { line: 2, column: 6 } });
});

test("undeclared names that are alike each get a placeholder", async () => {
  const { outputs } = await deploy("outputs: { v: '${subnetA} ${subnetB}' }", { placeholders: true });
  expect(outputs.v).toBe("placeholder-subnetA placeholder-subnetB");
});

test("a placeholder for a timeout leaves the provider's default", async () => {
  const yaml = "resources: { r: { type: x:y:Z, options: { customTimeouts: { create: '${wait}', delete: 1m } } } }";
  expect((await deploy(yaml, { placeholders: true })).resource("r").customTimeouts).toEqual({ delete: 60 });
});
