// A faulty program names its file, its line and the way forward, and deletes nothing.
import { beforeAll, expect, test } from "vitest";
import { errorsOf, sharePage } from "./support.ts";

const browser = sharePage();
const stack = browser.stack();
const IMPORTS = 'import * as pulumi from "@pulumi/pulumi"; import * as demo from "@pulumi/demo";';

beforeAll(() => stack.up(`${IMPORTS} new demo.Bucket("kept");`));

test.each([
  ["a syntax error", "const a = (1;", "invalid-program", /Syntax error: Unexpected token.*Mend/],
  ["a name that is declared twice", "const a = 1; const a = 2;", "invalid-program", /already been declared/],
  ["a missing file", 'import "./gone";', "not-found", /Cannot find module '.\/gone'.*add it to the project/],
  ["a missing package", 'import "left-pad";', "not-found", /allows no registry.*npm pack left-pad/],
  [
    "a process",
    'import { execSync } from "child_process"; execSync("ls");',
    "unsupported",
    /child_process.execSync.*under Node/,
  ],
  ["a rejected promise", 'Promise.reject("no");', "program-failed", /'no'\nA promise was rejected/],
  [
    "an error inside apply",
    'pulumi.output(1).apply(() => { throw new TypeError("bad"); });',
    "program-failed",
    /TypeError: bad/,
  ],
  ["missing config", 'new pulumi.Config().require("size");', "missing-config", /shop:size/],
  [
    "a promise that never settles",
    'new demo.Bucket("b", { name: new Promise(() => {}) });',
    "program-failed",
    /never settles.*Resolve or reject/,
  ],
  [
    "runaway buffers",
    "for (const all = []; ; ) all.push(new ArrayBuffer(2 ** 28));",
    "limit-exceeded",
    /2 GB of memory/,
  ],
  [
    "a resource that waits for itself",
    'const [name, set] = pulumi.deferredOutput(); set(new demo.Bucket("b", { name }).name);',
    "program-failed",
    /wait for each other/,
  ],
  ["an early exit, even if it is caught", "try { process.exit(0); } catch {}", "program-failed", /process.exit\(0\)/],
  [
    "a function that is left waiting",
    'void (async () => { await Promise.withResolvers().promise; new demo.Bucket("kept"); })();',
    "program-failed",
    /never settles/,
  ],
  ["a callback that is left waiting", "new Promise(() => {}).then(() => {});", "program-failed", /never settles/],
  ["a file that cannot be read", 'pulumi.output(require("fs").promises.readFile("gone"));', "program-failed", /ENOENT/],
  ["a part of a module", 'require("util").parseArgs({});', "unsupported", /`util.parseArgs` is not .*under Node/],
  ["an error inside a namespace", 'let a; namespace A { throw new Error("run"); }', "program-failed", /^run\n/],
  [
    "a flood of resources",
    "for (let i = 0; ; i++) new demo.Bucket(`b${i}`);",
    "limit-exceeded",
    /limit of 50 resources/,
  ],
])("%s", async (_, line, code, message) => {
  const files = { "index.ts": 'import "./lib/part";', "lib/part.ts": `${IMPORTS}\r\ninterface A {}\r\n${line}\r\n` };
  const result = await stack.up(files, { options: { limits: { resources: 50 } } });
  expect(errorsOf(result)).toEqual([{ code, message: expect.stringMatching(message), at: "lib/part.ts:3" }]);
  expect(result.code).toBe(code);
  expect(result.stored.map(({ urn }) => urn)).toContainEqual(expect.stringMatching(/::kept$/));
});

test.each([
  ["package.json", '{\n  "name": "a",\n}', "package.json:3", /not valid JSON/],
  ["Pulumi.yaml", "name: shop\nruntime: python", undefined, /runtime is python/],
  ["Pulumi.yaml", "name: shop\nruntime: nodejs\nmain: gone", undefined, /`main`, gone, holds no program/],
])("a faulty %s", async (name, text, at, message) => {
  const result = await stack.up({ "index.ts": IMPORTS, [name]: text });
  expect(errorsOf(result)).toMatchObject([{ at, message: expect.stringMatching(message) }]);
});

test("nothing is made after an exit", async () => {
  const { stored } = await stack.up(`${IMPORTS} try { process.exit(1); } catch {} new demo.Bucket("after");`);
  expect(stored.filter(({ urn }) => urn.endsWith("::after"))).toEqual([]);
});

test("a Pulumi.yaml whose lines end in a lone CR is read", async () => {
  const files = { "Pulumi.yaml": "name: shop\rruntime: nodejs\rmain: app.ts\r", "app.ts": "export const a = 1;" };
  expect((await browser.stack().preview(files)).outputs).toEqual({ a: 1 });
});

test("a Markdown fence that was pasted with the code is named", async () => {
  const errors = errorsOf(await stack.up("```ts\nconst a = 1;\n```\n"));
  expect(errors).toMatchObject([{ at: "index.ts:1", message: expect.stringContaining("Markdown fence") }]);
});

test("lines that end in a lone CR are counted", async () => {
  expect(errorsOf(await stack.up("let a;\r\rconst b = (1;"))).toMatchObject([{ at: "index.ts:3" }]);
});

test("a timeout that lost its race is no fault, and a wait for an unknown value is only a preview's warning", async () => {
  const program = `${IMPORTS}
    let timer;
    const timeout = new Promise((_, reject) => { timer = setTimeout(reject, 60_000); });
    Promise.race([timeout, 1]).then(() => clearTimeout(timer));
    const { id } = new demo.Bucket("b");
    void (async () => await new Promise((resolve) => id.apply(resolve)))();`;
  const fresh = browser.stack();
  const { code, diagnostics } = await fresh.preview(program);
  expect([code, diagnostics]).toMatchObject([undefined, [{ severity: "warning", range: { start: { line: 6 } } }]]);
  expect(await fresh.up(program)).toMatchObject({ code: undefined, diagnostics: [] });
});

test("no part of a secret is in an error or a message", async () => {
  const { diagnostics } = await browser.stack().up(
    `${IMPORTS}
    const config = new pulumi.Config();
    config.requireSecret("password").apply((text) => JSON.parse(text));
    config.requireSecret("plain").apply((text) => console.log("printed", text));
    pulumi.secret({ key: "hunter2-own" }).apply(({ key }) => pulumi.log.warn("logged " + key));
    pulumi.secret("hunter2-thrown").apply((text) => { throw new Error("thrown " + text); });
    console.log("a ".repeat(9995) + "hunter2-unmarked-and-cut");`,
    { config: { password: "hunter2-longer-than-the-browser-quotes", plain: "hunter2-plain" } },
  );
  const said = diagnostics.map(({ message }) => message).join("\n");
  expect(said).not.toContain("hunter2");
  for (const text of ["not valid JSON", "printed [secret]", "logged [secret]", "thrown [secret]", "too long to show"])
    expect(said).toContain(text);
});

test("a function's text has nothing that only the sandbox could run", async () => {
  const text = "async function f(a) { while (a) throw await a.then(new Promise(() => {})); }";
  expect((await browser.stack().preview(`export const text = String(${text});`)).outputs).toEqual({ text });
});

test("a transform that never ends is stopped with the reason", async () => {
  const program = `${IMPORTS} pulumi.runtime.registerResourceTransform(() => { for (;;); }); new demo.Bucket("b");`;
  const [{ message }] = errorsOf(await stack.up(program, { options: { limits: { busySeconds: 1 } } }));
  expect(message).toMatch(/Make this loop end\n +at index.ts:1/);
});

test("a flood of messages is cut off, and the error after it still fails the run", async () => {
  const { diagnostics, code } = await stack.up(`${IMPORTS}
    for (let i = 0; i < 6000; i++) pulumi.log.info("line " + i);
    pulumi.log.error("last");`);
  expect([code, diagnostics.length]).toEqual(["program-failed", 5001]);
  const messages = diagnostics.slice(-3).map(({ message }) => message);
  expect(messages).toEqual(["line 4998", expect.stringContaining("no more are shown"), "last"]);
});

test("a timer that never ends", async () => {
  const result = await stack.up("\nsetInterval(() => {}, 100);", { options: { limits: { waitSeconds: 2 } } });
  expect(errorsOf(result)).toEqual([
    { code: "limit-exceeded", message: expect.stringContaining("this timer keeps it"), at: "index.ts:2" },
  ]);
});
