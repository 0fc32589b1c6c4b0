// Loaded into a program's process. A project's own install gives the SDK a TypeScript that it can use, and ours is too new.
const Module = require("node:module");
const { dirname } = require("node:path");

const compiler = dirname(require.resolve("typescript-service/package.json"));
const resolve = Module._resolveFilename;
Module._resolveFilename = function (id, ...rest) {
  return resolve.call(
    this,
    id.replace(/^typescript(?=\/|$)/, () => compiler),
    ...rest,
  );
};
