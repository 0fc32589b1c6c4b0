import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

export interface Site {
  /** Ends with a slash. */
  readonly url: string;
  /** The path of every request so far. */
  readonly requests: readonly string[];
  close(): Promise<void>;
}

export interface ServeOptions {
  /** Sent with every response. */
  readonly headers?: Readonly<Record<string, string>>;
  /** The path of a file that is sent without them. */
  readonly except?: string;
  /** Other folders to serve, by the first part of a path. */
  readonly mounts?: Readonly<Record<string, string>>;
}

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".png": "image/png",
};

/** A static server on loopback. */
export async function serveFolder(folder: string, options: ServeOptions = {}): Promise<Site> {
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    requests.push(pathname);
    const [, first = "", ...rest] = pathname.split("/");
    const file = join(
      options.mounts?.[first] ?? join(folder, first),
      ...rest,
      pathname.endsWith("/") ? "index.html" : "",
    );
    const body = await readFile(file).catch(() => undefined);
    const status = body ? 200 : pathname === "/favicon.ico" ? 204 : 404;
    const headers = pathname === options.except ? {} : options.headers;
    response.writeHead(status, { "content-type": TYPES[extname(file)] ?? "text/plain", ...headers }).end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    requests,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}
