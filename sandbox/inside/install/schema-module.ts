// The module that Pulumi would generate for a package, made from its schema.
import type * as Pulumi from "@pulumi/pulumi";
import type { SchemaExcerpt } from "../../../src/api/schemas.ts";
import { cached } from "../../../src/model/cached.ts";
import { mapValues } from "../../../src/model/values.ts";
import type { MemberShape, PropertyShapes } from "../../../src/ports/packages.ts";

type Args = Readonly<Record<string, unknown>>;

export interface Member {
  readonly kind: "resource" | "provider" | "function";
  /** Such as `["storage"]`, and empty for the package's root. */
  readonly module: readonly string[];
  readonly name: string;
  readonly shape: MemberShape;
}

export const isIdentifier = (name: string) => /^[A-Za-z_$][\w$]*$/.test(name);

/** `aws:s3/bucket:Bucket` is `s3.Bucket`, and `kubernetes:rbac.authorization.k8s.io/v1:Role` is `rbac.v1.Role`. */
function memberOf(kind: Member["kind"], shape: MemberShape): Member {
  const [, module = "", name = ""] = shape.token.split(":");
  if (shape.token.startsWith("pulumi:providers:")) return { kind: "provider", module: [], name: "Provider", shape };
  const parts = module.split("/");
  if (parts.length > 1 && parts.at(-1)?.toLowerCase() === name.toLowerCase()) parts.pop();
  const names = parts.filter((part) => part && part !== "index").map((part) => part.replace(/\..*|\W/g, ""));
  return {
    kind,
    module: names,
    name: kind === "function" ? name.replace(/^./, (first) => first.toLowerCase()) : name,
    shape,
  };
}

export function membersOf({ resources, functions }: SchemaExcerpt): Member[] {
  const byToken = (shapes: Readonly<Record<string, MemberShape>>) => [
    ...new Map(Object.values(shapes).map((shape) => [shape.token, shape])).values(),
  ];
  return [
    ...byToken(resources).map((shape) => memberOf("resource", shape)),
    ...byToken(functions).map((shape) => memberOf("function", shape)),
  ].filter(({ module, name }) => [...module, name].every(isIdentifier));
}

const namesWith = (shapes: PropertyShapes, trait: "secret" | "replaceOnChanges") =>
  Object.keys(shapes).filter((name) => shapes[name]?.[trait]);

function resourceClass(pulumi: typeof Pulumi, { kind, name: className, shape }: Member, version: string | undefined) {
  const { token, inputs, outputs, component, aliases = [] } = shape;

  function properties(args: Args | undefined, { id, urn }: Pulumi.CustomResourceOptions): Args {
    if (id || urn) return mapValues({ ...outputs }, (_, name) => args?.[name]);
    const given = mapValues(inputs, (input, name) => {
      const value = input.const ?? args?.[name] ?? input.default;
      if (value === undefined && input.required) throw new Error(`Missing required property '${name}'`);
      if (value === undefined) return undefined;
      // A provider's config is texts.
      const sent = kind === "provider" && input.type.kind !== "string" ? pulumi.jsonStringify(value) : value;
      return input.secret ? pulumi.secret(sent) : sent;
    });
    return { ...mapValues(outputs, () => undefined), ...given };
  }

  const type = kind === "provider" ? token.replace("pulumi:providers:", "") : token;
  const Base = (
    kind === "provider" ? pulumi.ProviderResource : component ? pulumi.ComponentResource : pulumi.CustomResource
  ) as new (
    ...args: unknown[]
  ) => Pulumi.Resource;
  const defaults = {
    version,
    aliases: aliases.map((type) => ({ type })),
    additionalSecretOutputs: namesWith(outputs, "secret"),
    replaceOnChanges: namesWith({ ...outputs, ...inputs }, "replaceOnChanges"),
  };

  class Resource extends Base {
    constructor(name: string, args?: Args, options: Pulumi.CustomResourceOptions = {}) {
      super(type, name, properties(args, options), pulumi.mergeOptions(defaults, options), Boolean(component));
    }

    static get = (name: string, id: Pulumi.Input<string>, state?: Args, options?: Pulumi.CustomResourceOptions) =>
      new Resource(name, state, { ...options, id });
    static isInstance = (value: unknown) => Reflect.get(Object(value), "__pulumiType") === token;
  }
  return Object.defineProperty(Resource, "name", { value: className });
}

/** The exports of each module, by its path in the package: `""` for the root. */
export function modulesOf(pulumi: typeof Pulumi, schema: SchemaExcerpt): Map<string, Record<string, unknown>> {
  const modules = new Map<string, Record<string, unknown>>();
  const moduleAt = (path: readonly string[]): Record<string, unknown> =>
    cached(modules, path.join("/"), () => {
      const module = Object.defineProperty(Object.create(null), "__esModule", { value: true });
      if (path.length > 0) moduleAt(path.slice(0, -1))[path.at(-1) as string] = module;
      return module;
    });
  const { version } = schema;
  const classes = new Map<string, ReturnType<typeof resourceClass>>();
  moduleAt([]);

  for (const member of membersOf(schema)) {
    const { kind, name, shape } = member;
    const module = moduleAt(member.module);
    if (kind === "function") {
      module[name] = (args = {}, options = {}) => pulumi.runtime.invoke(shape.token, args, { version, ...options });
      module[`${name}Output`] = (args = {}, options = {}) =>
        pulumi.runtime.invokeOutput(shape.token, args, { version, ...options });
    } else module[name] = cached(classes, shape.token, () => resourceClass(pulumi, member, version));
  }

  // So that a reference to a resource comes back as an object of its class.
  const construct = (name: string, type: string, urn: string) =>
    new (classes.get(type) as ReturnType<typeof resourceClass>)(name, undefined, { urn });
  for (const module of new Set([...classes.keys()].map((token) => token.split(":")[1] as string))) {
    if (module !== "providers")
      pulumi.runtime.registerResourceModule(schema.name, module, { version: version as string, construct });
  }
  return modules;
}
