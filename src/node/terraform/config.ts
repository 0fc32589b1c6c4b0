// From a program's inputs to a Terraform configuration, with what is wrong with them.

import { isInternalKey } from "../../events/property-changes.ts";
import type { CheckFailure } from "../../model/goal.ts";
import { parseJson } from "../../model/json.ts";
import { roundsNumbers, TOO_MANY_DIGITS } from "../../model/numbers.ts";
import { formatPath, type PropertyPath } from "../../model/paths.ts";
import {
  isArray,
  isOrdinary,
  isPlainObject,
  mapValues,
  own,
  type Properties,
  reveal,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import { fieldShownAs } from "./properties.ts";
import { type Field, fieldOf, isInput, type ObjectType, type Type } from "./schema.ts";
import { asSet, byField, isAbsent, numberFrom, omitted } from "./values.ts";

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?$/i;

const EXPECTED: Record<Type["kind"], string> = {
  string: "a string",
  number: "a number",
  bool: "true or false",
  list: "a list",
  set: "a list",
  tuple: "a list",
  map: "a map",
  object: "an object",
  dynamic: "plain data",
};

/** The type that Terraform's language would give the same value, in JSON. Pulumi's unknowns have none, and most are text. */
function inferType(value: Value): Value {
  if (value === null) return "dynamic";
  if (isArray(value)) return ["tuple", value.map(inferType)];
  if (typeof value === "object") return ["object", mapValues(value, inferType)];
  return typeof value === "boolean" ? "bool" : typeof value;
}

/** As in Terraform's language, a number or a boolean may stand for its text, and the text for it. */
function scalar(value: Value, kind: Type["kind"]): Value | undefined {
  if (typeof value === "object") return undefined;
  const text = String(value);
  if (kind === "string") return text;
  if (kind === "bool") return own({ true: true, false: false }, text);
  if (kind !== "number" || !DECIMAL.test(text)) return undefined;
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) return BigInt(value).toString();
  return typeof value === "number" ? value : numberFrom(/^[-+]?\d+$/.test(text) ? BigInt(text).toString() : text);
}

export interface Config {
  readonly config: Properties;
  readonly failures: readonly CheckFailure[];
}

/** For "state", outputs are taken too, and nothing is required. */
export function toConfig(inputs: Properties, root: ObjectType, use: "config" | "state" = "config"): Config {
  const failures: CheckFailure[] = [];
  const fail = (path: PropertyPath, reason: string): null => {
    failures.push({ property: formatPath(path), reason });
    return null;
  };

  function convertField(field: Field, value: Value, path: PropertyPath): Value {
    const isEmpty = value === null || (field.form === "block" && isArray(value) && value.length === 0);
    if (isEmpty && field.required && use === "config") return fail(path, "it is required");
    if (value === null) return omitted(field);
    if (!isInput(field) && use === "config") return fail(path, "it is an output, which only the provider sets");
    if (!field.single || value === UNKNOWN || !("element" in field.type)) return convert(value, field.type, path);
    return [convert(value, field.type.element, path)];
  }

  function convertObject(value: Properties, type: ObjectType, path: PropertyPath): Value {
    for (const key of Object.keys(value)) {
      if (fieldShownAs(type, key) || isInternalKey(key) || value[key] === null) continue;
      const meant = fieldOf(type, key)?.property;
      fail([...path, key], `there is no such property${meant ? `. Its name here is ${meant}` : ""}`);
    }
    return byField(type, (field) => convertField(field, own(value, field.property) ?? null, [...path, field.property]));
  }

  function convertItem(item: Value, type: Type, path: PropertyPath): Value {
    return item === null && type.kind === "object" ? fail(path, "it must be an object") : convert(item, type, path);
  }

  function convert(value: Value, type: Type, path: PropertyPath): Value {
    if (isAbsent(value)) return value;
    const { kind } = type;
    if (kind === "object" && isPlainObject(value)) return convertObject(value, type, path);
    if (kind === "map" && isPlainObject(value))
      return mapValues(value, (item, key) => convertItem(item, type.element, [...path, key]));
    if ((kind === "list" || kind === "set") && isArray(value)) {
      const items = value.map((item, i) => convertItem(item, type.element, [...path, i]));
      return kind === "set" ? asSet(items) : items;
    }
    if (kind === "tuple" && isArray(value)) {
      if (value.length !== type.elements.length) return fail(path, `it must have ${type.elements.length} items`);
      return type.elements.map((element, i) => convert(value[i] ?? null, element, [...path, i]));
    }
    if (kind === "dynamic" && isOrdinary(value)) return { type: inferType(value), value };
    return scalar(value, kind) ?? fail(path, `it must be ${EXPECTED[kind]}`);
  }

  return { config: convertObject(reveal(inputs), root, []) as Properties, failures };
}

/** A provider's settings come from a stack's config and from SDKs as text, so what is no string is read as JSON. */
export function toProviderConfig({ version, pluginDownloadURL, ...settings }: Properties, type: ObjectType): Config {
  const failures: CheckFailure[] = [];
  const parsed = mapValues(reveal(settings), (value, property) => {
    const kind = fieldShownAs(type, property)?.type.kind;
    if (typeof value !== "string" || kind === "string" || !/^\s*[[{]/.test(value)) return value;
    const json = parseJson(value);
    if (json !== undefined && roundsNumbers(value))
      failures.push({ property, reason: `a number in it has ${TOO_MANY_DIGITS}: put it in quotes` });
    return json ?? value;
  });
  const converted = toConfig(parsed, type);
  return { config: converted.config, failures: [...failures, ...converted.failures] };
}
