// Sends a provider's calls to its URL, over Connect or gRPC-Web.
import { Code, ConnectError } from "@connectrpc/connect";
import { createConnectTransport, createGrpcWebTransport } from "@connectrpc/connect-web";
import type { ProviderEndpoint } from "../../api/engine.ts";
import { StackstepError } from "../../model/errors.ts";
import { backOff, checkedUrl, headersOf, isAnswer, isRefusal, likelyCause, neverSent } from "../http.ts";
import { binaryOptions, type Send } from "../wire.ts";

const RETRIES = 3;
/** A proxy speaks these on a provider's behalf, so they do not say what the provider did. */
const INCONCLUSIVE = [Code.Unavailable, Code.DeadlineExceeded, Code.Canceled];
const GREETING_MS = 15_000;
const READ_MS = 20 * 60_000;

/** Calls a provider at its own URL. Reads are tried again; a changing call is sent once. */
export function endpointSend(name: string, endpoint: ProviderEndpoint): Send {
  const what = `the provider ${name}`;
  const baseUrl = checkedUrl(endpoint.url, what);
  const where = `${what} at ${baseUrl}`;
  const createTransport = endpoint.protocol === "grpc-web" ? createGrpcWebTransport : createConnectTransport;
  const transport = createTransport({ baseUrl, useBinaryFormat: true, binaryOptions });

  return async (method, request, { changing } = {}) => {
    for (let attempt = 0; ; attempt++) {
      const headers = await headersOf(endpoint, what);
      const limit = method.name === "Handshake" || method.name === "Cancel" ? GREETING_MS : READ_MS;
      const signal = changing ? undefined : AbortSignal.timeout(limit);
      try {
        return (await transport.unary(method, signal, undefined, headers, request)).message;
      } catch (thrown) {
        const error = ConnectError.from(thrown);
        if (error.details.length > 0) throw error;
        if (isRefusal(error)) {
          throw new StackstepError("unauthorized", `The call to ${where} was refused: ${error.rawMessage}`);
        }
        // A server may lack any method but Configure, and Connect reports that as HTTP 404.
        const lacking = error.code === Code.Unimplemented;
        if (lacking ? method.name !== "Configure" : isAnswer(error) && !INCONCLUSIVE.includes(error.code)) throw error;
        if (!changing && !lacking && !signal?.aborted && attempt < RETRIES) {
          await backOff(attempt);
          continue;
        }
        const cause = signal?.aborted ? `it gave no answer in ${limit / 1000} s` : likelyCause(error, baseUrl);
        throw changing && !neverSent(error)
          ? new StackstepError("outcome-unknown", `Lost ${where} during ${method.name}: ${cause}`)
          : new StackstepError("provider-unreachable", `Cannot reach ${where}: ${cause}`);
      }
    }
  };
}
