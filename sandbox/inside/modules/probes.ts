// What a project's rewritten code calls, so that a loop, a promise or a thrown text can be traced to its line.
import { WORKING } from "../../protocol.ts";
import { native } from "../node/event-loop.ts";

type Settle = (value?: unknown) => void;

/** An error's stack is only worked out when it is read. */
export const unsettled = new Set<Error>();
/** Where the project's code is waiting for a promise. */
export const waiting = new Set<() => Error>();
let lastThrown: { readonly value: unknown; readonly origin: Error } | undefined;
const rejections = new WeakMap<Error, () => Error>();

/** Where a value was thrown, or first awaited, for one whose own stack does not say. */
export function originOf(value: unknown): Error | undefined {
  if (value instanceof Error) return rejections.get(value)?.();
  return lastThrown && Object.is(lastThrown.value, value) ? lastThrown.origin : undefined;
}

function rejected(reason: unknown, where: () => Error): void {
  if (reason instanceof Error && !rejections.has(reason)) rejections.set(reason, where);
}

/** The errors of these functions arise in a later task, with none of their caller's lines. */
export function traceRejections(functions: object): void {
  for (const [name, original] of Object.entries(functions)) {
    // A class, such as `FileHandle`, must stay one.
    if (typeof original !== "function" || /^[A-Z]/.test(name)) continue;
    Reflect.set(functions, name, (...args: unknown[]) => {
      const [origin, result] = [new Error(), Reflect.apply(original, functions, args)];
      if (!(result instanceof Promise)) return result;
      return result.catch((reason) => {
        rejected(reason, () => origin);
        throw reason;
      });
    });
  }
}

let busy = { ms: Infinity, onTooLong() {} };
let lastPause = 0;
let turns = 0;

export function limitLoops(seconds: number, onTooLong: () => void): void {
  busy = { ms: seconds * 1000, onTooLong };
  const paused = () => {
    lastPause = 0;
  };
  native.setInterval(paused, 100);
}

let steps = 0;

/** Declaring and sending thousands of resources is long work with no pause, but has limits of its own. */
export function progressed(): void {
  lastPause = 0;
  if (++steps % 100 === 0) native.postMessage(WORKING);
}

function thrown(value: unknown): unknown {
  if (!(value instanceof Error)) lastThrown = { value, origin: new Error() };
  return value;
}

export const probes = {
  thrown,
  here: () => new Error(),
  /** `where` calls `here` from the line that waits, as a stack trace for every `await` would be slow. */
  awaited(where: () => Error, value: unknown): unknown {
    if (!(value instanceof Promise)) return value;
    waiting.add(where);
    const ended = () => waiting.delete(where);
    value.then(ended, (reason) => ended() && rejected(reason, where));
    return value;
  },
  loop(): void {
    if (++turns % 64 !== 0) return;
    const now = performance.now();
    lastPause ||= now;
    if (now - lastPause > busy.ms) busy.onTooLong();
  },
  executor: (executor: (resolve: Settle, reject: Settle) => void) => (resolve: Settle, reject: Settle) => {
    const origin = new Error();
    unsettled.add(origin);
    const ending = (settle: Settle) => (value: unknown) => {
      unsettled.delete(origin);
      settle(value);
    };
    const fail = ending((reason) => reject(thrown(reason)));
    try {
      executor(ending(resolve), fail);
    } catch (error) {
      fail(error);
    }
  },
};
