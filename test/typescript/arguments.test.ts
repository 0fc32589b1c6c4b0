import { expect, test } from "vitest";
import { createSandbox } from "../../src/entries/typescript.ts";

const url = "/sandbox/";
const agree = () => true;

test.each([
  [undefined, "`url` must be the address"],
  [{ url, limits: { resources: "5" } }, "`limits.resources` must be a number above 0"],
  [{ url, limits: { busySeconds: Number.NaN } }, "`limits.busySeconds` must be a number above 0"],
  [{ url, registry: { url: "https://npm.example.com" } }, "`registry.agree` must be a function"],
  [
    { url, registry: { url: "https://me:token@npm.example.com", agree } },
    /^A sandbox's `registry.url` may have no [a-z, ]+$/,
  ],
])("the options %j are refused", (options, message) => {
  expect(() => createSandbox(options)).toThrow(message);
});

test.each([
  ["export {}", "`files` must be an object"],
  [{ files: new Map([["index.ts", ""]]) }, "`files` must be an object"],
  [{ files: { "../a.ts": "" } }, '"../a.ts" is outside the project'],
  [{ files: { "a.ts": 1 } }, "must be a text or a Uint8Array"],
  [{ files: { "lib/a.ts": "", "lib\\a.ts": "" } }, "is given twice"],
  [{ files: { lib: "text", "lib/a.ts": "" } }, '"lib" is given as both a file and a folder'],
  [{ files: {}, tarballs: ["a.tgz"] }, "Tarball 1 must be a Blob or a Uint8Array"],
])("the project %j is refused", (project, message) => {
  expect(() => createSandbox({ url }).program(project)).toThrow(message);
});
