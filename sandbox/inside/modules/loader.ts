// `require`, over the sandbox's files.
import path from "path-browserify";
import { cached } from "../../../src/model/cached.ts";
import { readText } from "../disk.ts";
import { absent } from "../node/absent.ts";
import { builtin, isBuiltin } from "../node/builtins.ts";
import { isProjectFile, SandboxError, shownPath, unavailable, urlOf } from "../problems.ts";
import { compile, isEsModule, isTypeScript } from "./compile.ts";
import { packageNameOf, readJson } from "./packages.ts";
import { probes } from "./probes.ts";
import { isPath, resolve, SDK } from "./resolve.ts";
import { GIVEN, PROBES, withoutProbes } from "./rewrite.ts";

interface Module {
  readonly filename: string;
  exports: unknown;
}

/** Modules that the sandbox makes itself, by their file. One is asked for each time that it is required. */
export const made = new Map<string, () => unknown>();
/** Changes to a module of Pulumi's once it has loaded, by its path after `@pulumi/`. */
export const patches = new Map<string, (exports: object) => void>();
/** Why a package is not there, by its name. */
export const refusals = new Map<string, string>();

const modules: Record<string, Module> = Object.create(null);
const resolved = new Map<string, string>();
/** Under Pulumi that is the SDK's script, so what a module keeps for `require.main === module` does not run. */
const main: Module = { filename: `/node_modules/${SDK}/cmd/run/index.js`, exports: {} };

// biome-ignore lint/security/noGlobalEval: running the program is this file's job, and it is inside the sandbox.
const evaluate = globalThis.eval;

// A program may deploy a function's text, to run where there are no probes.
const { toString: textOf } = Function.prototype;
Function.prototype.toString = function () {
  return withoutProbes(textOf.call(this));
};

function notFound(specifier: string, from: string): Error {
  const name = packageNameOf(specifier);
  const way = isPath(specifier)
    ? `There is no such file beside ${shownPath(from)}: add it to the project, or mend the path`
    : refusals.has(name)
      ? `${refusals.get(name)}`
      : `Check the path inside the package, and that a file imports \`${name}\` by its name`;
  const error = new SandboxError("not-found", `Cannot find module '${specifier}'. ${way}`);
  return Object.assign(error, { code: "MODULE_NOT_FOUND" });
}

function fileOf(specifier: string, from: string): string {
  const folder = path.dirname(from);
  const file = cached(resolved, `${folder}\0${specifier}`, () => resolve(specifier, folder) as string);
  if (!file) throw notFound(specifier, from);
  return file;
}

function requireFrom(from: string) {
  function require(specifier: string): unknown {
    if (/^(node:)?module$/.test(specifier)) return absent("module", { createRequire, isBuiltin });
    if (isBuiltin(specifier)) return builtin(specifier);
    const exports = load(fileOf(specifier, from));
    // By this name, an ES module says what CommonJS gets of it.
    const isNamed = Object.hasOwn(Object(exports), "module.exports") && !isEsModule(from);
    return isNamed ? Object(exports)["module.exports"] : exports;
  }
  const find = (specifier: string) => (isBuiltin(specifier) ? specifier : fileOf(specifier, from));
  return Object.assign(require, { resolve: find, cache: modules, main });
}

const createRequire = (from: string | URL) =>
  requireFrom(String(from).startsWith("file:") ? decodeURIComponent(new URL(from).pathname) : String(from));

const needsCompiling = (file: string) => isProjectFile(file) || isTypeScript(file) || isEsModule(file);

function wrapped(file: string, code: string, awaits = false): (...args: unknown[]) => unknown {
  return evaluate(`(${awaits ? "async " : ""}function(${GIVEN},${PROBES}){${code}\n})\n//# sourceURL=${urlOf(file)}`);
}

const parsedAhead = new Map<string, { readonly text: string; readonly run: ReturnType<typeof wrapped> }>();

/** Parses a built-in script and runs none of it. It is used only if the file then has this very text. */
export function parseAhead(file: string, text: string): void {
  try {
    parsedAhead.set(file, { text, run: wrapped(file, text) });
  } catch {
    // It needs compiling.
  }
}

function functionOf(file: string) {
  if (!needsCompiling(file)) {
    try {
      const [text, ahead] = [readText(file), parsedAhead.get(file)];
      return ahead?.text === text ? ahead.run : wrapped(file, text.replace(/^#!/, "//"));
    } catch {
      // It is an ES module that does not say so. Or it is faulty, and the compiler says where.
    }
  }
  const { code, awaits } = compile(file);
  return wrapped(file, code, awaits);
}

/** What `import * as` gives: the module itself, as without `esModuleInterop`, and also its `default`, as with it. */
function namespace(exports: object): object {
  if (Object(exports) !== exports) return { default: exports };
  if (Reflect.get(exports, "__esModule")) return exports;
  return new Proxy(exports, { get: (_, key) => (key === "default" ? exports : Reflect.get(exports, key)) });
}

/** To an ES module, a CommonJS one such as `@pulumi/aws` is its own default, even if it was compiled from an ES module. */
const withDefault = (exports: object) => ({
  get default() {
    return Object(exports).__esModule && "default" in exports ? exports.default : exports;
  },
});

/** Returns a promise if the module awaits. */
function start(file: string): unknown {
  const module: Module = { filename: file, exports: {} };
  const folder = path.dirname(file);
  modules[file] = module;
  try {
    if (file.endsWith(".node")) throw unavailable(`The native module ${shownPath(file)}`);
    if (file.endsWith(".json")) return void Object.assign(module, { exports: readJson(file) });
    const meta = {
      url: urlOf(file),
      filename: file,
      dirname: folder,
      resolve: (name: string) => urlOf(fileOf(name, file)),
    };
    return functionOf(file).call(module.exports, module.exports, requireFrom(file), module, file, folder, {
      ...probes,
      namespace,
      withDefault,
      meta,
    });
  } catch (error) {
    delete modules[file];
    throw error;
  }
}

const isCompiled = (file: string) => !made.has(file) && !/\.(json|node)$/.test(file) && needsCompiling(file);

export function load(file: string): unknown {
  const make = made.get(file);
  if (make) return make();
  if (!modules[file]) {
    if (isCompiled(file) && compile(file).awaits) {
      const message = `${shownPath(file)} has an \`await\` outside any function, so only an \`import\` at the top of a file can load it`;
      throw new SandboxError("invalid-program", message);
    }
    start(file);
    patches.get(file.replace(/.*\/@pulumi\//, ""))?.(Object(modules[file]).exports);
  }
  return modules[file]?.exports;
}

/** Loads a module that may await, or import one that does. Only then are its imports loaded ahead of it. */
export async function loadAwaiting(entry: string): Promise<{ readonly exports: unknown }> {
  const importsOf = (file: string) =>
    compile(file).imports.flatMap(
      ({ specifier, atTop }) => (atTop && !isBuiltin(specifier) && resolve(specifier, path.dirname(file))) || [],
    );
  const order: string[] = [];
  const seen = new Set<string>();
  let awaits = false;
  function visit(file: string): void {
    if (seen.has(file)) return;
    seen.add(file);
    try {
      awaits ||= isCompiled(file) && compile(file).awaits && file !== entry;
      if (isCompiled(file)) importsOf(file).forEach(visit);
      order.push(file);
    } catch {
      // It fails if it is required.
    }
  }
  visit(entry);
  for (const file of awaits ? order : [entry]) if (!modules[file] && !made.has(file)) await start(file);
  return { exports: load(entry) };
}
