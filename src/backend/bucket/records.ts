// Reading and writing a bucket's JSON, so that a lost answer or a second writer does no harm.
import { Limiter } from "../../engine/scheduling/limiter.ts";
import { unpacked } from "../../formats/gzip.ts";
import { decodeText } from "../../formats/text.ts";
import { hasCode, StackstepError } from "../../model/errors.ts";
import { toHex } from "../../model/hex.ts";
import { isObject } from "../../model/values.ts";
import type { BlobStore, Condition } from "../../ports/blobs.ts";
import type { Reader } from "./read-ahead.ts";

/** Of each of our own records, and of Pulumi's file of tags. */
export const VERSION = 1;
const REQUESTS_AT_ONCE = 16;
/** These carry nothing, and a run of a thousand resources leaves about forty segments. */
export const REMOVALS_AT_ONCE = 48;
const CHANGE_ATTEMPTS = 50;

export const bytesOf = (value: unknown): Uint8Array => new TextEncoder().encode(JSON.stringify(value));
export const recordBytes = (fields: object): Uint8Array => bytesOf({ version: VERSION, ...fields });

export const digestOf = async (bytes: Uint8Array): Promise<string> =>
  toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>), 0, 16));

export const pause = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function inParallel<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
  atOnce = REQUESTS_AT_ONCE,
): Promise<R[]> {
  const limiter = new Limiter(atOnce);
  return Promise.all(items.map((item) => limiter.run(() => work(item))));
}

export const keysUnder = async (blobs: BlobStore, prefix: string): Promise<string[]> =>
  (await blobs.list(prefix)).blobs.map(({ key }) => key);

export const removeAll = async (blobs: BlobStore, keys: readonly string[]): Promise<void> =>
  void (await inParallel(keys, (key) => blobs.remove(key), REMOVALS_AT_ONCE));

/** The fault is in one file, and not in the store. */
export const isUnreadable = (error: unknown): boolean =>
  (["invalid-file", "newer-format", "unsupported", "limit-exceeded"] as const).some((code) => hasCode(error, code));

export async function jsonIn<T>(bytes: Uint8Array, key: string): Promise<T> {
  const text = decodeText(await unpacked(bytes, key), key);
  try {
    const json = JSON.parse(text);
    if (isObject(json)) return json as T;
  } catch {
    // The parser's own message would quote the text.
  }
  throw new StackstepError("invalid-file", `${key} in the bucket is damaged: it is not a JSON object`);
}

export async function recordIn<T>(bytes: Uint8Array, key: string): Promise<T> {
  const record = await jsonIn<T & { version?: unknown }>(bytes, key);
  if (record.version === VERSION) return record;
  throw new StackstepError("newer-format", `${key} in the bucket is in a format newer than this Stackstep reads`);
}

export async function readRecord<T>(blobs: Reader, key: string): Promise<T | undefined> {
  const blob = await blobs.get(key);
  return blob && recordIn<T>(blob.bytes, key);
}

/** A conditional `put` that looks, where it seems to have failed, whether only its answer was lost. */
export async function putIf(
  blobs: BlobStore,
  key: string,
  bytes: Uint8Array,
  condition: Condition,
): Promise<string | undefined> {
  const [put] = await Promise.allSettled([blobs.put(key, bytes, condition)]);
  if (put.status === "fulfilled" && put.value !== undefined) return put.value;
  const failure = put.status === "rejected" ? put.reason : undefined;
  const stored = await blobs.get(key).catch((error) => Promise.reject(failure ?? error));
  if (stored?.bytes.length === bytes.length && stored.bytes.every((byte, i) => byte === bytes[i])) return stored.etag;
  if (failure) throw failure;
  return undefined;
}

/** Calls `change` again whenever another writer came first. If it gives nothing, nothing is written. */
export async function changeRecord<T>(
  blobs: BlobStore,
  key: string,
  change: (old: T | undefined) => Promise<object | undefined> | object | undefined,
): Promise<void> {
  for (let attempt = 1; attempt <= CHANGE_ATTEMPTS; attempt++) {
    const old = await blobs.get(key);
    const next = await change(old && (await recordIn<T>(old.bytes, key)));
    if (!next || (await putIf(blobs, key, recordBytes(next), old ? { ifMatch: old.etag } : { ifAbsent: true }))) return;
    await pause(Math.random() * 10 * attempt);
  }
  throw new StackstepError("conflict", `Other writers keep changing ${key}. Try again`);
}

/** Fencing rests on conditional writes, and some S3-compatible stores take them for ordinary ones. */
export async function requireConditionalWrites(blobs: BlobStore, key: string): Promise<void> {
  await blobs.put(key, recordBytes({}));
  const conditions: Condition[] = [{ ifAbsent: true }, { ifMatch: "0".repeat(32) }];
  const made = await Promise.all(conditions.map((condition) => blobs.put(key, recordBytes({}), condition)));
  if (made.every((etag) => etag === undefined)) return;
  const message =
    "This store ignores conditional writes (If-None-Match and If-Match), so it cannot keep two writers apart";
  throw new StackstepError("unsupported", `${message}. Nothing was changed. Upgrade it, or use another`);
}
