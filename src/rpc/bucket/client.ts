// A gateway's bucket as a bucket again. Calls travel in batches, on at most three of a browser's six connections.
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { GatewayEndpoint } from "../../api/engine.ts";
import { type ErrorCode, StackstepError } from "../../model/errors.ts";
import { nextTask } from "../../model/next-task.ts";
import type { Bucket } from "../../ports/blobs.ts";
import {
  Bucket as BucketService,
  type CallSchema,
  type Failure,
  type Result,
} from "../gen/stackstep/gateway/v1/bucket_pb.ts";
import { bucketRequests } from "./requests.ts";

type Kind = MessageInitShape<typeof CallSchema>["kind"];

export const BATCH_CALLS = 256;
/** A call that is larger travels alone. */
export const BATCH_BYTES = 4 * 2 ** 20;
/** The gateway may be moving a large checkpoint to or from the store. */
const SILENCE_MS = 120_000;
const SHORT_SILENCE_MS = 10_000;

interface Waiting {
  readonly kind: Kind;
  readonly alone: boolean;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

const sizeOf = ({ kind }: Waiting): number => (kind?.case === "put" ? (kind.value.content?.length ?? 0) : 0);
const errorOf = ({ code, message }: Failure) => new StackstepError(code as ErrorCode, message);

function takeBatch(queue: Waiting[]): Waiting[] {
  let bytes = 0;
  const end = queue.findIndex((call, i) => {
    bytes += call.alone ? Infinity : sizeOf(call);
    return i > 0 && (bytes > BATCH_BYTES || i === BATCH_CALLS);
  });
  return queue.splice(0, end < 0 ? queue.length : end);
}

/** A queue with connections of its own. All that the current task sets off shares a batch. */
function createLane(connections: number, silenceMs: number, request: ReturnType<typeof bucketRequests>) {
  const queue: Waiting[] = [];
  let free = connections;
  let scheduled = false;

  async function send(batch: readonly Waiting[]): Promise<void> {
    const calls = batch.map(({ kind }) => ({ kind }));
    const bytes = batch.reduce((sum, call) => sum + sizeOf(call), 0);
    const { results } = await request(BucketService.method.batch, { calls }, { silenceMs, bytes });
    if (results.length !== batch.length) throw new StackstepError("storage-failed", "The gateway's answer is damaged");
    for (const [i, result] of results.entries()) {
      const call = batch[i] as Waiting;
      if (result.deferred) queue.push({ ...call, alone: true });
      else if (result.failure) call.reject(errorOf(result.failure));
      else call.resolve(result);
    }
  }

  function dispatch(): void {
    scheduled = false;
    for (; free > 0 && queue.length > 0; free--) {
      const batch = takeBatch(queue);
      void send(batch)
        .catch((error) => {
          for (const call of batch) call.reject(error);
        })
        .then(() => {
          free++;
          schedule();
        });
    }
  }

  function schedule(): void {
    if (scheduled || queue.length === 0) return;
    scheduled = true;
    void nextTask().then(dispatch);
  }

  return (kind: Kind) =>
    new Promise<Result>((resolve, reject) => {
      queue.push({ kind, alone: false, resolve, reject });
      schedule();
    });
}

/** Keys that `isLock` go by a lane of their own, so that a lease's renewal never waits for a checkpoint. */
export async function gatewayBucket(endpoint: GatewayEndpoint, isLock: (key: string) => boolean): Promise<Bucket> {
  const request = bucketRequests(endpoint);
  const described = await request(BucketService.method.describe, {}, { silenceMs: 3 * SHORT_SILENCE_MS, bytes: 0 });
  if (described.failure) throw errorOf(described.failure);
  const [call, urgently] = [createLane(2, SILENCE_MS, request), createLane(1, SHORT_SILENCE_MS, request)];
  const laneOf = (key: string) => (isLock(key) ? urgently : call);

  return {
    user: described.user,
    host: described.host,
    leaseSeconds: described.leaseSeconds || undefined,
    blobs: {
      async get(key) {
        const { etag, content } = await laneOf(key)({ case: "get", value: key });
        return etag === undefined ? undefined : { etag, bytes: content };
      },
      put: async (key, content, condition) =>
        (await laneOf(key)({ case: "put", value: { key, content, ...condition } })).etag,
      async list(prefix) {
        const { listed, now } = await call({ case: "list", value: prefix });
        return { blobs: listed.map(({ key, etag, modified }) => ({ key, etag, modified })), now };
      },
      remove: async (key) => void (await call({ case: "remove", value: key })),
    },
    unwrapKey: async (key, stack) => (await call({ case: "unwrap", value: { ...key, stack } })).content,
    requireAdministrator: async (stack) => void (await call({ case: "administer", value: stack })),
  };
}
