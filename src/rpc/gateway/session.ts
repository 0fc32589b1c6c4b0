// The client's end of a session. However many calls are in flight, it has at most two requests open.
import type { DescMessage, DescMethodUnary, MessageInitShape } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import type { GatewayEndpoint } from "../../api/engine.ts";
import { StackstepError } from "../../model/errors.ts";
import { nextTask } from "../../model/next-task.ts";
import { Gateway } from "../gen/stackstep/gateway/v1/gateway_pb.ts";
import { backOff, checkedUrl, headersOf, isAnswer, isRefusal, likelyCause } from "../http.ts";
import { type ClientMethods, type GatewayMethods, VERSIONS, versionProblem } from "./methods.ts";
import { createPeer, type Frame, type Handlers, type Peer, takeBatch } from "./peer.ts";

export interface Session extends Pick<Peer<GatewayMethods>, "call" | "notify"> {
  readonly version: number;
  /** Why it ended, once it has. Calls that were waiting then rejected with this very error. */
  ended(): Error | undefined;
  close(): Promise<void>;
}

const QUIET_RETRIES = 3;
/** With no answer to wait for, the next calls usually come within this time, and their exchange can fetch any logs. */
const REST_MS = 50;
const OPEN_MS = 15_000;

export async function openSession(
  endpoint: GatewayEndpoint,
  handlers: Handlers<ClientMethods>,
  warn: (message: string) => void,
): Promise<Session> {
  const url = checkedUrl(endpoint.url, "the gateway");
  const transport = createConnectTransport({ baseUrl: url, useBinaryFormat: true });
  const open = new Set<AbortController>();
  let ended: Error | undefined;
  const unusable = (why: string) => new StackstepError("unsupported", `Cannot use the gateway at ${url}: ${why}`);

  /** Sends until it is answered, for as long as `goOn` allows. A request that stalls gets longer the next time. */
  async function persist<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    message: MessageInitShape<I>,
    limitMs: number,
    goOn: (attempt: number, failingMs: number, stalled: boolean) => boolean,
  ) {
    let failingSince: number | undefined;
    for (let attempt = 0, limit = limitMs; ; attempt++) {
      const headers = await headersOf(endpoint, "the gateway");
      if (endpoint.token) headers.set("authorization", `Bearer ${encodeURIComponent(endpoint.token)}`);
      if (ended) throw ended;
      const request = new AbortController();
      const timer = setTimeout(() => request.abort(), limit);
      open.add(request);
      try {
        return (await transport.unary(method, request.signal, undefined, headers, message)).message;
      } catch (thrown) {
        const error = ConnectError.from(thrown);
        const stalled = request.signal.aborted;
        if (isRefusal(error)) {
          throw new StackstepError("unauthorized", `The gateway at ${url} refused the call: ${error.rawMessage}`);
        }
        if (error.code === Code.InvalidArgument && method.name === "Open") throw unusable(error.rawMessage);
        failingSince ??= Date.now();
        const final = error.code === Code.Unimplemented || (isAnswer(error) && error.code !== Code.Unavailable);
        if (ended || final || !goOn(attempt, Date.now() - failingSince, stalled)) {
          const cause = stalled ? "it does not answer" : likelyCause(error, url);
          throw new StackstepError("provider-unreachable", `Cannot reach the gateway at ${url}: ${cause}`);
        }
        if (stalled) limit *= 2;
      } finally {
        clearTimeout(timer);
        open.delete(request);
      }
      await backOff(attempt);
    }
  }

  const offer = { oldestVersion: VERSIONS.oldest, newestVersion: VERSIONS.newest };
  const { session, holdMs, leaseMs, version } = await persist(
    Gateway.method.open,
    offer,
    OPEN_MS,
    (attempt, _, stalled) => attempt < QUIET_RETRIES && !stalled,
  );
  // A gateway of version 1 ignores the offer, and names no version.
  const problem = versionProblem(VERSIONS, { oldest: version || 1, newest: version || 1 });
  if (problem) throw unusable(problem);

  const outbox: Frame[] = [];
  let urgent = false;
  let scheduled: Promise<void> | undefined;
  let resting: ReturnType<typeof setTimeout> | undefined;
  let sent = 0;
  let answered = 0;
  let inOrder: Promise<void> = Promise.resolve();

  /** All that the current task sets off shares a batch. */
  const schedule = () => (scheduled ??= nextTask().then(exchange));

  const peer = createPeer<GatewayMethods, ClientMethods>((frame) => {
    outbox.push(frame);
    // An acknowledgement is not worth a request of its own.
    if (frame.method === "acknowledge") return;
    urgent = true;
    schedule();
  }, handlers);

  function exchange(): void {
    scheduled = undefined;
    if (ended || sent - answered >= (urgent ? 2 : 1)) return;
    const request = { session, number: sent++, frames: takeBatch(outbox) };
    urgent = outbox.length > 0;
    const response = persist(Gateway.method.exchange, request, holdMs + OPEN_MS, (attempt, failingMs) => {
      // Only the older of two open requests speaks up.
      if (attempt === QUIET_RETRIES && request.number === answered) {
        warn(`The connection to the gateway at ${url} is lost. Trying again for up to ${leaseMs / 1000} s`);
      }
      return failingMs < leaseMs;
    });
    // Its failure counts only after the response before it has been delivered.
    response.catch(() => {});
    inOrder = inOrder
      .then(async () => {
        for (const frame of (await response).frames) peer.receive(frame);
        answered++;
        clearTimeout(resting);
        if (peer.isIdle() && !urgent) resting = setTimeout(schedule, REST_MS);
        else schedule();
      })
      .catch(end);
    if (urgent) schedule();
  }

  function end(reason: Error): void {
    ended ??= reason;
    clearTimeout(resting);
    peer.fail(ended);
    for (const request of open) request.abort();
  }

  schedule();
  return {
    version: version || 1,
    call: peer.call,
    notify: peer.notify,
    ended: () => ended,
    async close() {
      // A gateway that misses this ends the session when its lease runs out.
      await peer.call("end").catch(() => {});
      end(new StackstepError("closed", "The connection to the gateway is closed"));
    },
  };
}
