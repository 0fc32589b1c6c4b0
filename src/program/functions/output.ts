// Outputs: values that arrive later, and carry whether they are known, whether they are secret, and where they are from.
import { messageOf, StackstepError } from "../../model/errors.ts";
import { formatPath, type PropertyPath } from "../../model/paths.ts";
import { secret as asSecret, MAX_DEPTH, mapChildren, mapValues, own, setOwn, type Value } from "../../model/values.ts";
import { Redactor } from "../../secrets/redactor.ts";
import { type Dependency, nodes } from "./node.ts";
import type { Output, Unwrap } from "./output-types.ts";
import { track, type Work } from "./work.ts";

export interface Resolution {
  readonly value: unknown;
  readonly known: boolean;
  readonly secret: boolean;
  readonly dependencies: ReadonlySet<Dependency>;
  /** The outputs of resources that it is made from, for the plan's reasons. */
  readonly reads?: readonly { readonly urn: string; readonly output: string }[] | undefined;
  /** Under simulation with no schema: makes up what `value` lacks at a path. */
  readonly standIn?: ((path: PropertyPath) => unknown) | undefined;
  /** `value` is made up. */
  readonly invented?: boolean | undefined;
}

/** `value` with all that the parts carry. */
function merged(value: unknown, parts: readonly Resolution[]): Resolution {
  const known = parts.every((part) => part.known);
  return {
    value: known ? value : undefined,
    known,
    secret: parts.some((part) => part.secret),
    dependencies: new Set(parts.flatMap((part) => [...part.dependencies])),
    reads: [...new Set(parts.flatMap((part) => part.reads ?? []))],
  };
}

export function fieldOf(from: Resolution, key: string | number): Resolution {
  if (!from.known) return from;
  const { value, standIn, invented } = from;
  const isReal = !invented && typeof value === "object" && value !== null;
  const found = isReal ? own(value as Record<string, unknown>, String(key)) : undefined;
  if (!standIn) return { ...from, value: found ?? (value as Record<string, unknown> | undefined)?.[key] };
  const inner = (path: PropertyPath) => standIn([key, ...path]);
  return { ...from, value: found === undefined ? inner([]) : found, invented: found === undefined, standIn: inner };
}

/** The engine hides only the secrets that it was given, and one that a callback quotes may never have reached it. */
function withoutSecret(error: unknown, value: unknown): unknown {
  const redactor = new Redactor();
  redactor.learn(asSecret(plainData(value)));
  const message = redactor.scrub(messageOf(error));
  if (message === messageOf(error)) return error;
  return new StackstepError(error instanceof StackstepError ? error.code : "program-failed", message);
}

/** Leaves out resources and instances of classes, which may hold anything. */
export const plainData = (value: unknown): Value =>
  isContainer(value) ? mapChildren(value as Value, plainData) : Object(value) === value ? null : (value as Value);

export class OutputCell<T> implements Output<T> {
  readonly resolution: Promise<Resolution>;
  readonly work: Work | undefined;

  constructor(resolution: Promise<Resolution>, work: Work | undefined) {
    this.resolution = resolution;
    this.work = work;
    track(work, resolution);
  }

  apply<U>(callback: (value: T) => U): Output<Unwrap<U>> {
    const applied = this.resolution.then(async (from) => {
      if (!from.known) return from;
      try {
        const result = await resolveDeep(callback(from.value as T));
        return merged(result.value, [from, result]);
      } catch (error) {
        throw from.secret ? withoutSecret(error, from.value) : error;
      }
    });
    return new OutputCell(applied, this.work);
  }

  get<K extends keyof NonNullable<T>>(key: K): Output<NonNullable<T>[K] | Extract<T, undefined>> {
    const field = this.resolution.then((from) => fieldOf(from, key as string | number));
    return new OutputCell(field, this.work);
  }

  toString(): never {
    const advice = "use interpolate`...` or apply() to build text from it";
    throw new StackstepError("invalid-program", `An output has no value yet: ${advice}`);
  }

  toJSON(): never {
    return this.toString();
  }
}

export const isPromise = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === "function";

/** An array or an object literal. Instances of classes are values as they are. */
export function isContainer(value: unknown): value is object {
  if (typeof value !== "object" || value === null || nodes.has(value)) return false;
  const prototype = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === Object.prototype || prototype === null;
}

export function checkDepth(path: PropertyPath): void {
  if (path.length <= MAX_DEPTH) return;
  const place = formatPath(path.slice(0, 3));
  throw new StackstepError("limit-exceeded", `The value at ${place} holds itself, or is nested over ${MAX_DEPTH} deep`);
}

/** A copy of the containers in a value, so that the program may go on changing them while outputs arrive. */
export function snapshot(value: unknown, path: PropertyPath = []): unknown {
  // It is awaited later, and a rejection until then would count as unhandled.
  if (value instanceof Promise) value.catch(() => {});
  if (!isContainer(value)) return value;
  checkDepth(path);
  if (Array.isArray(value)) return value.map((item, index) => snapshot(item, [...path, index]));
  return mapValues(value as Record<string, unknown>, (child, key) => snapshot(child, [...path, key]));
}

async function unwrap(value: unknown, parts: Resolution[], path: PropertyPath): Promise<unknown> {
  if (value instanceof OutputCell) {
    const part = await value.resolution;
    parts.push(part);
    return part.value;
  }
  if (isPromise(value)) return unwrap(await value, parts, path);
  if (!isContainer(value)) return value;
  checkDepth(path);
  const result = Array.isArray(value) ? [] : {};
  for (const [key, child] of Object.entries(value)) {
    setOwn(result, key, typeof child === "object" ? await unwrap(child, parts, [...path, key]) : child);
  }
  return result;
}

export async function resolveDeep(value: unknown): Promise<Resolution> {
  if (value instanceof OutputCell) return value.resolution;
  const parts: Resolution[] = [];
  return merged(await unwrap(snapshot(value), parts, []), parts);
}

/** The run that the first output in a value belongs to. */
function workOf(value: unknown): Work | undefined {
  const seen = new Set([value]);
  for (const item of seen) {
    if (item instanceof OutputCell && item.work) return item.work;
    if (isContainer(item)) for (const child of Object.values(item)) seen.add(child);
  }
  return undefined;
}

/** Makes one output of a value and of all the outputs and promises in it. */
export const output = <T>(value: T): Output<Unwrap<T>> => new OutputCell(resolveDeep(value), workOf(value));

/** Joins outputs, in an array or an object. The result is unknown if any is, and secret if any is. */
export const all = <const T extends readonly unknown[] | Readonly<Record<string, unknown>>>(
  values: T,
): Output<Unwrap<T>> => output(values);

/** Marks a value as secret, and with it all that is derived from it. */
export function secret<T>(value: T): Output<Unwrap<T>> {
  const marked = resolveDeep(value).then((resolution) => ({ ...resolution, secret: true }));
  return new OutputCell(marked, workOf(value));
}

/** A template literal whose parts may be outputs. */
export const interpolate = (literals: TemplateStringsArray, ...parts: readonly unknown[]): Output<string> =>
  output(parts).apply((values) => literals.reduce((text, literal, i) => `${text}${String(values[i - 1])}${literal}`));
