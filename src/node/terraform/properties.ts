// From Terraform's values and paths to Pulumi's.
import { cached } from "../../model/cached.ts";
import type { PropertyPath } from "../../model/paths.ts";
import {
  isArray,
  isPlainObject,
  isSecret,
  mapChildren,
  mapValues,
  own,
  type Properties,
  secret,
  setOwn,
  type Value,
} from "../../model/values.ts";
import { type Field, fieldOf, type ObjectType, parseType, type Type } from "./schema.ts";
import { type Dynamic, isAbsent } from "./values.ts";

export const isSecretField = (field: Field): boolean => Boolean(field.sensitive || field.writeOnly);

/** The type of the property, which for a single block is the block's. */
export const shownType = ({ single, type }: Field): Type => (single && "element" in type ? type.element : type);
export const shownValue = ({ single }: Field, value: Value): Value =>
  single && isArray(value) ? (value[0] ?? null) : value;

const byProperty = new WeakMap<Type, Map<string, Field>>();

export const fieldShownAs = (type: Type | undefined, property: string): Field | undefined =>
  type?.kind === "object"
    ? cached(byProperty, type, () => new Map(type.fields.map((field) => [field.property, field]))).get(property)
    : undefined;

/** The keys of a dynamic value are the user's own, and stay as they are. */
function plainData(value: Value, type: Type): Value {
  if (isAbsent(value)) return value;
  if (type.kind === "dynamic") return plainData((value as Dynamic).value, parseType((value as Dynamic).type));
  return mapChildren(value, (child, key) => plainData(child, childType(type, key) as Type));
}

export function childType(type: Type, key: string | number): Type | undefined {
  if (type.kind === "tuple") return type.elements[key as number];
  return "element" in type ? type.element : fieldOf(type, key)?.type;
}

/** The innermost field on one of Terraform's paths. */
export function fieldAt(type: Type | undefined, [key, ...rest]: PropertyPath): Field | undefined {
  if (!type || key === undefined) return undefined;
  return fieldAt(childType(type, key), rest) ?? fieldOf(type, key);
}

type Keeps = (field: Field, value: Value) => boolean;

function toProperty(value: Value, type: Type, keeps: Keeps): Value {
  if (isAbsent(value) || type.kind === "dynamic") return plainData(value, type);
  if (type.kind !== "object")
    return mapChildren(value, (child, key) => toProperty(child, childType(type, key) as Type, keeps));
  const properties: Record<string, Value> = {};
  for (const field of type.fields) {
    const part = shownValue(field, own(value as Properties, field.name) ?? null);
    if (keeps(field, part)) setOwn(properties, field.property, toProperty(part, shownType(field), keeps));
  }
  return properties;
}

/** With the fields, at any depth, that it `keeps`. What is sensitive is secret. */
export const toProperties = (state: Value, type: ObjectType, keeps: Keeps = () => true): Properties =>
  withSecrets(toProperty(state, type, keeps), type) as Properties;

/** Marks what is sensitive or write-only, in properties that may not fit the type. */
export function withSecrets(value: Value, type: Type): Value {
  if (isSecret(value) || typeof value !== "object" || value === null) return value;
  if ("element" in type) return mapChildren(value, (item) => withSecrets(item, type.element));
  if (type.kind !== "object" || !isPlainObject(value)) return value;
  return mapValues(value, (part, key) => {
    const field = fieldShownAs(type, key);
    if (!field || part === null) return part;
    // JSON text, as in a provider's settings, is secret whole if a part of it would be.
    const hidesSecret = typeof part === "string" && hasSecretField(field.type);
    return isSecretField(field) || hidesSecret ? secret(part) : withSecrets(part, shownType(field));
  });
}

function hasSecretField(type: Type): boolean {
  if ("element" in type) return hasSecretField(type.element);
  return type.kind === "object" && type.fields.some((field) => isSecretField(field) || hasSecretField(field.type));
}

/** It ends at a set, whose items have no place. */
export function toPropertyPath(path: PropertyPath, type: Type | undefined): PropertyPath {
  const [key, ...rest] = path;
  if (key === undefined || type?.kind === "set") return [];
  const field = type && fieldOf(type, key);
  if (!field) return [key, ...toPropertyPath(rest, type && childType(type, key))];
  const inside = field.single && typeof rest[0] === "number" ? rest.slice(1) : rest;
  return [field.property, ...toPropertyPath(inside, shownType(field))];
}
