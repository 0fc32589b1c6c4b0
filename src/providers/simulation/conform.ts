// Holds values to a schema's shapes. A failure names the kind of value that it found and never the value, which may
// be a secret.
import { isInternalKey } from "../../events/property-changes.ts";
import type { CheckFailure } from "../../model/goal.ts";
import { isExact } from "../../model/numbers.ts";
import { formatPath, type PropertyPath } from "../../model/paths.ts";
import {
  isArchive,
  isArray,
  isAsset,
  isPlainObject,
  isResourceReference,
  isSecret,
  isUnknown,
  mapValues,
  own,
  type Properties,
  secret,
  setOwn,
  type Value,
} from "../../model/values.ts";
import type { PackageSchema, PropertyShapes, TypeShape } from "../../ports/packages.ts";
import { isMadeUpId } from "./identity.ts";

const NAMES = { integer: "a whole number", array: "a list", map: "an object", object: "an object" };

function describeType(type: TypeShape): string {
  if (type.kind === "union") return [...new Set(type.options.map(describeType))].join(" or ");
  if (type.kind === "enum") return `one of ${type.values.map((value) => JSON.stringify(value)).join(", ")}`;
  return own(NAMES, type.kind) ?? `${type.kind.startsWith("a") ? "an" : "a"} ${type.kind}`;
}

function describeValue(value: Value): string {
  if (isArray(value)) return "a list";
  if (isAsset(value)) return "an asset";
  if (isArchive(value)) return "an archive";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

/** As real providers do, it takes a number for a string, and a string that spells a number for a number. */
function scalar(value: Value, type: TypeShape): Value | undefined {
  if (type.kind === "asset") return isAsset(value) || isArchive(value) ? value : undefined;
  if (type.kind === "archive") return isArchive(value) ? value : undefined;
  if (typeof value === "object") return type.kind === "string" && isResourceReference(value) ? value : undefined;
  const text = String(value);
  if (type.kind === "string") return text;
  if (type.kind === "enum") return type.values.find((allowed) => String(allowed) === text);
  if (type.kind === "boolean") return text === "true" || text === "false" ? text === "true" : undefined;
  // The real cloud's ID would spell a number, and a long one would be rounded.
  const staysText = isMadeUpId(text) || (/^-?\d+$/.test(text) && !isExact(text));
  if (staysText && (type.kind === "integer" || type.kind === "number")) return value;
  const number = typeof value === "number" || /^-?\d+(\.\d+)?$/.test(text) ? Number(value) : undefined;
  return type.kind === "number" || (type.kind === "integer" && Number.isInteger(number)) ? number : undefined;
}

interface Scope {
  readonly schema: PackageSchema;
  readonly failures: CheckFailure[];
}

function conformValue(value: Value, type: TypeShape, path: PropertyPath, scope: Scope): Value {
  if (value === null || isUnknown(value) || type.kind === "any" || type.kind === "resource") return value;
  if (isSecret(value)) {
    const failures: CheckFailure[] = [];
    const inner = conformValue(value.value, type, path, { schema: scope.schema, failures });
    // A path into a secret would show its keys.
    const property = formatPath(path);
    for (const { property: at, reason } of failures) {
      scope.failures.push({ property, reason: at === property ? reason : `has a part that ${reason}` });
    }
    return secret(inner);
  }
  if (type.kind === "array" && isArray(value)) {
    return value.map((item, index) => conformValue(item, type.element, [...path, index], scope));
  }
  if (type.kind === "map" && isPlainObject(value)) {
    return mapValues(value, (item, key) => conformValue(item, type.element, [...path, key], scope));
  }
  if (type.kind === "object" && isPlainObject(value)) {
    return conformFields(value, scope.schema.objectType(type.token) ?? {}, path, scope);
  }
  if (type.kind === "union") {
    if (type.options.some((option) => option.kind === typeof value && option.kind !== "object")) return value;
    let nearest: CheckFailure[] | undefined;
    for (const option of type.options) {
      const failures: CheckFailure[] = [];
      const conformed = conformValue(value, option, path, { schema: scope.schema, failures });
      if (failures.length === 0) return conformed;
      const isInside = failures[0]?.property !== formatPath(path);
      if (isInside && failures.length < (nearest?.length ?? Number.POSITIVE_INFINITY)) nearest = failures;
    }
    for (const failure of nearest ?? []) scope.failures.push(failure);
    if (nearest) return value;
  }
  const converted = scalar(value, type);
  if (converted !== undefined) return converted;
  const found = type.kind === "enum" ? "" : `, not ${describeValue(value)}`;
  scope.failures.push({ property: formatPath(path), reason: `must be ${describeType(type)}${found}` });
  return value;
}

function conformFields(given: Properties, shapes: PropertyShapes, path: PropertyPath, scope: Scope): Properties {
  const result: Record<string, Value> = {};
  const fail = (key: string, reason: string) => scope.failures.push({ property: formatPath([...path, key]), reason });
  for (const [key, value] of Object.entries(given)) {
    const shape = own(shapes, key);
    if (value === null) continue;
    if (!shape && !isInternalKey(key)) fail(key, "is not a known property");
    const conformed = shape ? conformValue(value, shape.type, [...path, key], scope) : value;
    if (shape?.const !== undefined && typeof value !== "object" && !isUnknown(value) && conformed !== shape.const) {
      fail(key, `must be ${JSON.stringify(shape.const)}`);
    }
    setOwn(result, key, shape?.secret ? secret(conformed) : conformed);
  }
  for (const [key, shape] of Object.entries(shapes)) {
    if (Object.hasOwn(result, key)) continue;
    const stated = shape.const ?? shape.default;
    const preset = stated === undefined ? undefined : (scalar(stated, shape.type) ?? stated);
    if (preset !== undefined) setOwn(result, key, shape.secret ? secret(preset) : preset);
    else if (shape.required) fail(key, "is required");
  }
  return result;
}

/** Checks properties against their shapes, applies defaults, and marks secret ones. */
export function conform(given: Properties, shapes: PropertyShapes, schema: PackageSchema) {
  const failures: CheckFailure[] = [];
  return { inputs: conformFields(given, shapes, [], { schema, failures }), failures };
}
