// Sends a provider's calls to its URL, over Connect or gRPC-Web.
import { Code, ConnectError } from "@connectrpc/connect";
import { codeFromString } from "@connectrpc/connect/protocol-connect";
import { createConnectTransport, createGrpcWebTransport } from "@connectrpc/connect-web";
import type { ProviderEndpoint } from "../../api/engine.ts";
import { StackstepError } from "../../model/errors.ts";
import { parseJson } from "../../model/json.ts";
import { backOff, checkedUrl, headersOf, isAnswer, isRefusal, likelyCause, neverSent, patientFetch } from "../http.ts";
import { binaryOptions, type Send } from "../wire.ts";
import { INCONCLUSIVE } from "./errors.ts";
import { SETTINGS_HEADER } from "./turns.ts";

const RETRIES = 3;
const GREETING_MS = 15_000;

/** A proxy's failure may be JSON too. Without Connect's `code` it must not pass for the provider's own word. */
const providerFetch: typeof fetch = async (url, init) => {
  const response = await patientFetch(url, init);
  if (response.status < 500 || !/json/.test(response.headers.get("content-type") ?? "")) return response;
  const text = await response.text();
  const { code } = (parseJson(text) ?? {}) as { code?: unknown };
  const isStatus = typeof code === "string" && codeFromString(code) !== undefined;
  return isStatus ? new Response(text, response) : new Response(null, { status: response.status });
};

/** Calls a provider at its own URL. Reads are tried again; a changing call is sent once. */
export function endpointSend(name: string, endpoint: ProviderEndpoint): Send {
  const what = `the provider ${name}`;
  const baseUrl = checkedUrl(endpoint.url, what);
  const where = `${what} at ${baseUrl}`;
  const createTransport = endpoint.protocol === "grpc-web" ? createGrpcWebTransport : createConnectTransport;
  const transport = createTransport({ baseUrl, useBinaryFormat: true, binaryOptions, fetch: providerFetch });
  let settings: string | null = null;

  return async (method, request, { changing } = {}) => {
    for (let attempt = 0; ; attempt++) {
      const headers = await headersOf(endpoint, what);
      if (settings) headers.set(SETTINGS_HEADER, settings);
      const signal = method.name === "Handshake" ? AbortSignal.timeout(GREETING_MS) : undefined;
      try {
        const { header, message } = await transport.unary(method, signal, undefined, headers, request);
        if (method.name === "Configure") settings = header.get(SETTINGS_HEADER);
        return message;
      } catch (thrown) {
        const error = ConnectError.from(thrown);
        if (error.details.length > 0) throw error;
        if (isRefusal(error)) {
          throw new StackstepError("unauthorized", `The call to ${where} was refused: ${error.rawMessage}`);
        }
        // A server may lack any method but Configure, and Connect reports that as HTTP 404. It gives the same code to
        // an answer that is malformed, but then with none of the server's headers.
        const lacking = error.code === Code.Unimplemented && [...error.metadata].length > 0;
        if (lacking ? method.name !== "Configure" : isAnswer(error) && !INCONCLUSIVE.includes(error.code)) throw error;
        if (!changing && !lacking && !signal?.aborted && attempt < RETRIES) {
          await backOff(attempt);
          continue;
        }
        const cause = signal?.aborted ? `it gave no answer in ${GREETING_MS / 1000} s` : likelyCause(error, baseUrl);
        throw changing && !neverSent(error)
          ? new StackstepError("outcome-unknown", `Lost ${where} during ${method.name}: ${cause}`)
          : new StackstepError("provider-unreachable", `Cannot reach ${where}: ${cause}`);
      }
    }
  };
}
