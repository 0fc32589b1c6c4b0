// A project's modules are found, and mean, what they do under Node.
import { expect, test } from "vitest";
import { errorsOf, sharePage } from "./support.ts";

const browser = sharePage();

async function outputsOf(files) {
  const result = await browser.stack().up(files);
  expect(errorsOf(result)).toEqual([]);
  return result.outputs;
}

test("every name of an export is exported, with or without semicolons, and lines keep their numbers", async () => {
  const index = `export const a: number = 1, // one, two
      b = a + 1, { c } = { c: b + 1 }
    const pair = Array.of(4, 5)
    export const [d] = pair
    const holder = Object({ e: pair[1] })
    export const { e } = holder
    export enum Size { Small = 6 }`;
  expect(await outputsOf(index)).toEqual({ a: 1, b: 2, c: 3, d: 4, e: 5, Size: { Small: 6, 6: "Small" } });
  expect(errorsOf(await browser.stack().up(`${index}\nthrow new Error("last")`))).toMatchObject([{ at: "index.ts:8" }]);
});

test("a list of exports may come before what it names", async () => {
  const index = `import { sep } from "path"; import type { Stats } from "fs";
    export { size, count as total, sep, type Stats, Shape };
    interface Shape {}
    const size = 1;
    var count = 1;
    [count] = [2];`;
  expect(await outputsOf(index)).toEqual({ size: 1, total: 2, sep: "/" });
});

test.each(["with", "assert"])("JSON is imported %s { type }", async (word) => {
  const index = `import data from "./data.json" ${word} { type: "json" }; export const { size } = data;`;
  expect(await outputsOf({ "index.ts": index, "data.json": '{ "size": 3 }' })).toEqual({ size: 3 });
});

test("modules that import each other can call each other's functions", async () => {
  const files = {
    "index.ts": 'export { sum } from "./first";',
    "first.ts":
      'export { sum } from "./second"; export function one() { return 1; } export default function two() { return 2; }',
    "second.ts": 'import two, { one } from "./first"; export const sum = one() + two();',
  };
  expect(await outputsOf(files)).toEqual({ sum: 3 });
});

test("an ES module may import Pulumi's packages as defaults", async () => {
  const index = `import pulumi from "@pulumi/pulumi"; import aws from "@pulumi/aws";
    export const names = [pulumi.getProject(), aws.sqs.Queue.name];`;
  expect(await outputsOf({ "index.mjs": index })).toEqual({ names: ["shop", "Queue"] });
});

test.each([["require(`./${pulumi.getProject()}/queue`)"], ['await import("./" + pulumi.getProject() + "/queue")']])(
  "a module that is found by %s has its packages, and no other's are asked for",
  async (loading) => {
    const files = {
      "package.json": JSON.stringify({ devDependencies: { mocha: "1" } }),
      "index.ts": `import * as pulumi from "@pulumi/pulumi"; export = async () => ${loading};`,
      "shop/queue.ts": 'import * as aws from "@pulumi/aws"; export const name = aws.sqs.Queue.name;',
      "queue.test.ts": 'import "mocha";',
      "app/package.json": "{ not JSON",
      "app/server.js": 'require("express");',
    };
    const registry = { url: browser.site.url, agrees: false };
    const { errors, outputs, asked } = await browser.stack().up(files, { options: { registry } });
    expect({ errors, outputs, asked }).toEqual({ errors: [], outputs: { name: "Queue" }, asked: [] });
  },
);

test("the `paths` of tsconfig.json are followed, from the file that sets them", async () => {
  const paths = { "@/*": ["../gone/*", "../src/*"], "@/old/*": ["../legacy/*"], names: ["../src/a.ts"] };
  const files = {
    "tsconfig.json": '{ "extends": "./config/base.json" }',
    "config/base.json": JSON.stringify({ compilerOptions: { paths } }),
    "index.ts": 'export { a } from "@/a"; export { b } from "@/old/b.js"; export { a as c } from "names";',
    "src/a.ts": "export const a = 1;",
    "legacy/b.ts": "export const b = 2;",
  };
  expect(await outputsOf(files)).toEqual({ a: 1, b: 2, c: 1 });
});

test.each([
  { "package.json": '{ "main": "index.ts", "exports": "./src/start.ts" }' },
  { "package.json": '{ "exports": { ".": { "import": "./src/start.ts" } } }' },
  { "package.json": '{ "main": "src/start.ts" }', "Pulumi.yaml": "name: shop\nruntime: nodejs\nmain: src/" },
  { "Pulumi.json": '{ "name": "shop", "runtime": "nodejs", "main": "src/start.ts" }' },
])("the program starts where Pulumi starts it: %o", async (settings) => {
  const files = { "index.ts": "export const right = false;", "src/start.ts": "export const right = true;" };
  expect(await outputsOf({ ...files, ...settings })).toEqual({ right: true });
});

test("an index.js that hides an index.ts is warned of", async () => {
  const { outputs, diagnostics } = await browser.stack().up({ "index.js": "exports.a = 1;", "index.ts": "" });
  expect([outputs, diagnostics]).toMatchObject([{ a: 1 }, [{ severity: "warning", range: { file: "index.ts" } }]]);
});
