// The gateway's end of the Exchange protocol: each frame is delivered once and in order, whatever is lost or repeated.
import { Code, ConnectError } from "@connectrpc/connect";
import { type Frame, takeBatch } from "../../../rpc/gateway/peer.ts";

/** How long an answer waits for others that are on their way. An exchange costs a browser as much as dozens of calls. */
const LINGER_MS = 10;

interface Exchange {
  frames: readonly Frame[];
  readonly response: Promise<Frame[]>;
  readonly respond: (frames: Frame[]) => void;
}

function newExchange(frames: readonly Frame[]): Exchange {
  let respond!: Exchange["respond"];
  const response = new Promise<Frame[]>((resolve) => (respond = resolve));
  return { frames, response, respond };
}

export function createExchanges(holdMs: number, deliver: (frame: Frame) => void, expectsMore = () => false) {
  /** The last two that were delivered, whose responses the client may lack, and one that came early. */
  const recent = new Map<number, Exchange>();
  const outbox: Frame[] = [];
  let next = 0;
  let held: Exchange | undefined;
  let holding: NodeJS.Timeout | undefined;
  let flush: NodeJS.Immediate | undefined;

  let lingering: NodeJS.Timeout | undefined;

  function release(): void {
    clearTimeout(holding);
    clearImmediate(flush);
    clearTimeout(lingering);
    flush = undefined;
    lingering = undefined;
    held?.respond(takeBatch(outbox));
    held = undefined;
  }

  /** All that this turn of the event loop produces shares the response. */
  function releaseSoon(): void {
    if (!held || outbox.length === 0) return;
    if (expectsMore()) lingering ??= setTimeout(release, LINGER_MS);
    else flush ??= setImmediate(release);
  }

  return {
    post(frame: Frame): void {
      outbox.push(frame);
      releaseSoon();
    },

    exchange(number: number, frames: readonly Frame[]): Promise<Frame[]> {
      if (number < next - 2 || number > next + 1)
        throw new ConnectError("the exchange is out of turn", Code.OutOfRange);
      const exchange = recent.get(number) ?? newExchange(frames);
      recent.set(number, exchange);
      for (let due = recent.get(next); due; due = recent.get(next)) {
        release();
        recent.delete(next++ - 2);
        held = due;
        holding = setTimeout(release, holdMs).unref();
        for (const frame of due.frames) deliver(frame);
        due.frames = [];
      }
      releaseSoon();
      return exchange.response;
    },

    /** Answers whatever is still waiting. */
    close(): void {
      release();
      for (const { respond } of recent.values()) respond([]);
    },
  };
}
