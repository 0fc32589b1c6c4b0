// An import gives YAML, and a program with that YAML plans no change.
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createEngine } from "../../src/entries/engine.ts";
import { addImported } from "../../src/entries/yaml.ts";
import { withAssetHashes } from "../../src/model/assets.ts";
import { ARCHIVE, ASSET, RESOURCE_REFERENCE, SIGNATURE, secret } from "../../src/model/values.ts";
import { boxes, cli, project } from "../cli/support.ts";
import { schemaOf } from "./conformance/schemas.ts";

const BOX = "box:index:Box";
const urnOf = (name, type = BOX) => `urn:pulumi:dev::shop::${type}::${name}`;

/** A provider that leaves every comparison to the engine, which is stricter than any cloud. */
async function stackWith(objects, schema, methods) {
  const provider = {
    configure: async () => ({ acceptSecrets: true, acceptResources: true }),
    check: async ({ news }) => ({ inputs: news }),
    diff: async () => ({ changes: "unknown" }),
    create: async ({ inputs }) => ({ id: "made", outputs: inputs }),
    update: async ({ news }) => ({ outputs: news }),
    read: async ({ id }) => objects[id] && { id, inputs: objects[id], outputs: objects[id] },
    ...(schema && { getSchema: async () => schemaOf("box", "1.0.0", schema) }),
    ...methods,
  };
  return selected({ host: { load: async () => provider } });
}

async function selected(options) {
  const engine = await createEngine({ storage: "memory", ...options });
  onTestFinished(() => engine.close());
  return Object.assign(await engine.selectStack({ project: "shop", stack: "dev" }), { engine });
}

async function expectNoChanges(stack, program) {
  const { changes, diagnostics } = await stack.preview({ program });
  // An alias moves what was imported under a parent that the program cannot name.
  const isRecorded = ({ path }) => path !== "(urn)" && path !== "(parent)";
  const planned = changes
    .filter(({ op, stateDiff }) => op !== "same" || stateDiff?.some(isRecorded))
    .map(({ op, name }) => `${op} ${name}`);
  expect({ planned, diagnostics, program }).toEqual({ planned: [], diagnostics: [], program });
}

async function roundTrip(stack, entries, program) {
  if (program) await stack.up({ program });
  const { yaml } = await stack.importResources(entries, { program, showSecrets: true });
  await expectNoChanges(stack, program === undefined ? yaml : addImported(program, yaml));
  return yaml;
}

test("writes what a person would, and leaves a secret to the state", async () => {
  const inputs = {
    size: 2,
    tags: { "team name": "web", on: "yes" },
    script: "echo ${HOME}\nexit 0\n",
    rules: [{ port: 80, key: secret("hush-1") }, ["a"]],
    page: await withAssetHashes({ [SIGNATURE]: ASSET, text: "hi" }),
    __defaults: [],
  };
  const stack = await stackWith({ one: inputs });
  const { yaml } = await stack.importResources([
    { type: BOX, name: "web", id: "one", version: "1.2.0", protect: true },
  ]);
  expect(yaml).toBe(`resources:
  web:
    type: box:index:Box
    properties:
      size: 2
      tags:
        team name: web
        "on": "yes"
      script: |
        echo $\${HOME}
        exit 0
      rules:
        - port: 80
          key: null # secret: ignoreChanges keeps the state's value
        - - a
      page:
        fn::stringAsset: hi
    options:
      version: 1.2.0
      protect: true
      ignoreChanges:
        - "rules[0].key"
`);
});

const AWKWARD = [
  "",
  "$",
  "$$",
  "${a}",
  "$${a}",
  "fn::join",
  "Fn::x:y",
  "*",
  "a.b",
  'q"',
  "\\",
  "__proto__",
  "__x",
  "pulumi",
];
const LOOKALIKES = [
  "true",
  "null",
  "~",
  "010",
  "1e3",
  "0x1",
  "- a",
  "a: b",
  "a #b",
  "//a",
  "{a}",
  "? ",
  "|",
  "2024-01-01",
];
const pieces = fc.constantFrom(
  ...AWKWARD,
  ...LOOKALIKES,
  "\n",
  "\r\n",
  " ",
  "\t",
  "\u00a0",
  "\x1b",
  "\u2028",
  "\ufeff",
  "é😀",
  "web",
);
const texts = fc.oneof(
  pieces,
  fc.array(pieces, { maxLength: 4 }).map((parts) => parts.join("")),
  fc.string({ unit: "binary", maxLength: 4 }),
  fc.constant("k".repeat(1100)),
);
const asset = (fields) => ({ [SIGNATURE]: ASSET, ...fields });
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    texts,
    fc.oneof(
      fc.boolean(),
      fc.constant(null),
      fc.integer(),
      fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0),
    ),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(texts, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    fc.constantFrom(secret("hush-1"), secret({ "hush-2": ["hush-3"] })),
    fc.oneof(
      texts.map((text) => asset({ text })),
      texts.map((name) => ({ [SIGNATURE]: ARCHIVE, assets: { [name]: asset({ text: "${a}" }) } })),
      fc.constantFrom(
        asset({ path: "gone.txt", hash: "00" }),
        asset({ uri: "https://example.com/$${a}" }),
        asset({ hash: "01" }),
      ),
      fc.constant({ [SIGNATURE]: RESOURCE_REFERENCE, urn: urnOf("other"), id: "x" }),
    ),
  ),
}));
const bags = fc.dictionary(texts, values, { maxKeys: 4, noNullPrototype: true });

const PROGRAMS = [
  "name: shop\nruntime: yaml",
  "config: { pulumi_: 1 }\nvariables: { web: 1 }\nresources: {} # none yet\noutputs: {}\n",
  "resources:\r\n    web: # ours\r\n        type: box:Lid\r\n        properties:\r\n            text: |+\r\n                a\r\n\r\n...\r\n",
  '{ "resources": { "web": { "type": "box:index:Lid", "name": "lid" } } }',
];

test("any inputs, names, parents and providers make the round trip, alone or pasted into a program", async () => {
  const drawn = fc.record({
    name: texts.filter((name) => name && !name.startsWith("default")),
    kind: fc.constantFrom("object", "object", "component", "provider"),
    inputs: bags,
    parent: fc.option(fc.nat(3)),
    usesProvider: fc.boolean(),
    protect: fc.boolean(),
  });
  const cases = fc.uniqueArray(drawn, { minLength: 1, maxLength: 4, selector: ({ name }) => name });
  const property = fc.asyncProperty(
    cases,
    fc.constantFrom(undefined, ...PROGRAMS),
    fc.constantFrom(undefined, "1.2.0"),
    async (list, program, wanted) => {
      // A version that one resource names serves the others of its package too.
      const version = program?.includes("box:") ? undefined : wanted;
      const objects = await withAssetHashes(Object.fromEntries(list.map(({ inputs }, i) => [i, inputs])));
      const entries = list.map(({ name, kind, parent, usesProvider, protect }, i) => {
        const earlier = list.slice(0, i);
        const common = { name, protect, parent: earlier[parent]?.name };
        if (kind === "component") return { ...common, type: "box:index:Group", component: true };
        if (kind === "provider") return { ...common, type: "pulumi:providers:box", inputs: objects[i], version };
        const provider = usesProvider ? earlier.find((each) => each.kind === "provider")?.name : undefined;
        return { ...common, type: BOX, id: String(i), provider, version };
      });
      const stack = await stackWith(objects);
      const yaml = await roundTrip(stack, entries, program);
      expect(yaml).not.toMatch(/hush|[^\n\P{Cc}]/u);
      await stack.engine.close();
    },
  );
  await fc.assert(property, { seed: Number(process.env.SEED ?? 15), numRuns: Number(process.env.RUNS ?? 60) });
});

test("what a schema calls secret, or refuses, is left to the state", async () => {
  const schema = {
    types: {
      Tier: ["hot"],
      Login: { user: "string", "key?": { is: "string", secret: true } },
      Other: { other: "string" },
    },
    resources: {
      Box: {
        takes: { password: { is: "string", secret: true }, logins: "[Other|Login]", "tier?": "Tier", "url?": "string" },
      },
    },
  };
  const object = {
    password: "hush-1",
    logins: [{ user: "ann", key: "hush-2", stray: 1 }],
    tier: "new",
    stray: 1,
    url: "db://hush-1@host",
  };
  const yaml = await roundTrip(await stackWith({ one: object }, schema), [{ type: BOX, name: "a", id: "one" }]);
  expect(yaml).toContain("user: ann");
  expect(yaml).not.toContain("hush");
});

const withDefaults = async ({ news }) => ({
  inputs: {
    ...news,
    acl: "private",
    zone: news.zone.toUpperCase(),
    tags: { by: "provider", ...news.tags },
    ports: [...new Set([...news.ports, 22])],
    __defaults: ["acl"],
  },
});

test.each([
  ["leaves the comparison to the engine", { changes: "unknown" }, ["acl", "ports", "tags.by", "zone"]],
  ["minds only one", { changes: "some", replaces: ["acl"] }, ["acl"]],
  ["minds none", { changes: "none" }, []],
])("ignores what a Check adds or alters, for a provider that %s", async (_, answer, paths) => {
  const diff = async ({ ignoreChanges }) =>
    answer.replaces && ignoreChanges.includes("acl") ? { changes: "none" } : answer;
  const one = { zone: "a", tags: { team: "web" }, ports: [80], __defaults: ["acl"] };
  const stack = await stackWith({ one }, undefined, { check: withDefaults, diff });
  const entries = [{ type: BOX, name: "a", id: "one" }];
  const yaml = await roundTrip(stack, entries);
  expect((yaml.match(/\S+(?= # else the provider)/g) ?? []).sort()).toEqual(paths);
  expect((await stack.importResources(entries)).yaml).toBe(yaml);
});

test.each([undefined, "resources: { old: { type: box:Lid, options: { version: 1.0.0 } } }"])(
  "entries with and without a version make the round trip together, into %j",
  async (program) => {
    const entries = [undefined, "2.0.0", "1.5.0"].map((version, i) => ({
      type: BOX,
      name: `b${i}`,
      id: "one",
      version,
    }));
    await roundTrip(await stackWith({ one: {} }), entries, program);
  },
);

test("refers to a parent and a provider by the program's keys, and takes no key that is in use", async () => {
  const program = `config: { lid:region: north }
variables: { web: 1 }
resources:
  east: { type: pulumi:providers:box, name: the provider }
  top: { type: box:Box, name: the parent, options: { protect: true } }
`;
  const stack = await stackWith({ one: {}, two: {} });
  const entries = [
    {
      type: BOX,
      name: "web",
      id: "one",
      parent: urnOf("the parent"),
      provider: urnOf("the provider", "pulumi:providers:box"),
    },
    { type: "lid:index:Lid", name: "lid", id: "two" },
  ];
  expect(await roundTrip(stack, entries, program)).toContain(
    "  web-2:\n    type: box:index:Box\n    name: web\n    options:\n      parent: ${top}\n      provider: ${east}\n      protect: false\n",
  );
});

test("uses the plugins that the program declares, and does not repeat their versions", async () => {
  const files = {
    "sdks/lid.yaml":
      "packageDeclarationVersion: 1\nname: base\nversion: 1.0.0\nparameterization: { name: lid, version: 2.0.0, value: AA== }",
  };
  const program = { yaml: "packages: { box: box@3.0.0 }\nresources: {}", files };
  const stack = await stackWith({ one: {} });
  const entries = [BOX, "lid:index:Lid"].map((type) => ({ type, name: "a", id: "one" }));
  const { yaml } = await stack.importResources(entries, { program });
  expect(yaml).not.toContain("version");
  expect((await stack.snapshot()).resources.map(({ inputs }) => inputs.version).filter(Boolean)).toEqual([
    "3.0.0",
    "2.0.0",
  ]);
  await expectNoChanges(stack, { files, yaml: addImported(program.yaml, yaml) });
});

test("a program that does not parse keeps no import from being made", async () => {
  const stack = await stackWith({ one: {} });
  const { yaml } = await stack.importResources([{ type: BOX, name: "a", id: "one" }], { program: "resources: {" });
  expect(yaml).toBe(`resources:\n  a:\n    type: ${BOX}\n`);
});

test("keeps its URN as an alias where the program cannot name its parent", async () => {
  const program =
    "name: shop\ncomponents: { Site: { resources: { web: { type: box:Box } } } }\nresources: { blue: { type: shop:Site } }";
  const parent = urnOf("blue-web", `shop:index:Site$${BOX}`);
  expect(
    await roundTrip(await stackWith({ one: {} }), [{ type: BOX, name: "a", id: "one", parent }], program),
  ).toContain("aliases:");
});

test("is read by the program's defaultProvider", async () => {
  const program = "resources: { east: { type: pulumi:providers:box, defaultProvider: true } }";
  const yaml = await roundTrip(await stackWith({ one: {} }), [{ type: BOX, name: "a", id: "one" }], program);
  expect(yaml).toContain("provider: ${east}");
});

test("warns where a defaultProvider that the state lacks would replace it", async () => {
  const program = "resources: { east: { type: pulumi:providers:box, defaultProvider: true } }";
  const stack = await stackWith({ one: {} });
  const { yaml, diagnostics } = await stack.importResources([{ type: BOX, name: "a", id: "one" }], { program });
  expect([yaml, diagnostics[0].message]).toEqual(
    Array(2).fill(expect.stringContaining("move it to the provider east")),
  );
});

test("a preview, a repeat and an import that fails in part give the YAML too", async () => {
  const stack = await stackWith({ one: { size: 1 } });
  const entry = { type: BOX, name: "a", id: "one" };
  const { yaml } = await stack.importResources([entry], { previewOnly: true });
  expect(yaml).toContain("size: 1");
  const failure = await stack.importResources([entry, { type: BOX, name: "b", id: "missing" }]).catch((error) => error);
  expect([failure.result.yaml, (await stack.importResources([entry])).yaml]).toEqual([yaml, yaml]);
});

test("under simulation, an object that was made by hand or is made up makes the round trip", async () => {
  const stack = await selected();
  const takes = {
    zone: "string",
    tier: "Tier",
    rule: "Rule",
    password: { is: "string", secret: true },
    "name?": "string",
  };
  const schema = { types: { Tier: ["hot"], Rule: { days: "integer" } }, resources: { Box: { takes, gives: {} } } };
  await stack.engine.addSchema({ file: schemaOf("box", "1.0.0", schema) });
  await stack.cloud.put({ type: "demo:index:Database", id: "db-1", inputs: { password: "hush-1" } });
  await stack.cloud.put({ type: "demo:index:Bucket", id: "bucket-1", inputs: {} });
  const yaml = await roundTrip(stack, [
    { type: "demo:index:Database", name: "db", id: "db-1" },
    { type: "demo:index:Bucket", name: "logs", id: "bucket-1" },
    { type: BOX, name: "shaped", id: "any" },
    { type: "bare:index:Thing", name: "bare", id: "any" },
  ]);
  expect(yaml).not.toContain("hush");
});

test("the command line prints the YAML, and writes it only to a new file", async () => {
  const site = project({ "Pulumi.yaml": "name: shop\nruntime: yaml\n" });
  const cloud = await boxes();
  cloud.objects.set("by-hand", { size: 9 });
  const run = (out) => cli(["import", BOX, "c", "by-hand", ...site.args, ...cloud.flags, "--out", site.path(out)]);
  expect([(await run("Pulumi.yaml")).status, site.stateFiles()]).toEqual([1, []]);
  expect((await run("c.yaml")).out).toContain(site.read("c.yaml"));
  site.write("Pulumi.yaml", site.read("Pulumi.yaml") + site.read("c.yaml"));
  expect((await cli(["preview", ...site.args, ...cloud.flags, "--expect-no-changes"])).status).toBe(0);
});

test.each([
  ["resources:\n  a: { type: x:Y }\n", "resources:\n  a: { type: x:Y }\n"],
  ["resources: # all\n    b: 1\n", "resources: # all\n    a:\n      type: x:Z\n    b: 1\n"],
  ["resources: ~\noutputs: {}", "resources:\n  a:\n    type: x:Z\noutputs: {}"],
  ["\ufeffname: x", "\ufeffname: x\nresources:\n  a:\n    type: x:Z\n"],
  ["# empty", "# empty\nresources:\n  a:\n    type: x:Z\n"],
  ['{"resources": null}', '{"resources": {"a": {"type": "x:Z"}}}'],
  ["resources: [a]", undefined],
  ["resources: {", undefined],
])("adds to %j", (program, expected) => {
  expect(addImported(program, "resources:\n  a:\n    type: x:Z\n")).toBe(expected);
});
