// The gateway's Bucket service: it makes a batch's calls on the bucket, as the user who sent them.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { Code, ConnectError, type HandlerContext, type ServiceImpl } from "@connectrpc/connect";
import { REMOVALS_AT_ONCE } from "../../../backend/bucket/records.ts";
import { Limiter } from "../../../engine/scheduling/limiter.ts";
import { messageOf, StackstepError } from "../../../model/errors.ts";
import type { Bucket } from "../../../ports/blobs.ts";
import { BATCH_BYTES, BATCH_CALLS } from "../../../rpc/bucket/client.ts";
import type { Bucket as BucketService, Call, ResultSchema } from "../../../rpc/gen/stackstep/gateway/v1/bucket_pb.ts";
import type { Permissions } from "../permissions.ts";
import { guardedBlobs, unwrapFor } from "./guard.ts";
import type { OpenBucket } from "./open.ts";

type Result = MessageInitShape<typeof ResultSchema>;

/** More than the longest text that a browser can hold. */
export const MAX_BATCH_BYTES = 2 ** 30;
/** As many as a client removes at once, so that a journal's removal takes one round. */
const CALLS_AT_ONCE = REMOVALS_AT_ONCE;
const NO_STACK = { project: "", stack: "" };

const failed = (error: unknown) => ({
  failure: { code: error instanceof StackstepError ? error.code : "storage-failed", message: messageOf(error) },
});

async function perform({ kind }: Call, bucket: Bucket, permissions: Permissions): Promise<Result> {
  const blobs = guardedBlobs(bucket.blobs, permissions);
  switch (kind.case) {
    case "get": {
      const blob = await blobs.get(kind.value);
      return { etag: blob?.etag, content: blob?.bytes };
    }
    case "put": {
      const { key, content, ifAbsent, ifMatch } = kind.value;
      const condition = ifAbsent ? { ifAbsent } : ifMatch === undefined ? undefined : { ifMatch };
      return { etag: await blobs.put(key, content, condition) };
    }
    case "list": {
      const { blobs: listed, now } = await blobs.list(kind.value);
      return { listed: [...listed], now };
    }
    case "remove":
      return blobs.remove(kind.value).then(() => ({}));
    case "unwrap": {
      const { stack = NO_STACK, url, encryptedKey } = kind.value;
      return { content: await unwrapFor(bucket, permissions, stack, { url, encryptedKey }) };
    }
    case "administer":
      return permissions.require(kind.value, "administer").then(() => ({}));
    default:
      throw new StackstepError("unsupported", "The gateway does not know this call. Upgrade Stackstep there");
  }
}

export function bucketService(
  open: OpenBucket,
  permissionsIn: (context: HandlerContext) => Permissions,
): ServiceImpl<typeof BucketService> {
  return {
    describe: (_, context) =>
      open().then(({ host, leaseSeconds }) => ({ user: permissionsIn(context).user, host, leaseSeconds }), failed),

    async batch({ calls }, context) {
      if (calls.length > BATCH_CALLS)
        throw new ConnectError(`a batch has at most ${BATCH_CALLS} calls`, Code.InvalidArgument);
      const [permissions, opening, limiter] = [permissionsIn(context), open(), new Limiter(CALLS_AT_ONCE)];
      opening.catch(() => {});
      let bytes = 0;
      async function answer(call: Call): Promise<Result> {
        const result = await perform(call, await opening, permissions);
        const size = result.content?.length ?? 0;
        if (bytes > BATCH_BYTES && size > BATCH_BYTES) return { deferred: true };
        bytes += size;
        return result;
      }
      return { results: await Promise.all(calls.map((call) => limiter.run(() => answer(call)).catch(failed))) };
    },
  };
}
