// The bucket behind a gateway, as a backend. It is loaded only for an engine that has one.
import type { GatewayEndpoint } from "../api/engine.ts";
import { bucketBackend } from "../backend/bucket/backend.ts";
import { ownerOf } from "../backend/bucket/layout.ts";
import type { Backend, BackendContext, Outbox } from "../backend/port.ts";
import { gatewayBucket } from "../rpc/bucket/client.ts";

/** One database serves engines on several buckets, and what waits for one must not go to another. */
const outboxFor = (id: string, outbox: Outbox): Outbox => ({
  set: (key, bytes) => outbox.set(`${id}/${key}`, bytes),
  under: async (folder) =>
    (await outbox.under(`${id}/${folder}`)).map(([key, bytes]) => [key.slice(id.length + 1), bytes]),
});

export async function gatewayBackend(endpoint: GatewayEndpoint, context: BackendContext): Promise<Backend> {
  const bucket = await gatewayBucket(endpoint, (key) => ownerOf(key)?.part === "locks");
  return bucketBackend(bucket, { ...context, outbox: outboxFor(bucket.id, context.outbox) });
}
