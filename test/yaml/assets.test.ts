import { expect, test } from "vitest";
import { withAssetHashes } from "../../src/model/assets.ts";
import { ARCHIVE, ASSET, SIGNATURE, secret } from "../../src/model/values.ts";
import { virtualFolder } from "../../src/program/yaml/program.ts";
import { changesOf, deploy, errorsOf, openStack, problemsOf } from "./support.ts";

const text = (text) => ({ [SIGNATURE]: ASSET, text });
const archive = (assets) => ({ [SIGNATURE]: ARCHIVE, assets });
const one = (name) => archive({ [name]: text("hello") });
const HELLO = "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";
const SITE = "88366739661b7d3edb0a9078aad846391d07676479dfa6751b3cf61d8ac15385";
const files = { "site/a/x.txt": "1", "site/a.txt": "2", "./site/B.txt": "3", "site/.pulumi/z": "4", "hi.txt": "hello" };

// The hashes in this file were computed by the Pulumi CLI 3.125.
test.each([
  ["text", text("hello"), HELLO],
  ["an empty archive", archive({}), "5f70bf18a086007016e948b04aed3b82103a36bea41755b6cddfaf10ace3c6ef"],
  ["one file", one("a.txt"), "abe1608443363f153db85c1098d8bff5dd0feb574270b05b451d81bc2807abde"],
  [
    "nested archives that repeat a name",
    archive({ b: text("2"), a: archive({ "./x": text("1") }), ".": archive({ b: text("3") }) }),
    "7ff569103277bb11c415b77e4474d2db6eab7f80086b3e2b10a0992314875fda",
  ],
  [
    "a long folder",
    one(`${"d".repeat(120)}/f.txt`),
    "03edb2e81476b68f1dba3b7552eceda42d2a6e4ad6116fc489769cf906e47fa8",
  ],
  ["a long name", one("n".repeat(130)), "5573b4697af8b48a2195f188bfdbb50551fe2f0ce6afa395354c9066826836af"],
  ["a name beyond ASCII", one("dir/é.txt"), "77f2240db952c2c3373f0013e11898a10b45b5aabdc71edf68e926883666057a"],
  [
    "a name cut at a slash",
    one(`${"d".repeat(99)}/${"f".repeat(120)}`),
    "83c66c36de78d42faeaa95399323f77dd2c685b39393467f629d14327d6b03a4",
  ],
])("hashes %s as Pulumi does", async (_, value, hash) => {
  expect((await withAssetHashes({ value })).value.hash).toBe(hash);
});

test("hashes inside lists and secrets, and leaves what it cannot read", async () => {
  const remote = archive({ a: { [SIGNATURE]: ASSET, uri: "https://example.com/a" } });
  const hashed = await withAssetHashes({ list: [secret(text("hello"))], remote });
  expect(hashed).toEqual({ list: [secret({ ...text("hello"), hash: HELLO })], remote });
});

const program = (value) => `resources: { r: { type: "x:y:Z", properties: { p: ${value} } } }`;
const inputOf = async (value, options) => (await deploy(program(value), { files, ...options })).resource("r").inputs.p;

test("file assets and folders keep their paths and get Pulumi's hashes", async () => {
  expect(await inputOf("{ fn::fileAsset: ./hi.txt }")).toEqual({ [SIGNATURE]: ASSET, path: "./hi.txt", hash: HELLO });
  expect(await inputOf("{ fn::fileArchive: site/ }")).toEqual({ [SIGNATURE]: ARCHIVE, path: "site/", hash: SITE });
  expect((await inputOf("{ fn::assetArchive: { .: { fn::fileArchive: site } } }")).hash).toBe(SITE);
  expect((await inputOf("{ fn::fileArchive: a.zip }", { files: { "a.zip": "hello" } })).hash).toBe(HELLO);
  expect(await inputOf("{ fn::remoteArchive: 'https://x/a.zip' }")).toEqual({
    [SIGNATURE]: ARCHIVE,
    uri: "https://x/a.zip",
  });
});

test("a real provider is sent the contents of virtual files", async () => {
  expect(await inputOf("{ fn::fileAsset: hi.txt }", { real: true })).toEqual({ ...text("hello"), hash: HELLO });
  const site = await inputOf("{ fn::fileArchive: site }", { real: true });
  expect([site.hash, site.assets["a/x.txt"].text]).toEqual([SITE, "1"]);
  const binary = { real: true, files: { b: new Uint8Array([255, 0]) } };
  expect(await errorsOf(program("{ fn::fileAsset: b }"), binary)).toEqual([expect.stringContaining("only UTF-8 text")]);
});

test("editing a file changes the resource", async () => {
  const yaml = program("{ fn::fileArchive: site }");
  const stack = await deploy(yaml, { files });
  expect(changesOf(await stack.preview(yaml))).toEqual([]);
  expect(changesOf(await stack.preview(yaml, { files: { ...files, "site/a.txt": "new" } }))).toEqual(["update r"]);
});

test("reads files", async () => {
  const yaml = `outputs:
  text: { fn::readFile: "\${pulumi.cwd}/hi.txt" }
  encoded: { fn::filebase64: hi.txt }
  sum: { fn::filebase64sha256: hi.txt }`;
  const sum = Buffer.from(HELLO, "hex").toString("base64");
  expect((await deploy(yaml, { files })).outputs).toEqual({ text: "hello", encoded: "aGVsbG8=", sum });
});

test("a missing file is a warning under simulation, and otherwise an error before any step", async () => {
  const yaml = program("{ fn::fileAsset: gone.txt }");
  const { result } = await deploy(yaml);
  expect(problemsOf(result, "warning")).toEqual([
    "1:68 The file `gone.txt` is missing, so a placeholder stands in for it",
  ]);
  const stack = await openStack({ real: true });
  expect(problemsOf(await stack.up(yaml))).toEqual(["1:68 The file `gone.txt` is missing"]);
  expect(stack.snapshot.resources).toEqual([]);
});

test("a folder's refusal is an error even under simulation, and a secret path is not quoted", async () => {
  const folder = { ...virtualFolder(), readFile: (path) => Promise.reject(new Error(`${path} is outside`)) };
  expect(await errorsOf(program("{ fn::readFile: a/../../b }"), { folder })).toEqual([
    "1:67 The file `a/../../b` cannot be read: ../b is outside",
  ]);
  expect(await errorsOf(program("{ fn::readFile: { fn::secret: b } }"), { folder })).toEqual([
    "1:67 The file cannot be read",
  ]);
});
