// Terraform's values, and their form on the wire.
//
// A value is what Terraform's own state file would hold, with Pulumi's UNKNOWN for what is not known yet. So a dynamic
// one is `{ type, value }`. A number with more digits than a double keeps is its decimal text, and a set is sorted.
import { Decoder, Encoder, ExtData } from "@msgpack/msgpack";
import { toGoJson } from "../../model/json.ts";
import { isExact } from "../../model/numbers.ts";
import {
  containsUnknown,
  MAX_DEPTH,
  mapValues,
  own,
  type Properties,
  setOwn,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import { type Field, type ObjectType, parseType, type Type } from "./schema.ts";

export type Dynamic = { readonly type: Value; readonly value: Value };

export const isAbsent = (value: Value | undefined): value is null | undefined | typeof UNKNOWN =>
  value === null || value === undefined || value === UNKNOWN;

/** Providers on Terraform's older SDK give these for what was never set. */
export const isBlank = (value: Value | undefined): boolean =>
  !value || (typeof value === "object" && Object.keys(value).length === 0);

export const numberFrom = (text: string): number | string => (isExact(text) ? Number(text) : text);

export function byField<T>({ fields }: ObjectType, f: (field: Field) => T): Record<string, T> {
  const result: Record<string, T> = {};
  for (const field of fields) setOwn(result, field.name, f(field));
  return result;
}

/** What a field is when a configuration leaves it out. */
export function omitted({ form, type }: Field): Value {
  if (form === "group") return byField(type as ObjectType, omitted);
  if (form !== "block" || type.kind === "object") return null;
  return type.kind === "map" ? {} : [];
}

/** In one order and with no item twice, so that equal sets are equal arrays. Unknown items may yet differ. */
export function asSet(items: readonly Value[]): Value[] {
  const sorted = items
    .map((item) => ({ item, key: typeof item === "number" ? item : toGoJson(item) }))
    .sort(({ key: a }, { key: b }) => (typeof a === typeof b ? +(a > b) - +(a < b) : typeof a === "number" ? -1 : 1));
  return sorted
    .filter(({ item, key }, i) => key !== sorted[i - 1]?.key || containsUnknown(item))
    .map(({ item }) => item);
}

const UNKNOWN_ON_WIRE = new ExtData(0, new Uint8Array(1));

function pack(value: Value, type: Type): unknown {
  if (isAbsent(value)) return value === UNKNOWN ? UNKNOWN_ON_WIRE : null;
  switch (type.kind) {
    case "number":
      // As text, 0.1 is the number that Terraform would have parsed, and not the double nearest to it.
      return Number.isSafeInteger(value) ? BigInt(value as number) : String(value);
    case "list":
    case "set":
      return (value as Value[]).map((item) => pack(item, type.element));
    case "tuple":
      return type.elements.map((element, i) => pack((value as Value[])[i] ?? null, element));
    case "map":
      return mapValues(value as Properties, (item) => pack(item, type.element));
    case "object":
      return byField(type, (field) => pack(own(value as Properties, field.name) ?? omitted(field), field.type));
    case "dynamic": {
      const dynamic = value as Dynamic;
      return [Buffer.from(JSON.stringify(dynamic.type)), pack(dynamic.value, parseType(dynamic.type))];
    }
    default:
      return value;
  }
}

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const textOf = (bytes: unknown): string => utf8.decode(bytes as Uint8Array);

/** The library refuses the key `__proto__`, so each key is read with this before it. */
const KEY = ".";

function unpack(packed: unknown, type: Type): Value {
  if (packed === null || packed === undefined) return null;
  if (packed instanceof ExtData) return UNKNOWN;
  const entries = packed as Record<string, unknown>;
  switch (type.kind) {
    case "string":
      return textOf(packed);
    case "bool":
      return packed as boolean;
    case "number":
      if (packed instanceof Uint8Array) return numberFrom(textOf(packed));
      return numberFrom(String(Number.isInteger(packed) ? BigInt(packed as number) : packed));
    case "list":
      return (packed as unknown[]).map((item) => unpack(item, type.element));
    case "set":
      return asSet((packed as unknown[]).map((item) => unpack(item, type.element)));
    case "tuple":
      return type.elements.map((element, i) => unpack((packed as unknown[])[i], element));
    case "map":
      return Object.fromEntries(
        Object.entries(entries).map(([key, item]) => [key.slice(KEY.length), unpack(item, type.element)]),
      );
    case "object":
      return byField(type, (field) => unpack(entries[KEY + field.name], field.type) ?? omitted(field));
    case "dynamic": {
      const [json, inner] = packed as unknown[];
      const actual = JSON.parse(textOf(json));
      const value = unpack(inner, parseType(actual));
      return isAbsent(value) ? value : { type: actual, value };
    }
  }
}

const encoder = new Encoder({ useBigInt64: true, maxDepth: 2 * MAX_DEPTH });
const decoder = new Decoder({
  useBigInt64: true,
  // Its own decoding drops a byte order mark from the start of a long string.
  rawStrings: true,
  keyDecoder: { canBeCached: () => true, decode: (bytes, at, size) => KEY + textOf(bytes.subarray(at, at + size)) },
});

/** Fields that `value` lacks are sent as left out. */
export const encodeValue = (value: Value, type: Type): Uint8Array => encoder.encode(pack(value, type));
export const decodeValue = (bytes: Uint8Array, type: Type): Value => unpack(decoder.decode(bytes), type);
