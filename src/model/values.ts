// Property values are JSON in Pulumi's wire form, so they cross workers, stores and RPC unconverted.

export type Value = null | boolean | number | string | readonly Value[] | Properties;
export interface Properties {
  readonly [key: string]: Value;
}

/** Stands for a value that only a real deployment will produce. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/** The key that marks an object as one of the special values below. */
export const SIGNATURE = "4dabf18193072939515e22adb298388d";
export const SECRET = "1b47061264138c4ac30d75fd1eb44270";
export const ASSET = "c44067f5952c0a294b673a41bacd8c17";
export const ARCHIVE = "0def7320c3a5731c473e5ecbe6d01bc7";
export const RESOURCE_REFERENCE = "5cf8f73096256a8f31e491e813e4eb8e";
export const OUTPUT_VALUE = "d0e6a833031e9bbcd3f4e8bde6ca49a4";

/** The deepest nesting of a value that is accepted at any edge. */
export const MAX_DEPTH = 200;

export type Secret = { readonly [SIGNATURE]: typeof SECRET; readonly value: Value };
/** A secret that is carried unopened, or blinded for display. */
export type SealedSecret = { readonly [SIGNATURE]: typeof SECRET; readonly ciphertext: string };
/** Has one of `text`, `path` and `uri`, and a `hash`. */
export type Asset = Properties & { readonly [SIGNATURE]: typeof ASSET };
/** Has one of `assets`, `path` and `uri`, and a `hash`. */
export type Archive = Properties & { readonly [SIGNATURE]: typeof ARCHIVE };
/** May have `id` (absent for a component, "" while unknown) and `packageVersion`. */
export type ResourceReference = Properties & { readonly [SIGNATURE]: typeof RESOURCE_REFERENCE; readonly urn: string };
/** May have `value` (absent while unknown), `secret` and `dependencies`. */
export type OutputValue = Properties & { readonly [SIGNATURE]: typeof OUTPUT_VALUE };

export const isArray = (value: unknown): value is readonly Value[] => Array.isArray(value);
export const isObject = (value: unknown): value is Properties =>
  typeof value === "object" && value !== null && !Array.isArray(value);
/** An object that is not one of the special values. */
export const isPlainObject = (value: unknown): value is Properties => isObject(value) && value[SIGNATURE] === undefined;

const signed = (value: unknown, signature: string): value is Properties =>
  isObject(value) && value[SIGNATURE] === signature;

export const isUnknown = (value: unknown): boolean =>
  value === UNKNOWN || (isOutputValue(value) && value.value === undefined);
export const isSecret = (value: unknown): value is Secret => signed(value, SECRET) && value.value !== undefined;
export const isSealedSecret = (value: unknown): value is SealedSecret =>
  signed(value, SECRET) && value.value === undefined;
export const isAsset = (value: unknown): value is Asset => signed(value, ASSET);
export const isArchive = (value: unknown): value is Archive => signed(value, ARCHIVE);
export const isResourceReference = (value: unknown): value is ResourceReference => signed(value, RESOURCE_REFERENCE);
export const isOutputValue = (value: unknown): value is OutputValue => signed(value, OUTPUT_VALUE);
/** A secret in any form: open, sealed, or an output value. */
export const isMarkedSecret = (value: unknown): value is Properties & { readonly [SIGNATURE]: string } =>
  signed(value, SECRET) || (isOutputValue(value) && value.secret === true);

export const secret = (value: Value): Secret => (isSecret(value) ? value : { [SIGNATURE]: SECRET, value });
/** What stands in for a secret in events and results. */
export const BLINDED: SealedSecret = { [SIGNATURE]: SECRET, ciphertext: "[secret]" };

/** Reads a user's key, so that `__proto__` and `constructor` are ordinary names. */
export const own = <T>(object: Readonly<Record<string, T>> | undefined, key: string): T | undefined =>
  object !== undefined && Object.hasOwn(object, key) ? object[key] : undefined;

/** Writes a user's key, so that `__proto__` is an ordinary name. */
export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function mapValues<T, U>(
  object: Readonly<Record<string, T>>,
  f: (value: T, key: string) => U,
): Record<string, U> {
  const result: Record<string, U> = {};
  for (const key of Object.keys(object)) setOwn(result, key, f(object[key] as T, key));
  return result;
}

/** Maps the items of an array or the fields of any object. Returns the same value if `f` changed none. */
export function mapChildren<T extends Value>(value: T, f: (child: Value, key: string | number) => Value): T {
  if (typeof value !== "object" || value === null) return value;
  if (isArray(value)) {
    const items = value.map((item, i) => f(item, i));
    return items.every((item, i) => item === value[i]) ? value : (items as Value as T);
  }
  let copy: Record<string, Value> | undefined;
  for (const key of Object.keys(value)) {
    const child = (value as Properties)[key] as Value;
    const mapped = f(child, key);
    if (mapped === child) continue;
    copy ??= { ...(value as Properties) };
    setOwn(copy, key, mapped);
  }
  return (copy ?? value) as T;
}

/** Whether the value, or anything in it, passes the test. */
export function contains(value: Value | undefined, test: (value: Value) => boolean): boolean {
  if (value === undefined) return false;
  if (test(value)) return true;
  if (typeof value !== "object" || value === null) return false;
  if (isArray(value)) return value.some((item) => contains(item, test));
  for (const key in value) if (contains(value[key], test)) return true;
  return false;
}

export const containsUnknown = (value: Value | undefined): boolean => contains(value, isUnknown);
export const containsSecret = (value: Value | undefined): boolean => contains(value, isMarkedSecret);

/** Whether there is no special value anywhere in it. Most values have none, and this walk is far cheaper than a map. */
export function isOrdinary(value: Value | undefined): boolean {
  if (typeof value !== "object" || value === null) return true;
  if (isArray(value)) return value.every(isOrdinary);
  for (const key in value) if (key === SIGNATURE || !isOrdinary(value[key])) return false;
  return true;
}

/** Takes every secret out of its envelope. */
export function reveal(value: Properties): Properties;
export function reveal(value: Value): Value;
export function reveal(value: Value): Value {
  return isSecret(value) ? reveal(value.value) : mapChildren(value, reveal);
}

/** Puts `BLINDED` in place of every secret. */
export function blind(value: Properties): Properties;
export function blind(value: Value): Value;
export function blind(value: Value): Value {
  if (typeof value !== "object" || value === null) return value;
  return isMarkedSecret(value) ? BLINDED : mapChildren(value, blind);
}

/** Exact structural equality. The planner's looser notion is `sameValue`. */
export function deepEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => deepEqual(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && deepEqual(a[key], b[key]))
  );
}
