// An HTTP server that only this machine can reach.
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, StackstepError } from "../../model/errors.ts";
import { checkHost } from "./access.ts";

export interface RunningServer {
  readonly url: string;
  close(): Promise<void>;
}

/** Serves on 127.0.0.1, and only under the names of that interface. Port 0 is any free one. */
export async function listenOnLoopback(port: number, listener: RequestListener): Promise<RunningServer> {
  const server = createServer((request, response) => checkHost(request, response) && listener(request, response));
  // Closing an idle connection just as a client reuses it would lose a call that must not be sent twice.
  server.keepAliveTimeout = 10 * 60_000;
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (cause) {
    const taken = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
    const reason = taken ? "it is in use" : messageOf(cause);
    throw new StackstepError("invalid-argument", `Cannot listen on port ${port}: ${reason}`, { cause });
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
