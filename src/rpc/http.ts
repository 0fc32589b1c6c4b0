// What calls to a provider's URL and to a gateway have in common.
import { Code, ConnectError } from "@connectrpc/connect";
import type { ProviderEndpoint } from "../api/engine.ts";
import { messageOf, StackstepError } from "../model/errors.ts";

/** The URL made absolute. Errors show it, so the parts that tend to hold secrets are refused. */
export function checkedUrl(text: string, what: string): string {
  const page = globalThis.location?.href;
  const url = URL.canParse(text, page) ? new URL(text, page) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    const rule = "must start with http:// or https://, and have no user, password, query or fragment";
    throw new StackstepError("invalid-argument", `The URL of ${what} ${rule}`);
  }
  return url.href.replace(/\/$/, "");
}

export async function headersOf({ headers }: Pick<ProviderEndpoint, "headers">, what: string): Promise<Headers> {
  let given: Record<string, string> | undefined;
  try {
    given = typeof headers === "function" ? await headers() : headers;
  } catch (cause) {
    throw new StackstepError("unauthorized", `Could not get the headers for ${what}: ${messageOf(cause)}`, { cause });
  }
  try {
    return new Headers(given);
  } catch {
    // The platform's message would quote the value.
    throw new StackstepError("invalid-argument", `A header for ${what} has a character that HTTP does not allow`);
  }
}

interface Dispatcher {
  dispatch(options: object, handler: unknown): boolean;
}

/** Node's `fetch` gives up on an answer after five minutes, unless its dispatcher is told otherwise. */
const dispatcher: Dispatcher = {
  dispatch(options, handler) {
    const known = globalThis as unknown as Record<symbol, Dispatcher>;
    const own = known[Symbol.for("undici.globalDispatcher.2")] ?? known[Symbol.for("undici.globalDispatcher.1")];
    return (own as Dispatcher).dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  },
};

/** Waits for as long as the connection lasts. Browsers do that anyway, and ignore the option. */
export const patientFetch: typeof fetch = (url, init) => fetch(url, { ...init, dispatcher } as RequestInit);

/** Whether the error is a status that an RPC server sent, as opposed to a fault of the network or a proxy. */
export const isAnswer = ({ metadata, rawMessage }: ConnectError): boolean =>
  metadata.has("grpc-status") || (/json/.test(metadata.get("content-type") ?? "") && !/^HTTP \d+/.test(rawMessage));

export const isRefusal = ({ code }: ConnectError): boolean =>
  code === Code.Unauthenticated || code === Code.PermissionDenied;

/** Node tells why a fetch failed. Browsers do not. */
function systemCode(error: unknown): string | undefined {
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    if ("code" in cause && typeof cause.code === "string") return cause.code;
  }
  return undefined;
}

export const neverSent = (error: unknown): boolean => /^(ECONNREFUSED|ENOTFOUND)$/.test(systemCode(error) ?? "");

export function likelyCause(error: unknown, url: string): string {
  const { cause, rawMessage, code } = ConnectError.from(error);
  const system = systemCode(error);
  if (system === "ECONNREFUSED") return "nothing is listening there";
  if (system) return `the connection failed with ${system}`;
  if (code === Code.Unimplemented && !/^(extra|missing) /.test(rawMessage))
    return "the server there does not offer this service; check the URL's path";
  if (!(cause instanceof TypeError) || !globalThis.location) return rawMessage;
  const { origin } = location;
  const mixed = origin.startsWith("https:") && url.startsWith("http:");
  return mixed
    ? `the browser may block a call from ${origin} to plain HTTP, the server may be down, or it may not allow this origin (CORS)`
    : `the server is down, the URL is wrong, or the server does not allow the origin ${origin} (CORS)`;
}

export const backOff = (attempt: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, Math.min(2000, 100 * 2 ** attempt) * (0.75 + Math.random() / 2)));
