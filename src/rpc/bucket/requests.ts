// One request to a gateway's bucket, sent again while that may help.
import type { DescMessage, DescMethodUnary, MessageInitShape } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import type { GatewayEndpoint } from "../../api/engine.ts";
import { StackstepError } from "../../model/errors.ts";
import { backOff, checkedUrl, headersOf, isAnswer, isRefusal, likelyCause } from "../http.ts";

const ATTEMPTS = 5;
/** A browser does not tell how far an upload has come, so it gets the time that a slow line needs. */
const SLOW_BYTES_PER_MS = 50;

/** Calls `onProgress` for each part of the response. */
const watchedFetch =
  (onProgress: () => void): typeof fetch =>
  async (url, init) => {
    const response = await fetch(url, init);
    const watch = new TransformStream({
      transform(part, rest) {
        onProgress();
        rest.enqueue(part);
      },
    });
    return response.body ? new Response(response.body.pipeThrough(watch), response) : response;
  };

export interface Patience {
  /** How long the gateway may be silent. */
  readonly silenceMs: number;
  /** Of the request. */
  readonly bytes: number;
}

/** Every call may be repeated: a conditional write that was made the first time then reads as one that lost. */
export function bucketRequests(endpoint: GatewayEndpoint) {
  const url = checkedUrl(endpoint.url, "the backend's gateway");

  function finalError(error: ConnectError): StackstepError | undefined {
    if (isRefusal(error))
      return new StackstepError("unauthorized", `The gateway at ${url} refused the call: ${error.rawMessage}`);
    if (error.code === Code.Unimplemented) {
      const remedy = "Check the URL's path, or upgrade Stackstep there and start the gateway with --backend";
      return new StackstepError("unsupported", `The server at ${url} offers no backend. ${remedy}`);
    }
    if (!isAnswer(error) || error.code === Code.Unavailable) return undefined;
    return new StackstepError("storage-failed", `The gateway at ${url} turned the request down: ${error.rawMessage}`);
  }

  return async <I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    message: MessageInitShape<I>,
    { silenceMs, bytes }: Patience,
  ) => {
    for (let attempt = 0; ; attempt++) {
      const headers = await headersOf(endpoint, "the backend's gateway");
      if (endpoint.token) headers.set("authorization", `Bearer ${encodeURIComponent(endpoint.token)}`);
      const request = new AbortController();
      let timer = setTimeout(() => request.abort(), silenceMs + bytes / SLOW_BYTES_PER_MS);
      const fetch = watchedFetch(() => {
        clearTimeout(timer);
        timer = setTimeout(() => request.abort(), silenceMs);
      });
      try {
        const transport = createConnectTransport({ baseUrl: url, useBinaryFormat: true, fetch });
        return (await transport.unary(method, request.signal, undefined, headers, message)).message;
      } catch (thrown) {
        const error = ConnectError.from(thrown);
        const stalled = request.signal.aborted;
        const final = finalError(error);
        if (final) throw final;
        if (attempt + 1 >= (stalled ? 2 : ATTEMPTS)) {
          const cause = stalled ? "it does not answer" : likelyCause(error, url);
          throw new StackstepError("storage-unavailable", `Cannot reach the backend's gateway at ${url}: ${cause}`);
        }
      } finally {
        clearTimeout(timer);
      }
      await backOff(attempt);
    }
  };
}
