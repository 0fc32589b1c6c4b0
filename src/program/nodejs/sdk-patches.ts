// What changes inside a program's own process under simulation, in the sandbox and under Node alike.
// Node is sent each function as its text, so none may use anything from outside itself.

export interface Placeholders {
  /** By full key. */
  readonly suggested: Readonly<Record<string, string>>;
  /** By full key: what the program requires through a package's own function, which asks with `get`. */
  readonly assumed: Readonly<Record<string, string>>;
  /** As JSON, by the key that `requireObject` is given. */
  readonly objects: Readonly<Record<string, string>>;
}

/** Takes the place of the SDK's `runtime/closure/serializeClosure`. */
export function standInSerialiser(sha256: (text: string) => string) {
  function serializeFunction(func: unknown, { exportName = "handler" } = {}) {
    // It changes with the function's own text, but not with what the function captures.
    const hash = sha256(String(func).replace(/\s+/g, " ")).slice(0, 16);
    const text = `/* Stackstep's stand-in for serialised code: ${hash} */`;
    return Promise.resolve({ text, exportName, containsSecrets: false });
  }
  return {
    serializeFunction,
    serializeFunctionAsync: (func: unknown) => serializeFunction(func).then(({ text }) => text),
  };
}

/** An output that says that the answer has all that there will be. The SDK takes no output that a class does not declare. */
export const COMPLETE = "__stackstepComplete";

/**
 * In a preview the SDK takes an absent output for unknown, so a package that reads one of an existing resource would
 * plan a change each time. `rpc` is the SDK's `runtime/rpc`, and `mark` is `COMPLETE`.
 */
export function settleAbsentOutputs(rpc: object, mark: string): void {
  const original = Reflect.get(rpc, "resolveProperties");
  Reflect.set(rpc, "resolveProperties", (...args: Record<string, unknown>[]) => {
    const [, declared = {}, , , outputs] = args;
    if (outputs?.[mark]) for (const key of Object.keys(declared)) if (!(key in outputs)) outputs[key] = undefined;
    return original(...args);
  });
}

/** An invoke that the stand-ins answer, with what the program reads of an object of a chart. */
export const CHART_OBJECT = "kubernetes:stackstep:getResource";

interface Sdk {
  output(value: unknown): unknown;
  readonly runtime: { invoke(token: string, args: object): Promise<object> };
}

interface Collection {
  readonly __pulumiType: string;
}

/**
 * A simulated Helm chart or kustomization has no objects, so one that is asked for is made up. `yaml` is the module
 * `yaml/yaml` of `@pulumi/kubernetes`, and `token` is `CHART_OBJECT`.
 */
export function fillMissingObjects(yaml: object, { output, runtime }: Sdk, token: string): void {
  const methods = Reflect.get(yaml, "CollectionComponentResource")?.prototype ?? {};
  const original = methods.getResourceImpl;
  methods.getResourceImpl = function (this: Collection, type: string, first: string, second?: string) {
    const metadata = second === undefined ? { name: first } : { namespace: first, name: second };
    return original.call(this, type, first, second).apply(async (found: unknown) => {
      if (found || !/helm|kustomize/.test(this.__pulumiType)) return found;
      const [, apiVersion, kind] = /(.*)\/(.*)/.exec(type) ?? [];
      const fields = Object.entries(await runtime.invoke(token, { apiVersion, kind, metadata }));
      // To depend on it is to depend on the chart.
      return Object.assign(Object.create(this), Object.fromEntries(fields.map(([key, value]) => [key, output(value)])));
    });
  };
}

interface Bounds {
  readonly allowedValues?: readonly string[];
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly min?: number;
  readonly max?: number;
}

interface Config {
  fullKey(key: string): string;
  get(key: string): string | undefined;
}

/** `methods` is the prototype of the SDK's `Config`. Only what is required gets a placeholder. */
export function fillMissingConfig(
  methods: object,
  { suggested, assumed, objects }: Placeholders,
  warn: (text: string) => void,
) {
  const warned = new Set<string>();
  function warnOf(fullKey: string): void {
    if (!warned.has(fullKey)) warn(`The config \`${fullKey}\` is missing, so a placeholder stands in for it`);
    warned.add(fullKey);
  }

  const get = Reflect.get(methods, "getImpl");
  Reflect.set(methods, "getImpl", function (this: Config, key: string, ...rest: unknown[]) {
    const [value, fullKey] = [get.call(this, key, ...rest), this.fullKey(key)];
    if (value !== undefined || !Object.hasOwn(assumed, fullKey)) return value;
    warnOf(fullKey);
    return suggested[fullKey] ?? assumed[fullKey];
  });

  const forms: Record<string, (key: string, bounds: Bounds, text: string | undefined) => unknown> = {
    requireImpl(key, { allowedValues, minLength = 0, maxLength }, text) {
      const label = `placeholder-${key}`.replace(/[^a-z\d]+/gi, "-");
      // A program often takes these apart.
      const shapes: [RegExp, string][] = [
        [/cidr(.?block)?$/i, "10.0.0.0/16"],
        [/(domain|host|dns.?zone)(.?name)?$/i, `${label}.example.com`],
        [/ur[li]$/i, `https://example.com/${label}`],
        [/email$/i, `${label}@example.com`],
        [/json$/i, "{}"],
      ];
      const made = shapes.find(([pattern]) => pattern.test(key))?.[1] ?? label;
      return text ?? allowedValues?.[0] ?? made.padEnd(minLength, "x").slice(0, maxLength);
    },
    requireNumberImpl: (_, { min = 1, max = min }, text) => (text ? Number.parseFloat(text) : Math.min(min, max)),
    requireBooleanImpl: (_key, _bounds, text) => text === "true",
    requireObjectImpl: (key, _, text) => JSON.parse(text || (Object.hasOwn(objects, key) && objects[key]) || "{}"),
  };
  for (const [name, form] of Object.entries(forms)) {
    const original = Reflect.get(methods, name);
    Reflect.set(methods, name, function (this: Config, key: string, ...rest: unknown[]) {
      if (this.get(key) !== undefined) return original.call(this, key, ...rest);
      const fullKey = this.fullKey(key);
      warnOf(fullKey);
      return form(key, Object(rest[1]), suggested[fullKey]);
    });
  }
}

/** Only the program's own reads get a placeholder: a library may look for a file that need not be there. */
export function fillMissingFiles(fs: { readonly promises: object }, warn: (text: string) => void): void {
  function isOwnCall({ stack = "" }: Error): boolean {
    const [, caller] = stack.split("\n").filter((line) => /:\d+:\d+\)?$/.test(line));
    return caller !== undefined && !/node_modules|node:/.test(caller);
  }

  function placeholder(error: unknown, call: Error, isFolder: boolean, path: unknown, options: unknown) {
    if (Object(error).code !== "ENOENT" || !isOwnCall(call)) throw error;
    const name = String(path)
      .replace(/[\\/]+$/, "")
      .replace(/.*[\\/]/, "");
    warn(`The ${isFolder ? "folder" : "file"} \`${name}\` is missing, so a placeholder stands in for it`);
    if (isFolder) return [];
    const bytes = Buffer.from(name.endsWith(".json") ? "{}" : `placeholder for ${name}`);
    const encoding = typeof options === "string" ? options : Object(options).encoding;
    return encoding ? bytes.toString(encoding) : bytes;
  }

  for (const name of ["readFile", "readdir"]) {
    const [now, later] = [Reflect.get(fs, `${name}Sync`), Reflect.get(fs.promises, name)];
    Reflect.set(fs, `${name}Sync`, (path: unknown, options: unknown) => {
      try {
        return now(path, options);
      } catch (error) {
        return placeholder(error, new Error(), name === "readdir", path, options);
      }
    });
    Reflect.set(fs.promises, name, (path: unknown, options: unknown) => {
      const call = new Error();
      return later(path, options).catch((error: unknown) =>
        placeholder(error, call, name === "readdir", path, options),
      );
    });
  }
}
