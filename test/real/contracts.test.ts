import { describe, expect, test } from "vitest";
import { bucketBackend } from "../../src/backend/bucket/backend.ts";
import { openBucket } from "../../src/node/blobs/open.ts";
import { blobContract, refusesEscapes } from "../backend/blobs.ts";
import { bytes, keysIn } from "../backend/blobs-helpers.ts";
import { backendContract, context } from "../backend/contract.ts";
import { newBucketUrl } from "./support/bucket.ts";

function newStore() {
  const url = newBucketUrl();
  return async () => (await openBucket(url)).blobs;
}

describe("the blob contract: MinIO", () => {
  blobContract(newStore);
  refusesEscapes(newStore);

  test("lists more than 1,000 keys", async () => {
    const store = await newStore()();
    const keys = Array.from({ length: 1020 }, (_, i) => `many/${i}`).sort();
    for (let i = 0; i < keys.length; i += 20)
      await Promise.all(keys.slice(i, i + 20).map((key) => store.put(key, bytes(key))));
    expect(await keysIn(store, "many/")).toEqual(keys);
  });

  test("says that a bucket is missing, or a credential wrong", async () => {
    const url = newBucketUrl();
    await expect(openBucket(url.replace("team", "absent"))).rejects.toThrow("The bucket s3://absent does not exist");
    for (const wrong of [{ AWS_ACCESS_KEY_ID: "wrong" }, { AWS_SECRET_ACCESS_KEY: "wrong" }])
      await expect(openBucket(url, { ...process.env, ...wrong })).rejects.toMatchObject({ code: "unauthorized" });
  });
});

describe("the backend contract: MinIO", () => {
  backendContract(() => {
    const url = newBucketUrl();
    return async () => bucketBackend({ ...(await openBucket(url)), user: "ann" }, context());
  });
});
