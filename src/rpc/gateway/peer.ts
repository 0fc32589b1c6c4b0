// Calls and answers over frames. The engine's side and the gateway's each have one peer.
import { messageOf, StackstepError } from "../../model/errors.ts";
import { own } from "../../model/values.ts";
import { decodeError, encodeError } from "../calls/errors.ts";
import { MAX_MESSAGE_BYTES } from "../wire.ts";

export interface Frame {
  readonly id?: number;
  readonly method?: string;
  readonly json: string;
  readonly failed?: boolean;
}

type Methods = Record<string, (...args: never[]) => unknown>;
export type Handlers<M extends Methods> = {
  readonly [K in keyof M]: (...args: Parameters<M[K]>) => ReturnType<M[K]> | Promise<ReturnType<M[K]>>;
};

export interface Peer<M extends Methods> {
  call<K extends keyof M & string>(method: K, ...args: Parameters<M[K]>): Promise<ReturnType<M[K]>>;
  /** Expects no answer. */
  notify<K extends keyof M & string>(method: K, ...args: Parameters<M[K]>): void;
  receive(frame: Frame): void;
  /** Whether no call waits for its answer. */
  isIdle(): boolean;
  /** Rejects the calls that wait, and all later ones. */
  fail(error: Error): void;
}

/** The protocol's fields alone: a stack or a cause would tell one machine about the other. */
function toFailure(thrown: unknown): object {
  const error = thrown instanceof StackstepError ? thrown : new StackstepError("internal", messageOf(thrown));
  const { code, message, urn, object, reasons } = encodeError(error);
  return { code, message, urn, object, reasons };
}

/** A batch ends once it is this long, so that one large message does not drag others past the limit. */
const BATCH_LENGTH = 4 * 1024 * 1024;

/** Removes the next batch from the front of the queue. */
export function takeBatch(queue: Frame[]): Frame[] {
  let count = 0;
  for (let length = 0; count < queue.length; count++) {
    length += (queue[count] as Frame).json.length;
    if (length > BATCH_LENGTH && count > 0) break;
  }
  return queue.splice(0, count);
}

export function createPeer<Theirs extends Methods, Ours extends Methods>(
  post: (frame: Frame) => void,
  handlers: Handlers<Ours>,
): Peer<Theirs> {
  const waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  let lastId = 0;
  let failure: Error | undefined;

  async function serve(method: string, { id, json }: Frame): Promise<void> {
    let answer: Frame;
    try {
      const handler = own<(...args: never[]) => unknown>(handlers, method);
      if (!handler) throw new StackstepError("unsupported", `The other side has no method ${method}. Upgrade it`);
      answer = { id, json: JSON.stringify(await handler(...(JSON.parse(json) as never[]))) ?? "" };
    } catch (error) {
      answer = { id, json: JSON.stringify(toFailure(error)), failed: true };
    }
    if (id && !failure) post(answer);
  }

  return {
    call: (method, ...args) =>
      new Promise((resolve, reject) => {
        if (failure) throw failure;
        const json = JSON.stringify(args);
        if (json.length > MAX_MESSAGE_BYTES) {
          throw new StackstepError("limit-exceeded", `A call is larger than ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`);
        }
        waiting.set(++lastId, { resolve, reject });
        post({ id: lastId, method, json });
      }),

    notify(method, ...args) {
      if (!failure) post({ method, json: JSON.stringify(args) });
    },

    receive(frame) {
      if (frame.method) return void serve(frame.method, frame);
      const result = frame.json ? JSON.parse(frame.json) : undefined;
      const caller = waiting.get(frame.id ?? 0);
      waiting.delete(frame.id ?? 0);
      if (frame.failed) caller?.reject(decodeError(result));
      else caller?.resolve(result as never);
    },

    isIdle: () => waiting.size === 0,

    fail(error) {
      failure ??= error;
      for (const caller of waiting.values()) caller.reject(failure);
      waiting.clear();
    },
  };
}
