import { createHash, createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { stubGateway } from "../../gateway/support.ts";
import { errorsOf, sharePage } from "./support.ts";

const browser = sharePage();

test("a program with @pulumi/aws is deployed, loads only the services that it names, and then has no changes", async () => {
  const stack = browser.stack();
  const program = `import * as pulumi from "@pulumi/pulumi";
import * as aws from "@pulumi/aws";

const password: pulumi.Output<string> = new pulumi.Config().requireSecret("password");
const site = new aws.s3.Bucket("site", { tags: { stack: pulumi.getStack() } });
  new aws.ssm.Parameter("login", { type: "SecureString", value: pulumi.interpolate\`\${site.id}:\${password}\` });
export const name = site.id;`;
  const first = await stack.up(program, { config: { password: "correct horse" } });
  expect(errorsOf(first)).toEqual([]);
  const login = first.stored.find(({ type }) => type === "aws:ssm/parameter:Parameter");
  expect(JSON.parse(login.inputs.value.plaintext)).toBe(`${first.outputs.name}:correct horse`);
  expect(login.dependencies).toEqual(["urn:pulumi:stack-1::shop::aws:s3/bucket:Bucket::site"]);
  const { source } = first.changes.find(({ name }) => name === "login");
  expect(source.range).toMatchObject({ file: "index.ts", start: { line: 6, column: 3 } });

  const services = browser.site.requests.flatMap((path) => /@pulumi\/aws\/.*\/(\w+)\.pack/.exec(path)?.[1] ?? []);
  expect(services).toEqual(expect.arrayContaining(["main", "s3", "ssm"]));
  expect(services).not.toContain("ec2");
  expect(browser.site.requests.filter((path) => path.includes("gcp"))).toEqual([]);

  expect((await stack.preview(program)).changes.filter(({ op }) => op !== "same")).toEqual([]);
});

test("a project of TypeScript, CommonJS, ESM, JSON and assets runs with Node's APIs, from its `main`", async () => {
  const result = await browser.stack().up(
    {
      "Pulumi.yaml": "\uFEFFname: shop\r\nruntime: nodejs\r\nmain: infra/\r\nconfig:\r\n  size: { default: 3 }\r\n",
      "package.json": JSON.stringify({ dependencies: { shared: "file:libs/shared" } }),
      "libs/shared/package.json": JSON.stringify({ name: "shared", main: "bin/index.js" }),
      "libs/shared/index.ts": "export enum Tier { Free, Paid }",
      "infra/www/index.html": "<h1>Hello</h1>",
      "infra/data.json": '{ "ports": [80, 443] }',
      "infra/old.js": "module.exports = (text) => text.toUpperCase();",
      "infra/new.mjs": "export const here = import.meta.url; export default 7;",
      "infra/index.ts": `
      import * as pulumi from "@pulumi/pulumi";
      import * as demo from "@pulumi/demo";
      import * as fs from "fs";
      import { readFile } from "node:fs/promises";
      import * as path from "path";
      import crypto from "crypto";
      import * as os from "os";
      import * as url from "url";
      import * as util from "util";
      import * as zlib from "zlib";
      import { Tier } from "shared";
      import seven, { here } from "./new.mjs";
      import shout = require("./old");
      import { ports } from "./data.json";

      const bucket = new demo.Bucket("files");
      fs.writeFileSync(path.join(os.tmpdir(), "made.txt"), "made here");
      for (const file of [...fs.readdirSync("www").map((name) => path.join(__dirname, "www", name)), "/tmp/made.txt"]) {
        new demo.BucketObject(path.basename(file), { bucket: bucket.name, key: file, source: new pulumi.asset.FileAsset(file) });
      }
      console.log("%d ports", ports.length, { a: [1] });
      export const values = {
        modules: [Tier.Paid, seven, url.fileURLToPath(here), shout("a"), ports],
        config: new pulumi.Config().requireNumber("size"),
        page: readFile("./www/index.html", "utf8"),
        streamed: (async () => { for await (const chunk of fs.createReadStream("/tmp/made.txt")) return String(chunk); })(),
        md5: crypto.createHash("md5").update("a").digest("hex"),
        hmac: crypto.createHmac("sha256", "k").update(Buffer.from("a")).digest("base64url"),
        uuid: crypto.randomUUID(),
        zipped: zlib.gunzipSync(zlib.gzipSync("z")).toString(),
        host: url.parse("https://example.com:8/a?b=1", true).host,
        env: [process.env.REGION, process.cwd(), util.format("%s!", "a")],
        later: new Promise((resolve) => setTimeout(resolve, 5, "timer")),
      };`,
    },
    { project: { env: { REGION: "north" } } },
  );
  expect(errorsOf(result)).toEqual([]);
  expect(result.outputs.values).toEqual({
    modules: [1, 7, "/project/infra/new.mjs", "A", [80, 443]],
    config: 3,
    page: "<h1>Hello</h1>",
    streamed: "made here",
    md5: createHash("md5").update("a").digest("hex"),
    hmac: createHmac("sha256", "k").update("a").digest("base64url"),
    uuid: expect.stringMatching(/^\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$/),
    zipped: "z",
    host: "example.com:8",
    env: ["north", "/project/infra", "a!"],
    later: "timer",
  });
  const hashes = result.stored.flatMap(({ inputs }) => inputs?.source?.hash ?? []);
  expect(hashes.sort()).toEqual(
    ["<h1>Hello</h1>", "made here"].map((text) => createHash("sha256").update(text).digest("hex")).sort(),
  );
  expect(result.diagnostics.map(({ message }) => message)).toEqual(["2 ports { a: [ 1 ] }"]);
});

test("an ES module may await at its top, and so may what it imports", async () => {
  const result = await browser.stack().preview({
    "package.json": '{ "type": "module" }',
    "slow.ts": "export const slow: number = await Promise.resolve(1);",
    "index.ts": `import { createRequire } from "module";
      import { slow } from "./slow.js";
      const require = createRequire(import.meta.url);
      export default { sum: slow + (await import("./slow.js")).slow, type: require("./package.json").type };`,
  });
  expect(errorsOf(result)).toEqual([]);
  expect(result.outputs).toEqual({ sum: 2, type: "module" });
});

test("components, aliases, stack references, invokes and the other built-in packages work", async () => {
  const [network, stack] = [browser.stack(), browser.stack()];
  await network.up('export const cidr = "10.0.0.0/16";');
  const program = (name, options) => `import * as pulumi from "@pulumi/pulumi";
    import * as demo from "@pulumi/demo";
    import { getRegionOutput } from "@pulumi/aws";
    import * as gcp from "@pulumi/gcp";
    import * as k8s from "@pulumi/kubernetes";
    import * as random from "@pulumi/random";
    import * as tls from "@pulumi/tls"; import "@pulumi/kubernetes/helm";
    class Tier extends pulumi.ComponentResource {
      public readonly id: pulumi.Output<string>;
      constructor(name: string, private cidr: pulumi.Input<string>) {
        super("shop:index:Tier", name);
        this.id = new demo.Network("${name}", { cidr }, { parent: this, ${options} }).id;
      }
    }
    const tier = new Tier("tier", new pulumi.StackReference("organization/shop/${network.name}").getOutput("cidr"));
    new demo.Website("site", { domain: "example.com" });
    new gcp.storage.Bucket("logs", { location: "EU" });
    new k8s.core.v1.Namespace("apps");
    new random.RandomPet("pet");
    new tls.PrivateKey("key", { algorithm: "ED25519" });
    export const id = tier.id;
    export const region = getRegionOutput().apply((found) => typeof found);`;
  const first = await stack.up(program("old", ""));
  expect(errorsOf(first)).toEqual([]);
  expect(first.outputs.region).toBe("object");
  expect(first.stored.find(({ type }) => type === "demo:index:Network").inputs.cidr).toBe("10.0.0.0/16");
  const lineOf = (name) => first.changes.find((change) => change.name === name).source?.range.start.line;
  expect(["tier", "old", "site", "apps"].map(lineOf)).toEqual([15, 12, 16, 18]);

  const renamed = await stack.preview(program("new", 'aliases: [{ name: "old" }]'));
  expect(renamed.outputs.id).toBe(first.outputs.id);
  expect(renamed.changes.filter(({ op }) => op !== "same" && op !== "read")).toEqual([]);
});

const SERIALISED = `import * as pulumi from "@pulumi/pulumi";
  import * as aws from "@pulumi/aws";
  new pulumi.dynamic.Resource({ create: async () => ({ id: "1" }) }, "thing", {});
  new aws.lambda.CallbackFunction("hello", { role: "arn", callback: async () => require("aws-sdk") });`;

test("under simulation, serialised code has a marked stand-in that stays the same", async () => {
  const stack = browser.stack();
  const first = await stack.up(SERIALISED);
  expect(errorsOf(first)).toEqual([]);
  const inputsOf = (name) =>
    JSON.stringify(first.stored.find(({ urn, type }) => urn.endsWith(`::${name}`) && !type.includes("iam")).inputs);
  for (const name of ["thing", "hello"]) expect(inputsOf(name)).toContain("stand-in for serialised code");
  expect((await stack.preview(`\n${SERIALISED}`)).changes.filter(({ op }) => op !== "same")).toEqual([]);
});

test("a real stack gets a file's contents and never its path, and refuses serialised code and a stranger's program", async () => {
  const { endpoint, calls } = await stubGateway({ origins: [new URL(browser.site.url).origin] });
  const real = { connection: { gateway: endpoint } };
  const thing = (asset) => `import * as pulumi from "@pulumi/pulumi";
    new pulumi.CustomResource("stub:index:Thing", "a", { file: ${asset} });`;
  const stack = browser.stack();
  const files = { "index.ts": thing('new pulumi.asset.FileAsset("a.txt")'), "a.txt": "text" };

  expect((await stack.up(files, { ...real, project: { simulatedOnly: true } })).code).toBe("wrong-mode");
  const outside = await stack.up(thing(`new pulumi.asset.RemoteAsset(${JSON.stringify(import.meta.url)})`), real);
  expect(errorsOf(outside)).toMatchObject([{ message: expect.stringContaining("is missing"), at: "index.ts:2" }]);
  expect(errorsOf(await stack.preview(SERIALISED, real))).toMatchObject([
    { code: "unsupported", message: expect.stringContaining("through the gateway"), at: "index.ts:3" },
  ]);
  expect(calls("create")).toEqual([]);

  const { stored } = await stack.up(files, real);
  const { file } = stored.find(({ type }) => type === "stub:index:Thing").inputs;
  expect([file.text, file.path]).toEqual(["text", undefined]);
});

test("transforms and hooks run, and a delete's hook runs after the program's own work", async () => {
  const stack = browser.stack();
  const program = (resources) => `import * as pulumi from "@pulumi/pulumi";
    import * as demo from "@pulumi/demo";
    pulumi.runtime.registerResourceTransform(({ props, opts }) => ({ props: { ...props, tags: { by: "transform" } }, opts }));
    const hook = new pulumi.ResourceHook("say", async ({ name }) => console.log("hook for", name));
    ${resources}`;
  const made = await stack.up(
    program(
      'export const { tags } = new demo.Bucket("b", {}, { hooks: { afterCreate: [hook], beforeDelete: [hook] } });',
    ),
  );
  expect(made.outputs).toEqual({ tags: { by: "transform" } });
  for (const { diagnostics } of [made, await stack.up(program(""))])
    expect(diagnostics).toMatchObject([{ message: "hook for b" }]);
});

test("a resource that an answer refers to has its class, though no file names its service", async () => {
  const result = await browser.stack().up(`import * as pulumi from "@pulumi/pulumi";
    import "@pulumi/aws";
    namespace Types { export const bucket = ["aws:s", "3/bucket:Bucket"].join(""); }
    const bucket = new pulumi.CustomResource(Types.bucket, "b", {});
    const holder = new pulumi.Stash("h", { input: bucket });
    export const className = holder.output.apply((held) => held.constructor.name);`);
  expect(errorsOf(result)).toEqual([]);
  expect(result.outputs).toEqual({ className: "Bucket" });
  expect(result.changes.find(({ name }) => name === "h").source.range.start.line).toBe(5);
});

test("the config in Pulumi.yaml reaches the default provider, and a method's call reaches the engine", async () => {
  const result = await browser.stack().up({
    "Pulumi.yaml": "name: shop\nruntime: nodejs\nconfig:\n  aws:region: eu-west-1",
    "index.ts": `import * as pulumi from "@pulumi/pulumi";
      import * as aws from "@pulumi/aws";
      new aws.sqs.Queue("jobs");
      export const region = aws.config.region;
      export const called = new aws.Provider("other").terraformConfig().apply((answer) => typeof answer);`,
  });
  expect(errorsOf(result)).toEqual([]);
  expect(result.outputs).toEqual({ region: "eu-west-1", called: "object" });
  expect(result.stored.find(({ urn }) => urn.includes("providers:aws::default")).inputs.region).toBe("eu-west-1");
});
