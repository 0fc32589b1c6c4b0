// Where a library that stands for one of Node's modules differs from it, a program still gets Node's answer.
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { errorsOf, sharePage } from "./support.ts";

const browser = sharePage();

const SCRIPT = `const [fs, os, path, crypto, { promisify }] =
  [require("fs"), require("os"), require("path"), require("crypto"), require("util")];
module.exports = async () => {
  const file = await fs.promises.open(__filename);
  const isFile = (await file.stat()).isFile();
  await file.close();
  return {
    isFile,
    exists: [fs.existsSync(""), await promisify(fs.exists)(__filename)],
    formatted: [path.format({ name: "a", ext: "txt" }), path.format({ name: "a", ext: ".txt" }), path.format({ name: "a" })],
    scrypt: (await promisify(crypto.scrypt)("a", "b", 8, { cost: 16, blockSize: 2, parallelization: 2 })).toString("hex"),
    pbkdf2: (await promisify(crypto.pbkdf2)("a", "b", 2, 8, "sha256")).toString("hex"),
    isMain: require.main === module,
    undeclared: [typeof name, typeof location, typeof origin],
  };
};`;

test("files, paths, derived keys and globals are as under Node", async () => {
  const module = { exports: undefined };
  new Function("module", "require", "__filename", SCRIPT)(module, createRequire(import.meta.url), process.execPath);
  const result = await browser.stack().preview({ "index.js": SCRIPT });
  expect(errorsOf(result)).toEqual([]);
  expect(result.outputs).toEqual(await module.exports());
});

test("the user is the same to `os` and to the environment", async () => {
  const { outputs } = await browser.stack().preview('export const { username, homedir } = require("os").userInfo();');
  expect(outputs).toEqual({ username: "user", homedir: "/home/user" });
});
