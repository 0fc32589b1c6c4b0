// An ordered line between the page and the worker. Tokens travel in frames of bounded weight, a few frames at a time,
// so a sender that runs ahead waits on its own side and never floods the other.
import { type Endpoint, expose, wrap } from "comlink";
import { nextTask } from "../src/model/next-task.ts";
import { mapValues } from "../src/model/values.ts";
import { MAX_WEIGHT, type Token } from "./tokens.ts";

const FRAMES_IN_FLIGHT = 3;
/** How long a message that nobody waits for may wait for company. */
const LINGER_MS = 15;
/** How long a receiver works before it lets its thread do something else. */
const SLICE_MS = 8;
/** Handling a message costs more than cloning it. */
const MESSAGE_WEIGHT = 20;

export interface Outgoing {
  readonly tokens: Iterator<[Token, number]>;
  /** Called if the tokens throw. */
  readonly onError: (error: unknown) => void;
}

export interface Line {
  /** The objects in the frame that is being filled. */
  readonly framed: Set<object>;
  send(message: Outgoing, urgent: boolean): void;
  close(): void;
}

/** For what the browser refuses to clone: a framework's reactive proxy, say, or a `Response` that a hook returned. */
function cloneable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(cloneable);
  if (typeof value !== "object" || value === null) return typeof value === "symbol" ? undefined : value;
  return ArrayBuffer.isView(value) || value instanceof Blob ? value : mapValues({ ...value }, cloneable);
}

function endpointOf(port: MessagePort): Endpoint {
  return {
    addEventListener: port.addEventListener.bind(port),
    removeEventListener: port.removeEventListener.bind(port),
    start: () => port.start(),
    postMessage(message) {
      try {
        port.postMessage(message);
      } catch {
        port.postMessage(cloneable(message));
      }
    },
  };
}

export function openLine(port: MessagePort, take: (token: Token) => void): Line {
  const endpoint = endpointOf(port);
  const deliver = wrap<(frame: Token[]) => Promise<void>>(endpoint);
  let closed = false;

  let taken = Promise.resolve();
  let sliceStart = 0;
  async function takeFrame(frame: readonly Token[]): Promise<void> {
    for (const token of frame) {
      if (closed) return;
      take(token);
      // The plain await lets what the message set off run, and so be counted in this slice.
      if (performance.now() - sliceStart < SLICE_MS) await 0;
      else sliceStart = await nextTask().then(() => performance.now());
    }
  }
  expose((frame: Token[]) => {
    sliceStart = performance.now();
    taken = taken.then(() => takeFrame(frame));
    return taken;
  }, endpoint);

  let sending: Outgoing[] = [];
  let waiting: Outgoing[] = [];
  const framed = new Set<object>();
  let inFlight = 0;
  let due = false;
  let lingering: ReturnType<typeof setTimeout> | undefined;

  function nextFrame(): Token[] {
    const frame: Token[] = [];
    for (let weight = 0; weight < MAX_WEIGHT; ) {
      if (sending.length === 0) [sending, waiting] = [waiting.reverse(), sending];
      const message = sending.at(-1);
      if (!message) break;
      try {
        const next = message.tokens.next();
        if (next.done) sending.pop();
        else frame.push(next.value[0]);
        weight += next.done ? MESSAGE_WEIGHT : next.value[1];
      } catch (error) {
        sending.pop();
        frame.push(["discard"]);
        message.onError(error);
      }
    }
    framed.clear();
    return frame;
  }

  function flush(): void {
    clearTimeout(lingering);
    lingering = undefined;
    due = false;
    while (!closed && inFlight < FRAMES_IN_FLIGHT) {
      const frame = nextFrame();
      if (frame.length === 0) return;
      inFlight++;
      deliver(frame).finally(() => {
        inFlight--;
        if (due) flush();
      });
    }
    due = true;
  }

  return {
    framed,
    send(message, urgent) {
      if (closed) return;
      waiting.push(message);
      if (due) return;
      due = urgent;
      if (urgent) queueMicrotask(flush);
      else lingering ??= setTimeout(flush, LINGER_MS);
    },
    close() {
      closed = true;
      clearTimeout(lingering);
      sending = [];
      waiting = [];
      port.close();
    },
  };
}
