// Who may talk to a server on loopback: checks of the Host, the Origin and the token.
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { StackstepError } from "../../model/errors.ts";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"];
export const LOOPBACK_ORIGINS = LOOPBACK_NAMES.map((name) => `http://${name}:*`);

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json", "cache-control": "no-store" });
  response.end(JSON.stringify(body));
}

/** Answers in the form of a Connect error. */
export function refuse(response: ServerResponse, status: 401 | 403, message: string): false {
  sendJson(response, status, { code: status === 401 ? "unauthenticated" : "permission_denied", message });
  return false;
}

/** A foreign site can point its own name at 127.0.0.1 and so pass for the same origin, but it cannot hide that name. */
export function checkHost(request: IncomingMessage, response: ServerResponse): boolean {
  const name = request.headers.host?.toLowerCase().replace(/:\d+$/, "") ?? "";
  return LOOPBACK_NAMES.includes(name) || refuse(response, 403, "the Host is not a name of the loopback interface");
}

/** An origin is `scheme://host[:port]`, and its port may be `*`. */
function parseOrigin(text: string): string {
  const anyPort = text.endsWith(":*");
  const plain = anyPort ? text.slice(0, -2) : text;
  const url = URL.canParse(plain) ? new URL(plain) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== `${url.origin}/` || url.host.includes("*")) {
    const form = "such as https://console.example.com or http://localhost:*";
    throw new StackstepError("invalid-argument", `${JSON.stringify(text)} is not an origin, ${form}`);
  }
  return anyPort ? `${url.origin}:*` : url.origin;
}

/**
 * Admits the server's own origin, the listed ones, and callers that are not pages. It answers preflight requests
 * itself. The check returns whether the request is still to be handled.
 */
export function originCheck(origins: readonly string[] = []) {
  const allowed = new Set(origins.map(parseOrigin));
  return (request: IncomingMessage, response: ServerResponse): boolean => {
    const { origin, host } = request.headers;
    if (origin === undefined || origin === `http://${host}` || origin === `https://${host}`) return true;
    response.setHeader("vary", "origin");
    if (!allowed.has(origin) && !allowed.has(`${origin.replace(/:\d+$/, "")}:*`)) {
      return refuse(response, 403, "the page's origin is not on the allow-list");
    }
    response.setHeader("access-control-allow-origin", origin);
    response.setHeader(
      "access-control-expose-headers",
      "grpc-status, grpc-message, grpc-status-details-bin, stackstep-settings",
    );
    if (request.method !== "OPTIONS") return true;
    response.writeHead(204, {
      "access-control-allow-methods": "POST",
      "access-control-allow-headers": request.headers["access-control-request-headers"] ?? "",
      "access-control-allow-private-network": "true",
      "access-control-max-age": "7200",
    });
    response.end();
    return false;
  };
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Takes as long for a near miss as for a far one. Our own client escapes the token, so that any text can be one. */
export function tokenCheck(token: string): (request: IncomingMessage) => boolean {
  // Whoever reads the token's file gets its line break too.
  const escaped = ["", "\n", "\r\n"].map((ending) => encodeURIComponent(token + ending));
  const forms = [token, ...escaped].map((form) => digest(`Bearer ${form}`));
  return ({ headers }) => forms.some((form) => timingSafeEqual(form, digest(headers.authorization ?? "")));
}
