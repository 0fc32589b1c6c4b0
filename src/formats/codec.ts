// Two-way mappings between Pulumi's JSON and the model, which lose nothing on the way.
import type { ErrorCode } from "../model/errors.ts";
import { deepEqual, isArray, isObject, mapValues, own, type Properties, setOwn, type Value } from "../model/values.ts";

/** A value of the wrong shape. Its path grows as it passes through `within`. */
export class Malformed extends Error {
  readonly path: (string | number)[] = [];
  readonly code: ErrorCode;

  constructor(cause: string, code: ErrorCode = "invalid-file") {
    super(cause);
    this.code = code;
  }
}

export function within<T>(key: string | number, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof Malformed) error.path.unshift(key);
    throw error;
  }
}

/** `undefined` is an absent field. */
export type Raw = Value | undefined;

export interface Codec<T> {
  read(raw: Raw): T;
  /** Spells the value as Pulumi would. */
  write(value: T): Raw;
}

export function expected(what: string, raw: Raw): never {
  if (raw === undefined) throw new Malformed(`${what} is missing`);
  const found = raw === null ? "null" : isArray(raw) ? "a list" : isObject(raw) ? "an object" : `a ${typeof raw}`;
  throw new Malformed(`${what} is expected, not ${raw === "" ? "an empty string" : found}`);
}

/** As in Go, a field that is absent or null has its type's zero value. */
const primitive = <T extends Value>(what: string, zero: T, test: (raw: Value) => boolean): Codec<T> => ({
  read: (raw) => (raw === undefined || raw === null ? zero : test(raw) ? (raw as T) : expected(what, raw)),
  write: (value) => value ?? zero,
});

export const text = primitive<string>("a string", "", (raw) => typeof raw === "string");
export const flag = primitive<boolean>("true or false", false, (raw) => typeof raw === "boolean");
export const number = primitive<number>("a number", 0, (raw) => typeof raw === "number");
export const object = primitive<Properties>("an object", Object.freeze({}), isObject);
export const list = primitive<readonly Value[]>("a list", Object.freeze([]), isArray);
export const anything: Codec<Raw> = { read: (raw) => raw ?? undefined, write: (value) => value ?? undefined };

export const name: Codec<string> = {
  read: (raw) => (typeof raw === "string" && raw !== "" ? raw : expected("a string", raw)),
  write: (value) => value,
};

/** A word that is not in the list may come from a newer Pulumi, so it is "unsupported" and not invalid. */
export const oneOf = <T extends string>(words: readonly T[]): Codec<T> => ({
  read(raw) {
    if (words.includes(name.read(raw) as T)) return raw as T;
    throw new Malformed(`${JSON.stringify(raw).slice(0, 60)} is not one of ${words.join(", ")}`, "unsupported");
  },
  write: (value) => value,
});

export const listOf = <T>(item: Codec<T>): Codec<readonly T[]> => ({
  read: (raw) => list.read(raw).map((child, i) => within(i, () => item.read(child))),
  write: (values) => values.map((value) => item.write(value) ?? null),
});

export const mapOf = <T>(item: Codec<T>): Codec<Readonly<Record<string, T>>> => ({
  read: (raw) => mapValues(object.read(raw), (child, key) => within(key, () => item.read(child))),
  write: (values) => mapValues(values, (value) => item.write(value) ?? null),
});

function isZero(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return !value;
  for (const _ in value) return false;
  return true;
}

/** Left out of the JSON when it is empty. */
export const omitEmpty = <T>(codec: Codec<T>): Codec<T> => ({
  read: codec.read,
  write: (value) => (isZero(value) ? undefined : codec.write(value)),
});

/** Left out of the model when it is empty. */
export const orAbsent = <T>(codec: Codec<T>): Codec<T | undefined> => ({
  read(raw) {
    const value = raw === undefined ? undefined : codec.read(raw);
    return isZero(value) ? undefined : value;
  },
  write: (value) => codec.write(value as T),
});

/** Left out of both when it is empty. */
export const optional = <T>(codec: Codec<T>): Codec<T | undefined> => omitEmpty(orAbsent(codec));

/** Written as null when it is absent from the model. */
export const nullable = <T>(codec: Codec<T>): Codec<T | undefined> => ({
  read: (raw) => (raw === undefined || raw === null ? undefined : codec.read(raw)),
  write: (value) => (value === undefined ? null : codec.write(value)),
});

/** A field that Pulumi always writes, and that the model has no use for. */
export const constant = (value: Value): Codec<undefined> => ({ read: () => undefined, write: () => value });

/** Go matches field names in any case, and some releases of Pulumi write `Latest` for `latest`. */
export function caseFolder(names: readonly string[]): (source: Properties) => Properties {
  const exact = new Set(names);
  const folded = new Map(names.map((each) => [each.toLowerCase(), each]));
  const proper = (key: string) => (exact.has(key) ? key : (folded.get(key.toLowerCase()) ?? key));
  return (source) => {
    const keys = Object.keys(source);
    if (keys.every((key) => proper(key) === key)) return source;
    const twice = keys.find((key) => proper(key) !== key && Object.hasOwn(source, proper(key)));
    if (twice) throw new Malformed(`"${twice}" and "${proper(twice)}" are the same field`);
    return Object.fromEntries(keys.map((key) => [proper(key), source[key] as Value]));
  };
}

type Fields<T> = { readonly [K in keyof T]?: Codec<T[K]> | readonly [jsonName: string, Codec<T[K]>] };

/** In `extra`: the fields that Pulumi would write and the source left out. */
const ABSENT = "stackstep:absent";

/**
 * An object with named fields. `extra` keeps the fields that are not named, and any spelling that `write` would not
 * choose (`[]`, `null` or nothing at all for an empty list). A spelling is used again for as long as it still means
 * the field's value.
 */
export function record<T extends object>(fields: Fields<T>): Codec<T & { readonly extra?: Properties | undefined }> {
  const table = Object.entries(fields).map(([key, field]) => {
    const [json, codec] = (Array.isArray(field) ? field : [key, field]) as [string, Codec<unknown>];
    return { key, json, codec };
  });
  const known = new Set(table.map(({ json }) => json));
  const fold = caseFolder([...known]);
  return {
    read(raw) {
      const source = isObject(raw) ? fold(raw) : expected("an object", raw);
      const result: Record<string, unknown> = {};
      const extra: Record<string, Value> = {};
      const absent: string[] = [];
      for (const { key, json, codec } of table) {
        const spelled = source[json];
        const value = within(json, () => codec.read(spelled));
        if (value !== undefined) result[key] = value;
        if (deepEqual(codec.write(value), spelled)) continue;
        if (spelled === undefined) absent.push(json);
        else extra[json] = spelled;
      }
      for (const key of Object.keys(source)) if (!known.has(key)) setOwn(extra, key, source[key] as Value);
      if (absent.length > 0) extra[ABSENT] = absent;
      if (!isZero(extra)) result.extra = extra;
      return result as T;
    },
    write(model) {
      const { extra } = model;
      const absent = extra?.[ABSENT];
      const result: Record<string, Value> = {};
      for (const { key, json, codec } of table) {
        const value = (model as Record<string, unknown>)[key];
        let raw = codec.write(value);
        const spelled = own(extra, json);
        const respelled = spelled !== undefined || (isArray(absent) && absent.includes(json));
        if (respelled && deepEqual(codec.write(codec.read(spelled)), raw)) raw = spelled;
        if (raw !== undefined) result[json] = raw;
      }
      for (const key in extra) if (key !== ABSENT && !known.has(key)) setOwn(result, key, extra[key] as Value);
      return result;
    },
  };
}
