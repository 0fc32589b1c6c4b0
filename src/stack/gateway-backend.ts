// The bucket behind a gateway, as a backend. It is loaded only for an engine that has one.
import type { GatewayEndpoint } from "../api/engine.ts";
import { bucketBackend } from "../backend/bucket/backend.ts";
import { ownerOf } from "../backend/bucket/layout.ts";
import type { Backend, BackendContext } from "../backend/port.ts";
import { gatewayBucket } from "../rpc/bucket/client.ts";

export const gatewayBackend = async (endpoint: GatewayEndpoint, context: BackendContext): Promise<Backend> =>
  bucketBackend(await gatewayBucket(endpoint, (key) => ownerOf(key)?.part === "locks"), context);
