// The state of a running program, and the values that flow through it.
import { cached } from "../../model/cached.ts";
import type { ErrorCode } from "../../model/errors.ts";
import type { PluginSpec } from "../../model/goal.ts";
import { MAX_DEPTH, type Properties, reveal, secret, UNKNOWN, type Value } from "../../model/values.ts";
import type { Packages } from "../../ports/packages.ts";
import type { Monitor, RunInfo } from "../../ports/program.ts";
import type { Catalog } from "./catalog.ts";
import type { Expression } from "./expressions.ts";
import type { Files } from "./files.ts";
import { MAX_TOTAL_SIZE, MAX_VALUE_SIZE, TOTAL_TOO_LARGE } from "./limits.ts";
import { type Measure, measure } from "./measure.ts";
import type { Report, Span } from "./problems.ts";
import type { Scope } from "./scope.ts";
import type { Body, Declaration } from "./template.ts";
import type { Usages } from "./usage.ts";

export interface Read {
  readonly urn: string;
  readonly output: string;
}

export interface Evaluated {
  readonly value: Value;
  /** The outputs that it was computed from. */
  readonly reads: readonly Read[];
  /** It comes from the simulation or a placeholder, so it may not be what a real value would be. */
  readonly simulated?: boolean | undefined;
}

/** A resource that has been registered or read. */
export interface Resource {
  readonly urn: string;
  /** Absent for a component, and empty while it is unknown. */
  readonly id: string | undefined;
  readonly outputs: Properties;
  /** An output that is absent is unknown. */
  readonly open: boolean;
  readonly protect?: boolean | undefined;
  /** The references of the providers that its children inherit, by package. */
  readonly providers: Readonly<Record<string, string>>;
  /** For a component: what each output comes from. */
  readonly sources?: Readonly<Record<string, readonly Read[]>> | undefined;
  /** For a component that is written in YAML: the URNs of the resources in it. */
  readonly members?: readonly string[] | undefined;
}

export interface Run {
  readonly monitor: Monitor;
  readonly info: RunInfo;
  readonly signal: AbortSignal;
  readonly report: Report;
  /** For the parts of the evaluator that `evaluate` itself imports. */
  readonly evaluate: (expression: Expression, frame: Frame) => Evaluated | Promise<Evaluated>;
  readonly catalog: Catalog;
  readonly usages: Usages;
  readonly files: Files;
  readonly plugins: ReadonlyMap<string, PluginSpec>;
  /** The components that come from a plugin's folder. */
  readonly packaged: ReadonlySet<Body>;
  /** Present only under simulation. */
  readonly standIn: Packages["standIn"];
  readonly placeholders: boolean;
  /** The value of `${pulumi}`. */
  readonly pulumi: Properties;
  readonly root: Resource;
  readonly resources: Map<string, Resource>;
  /** Monitor calls that are made once however often they are asked for. */
  readonly shared: Map<string, Promise<unknown>>;
  /** What its values have come to so far. */
  spent: number;
}

/** The program, or one instance of a component. */
export interface Frame {
  readonly run: Run;
  readonly scope: Scope;
  readonly values: Map<Declaration, Evaluated>;
  /** The parent of the resources that name none. */
  readonly owner: Resource;
  /** What the names of its resources start with. */
  readonly prefix: string;
}

/** Ends the evaluation of a declaration whose problem has been reported. */
export class Abandoned extends Error {}

export function fail(frame: Frame, at: Span, message: string, code?: ErrorCode): never {
  frame.scope.body.problems.error(at, message, code);
  throw new Abandoned();
}

export const once = <T>(run: Run, key: string, call: () => Promise<T>) => cached(run.shared, key, call) as Promise<T>;

type Settled<T> = { -readonly [K in keyof T]: Awaited<T[K]> };

/** Like `Promise.all`, but it waits for all, so that each reports its problems and none outlives the program. */
export async function settle<T extends readonly unknown[] | []>(work: T): Promise<Settled<T>> {
  if (!work.some((item) => item instanceof Promise)) return work as Settled<T>;
  try {
    return await Promise.all(work);
  } catch (first) {
    const results = await Promise.allSettled(work);
    const fault = results.find((result) => result.status === "rejected" && !(result.reason instanceof Abandoned));
    throw fault?.status === "rejected" ? fault.reason : first;
  }
}

const NO_READS: readonly Read[] = [];
export const constant = (value: Value): Evaluated => ({ value, reads: NO_READS });

/** A value that was computed from others. */
export function derive(value: Value, from: readonly Evaluated[]): Evaluated {
  const lists = from.map(({ reads }) => reads).filter((reads) => reads.length > 0);
  const reads =
    lists.length < 2
      ? (lists[0] ?? NO_READS)
      : [...new Map(lists.flat().map((read) => [`${read.urn} ${read.output}`, read])).values()];
  return { value, reads, simulated: from.some(({ simulated }) => simulated) };
}

/** Counts towards the run's total, before the memory is taken. Only the first to pass the limit reports it. */
export function spend(cost: number, at: Span, frame: Frame): void {
  const { run } = frame;
  if (run.spent > MAX_TOTAL_SIZE) throw new Abandoned();
  run.spent += cost;
  if (run.spent > MAX_TOTAL_SIZE) fail(frame, at, TOTAL_TOO_LARGE, "limit-exceeded");
}

/** For a value that is about to be expanded: computed with, or sent to the engine. */
export function checkSize(value: Value, at: Span, frame: Frame): Measure {
  const measured = checkAlone(value, at, frame);
  spend(measured.cost, at, frame);
  return measured;
}

/** For a value that is only held. It shares its parts with those that it was made of, so it adds nothing. */
export function checkAlone(value: Value, at: Span, frame: Frame): Measure {
  const measured = measure(value);
  if (measured.depth > MAX_DEPTH) fail(frame, at, `This value is nested more than ${MAX_DEPTH} deep`, "limit-exceeded");
  if (measured.size > MAX_VALUE_SIZE) {
    fail(frame, at, `This value is larger than the limit of ${MAX_VALUE_SIZE} characters`, "limit-exceeded");
  }
  return measured;
}

/** Computes with plain values. The result is unknown if any part of them is, and secret if any part is. */
export async function computeFrom(
  from: readonly Evaluated[],
  at: Span,
  frame: Frame,
  compute: (values: readonly Value[]) => Value | Promise<Value>,
): Promise<Evaluated> {
  const values = from.map(({ value }) => value);
  const measured = checkSize(values, at, frame);
  const plain = measured.secret ? (reveal(values) as Value[]) : values;
  const value = measured.unknown ? UNKNOWN : await compute(plain);
  return derive(measured.secret ? secret(value) : value, from);
}
