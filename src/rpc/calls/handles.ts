// How a function or an object is used across a boundary: it stays on its own side, and the other side quotes its handle.
// Each connection has its own handles, so the other side reaches what it was given and nothing else.
import { type ErrorCode, StackstepError } from "../../model/errors.ts";

/** `get` fails with this code and message for a handle that was never given, or has been taken back. */
export function createHandles<T>(code: ErrorCode, message: string) {
  const shared = new Map<number, T>();
  let next = 0;
  return {
    add(thing: T, handle = next++): number {
      shared.set(handle, thing);
      return handle;
    },
    get(handle: number): T {
      if (!shared.has(handle)) throw new StackstepError(code, message);
      return shared.get(handle) as T;
    },
    find: (handle: number) => shared.get(handle),
    remove: (handle: number) => void shared.delete(handle),
    clear: () => shared.clear(),
  };
}

/** Calls the method that the other side names, if it is one of those on offer. */
export function callMethod(target: object, offered: readonly string[], method: string, ...args: unknown[]): unknown {
  const found = offered.includes(method) && Reflect.get(target, method);
  if (!found) throw new StackstepError("unimplemented", `There is no method ${method}`);
  return Reflect.apply(found, target, args);
}

/** The other side's object, as its methods. */
export const remoteObject = <M extends string>(methods: readonly M[], call: (method: M, ...args: never[]) => unknown) =>
  Object.fromEntries(methods.map((method) => [method, (...args: never[]) => call(method, ...args)]));
