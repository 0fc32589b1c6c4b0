// A value of any size as a series of small tokens, so that neither side handles much of it in one task.
import { StackstepError } from "../src/model/errors.ts";
import { MAX_DEPTH, setOwn } from "../src/model/values.ts";
import { errorFrom, fieldsOf } from "./errors.ts";

type Key = string | number;
type Container = Record<string, unknown> | unknown[] | string;

/** What stays on its own side, and is used from the other by reference. */
export type Live = ((...args: never[]) => unknown) | AbortSignal;

export type Token =
  /** `put` is a whole value, and `lend` stands for a live one. */
  | readonly [kind: "put" | "lend", key: Key, value: unknown]
  /** The tokens up to the matching `close` fill the container. */
  | readonly [kind: "open", container: Container]
  | readonly [kind: "close", key: Key, isError: boolean]
  /** The value so far could not be finished. */
  | readonly [kind: "discard"];

/** Counted in values. Cloning this many takes a few milliseconds. */
export const MAX_WEIGHT = 5000;
/** Lighter objects are cheaper to weigh again than to remember. */
const SMALL = 24;
const CHARACTERS_PER_VALUE = 256;
const TEXT_PART = (MAX_WEIGHT - 1) * CHARACTERS_PER_VALUE;

const isLive = (value: unknown): value is Live => typeof value === "function" || value instanceof AbortSignal;
const isBinary = (value: object) => ArrayBuffer.isView(value) || value instanceof Blob;

/**
 * Stops counting past `limit`. What holds something live or an error cannot be cloned whole, and weighs infinitely.
 * A frame clones each object once, so those that are `framed` already weigh next to nothing.
 */
function weigh(value: unknown, limit: number, depth: number, framed: Set<object>): number {
  if (typeof value === "string") return 1 + value.length / CHARACTERS_PER_VALUE;
  if (typeof value !== "object" || value === null) return typeof value === "function" ? Infinity : 1;
  if (framed.has(value)) return 1;
  // Twice the limit, so that the engine reports the merely deep with its place.
  if (depth > 2 * MAX_DEPTH) {
    throw new StackstepError(
      "limit-exceeded",
      `A value contains itself, or is nested more than ${MAX_DEPTH} levels deep`,
    );
  }
  let weight = 1;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length && weight <= limit; i++)
      weight += weigh(value[i], limit - weight, depth + 1, framed);
  } else {
    if (Object.getPrototypeOf(value) !== Object.prototype) {
      if (value instanceof Error || isLive(value)) return Infinity;
      if (isBinary(value)) return 1;
    }
    for (const key in value) {
      weight += weigh(value[key as keyof object], limit - weight, depth + 1, framed);
      if (weight > limit) break;
    }
  }
  if (weight > SMALL && weight <= limit) framed.add(value);
  return weight;
}

/** Yields each token with its weight. Parts that are light enough are passed on as they are, uncopied. */
export function tokenize(
  root: unknown,
  lend: (live: Live, holder: unknown) => unknown,
  framed: Set<object>,
): Iterator<[Token, number]> {
  function* visit(holder: unknown, key: Key, value: unknown, depth: number): Generator<[Token, number]> {
    const weight = weigh(value, MAX_WEIGHT, depth, framed);
    if (weight <= MAX_WEIGHT) return yield [["put", key, value], weight];
    // Its parts were weighed, but are not in the frame yet.
    framed.clear();
    if (isLive(value)) return yield [["lend", key, lend(value, holder)], 1];

    if (typeof value === "string") {
      yield [["open", ""], 1];
      for (let at = 0; at < value.length; at += TEXT_PART)
        yield [["put", 0, value.slice(at, at + TEXT_PART)], MAX_WEIGHT];
    } else if (Array.isArray(value)) {
      yield [["open", []], 1];
      for (let i = 0; i < value.length; i++) yield* visit(value, i, value[i], depth + 1);
    } else {
      const fields = value instanceof Error ? fieldsOf(value) : (value as Record<string, unknown>);
      yield [["open", {}], 1];
      for (const name of Object.keys(fields)) yield* visit(value, name, fields[name], depth + 1);
    }
    yield [["close", key, value instanceof Error], 1];
  }
  return visit(undefined, 0, root, 0);
}

/** Makes a function that takes tokens in order, and calls `done` with each value that they complete. */
export function assembler(borrow: (loan: unknown) => unknown, done: (value: unknown) => void): (token: Token) => void {
  const open: Container[] = [];

  function put(key: Key, value: unknown): void {
    const container = open.at(-1);
    if (container === undefined) done(value);
    else if (typeof container === "string") open[open.length - 1] = container + value;
    else setOwn(container as Record<string, unknown>, key as string, value);
  }

  return (token) => {
    if (token[0] === "open") open.push(token[1]);
    else if (token[0] === "discard") open.length = 0;
    else if (token[0] !== "close") put(token[1], token[0] === "put" ? token[2] : borrow(token[2]));
    else put(token[1], token[2] ? errorFrom(open.pop() as Record<string, unknown>) : open.pop());
  };
}
