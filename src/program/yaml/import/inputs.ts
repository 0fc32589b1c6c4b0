// An imported resource's inputs as a program writes them. What must not or cannot be written is left to the state.
import { formatPath, type PropertyPath, parsePathOrKey } from "../../../model/paths.ts";
import type { ResourceState } from "../../../model/resource.ts";
import {
  deepEqual,
  isArchive,
  isArray,
  isAsset,
  isMarkedSecret,
  isPlainObject,
  mapValues,
  own,
  type Properties,
  secret,
  type Value,
} from "../../../model/values.ts";
import type { MemberShape, PackageSchema, PropertyShape, TypeShape } from "../../../ports/packages.ts";
import { ANY } from "../shapes.ts";
import { isRequired } from "../typecheck.ts";
import { escapeDollars, isShortKey, type Written } from "./write.ts";

export interface Surroundings {
  readonly shape: MemberShape | undefined;
  readonly schema: PackageSchema | undefined;
  /** Whether a text holds a secret that nothing marks there. */
  readonly holdsSecret: (text: string) => boolean;
  /** Under simulation, a value for a required input that a made-up object lacks. */
  readonly madeUp: ((path: PropertyPath) => Value) | undefined;
}

/** Well within the nesting that a program may have. */
const MAX_WRITTEN_DEPTH = 64;
const SECRET = "secret";

/** Why a value is left to the state. */
class Kept {
  readonly why: string;
  constructor(why: string) {
    this.why = why;
  }
}

function fits(value: Value, type: TypeShape): boolean {
  switch (type.kind) {
    case "any":
      return true;
    case "union":
      return type.options.some((option) => fits(value, option));
    case "string":
      return typeof value !== "object";
    case "integer":
      return Number.isInteger(value);
    case "enum":
      return type.values.includes(value as string);
    case "array":
      return isArray(value);
    case "map":
    case "object":
      return isPlainObject(value);
    case "asset":
    case "archive":
      return isArchive(value) || (isAsset(value) && type.kind === "asset");
    default:
      return typeof value === type.kind;
  }
}

/** A key that the language would call, and one that no line can hold, cannot be written. */
const isWritable = (key: string) => !/^fn::/i.test(key) && isShortKey(escapeDollars(key));
/** Whether `ignoreChanges` can name this key and no other. */
const isNameable = (key: string) => key !== "*" && deepEqual(parsePathOrKey(`${formatPath([key])}["_"]`), [key, "_"]);

/** `kept` are the paths for `ignoreChanges`, which gives each the value that the state has. `secrets` are those that the schema names. */
export function writtenInputs({ inputs, outputs }: Pick<ResourceState, "inputs" | "outputs">, around: Surroundings) {
  const { shape, schema, holdsSecret, madeUp } = around;
  const kept: PropertyPath[] = [];
  const secrets: Value[] = [];
  const fieldsOf = (type: TypeShape) => (type.kind === "object" ? schema?.objectType(type.token) : undefined);

  /** The option of a union that has the fewest fields at odds with the value. */
  function narrowed(value: Value, type: TypeShape): TypeShape {
    if (type.kind !== "union") return type;
    const odds = (option: TypeShape) => {
      const fields = fieldsOf(option);
      const isOdd = ([key, part]: [string, Value]) => !own(fields, key) || (own(fields, key)?.const ?? part) !== part;
      return fields ? Object.entries(value as Properties).filter(isOdd).length : 0;
    };
    const options = type.options.filter((option) => fits(value, option));
    return narrowed(
      value,
      options.reduce((best, option) => (odds(option) < odds(best) ? option : best)),
    );
  }

  function asset(value: Properties, depth: number): Written | Kept {
    const { text, uri, path, hash, assets } = value;
    const kind = isAsset(value) ? "Asset" : "Archive";
    const call = (name: string, argument: Written | Kept) =>
      argument instanceof Kept ? argument : new Map([[`fn::${name}${kind}`, argument]]);
    if ([text, uri, path].some((part) => isMarkedSecret(part) || (typeof part === "string" && holdsSecret(part))))
      return new Kept(SECRET);
    // The program may have no such file, or one with other contents.
    if (path) return new Kept(`fn::file${kind} of ${path}`);
    if (uri) return hash ? new Kept(`fn::remote${kind}`) : call("remote", escapeDollars(String(uri)));
    if (isAsset(value) && typeof text === "string") return call("string", escapeDollars(text));
    if (!isPlainObject(assets) || depth > MAX_WRITTEN_DEPTH) return new Kept("known only by its hash");
    const members = new Map<string, Written>();
    for (const [name, member] of Object.entries(assets)) {
      const isFine = isWritable(name) && !holdsSecret(name) && (isAsset(member) || isArchive(member));
      const written = isFine ? asset(member, depth + 2) : new Kept("an archive that cannot be written");
      if (written instanceof Kept) return written;
      members.set(escapeDollars(name), written);
    }
    return call("asset", members);
  }

  function example(type: TypeShape, path: PropertyPath): Value {
    if (type.kind === "union") return example(type.options[0] ?? ANY, path);
    if (type.kind === "enum") return type.values[0] ?? null;
    const plain: Properties = { integer: 1, number: 1, boolean: false, array: [], map: {}, object: {} };
    return own(plain, type.kind) ?? madeUp?.(path) ?? null;
  }

  function map(
    value: Properties,
    type: TypeShape,
    path: PropertyPath,
    fields = fieldsOf(type),
  ): Map<string, Written> | Kept {
    const isStray = (key: string) =>
      !isWritable(key) || (fields ? !own(fields, key) : path.length === 0 && key.startsWith("__"));
    // `__defaults` is a provider's note to itself, which its Check writes again.
    const keys = Object.keys(value).filter((key) => value[key] !== null && key !== "__defaults");
    if (path.length > 0 && keys.some(holdsSecret)) return new Kept(SECRET);
    const members = new Map<string, Written>();
    const before = kept.length;
    for (const key of keys) {
      const [field, at, count] = [own(fields, key), [...path, key], kept.length];
      if (isStray(key)) kept.push(at);
      else
        members.set(
          escapeDollars(key),
          member(value[key] as Value, field ?? { type: "element" in type ? type.element : ANY }, at),
        );
      if (kept.length === count || isNameable(key)) continue;
      kept.length = path.length > 0 ? before : count;
      if (path.length > 0) return new Kept("it has a key that no path can name");
      // At the top there is nothing larger to keep but all of it.
      kept.push(["*"]);
    }
    for (const [key, field] of Object.entries(fields ?? {})) {
      if (!isRequired(field) || members.has(key)) continue;
      const at = [...path, key];
      const found = path.length === 0 ? own(outputs, key) : undefined;
      const given = found ?? (madeUp && path.length < 8 ? example(field.type, at) : null);
      // An example stands where the state has nothing to keep.
      const count = kept.length;
      const written =
        given === null ? undefined : member(given, { type: field.type, secret: !madeUp && field.secret }, at);
      const isWhole = written !== undefined && kept.length === count;
      kept.length = count;
      members.set(
        key,
        isWhole ? written : { value: null, note: "required, and not read by the provider: give it a value" },
      );
    }
    return members;
  }

  function written(
    value: Value,
    { type: declared, secret: isHidden }: PropertyShape,
    path: PropertyPath,
  ): Written | Kept {
    if (value === null) return null;
    if (isHidden) secrets.push(value);
    if (isHidden || isMarkedSecret(value) || (typeof value !== "object" && holdsSecret(String(value))))
      return new Kept(SECRET);
    if (!fits(value, declared)) return new Kept("not of the type that the schema asks for");
    if (typeof value !== "object") return typeof value === "string" ? escapeDollars(value) : value;
    if (path.length > MAX_WRITTEN_DEPTH) return new Kept("nested too deeply");
    const type = narrowed(value, declared);
    if (isArray(value))
      return value.map((item, i) => member(item, { type: "element" in type ? type.element : ANY }, [...path, i]));
    if (isPlainObject(value)) return map(value, type, path);
    return isAsset(value) || isArchive(value) ? asset(value, path.length) : new Kept("a reference to a resource");
  }

  function member(value: Value, field: PropertyShape, path: PropertyPath): Written {
    const result = written(value, field, path);
    if (!(result instanceof Kept)) return result;
    kept.push(path);
    return { value: null, note: `${result.why}: ignoreChanges keeps the state's value` };
  }

  // An input is as secret as the output that repeats it.
  const isHidden = (key: string) => isMarkedSecret(own(outputs, key)) || own(shape?.outputs, key)?.secret;
  const fields = shape && mapValues(shape.inputs, (field, key) => (isHidden(key) ? { ...field, secret: true } : field));
  const marked = mapValues(inputs, (value, key) => (value !== null && isHidden(key) ? secret(value) : value));
  const properties = map(marked, ANY, [], fields) as Map<string, Written>;
  return { properties, secrets, kept: [...new Set(kept.map((path) => (path[0] === "*" ? "*" : formatPath(path))))] };
}
