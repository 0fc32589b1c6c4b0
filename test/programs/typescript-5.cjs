// Loaded into a program's process, so that our copy of the SDK finds the compilers that a project's own copy would.
const Module = require("node:module");
const { dirname, join } = require("node:path");

/** Our own TypeScript is too new for the SDK. */
const compiler = dirname(require.resolve("typescript-service/package.json"));
const project = new Module(join(process.cwd(), "index.js"));
project.paths = Module._nodeModulePaths(process.cwd());

const resolve = Module._resolveFilename;
Module._resolveFilename = function (id, parent, ...rest) {
  const named = id.replace(/^typescript(?=\/|$)/, () => compiler);
  return resolve.call(this, named, /^ts-node(\/|$)/.test(id) ? project : parent, ...rest);
};
