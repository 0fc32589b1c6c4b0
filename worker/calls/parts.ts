// Splits a value into parts that are quick to clone, and joins them again, so that a large one makes no long task.
import { StackstepError } from "../../src/model/errors.ts";
import { MAX_DEPTH, mapValues, setOwn } from "../../src/model/values.ts";
import { decodeError, encodeError } from "../../src/rpc/calls/errors.ts";

type Key = string | number;
type Fields = Record<string, unknown>;
type Method = (...args: never[]) => unknown;
type Container = Fields | unknown[] | string;

/** What stays on its own side, and crosses as a reference. */
export type Shared = Method | AbortSignal;

export type Part =
  | readonly [kind: "value" | "reference", key: Key, value: unknown]
  /** The parts up to the matching "close" fill the container. */
  | readonly [kind: "open", container: Container]
  | readonly [kind: "close", key: Key, isError: boolean];

export type SizedPart = readonly [part: Part, size: number];

/** Counted in values. Cloning this many takes a few milliseconds. */
export const MAX_SIZE = 5000;
/** 256 characters count as one value. The browser would allocate each fraction that a division gave. */
const TEXT_SHIFT = 8;
const MAX_TEXT = (MAX_SIZE - 1) << TEXT_SHIFT;

const CLONED = [ArrayBuffer, Date, Map, Set, RegExp];

const isShared = (value: unknown): value is Shared => typeof value === "function" || value instanceof AbortSignal;
export const isBinary = (value: object) => ArrayBuffer.isView(value) || value instanceof Blob;

/** Twice the limit, so that the engine reports the merely deep with its place. */
function checkDepth(depth: number): void {
  if (depth <= 2 * MAX_DEPTH) return;
  throw new StackstepError(
    "limit-exceeded",
    `A value contains itself, or is nested more than ${MAX_DEPTH} levels deep`,
  );
}

/**
 * The value as it is now, since its owner may change it before it has crossed. Texts are shared, which makes this far
 * quicker than a clone. `bind` ties a function to the object that held it.
 */
export function copy<T>(root: T, bind: (method: Method, holder: unknown) => Method): T {
  function visit(holder: unknown, value: unknown, depth: number): unknown {
    if (typeof value === "function") return bind(value as Method, holder);
    if (typeof value !== "object" || value === null) return value;
    checkDepth(depth);
    if (Array.isArray(value)) return value.map((item) => visit(value, item, depth + 1));
    if (Object.getPrototypeOf(value) !== Object.prototype) {
      if (value instanceof Error || value instanceof Blob || isShared(value)) return value;
      if (ArrayBuffer.isView(value) || CLONED.some((type) => value instanceof type)) return structuredClone(value);
      // What belongs to the platform, such as a key, has no fields to copy.
      if (Symbol.toStringTag in value) return value;
    }
    return mapValues(value as Fields, (field) => visit(value, field, depth + 1));
  }
  return visit(undefined, root, 0) as T;
}

/** Stops counting past `limit`. What holds a function, a signal or an error cannot be cloned whole, and is infinite. */
export function sizeOf(value: unknown, limit: number, depth: number): number {
  if (typeof value === "string") return 1 + (value.length >> TEXT_SHIFT);
  if (typeof value !== "object" || value === null) return typeof value === "function" ? Infinity : 1;
  checkDepth(depth);
  let size = 1;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length && size <= limit; i++) size += sizeOf(value[i], limit - size, depth + 1);
    return size;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) {
    if (value instanceof Error || isShared(value)) return Infinity;
    if (isBinary(value)) return 1;
  }
  const fields = value as Fields;
  for (const key in fields) {
    // An unchanged step's old and new are one object, which is cloned once.
    const field = fields[key];
    if (key !== "new" || field !== fields.old || typeof field !== "object")
      size += sizeOf(field, limit - size, depth + 1);
    if (size > limit) break;
  }
  return size;
}

/** What is small enough is one part, and is not copied. */
export function split(root: unknown, referenceTo: (shared: Shared) => unknown): SizedPart[] {
  const parts: SizedPart[] = [];
  const add = (part: Part, size = 1) => void parts.push([part, size]);

  function visit(key: Key, value: unknown, depth: number): undefined {
    const size = sizeOf(value, MAX_SIZE, depth);
    if (size <= MAX_SIZE) return add(["value", key, value], size);
    if (isShared(value)) return add(["reference", key, referenceTo(value)]);

    if (typeof value === "string") {
      add(["open", ""]);
      for (let at = 0; at < value.length; at += MAX_TEXT) add(["value", 0, value.slice(at, at + MAX_TEXT)], MAX_SIZE);
    } else if (Array.isArray(value)) {
      add(["open", []]);
      for (let i = 0; i < value.length; i++) visit(i, value[i], depth + 1);
    } else {
      const fields = value instanceof Error ? encodeError(value) : (value as Fields);
      add(["open", {}]);
      for (const name of Object.keys(fields)) visit(name, fields[name], depth + 1);
    }
    add(["close", key, value instanceof Error]);
  }
  visit(0, root, 0);
  return parts;
}

/** Makes a function that takes parts in order, and calls `done` with each value that they complete. */
export function joiner(follow: (reference: never) => unknown, done: (value: never) => void): (part: Part) => void {
  const open: Container[] = [];

  function put(key: Key, value: unknown): void {
    const container = open.at(-1);
    if (container === undefined) done(value as never);
    else if (typeof container === "string") open[open.length - 1] = container + value;
    // By its key, the other side could make a list of any length out of one item.
    else if (Array.isArray(container)) container.push(value);
    else setOwn(container, String(key), value);
  }

  return (part) => {
    if (part[0] === "open") open.push(part[1]);
    else if (part[0] === "close") put(part[1], part[2] ? decodeError(open.pop() as Fields) : open.pop());
    else put(part[1], part[0] === "value" ? part[2] : follow(part[2] as never));
  };
}
