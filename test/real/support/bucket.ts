// A place of one test's own in MinIO's bucket.
import { gunzipSync } from "node:zlib";
import { inject } from "vitest";
import { openBucket } from "../../../src/node/blobs/open.ts";
import { bucketUrlOn } from "./minio.ts";

export const newBucketUrl = (server = inject("minio"), prefix = undefined) => bucketUrlOn(server, prefix);

export async function keysUnder(url, prefix) {
  return (await (await openBucket(url)).blobs.list(prefix)).blobs.map(({ key }) => key);
}

/** The text of every file. */
export async function everythingIn(url) {
  const { blobs } = await openBucket(url);
  const all = await Promise.all((await blobs.list("")).blobs.map(({ key }) => blobs.get(key)));
  return all.map(({ bytes }) => String(bytes[0] === 0x1f ? gunzipSync(bytes) : Buffer.from(bytes))).join("\n");
}
