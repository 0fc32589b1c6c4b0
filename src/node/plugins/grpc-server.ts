import { once } from "node:events";
import { createServer, type Http2Session } from "node:http2";
import type { AddressInfo } from "node:net";
import type { ConnectRouter } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { binaryOptions, MAX_MESSAGE_BYTES } from "../../rpc/wire.ts";

export interface GrpcServer {
  /** `127.0.0.1:<port>` */
  readonly address: string;
  close(): void;
}

/**
 * Serves a child process. Pulumi's SDKs send no credentials, so like Pulumi's own this server asks for none. It speaks
 * only HTTP/2 without TLS, which no page can.
 */
export async function serveGrpc(routes: (router: ConnectRouter) => void): Promise<GrpcServer> {
  const limits = { binaryOptions, readMaxBytes: MAX_MESSAGE_BYTES, acceptCompression: [] };
  const handler = connectNodeAdapter({ routes, connect: false, grpcWeb: false, ...limits });
  const server = createServer({ maxSessionMemory: 1024 }, handler);
  const sessions = new Set<Http2Session>();
  server.on("session", (session) => sessions.add(session.on("close", () => sessions.delete(session))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const session of sessions) session.destroy();
    },
  };
}
