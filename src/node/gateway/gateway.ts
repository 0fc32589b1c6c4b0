// The gateway as a request handler: it admits callers, and opens and ends their sessions.
import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError, createContextKey, createContextValues } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { VERSIONS, versionProblem } from "../../rpc/gateway/methods.ts";
import { Bucket as BucketService } from "../../rpc/gen/stackstep/gateway/v1/bucket_pb.ts";
import { Gateway as GatewayService } from "../../rpc/gen/stackstep/gateway/v1/gateway_pb.ts";
import { MAX_MESSAGE_BYTES } from "../../rpc/wire.ts";
import { createLauncher } from "../plugins/launcher.ts";
import { workingFolder } from "../plugins/node-sdk.ts";
import { originCheck, refuse, sendJson } from "./access.ts";
import { bucketOpener, type OpenBucket } from "./bucket/open.ts";
import { bucketService, MAX_BATCH_BYTES } from "./bucket/service.ts";
import { checkOptions, type GatewayOptions } from "./options.ts";
import { permissionsOf } from "./permissions.ts";
import { createExchanges } from "./session/exchanges.ts";
import { createOperations } from "./session/operations.ts";
import { createSession } from "./session/session.ts";

export interface MountOptions extends GatewayOptions {
  /** Asked on every request. Gives the caller's name, or `undefined` to refuse. Locks, history and `authorize` get that name. */
  authenticate(request: IncomingMessage): Promise<string | undefined> | string | undefined;
  /** What the request's path starts with, such as `/gateway`. */
  readonly basePath?: string | undefined;
}

export interface Gateway {
  /** Answers a request that is the gateway's, and returns whether it was. The body must not have been read. */
  handle(request: IncomingMessage, response: ServerResponse): boolean;
  /** Starts no more changes, lets running ones finish, and ends every process. */
  close(): Promise<void>;
}

const MAX_SESSIONS = 256;
/** Well under the idle time-outs of common proxies, which start at 30 s. */
const HOLD_MS = 15_000;
const LAST_CALL_MS = 2000;
const caller = createContextKey("");

/** A gateway for a host's own server. The host answers for the interface, the Host header and TLS. */
export const createGateway = (options: MountOptions): Gateway => gatewayOn(options, bucketOpener(options));

export function gatewayOn(options: MountOptions, openBucket: OpenBucket): Gateway {
  checkOptions(options);
  const { leaseSeconds = 60, retentionSeconds = 24 * 3600 } = options.limits ?? {};
  const leaseMs = Math.ceil(leaseSeconds * 1000);
  const holdMs = Math.min(HOLD_MS, Math.ceil(leaseMs / 4));
  const launcher = createLauncher({
    ...options,
    cwd: options.cwd ?? (options.program && workingFolder(options.program)),
  });
  const operations = createOperations(retentionSeconds * 1000);
  const sessions = new Map<string, ReturnType<typeof open>>();
  const ending = new Set<Promise<void>>();
  let closed = false;

  function open(id: string, user: string, version: number) {
    const exchanges = createExchanges(
      holdMs,
      (frame) => session.receive(frame),
      () => session.expectsAnswer(),
    );
    const onEnd = () => void setImmediate(end);
    const session = createSession({
      version,
      options,
      launcher,
      operations,
      openBucket,
      user,
      post: exchanges.post,
      onEnd,
    });
    const lease = setTimeout(end, holdMs + leaseMs).unref();
    function end(): void {
      if (!sessions.delete(id)) return;
      clearTimeout(lease);
      exchanges.close();
      const done: Promise<void> = session.close().then(() => void ending.delete(done));
      ending.add(done);
    }
    return { user, exchanges, lease, end };
  }

  const bucket = bucketService(openBucket, ({ values }) =>
    permissionsOf(values.get(caller), options.authorize?.bind(options)),
  );
  const users = new WeakMap<object, string>();
  const basePath = options.basePath?.replace(/\/$/, "") ?? "";
  const rpc = connectNodeAdapter({
    requestPathPrefix: basePath,
    contextValues: (request) => createContextValues().set(caller, users.get(request) as string),
    grpc: false,
    grpcWeb: false,
    acceptCompression: [],
    // One frame of the greatest size, with its envelope.
    readMaxBytes: MAX_MESSAGE_BYTES + 64 * 1024,
    routes: (router) =>
      router.service(BucketService, bucket, { readMaxBytes: MAX_BATCH_BYTES }).service(GatewayService, {
        open({ oldestVersion, newestVersion }, { values }) {
          const client = { oldest: oldestVersion || 1, newest: newestVersion || 1 };
          const problem = versionProblem(client, VERSIONS);
          if (problem) throw new ConnectError(problem, Code.InvalidArgument);
          if (closed) throw new ConnectError("it is shutting down", Code.FailedPrecondition);
          if (sessions.size >= MAX_SESSIONS) {
            throw new ConnectError(`it has ${MAX_SESSIONS} sessions, which is its limit`, Code.ResourceExhausted);
          }
          const session = crypto.randomUUID();
          const version = Math.min(client.newest, VERSIONS.newest);
          sessions.set(session, open(session, values.get(caller), version));
          return { session, holdMs, leaseMs, version };
        },
        async exchange({ session: id, number, frames }, { values }) {
          const session = sessions.get(id);
          if (session?.user !== values.get(caller)) {
            throw new ConnectError("it has restarted, or has ended this session after a long silence", Code.NotFound);
          }
          session.lease.refresh();
          return { frames: await session.exchanges.exchange(number, frames) };
        },
      }),
  });

  async function admit(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const user = await options.authenticate(request);
    if (typeof user !== "string" || !user) return refuse(response, 401, "the token or sign-in is missing or wrong");
    users.set(request, user);
    return rpc(request, response);
  }

  const checkOrigin = originCheck(options.origins);
  return {
    handle(request, response) {
      const isFor = ({ typeName }: { typeName: string }) => request.url?.startsWith(`${basePath}/${typeName}/`);
      if (![GatewayService, BucketService].some(isFor)) return false;
      if (checkOrigin(request, response)) {
        admit(request, response).catch(() =>
          sendJson(response, 503, { code: "unavailable", message: "its host could not check the sign-in" }),
        );
      }
      return true;
    },

    async close() {
      closed = true;
      // Outcomes are kept in memory only, so give clients a moment to fetch the last ones.
      if ((await operations.drain()) && sessions.size > 0) await sleep(LAST_CALL_MS);
      for (const session of sessions.values()) session.end();
      await Promise.all(ending);
    },
  };
}
