// Serves the built playground. A browser lets a page on loopback call loopback, and often no other page.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { lookup } from "mrmime";

/** No segment starts with a dot, and nothing is decoded, so a path cannot leave the folder. */
const PLAIN_PATH = /^(\/[\w@~-][\w@~.-]*)+$/;

/** The playground that this package ships. */
export function bundledPlayground(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "package.json")) && folder !== dirname(folder)) folder = dirname(folder);
  return join(folder, "dist", "playground");
}

export async function serveFile(folder: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const asked = request.url?.split("?", 1)[0] ?? "/";
  const path = asked === "/" ? "/index.html" : asked;
  const reads = request.method === "GET" || request.method === "HEAD";
  // The package has one copy of the sandbox's files, beside its playground.
  const from =
    path.startsWith("/sandbox/") && !existsSync(join(folder, "sandbox")) ? dirname(bundledPlayground()) : folder;
  const body = reads && PLAIN_PATH.test(path) && (await readFile(join(from, path)).catch(() => undefined));
  if (!body) {
    const text = reads && asked === "/" ? "The playground is not built. Run: npm run build:playground" : "Not found";
    return void response.writeHead(404, { "content-type": "text/plain; charset=utf-8" }).end(text);
  }
  const type = lookup(path) ?? "application/octet-stream";
  response.writeHead(200, {
    "content-type": type.startsWith("text/") ? `${type}; charset=utf-8` : type,
    "cache-control": "no-cache",
    // This page can change real infrastructure, so no other may frame it and borrow the user's clicks.
    "content-security-policy": "frame-ancestors 'self'",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
  });
  response.end(body);
}
