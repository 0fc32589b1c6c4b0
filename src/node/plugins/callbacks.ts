// Calls the transforms and hooks of a child process, over gRPC.
import { ConnectError } from "@connectrpc/connect";
import { cached } from "../../model/cached.ts";
import { messageOf } from "../../model/errors.ts";
import { Callbacks } from "../../rpc/gen/pulumirpc/callback_pb.ts";
import type { InvokeCallback } from "../../rpc/monitor/service.ts";
import { dialGrpc } from "./grpc-client.ts";

export function callbackClient(): { readonly invokeCallback: InvokeCallback; close(): void } {
  const clients = new Map<string, ReturnType<typeof dialGrpc>>();
  let closed = false;
  return {
    async invokeCallback(target, token, request) {
      const port = /^(?:127\.0\.0\.1|localhost):(\d{1,5})$/.exec(target)?.[1];
      if (!port) throw new Error(`its address ${JSON.stringify(target)} is not a port of this machine`);
      if (closed) throw new Error("its process has ended");
      const client = cached(clients, port, () => dialGrpc(Number(port)));
      try {
        return (await client.call(Callbacks.method.invoke, { token, request }).answer).response;
      } catch (error) {
        throw new Error(error instanceof ConnectError ? error.rawMessage : `it did not answer (${messageOf(error)})`);
      }
    },
    close() {
      closed = true;
      for (const client of clients.values()) client.close();
    },
  };
}
