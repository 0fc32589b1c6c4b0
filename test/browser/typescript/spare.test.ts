// From its third run on, a sandbox has a frame ready, in which the SDK is parsed already.
import { expect, test } from "vitest";
import { sharePage } from "./support.ts";

const shared = sharePage();

test("each run in a frame that was warmed up has its own settings, and nothing of the run before", async () => {
  const outputs = await shared.page.evaluate(async () => {
    const engine = await globalThis.stackstep.openEngine({ storage: "memory" });
    const sandbox = globalThis.stackstep.createSandbox({ url: "/dist/sandbox" });
    const text = `import * as pulumi from "@pulumi/pulumi";
      import * as aws from "@pulumi/aws";
      const bucket = new aws.s3.Bucket("files", { bucket: new pulumi.Config().require("name") });
      export const seen = [pulumi.getStack(), bucket.bucket, process.env.WORD, String(globalThis.left)];
      globalThis.left = "behind";`;
    const all = [];
    for (const name of ["a", "b", "c", "d"]) {
      const stack = await engine.selectStack({ project: "shop", stack: name });
      const program = sandbox.program({ files: { "index.ts": text }, env: { WORD: `word-${name}` } });
      all.push((await stack.up({ program, config: { name: `files-${name}` } })).outputs.seen);
    }
    return all;
  });
  expect(outputs).toEqual(["a", "b", "c", "d"].map((name) => [name, `files-${name}`, `word-${name}`, "undefined"]));
});

test("a resource costs three stack traces, and none for each of its dozens of properties", async () => {
  const { outputs } = await shared.stack().up(`import * as aws from "@pulumi/aws";
    new aws.s3.Bucket("first");
    let made = 0;
    globalThis.Error = new Proxy(Error, { construct: (type, args) => (made++, new type(...args)) });
    for (let i = 0; i < 20; i++) new aws.s3.Bucket("bucket" + i);
    export const traces = made;`);
  expect(outputs.traces).toBe(20 * 3);
});

test("a module that a program writes among the packages can be required", async () => {
  const { outputs } = await shared.stack().up(`import * as fs from "fs";
    fs.mkdirSync("/node_modules/made", { recursive: true });
    fs.writeFileSync("/node_modules/made/index.js", "exports.word = 'found'");
    export const word = require("/node_modules/made").word;`);
  expect(outputs.word).toBe("found");
});

/** Previews each project in turn, in one sandbox. */
const previews = (projects) =>
  shared.page.evaluate(async (projects) => {
    const engine = await globalThis.stackstep.openEngine({ storage: "memory" });
    const sandbox = globalThis.stackstep.createSandbox({ url: "/dist/sandbox" });
    const stack = await engine.selectStack({ project: "shop", stack: "dev" });
    const all = [];
    for (const files of projects)
      all.push(await stack.preview({ program: sandbox.program({ files }) }).catch(({ result }) => result));
    return all;
  }, projects);

const plain = { "index.ts": `import * as pulumi from "@pulumi/pulumi"; export const name = pulumi.getStack();` };

test("a warm frame still warns that the project asks for another SDK", async () => {
  const files = { ...plain, "package.json": JSON.stringify({ dependencies: { "@pulumi/pulumi": "^2.0.0" } }) };
  const runs = await previews([files, files, files, files]);
  expect(runs.map(({ diagnostics }) => diagnostics.length)).toEqual([1, 1, 1, 1]);
});

test("a damaged service fails only the program that uses it", async () => {
  await shared.page.route(/aws.*sqs/, (route) => route.fulfill({ body: "<!doctype html>" }));
  const queue = { "index.ts": `import * as aws from "@pulumi/aws"; new aws.sqs.Queue("q");` };
  const runs = await previews([plain, queue, plain, plain]).finally(() => shared.page.unrouteAll());
  expect(runs.map(({ status }) => status)).toEqual(["succeeded", "failed", "succeeded", "succeeded"]);
});
