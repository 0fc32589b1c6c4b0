// Starts the entry points of a project's own @pulumi/pulumi, as Pulumi's Node language host does.
import { existsSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { decodeText } from "../../formats/text.ts";
import { StackstepError } from "../../model/errors.ts";
import { type NodeProject, parseNodeProject } from "../../program/nodejs/project.ts";
import type { Command } from "./process.ts";

/** Reads the folder's Pulumi.yaml, PulumiPolicy.yaml or PulumiPlugin.yaml. */
export function readNodeProject(folder: string, kind: "Pulumi" | "PulumiPolicy" | "PulumiPlugin"): NodeProject {
  const file = [".yaml", ".yml", ".json"]
    .map((extension) => join(folder, kind + extension))
    .find((path) => existsSync(path));
  if (!file) throw new StackstepError("not-found", `There is no ${kind}.yaml in ${folder}`);
  const text = decodeText(readFileSync(file), file);
  return parseNodeProject(text, file);
}

/** Where a project's program and its plugins run: the folder that `main` names, or the one that holds that file. */
export function workingFolder(project: string): string {
  const main = resolve(project, readNodeProject(project, "Pulumi").main);
  const folder = [main, dirname(main)].find((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (!folder) throw new StackstepError("not-found", `The project's \`main\`, ${main}, does not exist`);
  return folder;
}

function resolveFrom(file: string, id: string): string | undefined {
  try {
    return createRequire(file).resolve(id);
  } catch {
    return undefined;
  }
}

const entryPoint = (folder: string, entry: string) =>
  resolveFrom(join(folder, "index.js"), `@pulumi/pulumi/cmd/${entry}`);
export const hasSdk = (folder: string): boolean => entryPoint(folder, "run") !== undefined;

/** Whether the folder's SDK is older than 3.`minor`. */
export function hasSdkBefore(folder: string, minor: number): boolean {
  const file = resolveFrom(join(folder, "index.js"), "@pulumi/pulumi/package.json");
  const found = file && /"version":\s*"3\.(\d+)\./.exec(readFileSync(file, "utf8"));
  return found ? Number(found[1]) < minor : false;
}

// The SDK needs TypeScript's JavaScript API, which ends with version 6. If it finds none at all, it uses its own copy.
const HIDE_TYPESCRIPT = `const Module = require("node:module");
const resolve = Module._resolveFilename;
Module._resolveFilename = function (id, parent, ...rest) {
  const isTooNew = () => parseInt(parent.require("typescript/package.json").version) >= 7;
  if (id !== "typescript" || !parent?.filename?.includes("@pulumi") || !isTooNew())
    return resolve.call(this, id, parent, ...rest);
  throw Object.assign(new Error("Cannot find module 'typescript'"), { code: "MODULE_NOT_FOUND" });
};`;

// The SDK describes an uncaught error in colour. Node 20 then loops for ever on a stack frame whose source map puts
// it straight under node_modules/@pulumi, as the SDK's own do.
const ERRORS_WITHOUT_COLOUR = `const util = require("node:util");
util.inspect = new Proxy(util.inspect, {
  apply: (inspect, _, args) =>
    args[0] instanceof Error && args[1]?.colors ? inspect(args[0], { ...args[1], colors: false }) : inspect(...args),
});`;

/** A script that changes modules as each is loaded, in every copy. `patches` has them by their paths under `@pulumi/`. */
export const patching = (patches: string): string => `{
const Module = require("node:module");
const patches = ${patches};
const load = Module.prototype.load;
Module.prototype.load = function (file) {
  load.call(this, file);
  patches[file.replaceAll("\\\\", "/").split("/@pulumi/").at(-1)]?.(this.exports, this);
};
}`;

// For each resource the SDK sends several debug messages, one after another, which the engine drops. It also takes a
// stack trace for each property, which it shows only under PULUMI_DEBUG_PROMISE_LEAKS.
const SKIP_DEBUGGING = patching(`{
  "pulumi/proto/engine_grpc_pb.js"({ EngineClient: { prototype } }) {
    const { log } = prototype;
    prototype.log = function (request, ...rest) {
      return request.getSeverity() === 0 ? rest.at(-1)(null) : log.call(this, request, ...rest);
    };
  },
  "pulumi/runtime/debuggable.js"(exports) {
    const { debuggablePromise, debugPromiseLeaks } = exports;
    if (!debugPromiseLeaks) Reflect.set(exports, "debuggablePromise", (...args) => {
      const limit = Error.stackTraceLimit;
      Reflect.set(Error, "stackTraceLimit", 0);
      try {
        return debuggablePromise(...args);
      } finally {
        Reflect.set(Error, "stackTraceLimit", limit);
      }
    });
  },
}`);

/** An argument of Node's that runs a script first, with `require`. It is given a name, or a stack trace would quote all of it. */
export function preloading(script: string): string {
  const source = `import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
compileFunction(${JSON.stringify(script)}, ["require"], { filename: "stackstep" })(createRequire(process.execPath));`;
  return `--import=data:text/javascript,${encodeURIComponent(source)}`;
}

export function sdkCommand(
  folder: string,
  entry: "run" | "run-plugin" | "run-policy-pack" | "dynamic-provider",
  args: readonly string[] = [],
  nodeArgs: readonly string[] = [],
): Command {
  const script = entryPoint(folder, entry);
  if (!script)
    throw new StackstepError("not-found", `@pulumi/pulumi is not installed in ${folder}. Run npm install there`);
  return {
    file: process.execPath,
    args: [preloading(ERRORS_WITHOUT_COLOUR + HIDE_TYPESCRIPT + SKIP_DEBUGGING), ...nodeArgs, script, ...args],
  };
}
