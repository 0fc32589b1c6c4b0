// Node's `util`. The library leaves out some of what packages call as they load.
import { format, formatWithOptions, inspect, stripVTControlCharacters } from "node-inspect-extracted";
import library, { promisify as libraryPromisify, types as libraryTypes } from "unenv/node/util";
import { timerPromises, timers } from "./timers.ts";

type Callback = (error: unknown, value?: unknown) => void;

const tagOf = (value: unknown) => Object.prototype.toString.call(value).slice("[object ".length, -1);
const taggedAs =
  (...tags: string[]) =>
  (value: unknown) =>
    tags.includes(tagOf(value));

const TYPED_ARRAYS = "Uint8 Uint8Clamped Uint16 Uint32 Int8 Int16 Int32 Float32 Float64 BigInt64 BigUint64"
  .split(" ")
  .map((name) => `${name}Array`);

export const types = {
  ...libraryTypes,
  ...Object.fromEntries(TYPED_ARRAYS.map((name) => [`is${name}`, taggedAs(name)])),
  isTypedArray: taggedAs(...TYPED_ARRAYS),
  isArrayBufferView: ArrayBuffer.isView,
  isAnyArrayBuffer: taggedAs("ArrayBuffer", "SharedArrayBuffer"),
  isNativeError: taggedAs("Error"),
  isAsyncFunction: taggedAs("AsyncFunction", "AsyncGeneratorFunction"),
  isGeneratorFunction: taggedAs("GeneratorFunction", "AsyncGeneratorFunction"),
};

/** Packages name this symbol without importing `util`. */
const CUSTOM = Symbol.for("nodejs.util.promisify.custom");
const promisify = (original: () => void) => Reflect.get(original, CUSTOM) ?? libraryPromisify(original);
for (const name of ["setTimeout", "setImmediate"] as const) Reflect.set(timers[name], CUSTOM, timerPromises[name]);

export const callbackify = (original: (...args: never[]) => unknown) =>
  function (this: unknown, ...args: unknown[]): void {
    const done = args.pop() as Callback;
    const work = async () => Reflect.apply(original, this, args);
    work().then((value) => done(null, value), done);
  };

export const util = {
  ...library,
  format,
  formatWithOptions,
  inspect,
  stripVTControlCharacters,
  types,
  promisify: Object.assign(promisify, { custom: CUSTOM }),
  callbackify,
  debuglog: () => () => {},
  _extend: Object.assign,
};
