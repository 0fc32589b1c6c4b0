// A link ends up in a terminal's log and a browser's history. So it holds a code that works once, and not the token.
import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { refuse, sendJson } from "./access.ts";

export const LINK_MINUTES = 30;
const MAX_BODY = 1024;

export const randomToken = (): string => randomBytes(32).toString("base64url");

async function readCode(request: IncomingMessage): Promise<unknown> {
  let body = "";
  for await (const chunk of request) {
    body += chunk;
    if (body.length > MAX_BODY) return undefined;
  }
  return JSON.parse(body).code;
}

/** `welcome` is what a good code is traded for. */
export function createLinks(welcome: object) {
  const expiries = new Map<unknown, number>();
  return {
    newCode(): string {
      const code = randomToken();
      expiries.set(code, Date.now() + LINK_MINUTES * 60_000);
      return code;
    },

    async redeem(request: IncomingMessage, response: ServerResponse): Promise<void> {
      const code = await readCode(request).catch(() => undefined);
      const expires = expiries.get(code) ?? 0;
      expiries.delete(code);
      if (expires > Date.now()) sendJson(response, 200, welcome);
      else
        refuse(
          response,
          401,
          "This link has been used or has expired. Press Enter in the gateway's terminal for a new one.",
        );
    },
  };
}
