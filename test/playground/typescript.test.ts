// What the playground makes of a TypeScript project's text: its files, its secrets, its types and its stored forms.
import { readFileSync } from "node:fs";
import { decode, encode } from "js-base64";
import { createEngine, secret } from "stackstep/engine";
import ts from "typescript-service";
import { expect, onTestFinished, test } from "vitest";
import { isPulumiScript } from "../../playground/editor/file-kinds.ts";
import { aliasEdit } from "../../playground/editor/typescript/alias-edit.ts";
import { importedCode } from "../../playground/editor/typescript/imported.ts";
import { importsIn } from "../../playground/editor/typescript/imports.ts";
import { literalsOf } from "../../playground/editor/typescript/literals.ts";
import { createService } from "../../playground/editor/typescript/service.ts";
import { encodeFiles } from "../../playground/files/folder.ts";
import { withoutCiphertexts } from "../../playground/files/stack-config.ts";
import { codeOf, textOf } from "../../playground/scene/draft.ts";
import { readScene } from "../../playground/scene/link.ts";
import { configReadBy, isTypeScript, packagesIn, sourcesOf } from "../../playground/scene/program-text.ts";
import { essentialFiles } from "../../playground/scene/project-secrets.ts";
import { withoutSecrets } from "../../playground/scene/secrets.ts";
import { readDraft } from "../../playground/session/drafts.ts";
import { copyOf } from "../../playground/workspace/example.ts";
import { sandboxFiles } from "../../scripts/build/sandbox/files.ts";

const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8").trim();
const mapped = (files, change) => Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)]));
const project = (files, yaml = "name: app\nruntime: nodejs\n") => ({
  project: "app",
  stack: "dev",
  yaml,
  files: mapped(files, encode),
});

function shared(files, more = {}) {
  const scene = { ...project(files), ...more };
  return mapped(withoutSecrets(scene, { code: literalsOf(ts, codeOf(scene)) }).scene.files, decode);
}

test.each([
  [true, "name: a\nruntime: nodejs\n"],
  [true, '\uFEFFruntime: "nodejs" # ours\r\nname: a'],
  [true, "runtime:\r\n  # why\r\n  options:\r\n    packagemanager: npm\r\n\r\n  name: nodejs\r\n"],
  [true, "runtime: { name: nodejs }"],
  [true, '{\n  "name": "a",\n  "runtime": "nodejs"\n}'],
  [true, '{"name": "a", "runtime": {"name": "nodejs"}}'],
  [false, "runtime: yaml\nresources:\n  f:\n    name: nodejs\n    properties:\n      runtime: nodejs\n"],
  [false, '{"runtime": "yaml", "variables": {"runtime": "nodejs"}}'],
  [false, "runtime: nodejs20.x"],
])("whether it is TypeScript is %s of %j", (expected, yaml) => {
  expect(isTypeScript({ yaml })).toBe(expected);
});

test("a pasted script is told from YAML that holds one", () => {
  const script = 'import * as aws from "@pulumi/aws";\n';
  expect(
    [script, `// Ours\n/* too */\n${script}`, `"use strict";\nconst a = require('@pulumi/aws');`].map(isPulumiScript),
  ).toEqual([true, true, true]);
  expect([`code: |\n  ${script}`, 'import: "@pulumi/aws"', 'import fs from "fs";'].map(isPulumiScript)).toEqual([
    false,
    false,
    false,
  ]);
});

test("a project's first file, packages and config are read from its text", () => {
  const index = `import { Config } from "@pulumi/pulumi"; import "@pulumi/aws/s3"; const tls = require("@pulumi/tls");
    const own = new Config(), cloud = new pulumi.Config("aws");
    own.requireSecret("token"); own.getObject<string[]>("zones"); cloud.require("region"); map.get("other");`;
  const draft = project(
    { "a.ts": "", "infra/index.ts": index, "package.json": "{}", "logo.png": "" },
    "runtime: nodejs\nmain: ./infra/",
  );
  expect(sourcesOf(draft)).toEqual(["infra/index.ts", "a.ts", "Pulumi.yaml", "package.json"]);
  expect(packagesIn(draft)).toEqual(["aws", "tls"]);
  expect(configReadBy(draft)).toEqual([
    { key: "token", required: true, secret: true },
    { key: "zones", required: false, secret: false },
    { key: "aws:region", required: true, secret: false },
  ]);
});

// Each «…» is hidden, and nothing else is.
test.each([
  'pulumi.secret("«hunter2»")',
  'secret({ user: "«ada»", keys: ["«k1»"] })',
  'new Db("db", { engine: "mysql", masterPassword: "«hunter2»", "api_key": `«k-1»` })',
  'const chosen = "«hunter2»"; const password = flag ? chosen : "«other»"; new Db("db", { password })',
  'const login = { name: "ada", pw: "«hunter2»" }; new Db("db", { password: login.pw })',
  'config.getSecret("key") ?? "«fallback»"; config.get("dbPassword") || "«second»"; process.env.TOKEN ?? "«third»"',
  'const token = Buffer.from("«hunter2»", "utf8").toString("base64")',
  'const password = config.requireSecret("dbPassword"); const secret = new Secret("name", { description: "ours" })',
  'const env = [{ name: "DB_PASSWORD", value: "«hunter2»" }, { name: "MODE", value: "fast" }]',
  'new Key("k", { seed: "«hunter2»", size: "big" }, { additionalSecretOutputs: ["seed"] })',
  'new Secret("s", { stringData: { config: "«hunter2»" } })',
  'const url = "postgres://ada:«hunter2»@db.example.com/shop"',
  'const password = "«long-and-secret»"; // It is «long-and-secret».\nconst command = "login «long-and-secret» now"',
  'const token = "«hush-key-1»"; const owners = { "«hush-key-1»": "ada" }',
  'function make(password = "«hunter2»") {} this.accessKey = "«k-2»"',
])("a link hides the secrets of %s", (marked) => {
  const text = shared({ "index.ts": marked.replaceAll(/[«»]/g, "") })["index.ts"];
  const placeholders = /secret-placeholder(-\d+)?/g;
  expect(text.replaceAll(placeholders, "…")).toBe(marked.replaceAll(/«.*?»/g, "…"));
  expect(new Set(text.match(placeholders)).size).toBe(new Set(marked.match(/«.*?»/g)).size);
});

test("what is hidden in the code is hidden alike in the state", () => {
  const url = "postgres://ada:short@db/shop?key=from-config";
  const state = { deployment: { resources: [{ inputs: { url, apiKey: "named-only" } }] } };
  const scene = {
    ...project({ "index.ts": `new App("a", { url: "${url}", apiKey: "named-only" })` }),
    state,
    config: { "app:key": secret("from-config") },
  };
  const hidden = withoutSecrets(scene, { code: literalsOf(ts, codeOf(scene)) }).scene;
  const inputs = {
    url: "postgres://ada:secret-placeholder-2@db/shop?key=secret-placeholder-3",
    apiKey: "secret-placeholder",
  };
  expect(hidden.state).toEqual({ deployment: { resources: [{ inputs }] } });
  expect(textOf(hidden, "index.ts")).toBe(`new App("a", { url: "${inputs.url}", apiKey: "${inputs.apiKey}" })`);
});

test("a link follows a secret into other files, and never holds those that are for credentials", () => {
  const files = shared(
    {
      "index.ts":
        'import { chosen } from "./a"; import b from "./b.json"; pulumi.secret(chosen); const c = "from-config"',
      "a.ts": 'export const chosen = "hunter2";',
      "b.json": '{ "private_key": "k-1", "size": 3 }',
      "package.json": '{ "dependencies": { "jsonwebtoken": "^9.0.0" } }',
      "notes.txt": "It is from-config.",
      ".env": "A=1",
      "app/.npmrc": "_authToken=1",
      "Pulumi.prod.yaml": "config: {}",
    },
    { config: { "app:key": secret("from-config") } },
  );
  expect(JSON.stringify(files)).not.toMatch(/hunter2|k-1|from-config/);
  expect(files["package.json"]).toContain("^9.0.0");
  expect(Object.keys(files)).toEqual(["index.ts", "a.ts", "b.json", "package.json", "notes.txt"]);
  expect(Object.keys(essentialFiles(project(files)))).toEqual(["index.ts", "a.ts", "b.json", "package.json"]);
  expect(() => shared({ "a.ts": '\nconst password = "hunter2' })).toThrow(/does not parse. a.ts, line 2/);
});

test.each([
  ['new B("b")', 'new B("b", {}, { aliases: [{ name: "a" }] })'],
  ['new B("b", { c: new C() })', 'new B("b", { c: new C() }, { aliases: [{ name: "a" }] })'],
  ['new B("b", {}, { parent })', 'new B("b", {}, { parent, aliases: [{ name: "a" }] })'],
  ['new B("b", {}, { aliases: [x] })', 'new B("b", {}, { aliases: [{ name: "a" }, x] })'],
  ['new B("b", {}, opts)', 'new B("b", {}, { ...opts, aliases: [{ name: "a" }] })'],
])("an alias is added to %s", (text, expected) => {
  const start = { line: 1, column: 1, offset: 0 };
  const { from, to, insert } = aliasEdit(ts, text, { file: "index.ts", start, end: start }, { name: "a" });
  expect(text.slice(0, from) + insert + text.slice(to)).toBe(expected);
});

test("an import is declared with the script's own names, and with the packages that it lacks", () => {
  const yaml = `resources:
  my-page:
    type: aws:s3/bucketObject:BucketObject
    name: my page
    properties: { tags: { "a-b": "$\${c} $d" }, sizes: [1, true], source: { fn::stringAsset: hi } }
    options: { version: 7.0.0, protect: true }`;
  const flat = (script, given = yaml) => importedCode(given, script)?.replaceAll(/\n */g, "");
  const args = `("my page", {tags: {"a-b": "\${c} $d",},sizes: [1,true,],source: new pulumi.asset.StringAsset("hi"),}, {protect: true,});`;
  expect(flat('import * as cloud from "@pulumi/aws";')).toBe(
    `import * as pulumi from "@pulumi/pulumi";new cloud.s3.BucketObject${args}`,
  );
  expect(flat('const pulumi = require("@pulumi/pulumi");\nconst aws = 1;')).toBe(
    `const awsSdk = require("@pulumi/aws");new awsSdk.s3.BucketObject${args}`,
  );
  expect(
    flat('import k8s from "@pulumi/kubernetes"', "resources: { a: { type: kubernetes:networking.k8s.io/v1:Ingress } }"),
  ).toBe('new k8s.networking.v1.Ingress("a", {});');
  expect(flat("", "resources: { a: { type: a:b:C, options: { provider: p } } }")).toBeUndefined();
});

test("what a project imports is not read from its config keys, comments or texts", () => {
  const index = `import "a"; export * from "b"; import c = require("c"); await import("d"); require("e");
    config.require("size"); const query = 'select * from "users"'; // Taken from "docs".`;
  expect(importsIn(ts, { "index.ts": index, "f.json": "\"require('f')\"" })).toEqual(["a", "b", "c", "d", "e"]);
});

test("config under a service's key keeps its plain values", () => {
  const { text, leftOut } = withoutCiphertexts(
    "secretsprovider: awskms://k\r\nencryptedkey: AQ==\r\nconfig:\r\n  a:id: '007' # ours\r\n  a:key:\r\n    secure: AA==\r\n  a:db: { users: [{ secure: AA== }] }\r\n  a:tls: { secure: true }\r\n",
  );
  expect(leftOut).toEqual(["a:key", "a:db"]);
  expect(text).toBe("config:\n  a:id: '007' # ours\n  a:tls: { secure: true }\n");
});

test("a project that is too large is told its largest part", async () => {
  const megabytes = (count) => new Blob([new Uint8Array(count * 2 ** 20)]);
  const files = Object.entries({ "a.png": megabytes(4), "dist/a.js": megabytes(3), "dist/b/c.js": megabytes(2) });
  await expect(encodeFiles(files)).rejects.toThrow("8 MB. The largest part is dist/, with 5.0 MB.");
});

test("leave to run a link's program is not copied to another stack", () => {
  expect([true, false, undefined].map((fromLink) => copyOf({ yaml: "", fromLink }).fromLink)).toEqual([
    true,
    true,
    undefined,
  ]);
});

test("the language service loads the declarations of the services that the code names, as it names them", async () => {
  const [served, fetched] = [sandboxFiles(), []];
  const service = createService(ts, JSON.parse(await served.get("editor/index.json")()), async (path) => {
    fetched.push(path.replace(/^editor\/(@pulumi\/)?|[/-][\d.-]+(?=\/|\.pack)|\.pack$/g, ""));
    return new Response(await served.get(path)());
  });
  const about = (text) => ({ file: "index.ts", texts: { "index.ts": text, "lib/a.ts": "export const n = 1;" } });
  const imports = 'import * as aws from "@pulumi/aws"; import * as fs from "fs"; import { n } from "./lib/a";\n';
  const begun = `${imports}aws.`;
  expect((await service.complete(about(begun), begun.length)).options.map(({ label }) => label)).toContain("sqs");
  expect(fetched.sort()).toEqual(["aws/index", "base", "pulumi/index"]);

  const text = `${imports}new aws.ecr.Repository(fs.readFileSync("a", "utf8"), { imageScanningConfiguration: { scanOnPush: n } });`;
  const problems = await service.problems(about(text));
  expect(problems).toEqual([expect.objectContaining({ message: expect.stringMatching(/number.*not assignable/s) })]);
  expect((await service.hover(about(text), text.indexOf("scanOnPush"))).text).toMatch(/images are scanned/);
  expect((await service.hover(about(text), text.indexOf("Repository"))).text).toMatch(/Container Registry Repository/);
  expect(fetched).toContain("aws/ecr");
  expect(fetched).not.toContain("aws/sqs");
}, 120_000);

test("a link and a draft of format 1 that hold a TypeScript program open", async () => {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  for (const [key, text] of Object.entries(JSON.parse(fixture("typescript-drafts-v1.json"))))
    await engine.setDraft(key, text);
  const draft = await readDraft(engine, { project: "app", stack: "dev" });
  expect(draft.fromLink).toBe(true);
  for (const program of [draft, await readScene(fixture("typescript-scene-v1.txt"))]) {
    expect(sourcesOf(program)).toEqual(["index.ts", "lib/size.ts", "Pulumi.yaml"]);
    expect(textOf(program, "lib/size.ts")).toBe('export const size = "small";\n');
  }
});

test("history keeps the files that come with a function", async () => {
  const engine = await createEngine({ storage: "memory" });
  onTestFinished(() => engine.close());
  const stack = await engine.createStack({ project: "app", stack: "dev", mode: "simulated" });
  const programFiles = { yaml: "name: app\nruntime: nodejs\n", files: { "index.ts": "export {};" } };
  await stack.up({ program: async () => {}, programFiles });
  expect((await stack.getUpdate(1)).program).toMatchObject(programFiles);
  await expect(stack.up({ program: async () => {}, programFiles: { yaml: 7 } })).rejects.toMatchObject({
    code: "invalid-argument",
  });
});
