import { expect, test } from "vitest";
import {
  addAlias,
  complete,
  hideSecrets,
  hover,
  projectNameOf,
  requirementsOf,
  SECRET_PLACEHOLDER,
} from "../../src/entries/yaml.ts";
import acme from "./fixtures/acme.json";
import { changesOf, deploy, simulationWith } from "./support.ts";

const { packages } = await simulationWith([acme]);
const at = (marked) => [marked.replace("‹›", ""), marked.indexOf("‹›")];
const bucket = (rest) => `config:
  size: { type: integer, description: How many. }
variables:
  labels: { app: a }
resources:
  other: { type: acme:storage:Bucket }
  b:
    type: acme:storage:Bucket
${rest}
outputs: {}`;

test.each([
  ["res‹›", ["resources"], []],
  [bucket("    ‹›"), ["properties", "options"], ["type"]],
  [bucket("    properties:\n      zone: a\n      t‹›"), ["tier", "rules"], ["zone", "endpoint"]],
  [bucket("    properties:\n      zo‹›ne: a"), ["zone"], []],
  [bucket("    properties: { zone: a, ‹› }"), ["tier"], ["zone"]],
  [bucket("    properties:\n      tier: ‹›"), ["hot", "archive"], ["zone"]],
  [bucket("    properties:\n      rules:\n        - ‹›"), ["days", "prefix"], []],
  [bucket("    properties:\n      zone:\n        fn::‹›"), ["fn::join"], []],
  [bucket("    options:\n      pro‹›"), ["protect", "provider"], []],
  [bucket("    options:\n      ignoreChanges: [‹›]"), ["zone"], []],
  [bucket("    options:\n      ignoreChanges:\n        - z‹›"), ["zone"], []],
  [bucket("    properties:\n      zone: a-${‹›"), ["size", "labels", "other", "pulumi"], ["b"]],
  [bucket('    properties: { zone: "${other.‹›}" }'), ["id", "endpoint"], ["tier"]],
  [bucket("    properties:\n      zone: ${other.rules[0].d‹›}"), ["days"], []],
  [bucket("    properties:\n      zone: |\n        text ${labels.‹›"), ["app"], []],
  [bucket("    properties:\n      zone: ${pulumi.‹›"), ["stack"], []],
  ["resources:\n  r:\n    type: ‹›", ["acme:storage:Bucket", "demo:index:Server", "pulumi:providers:acme"], []],
  ["resources:\n  r:\n    type: demo:‹›", ["demo:index:Server"], ["acme:storage:Bucket"]],
  ["variables:\n  v:\n    fn::invoke:\n      function: acme:‹›", ["acme:getZones"], []],
  ["variables:\n  v:\n    fn::invoke:\n      function: acme:getZones\n      return: ‹›", ["names"], []],
  ["variables:\n  v:\n    fn::acme:getZones:\n      ‹›", ["state"], []],
  ["config:\n  c:\n    type: ‹›", ["integer"], []],
])("completes %j", async (marked, offered, withheld) => {
  const labels = (await complete(...at(marked), packages, ["acme", "demo"])).options.map(({ label }) => label);
  expect(labels).toEqual(expect.arrayContaining(offered));
  expect(labels.filter((label) => withheld.includes(label))).toEqual([]);
});

test("a completion replaces the word, and ends a new key with its colon", async () => {
  const [yaml, offset] = at(bucket("    properties:\n      zo‹›"));
  const { from, to, options } = await complete(yaml, offset, packages);
  expect(yaml.slice(from, to)).toBe("zo");
  const detail = "string, required, a change replaces the resource";
  expect(options).toContainEqual({ label: "zone", kind: "property", detail, info: "Where it is.", insert: "zone: " });
});

test.each([bucket("    # ‹›"), bucket("    properties:\n      zone: $${‹›"), "resources:\n  ‹›"])(
  "offers nothing in %j",
  async (marked) => {
    expect(await complete(...at(marked), packages)).toBeUndefined();
  },
);

test.each([
  ["resources:\n  r:\n    type: acme:sto‹›rage:Bucket", "acme:storage/bucket:Bucket", "Holds files."],
  [bucket("    properties:\n      rules: [{ da‹›ys: 1 }]"), "days: integer, required", "How long to keep."],
  [bucket("    options:\n      pro‹›tect: true"), "protect", "Refuse to delete or replace the resource."],
  [bucket("    properties:\n      zone: a ${other.end‹›point}"), "endpoint: string", "Where it is served."],
  [bucket("    properties:\n      zone: ${si‹›ze}"), "size: config, integer", "How many."],
  ["outputs:\n  o:\n    fn::to‹›JSON: 1", "fn::toJSON", "A value as JSON text."],
])("explains %j", async (marked, title, text) => {
  expect(await hover(...at(marked), packages)).toMatchObject({ title, text });
});

test("completion and hover work at every offset of every beginning of a program", async () => {
  const whole = bucket("    properties: { zone: '${other.rules[0].days}' }");
  for (let end = 0; end <= whole.length; end++) {
    const found = await complete(whole.slice(0, end), end, packages, ["acme"]);
    expect(found?.from ?? 0).toBeLessThanOrEqual(end);
    expect((await hover(whole, end, packages))?.from ?? 0).toBeLessThanOrEqual(end);
  }
});

const BLOCK = "resources:\n  new:\n    type: demo:Bucket";
test.each([
  BLOCK,
  `${BLOCK} # note\n  # next\noutputs: {}\n`,
  `${BLOCK}\n    properties:\n      tags:\n        a: |\n          text\n`.replaceAll("\n", "\r\n"),
  `${BLOCK}\n    options:\n    properties:\n`,
  `${BLOCK}\n    options:\n      protect: false\n`,
  `${BLOCK}\n    options: { protect: false, }\n`,
  `${BLOCK}\n    options:\n      aliases:\n      - name: first\n      protect: false\n`,
  `${BLOCK}\n    options:\n      aliases: []\n`,
  `${BLOCK}\n    options:\n      aliases: # none\n`,
  "resources:\n  key: { type: demo:Bucket, name: new }",
  '{"resources": {"new": {"type": "demo:Bucket"}}}',
])("the alias edit keeps a renamed resource in %j", async (yaml) => {
  const stack = await deploy(yaml.replace("new", "old"));
  expect(changesOf(await stack.preview(yaml))).toEqual(["create new", "delete old"]);
  const { from, to, insert } = addAlias(yaml, "new", { name: "old" });
  const edited = yaml.slice(0, from) + insert + yaml.slice(to);
  expect(changesOf(await stack.preview(edited))).toEqual([]);
  if (yaml.startsWith("{")) expect(JSON.parse(edited).resources.new.options.aliases).toEqual([{ name: "old" }]);
});

test("the alias edit quotes what needs it, and declines what it cannot edit", () => {
  expect(addAlias(BLOCK, "new", { name: "007", noParent: true }).insert).toContain('- { name: "007", noParent: true }');
  expect(addAlias(BLOCK, "new", { name: "${a}" }).insert).toContain('name: "$${a}"');
  expect(addAlias(BLOCK, "other", { name: "a" })).toBeUndefined();
  expect(addAlias(`${BLOCK}\n    options:\n      aliases: \${list}`, "new", { name: "a" })).toBeUndefined();
});

test("secret literals become placeholders, and the program still runs", async () => {
  const { yaml, hidden } = hideSecrets(`config:
  key: { secret: true, default: hunter1 }
  x:accessKey: hunter2
  open: visible
variables:
  indirect: hunter3
  file: { fn::secret: { fn::filebase64: key.pem } }
  a: { Fn::Secret: { user: hunter4, pins: [4242], via: "\${indirect}" } }
  url:
    fn::secret: |
      db://hunter5@\${db.host}
resources:
  db: { type: demo:Database, properties: { password: hunter6, tags: { a: "\${open}" } } }
outputs: { url: "\${url}" }`);
  expect(yaml).not.toMatch(/hunter|4242/);
  expect([hidden, yaml.includes("visible"), yaml.includes("key.pem")]).toEqual([7, true, true]);
  const stack = await deploy(yaml);
  expect(stack.outputs.url.value).toBe(SECRET_PLACEHOLDER + stack.resource("db").outputs.host + SECRET_PLACEHOLDER);
  expect(hideSecrets(yaml)).toEqual({ yaml, hidden: 0 });
  expect(() => hideSecrets("a: { fn::secret: x")).toThrow(/does not parse/);
});

test("lists what a program asks for", () => {
  const yaml = `name: shop
config: { size: 3, key: { type: string, secret: true, description: A key. } }
resources:
  r: { type: aws:s3:Bucket, properties: { a: "\${aws:region}", b: { fn::fileArchive: ./www }, c: { fn::readFile: x.sh } } }`;
  expect(projectNameOf(yaml)).toBe("shop");
  expect(requirementsOf(yaml)).toEqual({
    config: [
      { key: "size", type: "number", secret: false, required: false },
      { key: "key", type: "string", secret: true, required: true, description: "A key." },
      { key: "aws:region", secret: false, required: true },
    ],
    files: [
      { path: "www", folder: true },
      { path: "x.sh", folder: false },
    ],
    packages: ["aws"],
  });
  expect([projectNameOf(new Uint8Array([255])), requirementsOf("a: [").config]).toEqual([undefined, []]);
});
