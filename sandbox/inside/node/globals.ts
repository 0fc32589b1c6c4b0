// Makes the worker's globals Node's. It is imported first, since libraries look for them as they load.
// None of this confines a program: the frame's origin and policy do that.
import { NO_NETWORK, unavailable } from "../problems.ts";
import { Buffer } from "./buffer.ts";
import { holding } from "./event-loop.ts";
import { process } from "./process.ts";
import { timers } from "./timers.ts";

/** A program that waits for one of these has not ended. */
for (const type of [Blob, Response, Request, ReadableStreamDefaultReader]) {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(type.prototype))) {
    if (typeof value !== "function" || name === "constructor") continue;
    Reflect.set(type.prototype, name, function (this: unknown, ...args: unknown[]) {
      const result = Reflect.apply(value, this, args);
      return result instanceof Promise ? holding("task", result) : result;
    });
  }
}

function remove(name: string): void {
  for (let level = globalThis; level; level = Object.getPrototypeOf(level)) Reflect.deleteProperty(level, name);
}

// More threads would escape the limits, and libraries take the rest as signs of a browser.
for (const name of ["Worker", "WebAssembly", "XMLHttpRequest", "WebSocket", "EventSource", "importScripts", "close"])
  remove(name);

// A program that uses one of these without declaring it must fail, as under Node, and not deploy the worker's own.
for (const name of ["name", "location", "origin"]) remove(name);

Object.assign(globalThis, timers, {
  global: globalThis,
  process,
  Buffer,
  async fetch() {
    throw unavailable("`fetch`", NO_NETWORK);
  },
});

// The project's own line may lie beneath many of the SDK's.
Error.stackTraceLimit = 40;
