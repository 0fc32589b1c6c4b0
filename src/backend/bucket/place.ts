// One stack's place in a bucket, as one caller reaches it.
import type { StackRef } from "../../api/stack.ts";
import { cached } from "../../model/cached.ts";
import type { Bucket, ListedBlob } from "../../ports/blobs.ts";
import { labelOf } from "../errors.ts";
import type { Access, BackendContext } from "../port.ts";
import { StackKeys } from "./keys.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { type ReadingAhead, readingAhead } from "./read-ahead.ts";
import { inParallel, requireConditionalWrites } from "./records.ts";

export interface Place extends ReadingAhead {
  readonly ref: StackRef;
  readonly bucket: Bucket;
  readonly at: Layout;
  readonly keys: StackKeys;
  readonly context: BackendContext;
  /** Fails if the store cannot keep two writers apart. */
  checkStore(): Promise<void>;
  /**
   * Reads the blobs of one listing, which `topic` names. Those that are as they were in the last listing of that topic
   * cost nothing. One that has gone meanwhile is `undefined`.
   */
  read<T>(
    topic: string,
    listed: readonly ListedBlob[],
    parse: (bytes: Uint8Array, blob: ListedBlob) => Promise<T>,
  ): Promise<(T | undefined)[]>;
}

const checked = new WeakSet<Bucket>();
/** One for all places, so that a write through one is seen through the others. */
const readers = new WeakMap<Bucket, ReadingAhead>();

export function placeOf(bucket: Bucket, context: BackendContext, { project, stack }: StackRef, access: Access): Place {
  const reader = cached(readers, bucket, () => readingAhead(bucket.blobs));
  const { blobs } = reader;
  const ref = { project, stack };
  const at = layoutOf(ref);
  const { unwrapKey: ofBucket } = bucket;
  const unwrapKey = access.unwrapKey ?? (ofBucket && ((key) => ofBucket(key, ref)));
  const source = {
    blobs,
    formerKeys: at.formerKeys,
    derived: context.keys,
    unwrapKey,
    name: `the stack ${labelOf(ref)}`,
  };
  const topics = new Map<string, Map<string, unknown>>();

  async function read<T>(
    topic: string,
    listed: readonly ListedBlob[],
    parse: (bytes: Uint8Array, blob: ListedBlob) => Promise<T>,
  ) {
    const known = topics.get(topic) as Map<string, T> | undefined;
    const kept = new Map<string, T>();
    const values = await inParallel(listed, async (blob) => {
      let { etag } = blob;
      let value = known?.get(`${etag} ${blob.key}`);
      if (value === undefined) {
        const stored = await blobs.get(blob.key);
        if (!stored) return undefined;
        etag = stored.etag;
        value = await parse(stored.bytes, { ...blob, etag });
      }
      kept.set(`${etag} ${blob.key}`, value);
      return value;
    });
    topics.set(topic, kept);
    return values;
  }

  async function checkStore(): Promise<void> {
    if (!checked.has(bucket)) await requireConditionalWrites(blobs, at.probe);
    checked.add(bucket);
  }

  return { ...reader, ref, bucket, at, context, checkStore, read, keys: new StackKeys(source, access.passphrase) };
}
