// What Pulumi YAML has gained or mended since 1.9.1 in its expressions, config and project file.
import { gzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { hashOf } from "../../src/model/assets.ts";
import { concatBytes } from "../../src/model/bytes.ts";
import { tarChunks } from "../../src/model/tar.ts";
import { ARCHIVE, ASSET, SIGNATURE, secret } from "../../src/model/values.ts";
import { cli, project } from "../cli/support.ts";
import { deploy, errorsOf, openStack, problemsOf } from "./support.ts";

const outputOf = async (value, { head = "", ...options } = {}) =>
  (await deploy(`${head}\noutputs:\n  it: ${value}`, options)).outputs.it;

test.each([
  ["{ fn::length: 🇳🇴é! }", 3],
  ["{ fn::length: { a: 1, b: 2 } }", 2],
  ["{ fn::singleOrNone: [only] }", "only"],
  ["{ fn::unsecret: { fn::secret: [x] } }", ["x"]],
  ["{ fn::join: [+, { fn::split: [/, a/b] }] }", "a+b"],
  ["{ fn::sha1: abc }", "a9993e364706816aba3e25717850c26c9cd0d89d"],
  ["{ fn::filebase64: f.bin }", "/wA="],
  ["{ fn::filebase64sha256: empty }", "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="],
  ["${pulumi.organization}", "acme"],
  ["{ fn::fileAsset: ./a/../empty }", expect.objectContaining({ path: "./a/../empty" })],
])("%s", async (value, expected) => {
  expect(await outputOf(value, { files: { "f.bin": new Uint8Array([255, 0]), empty: "" } })).toEqual(expected);
});

test("a resource has a name and a type, and can be made a secret", async () => {
  const head = "resources: { a: { type: x:y:Z, name: first } }";
  const value = "[{ fn::pulumiResourceName: '${a}' }, { fn::pulumiResourceType: '${a}' }, { fn::secret: '${a}' }]";
  expect(await outputOf(value, { head })).toEqual([
    "first",
    "x:y:Z",
    secret(expect.objectContaining({ urn: expect.any(String) })),
  ]);
});

test.each([
  ["{ type: integer, default: 3 }", undefined, "${k}", 3],
  ["{ type: array, items: { type: boolean } }", "[true, false]", "${k[1]}", false],
  ["{ type: 'List<Boolean>' }", [true], "${k}", [true]],
  ["{ type: object }", '{"a": {"b": [7]}}', "${k.a.b[0]}", 7],
  ["{ type: object, secret: true }", { a: 1 }, "${k.a}", secret(1)],
  ["{ type: string }", "true", "${k}", "true"],
  ["{}", "01234", "${k}", "01234"],
  ["{}", "1234", "${k}", 1234],
])("config %s that is set to %j", async (declaration, set, value, expected) => {
  const head = `config: { k: ${declaration} }`;
  const stack = await deploy(`${head}\noutputs: { it: "${value}" }`, { config: set && { "shop:k": set } });
  expect([stack.outputs.it, problemsOf(stack.result, "warning")]).toEqual([expected, []]);
});

test.each([
  ["outputs: { it: { [a]: 1 } }", /A key must be a string/],
  ["variables: { n: 1 }\noutputs: { it: { '${n}': 1 } }", /A key must be a string, not a number/],
  ["resources: { a: [x:y:Z] }", /A resource must be a map/],
])("refuses %s", async (yaml, message) => {
  expect(await errorsOf(yaml)).toContainEqual(expect.stringMatching(message));
});

test.each([
  ...[">=3.0.0", ">= 3.200.0 <4.0.0", "<3.0.0 || >3.100.0", "3.x", ">=3.2.x", "!3.1.2", "${range}", ""].map((range) => [
    range,
    0,
  ]),
  ...["=3.1.2", ">=3.0.0 <3.100.0", "4.x", ">3.x", "latest", ">=3.0.0 ~", "${old}"].map((range) => [range, 1]),
])("the required version %j gives %i warnings, and the program runs", async (range, count) => {
  const head = `config: { range: ">=3.0.0", old: "<3.0.0" }\npulumi: { requiredVersion: "${range}" }`;
  const { result } = await deploy(`${head}\noutputs: {}`);
  expect(problemsOf(result, "warning")).toEqual(Array(count).fill(expect.stringContaining("is not met")));
});

test("on a disk, the program's and the project's folders are whole paths", async () => {
  const site = project({
    "Pulumi.yaml": "name: shop\nruntime: yaml\nmain: app",
    "app/Main.yaml":
      "outputs: { cwd: '${pulumi.cwd}', root: '${pulumi.rootDirectory}', text: { fn::readFile: '${pulumi.cwd}/a' } }",
    "app/a": "read",
  });
  expect((await cli(["up", ...site.args])).status).toBe(0);
  expect(site.deployment().resources[0].outputs).toEqual({ cwd: site.path("app"), root: site.folder, text: "read" });
});

const bytes = (text) => new TextEncoder().encode(text);
const TAR = concatBytes(
  tarChunks([
    { name: "./d/1", bytes: bytes("one") },
    { name: "e", bytes: bytes("two") },
  ]),
);

test.each([
  ["a.tar", TAR],
  ["a.tgz", gzipSync(TAR)],
  ["a.zip", zipSync({ d: { 1: bytes("one") }, e: bytes("two") })],
])("%s inside an archive is hashed by the files in it", async (path, contents) => {
  const text = (text) => ({ [SIGNATURE]: ASSET, text });
  const flat = { [SIGNATURE]: ARCHIVE, assets: { "in/d/1": text("one"), "in/e": text("two") } };
  const hashWith = async (file) =>
    (await outputOf(`{ fn::assetArchive: { in: { fn::fileArchive: ${path} } } }`, { files: { [path]: file } })).hash;
  expect(await hashWith(contents)).toBe(await hashOf(flat));
  // One that cannot be unpacked still runs, and a change to it still shows.
  expect(await hashWith("damaged")).not.toBe(await hashWith("damaged otherwise"));
});

test("another stack's plain output stays plain beside a secret that spells an output's name", async () => {
  const stacks = { base: { plain: "open", password: secret("password") } };
  const head = "resources: { base: { type: pulumi:pulumi:StackReference } }";
  const value = "['${base.outputs.plain}', '${base.outputs.password}']";
  expect(await outputOf(value, { head, stacks })).toEqual(["open", secret("password")]);
});

test("a value of a hundred million characters passes through", async () => {
  const stack = await openStack();
  const text = "x".repeat(100_000_000);
  const { status, outputs } = await stack.preview("outputs: { it: '${text}' }", { config: { "shop:text": text } });
  expect([status, outputs.it?.length]).toEqual(["succeeded", text.length]);
});
