// The record of the changing calls that a gateway makes for one run, from which anyone's recovery learns their outcomes.
// The engine makes it, the gateway writes it, and the ID of each operation in it begins with its name.
//
// The gateway marks the record as open, then reads the run's lock, and makes calls only if that is still held. The write
// that closes it again has every call so far. Recovery reads in the other order. So a call that a closed record lacks
// once the lock is gone has not been made, and never will be.
import { fromBase64, toBase64 } from "../../model/base64.ts";
import { StackstepError } from "../../model/errors.ts";
import { own } from "../../model/values.ts";
import type { BlobStore } from "../../ports/blobs.ts";
import type { CallRecord, Collected } from "../../ports/provider.ts";
import type { Crypter } from "../../secrets/crypter.ts";
import { keyCrypter } from "../../secrets/passphrase.ts";
import { currentKey } from "./checkpoint.ts";
import { type Sealed, seal } from "./keys.ts";
import type { Layout } from "./layout.ts";
import { holderIn, ROUNDING_MS } from "./lease.ts";
import type { Place } from "./place.ts";
import { pause, recordBytes, recordIn } from "./records.ts";

const POLL_MS = 250;

export type KeptCall = { readonly running: true } | { readonly ciphertext: string } | { readonly plain: Collected };

export interface StoredCalls {
  /** The key to its outcomes, under the stack's own. Absent if the stack has none. */
  readonly key?: Sealed<string> | undefined;
  /** By operation, but for those whose outcomes are in the journal. Absent until the gateway's first write. */
  readonly calls?: Readonly<Record<string, KeptCall>>;
  /** The gateway is making calls that `calls` may lack. */
  readonly open?: true;
  /** While it is open or a call runs, the gateway writes again well within this time. */
  readonly seconds?: number;
}

/** A record's name is `<run>_<random>`, and an operation's ID is `<record>_<random>`. */
export const recordOf = (operation: string): string | undefined => /^([\da-f-]+_[\da-f]+)_/.exec(operation)?.[1];

export async function isLockHeld(blobs: BlobStore, at: Layout, record: string): Promise<boolean> {
  const key = `${at.locks}${record.split("_")[0]}.json`;
  const lock = await blobs.get(key);
  return lock !== undefined && (await holderIn(lock.bytes, key)) !== undefined;
}

export const recordCrypter = async (key: string): Promise<Crypter> =>
  keyCrypter(await crypto.subtle.importKey("raw", fromBase64(key), "AES-GCM", false, ["encrypt", "decrypt"]));

export async function newCallRecord(place: Place, run: string): Promise<CallRecord> {
  const name = `${run}_${crypto.randomUUID().slice(0, 8)}`;
  const stackKey = await currentKey(place);
  const key = stackKey && toBase64(crypto.getRandomValues(new Uint8Array(32)));
  await place.blobs.put(place.at.calls + name, recordBytes({ key: key && (await seal(key, stackKey)) }));
  return { ...place.ref, name, key };
}

/** Waits for a call that may be running, for as long as its gateway lives. `undefined` if its outcome is not known. */
export async function collectCall(
  place: Place,
  operation: string,
  signal?: AbortSignal,
): Promise<Collected | undefined> {
  const { blobs, at, keys, read } = place;
  const name = recordOf(operation);
  if (!name || (await isLockHeld(blobs, at, name))) return undefined;
  for (; !signal?.aborted; await pause(POLL_MS)) {
    const { blobs: listed, now } = await blobs.list(at.calls + name);
    const [record] = await read(name, listed, async (bytes, { key, etag }) => ({
      ...(await recordIn<StoredCalls>(bytes, key)),
      etag,
    }));
    if (!record) return undefined;
    const call = own(record.calls, operation);
    if (!call && !record.open) return { status: "failed", message: "It never reached the gateway" };
    if (call && !("running" in call)) {
      const crypter = record.key && (await recordCrypter(await keys.open(record.key)));
      const outcome = "plain" in call ? call.plain : crypter && JSON.parse(await crypter.decrypt(call.ciphertext));
      return outcome?.status === "unknown" ? undefined : outcome;
    }
    const silentMs = listed[0]?.etag === record.etag ? now - listed[0].modified : 0;
    if (silentMs > (record.seconds ?? 0) * 1000 + ROUNDING_MS) return undefined;
  }
  throw new StackstepError("cancelled", "The run was cancelled while a gateway was still making that call");
}
