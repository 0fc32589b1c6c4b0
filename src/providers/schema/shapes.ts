// From the JSON of a Pulumi package schema to the shapes that the rest of Stackstep reads. What is not understood is
// `any`, since a schema of a later Pulumi should still load.
import { isArray, isObject, mapValues, type Properties, type Value } from "../../model/values.ts";
import type { MemberShape, PropertyShapes, TypeShape } from "../../ports/packages.ts";

/** The JSON of one entry of the schema's `types`. */
export type TypeLookUp = (token: string) => Properties | undefined;

const ANY: TypeShape = { kind: "any" };
const MAX_TYPE_DEPTH = 32;

const objectOf = (value: Value | undefined): Properties => (isObject(value) ? value : {});
const listOf = (value: Value | undefined): readonly Value[] => (isArray(value) ? value : []);
const textOf = (value: Value | undefined) => (typeof value === "string" ? value : undefined);

function unescaped(token: string): string {
  try {
    return decodeURIComponent(token);
  } catch {
    return token;
  }
}

function referenced(reference: string, types: TypeLookUp): TypeShape | undefined {
  if (reference === "pulumi.json#/Asset") return { kind: "asset" };
  if (reference === "pulumi.json#/Archive") return { kind: "archive" };
  const [, section, escaped] = /#\/(types|resources)\/(.+)$/.exec(reference) ?? [];
  if (escaped === undefined) return undefined;
  const token = unescaped(escaped);
  if (section === "resources") return { kind: "resource", token };
  const type = types(token);
  if (!type) return undefined;
  if (!isArray(type.enum)) return isObject(type.properties) ? { kind: "object", token } : undefined;
  const values = type.enum.map((item) => objectOf(item).value);
  return { kind: "enum", values: values.filter((value) => value !== undefined && typeof value !== "object") };
}

function typeShape(spec: Properties, types: TypeLookUp, depth = 0): TypeShape {
  if (depth > MAX_TYPE_DEPTH) return ANY;
  const nested = (inner: Value | undefined) => typeShape(objectOf(inner), types, depth + 1);
  if (typeof spec.$ref === "string") return referenced(spec.$ref, types) ?? ANY;
  if (listOf(spec.oneOf).length > 0) return { kind: "union", options: listOf(spec.oneOf).map(nested) };
  switch (spec.type) {
    case "string":
    case "number":
    case "integer":
    case "boolean":
      return { kind: spec.type };
    case "array":
      return { kind: "array", element: nested(spec.items) };
    case "object":
      return { kind: "map", element: nested(spec.additionalProperties) };
    default:
      return ANY;
  }
}

export function propertyShapes(
  specs: Value | undefined,
  required: Value | undefined,
  types: TypeLookUp,
): PropertyShapes {
  const requiredNames = new Set(listOf(required));
  return mapValues(objectOf(specs), (value, name) => {
    const spec = objectOf(value);
    return {
      type: typeShape(spec, types),
      description: textOf(spec.description),
      required: requiredNames.has(name),
      default: spec.default,
      const: spec.const,
      secret: spec.secret === true,
      replaces: spec.willReplaceOnChanges === true,
      replaceOnChanges: spec.replaceOnChanges === true,
    };
  });
}

export function resourceShape(token: string, spec: Properties, types: TypeLookUp): MemberShape {
  return {
    token,
    description: textOf(spec.description),
    inputs: propertyShapes(spec.inputProperties, spec.requiredInputs, types),
    outputs: propertyShapes(spec.properties, spec.required, types),
    component: spec.isComponent === true,
    aliases: listOf(spec.aliases).flatMap((alias) => textOf(alias) ?? textOf(objectOf(alias).type) ?? []),
  };
}

export interface FunctionShape extends MemberShape {
  /** For a function that returns a bare value, and so has no `outputs`. */
  readonly returns?: TypeShape | undefined;
}

export function functionShape(token: string, spec: Properties, types: TypeLookUp): FunctionShape {
  const inputs = objectOf(spec.inputs);
  const declared = objectOf(spec.outputs ?? spec.returnType);
  const returned = typeShape(declared, types);
  const outputs = returned.kind === "object" ? objectOf(types(returned.token)) : declared;
  const isBare = !isObject(outputs.properties) && returned.kind !== "any" && returned.kind !== "map";
  return {
    token,
    description: textOf(spec.description),
    inputs: propertyShapes(inputs.properties, inputs.required, types),
    outputs: propertyShapes(outputs.properties, outputs.required, types),
    returns: isBare ? returned : undefined,
  };
}
