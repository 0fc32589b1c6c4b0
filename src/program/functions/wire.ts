// Between a program's values and the property values that the monitor takes and gives.
import { StackstepError } from "../../model/errors.ts";
import { formatPath, type PropertyPath } from "../../model/paths.ts";
import {
  containsSecret,
  containsUnknown,
  type Properties,
  RESOURCE_REFERENCE,
  reveal,
  SIGNATURE,
  secret,
  setOwn,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import { type Dependency, dependencyUrns, nodes } from "./node.ts";
import { checkDepth, isContainer, isPromise, OutputCell, type Resolution, snapshot } from "./output.ts";

type Reads = NonNullable<Resolution["reads"]>;

interface Sources {
  /** Who the value is for, in an error. */
  readonly owner: string;
  /** Where a secret begins. Its keys are part of it, so an error names no place further in. */
  readonly secretAt?: PropertyPath;
  readonly dependencies: Set<Dependency>;
  readonly reads: Set<Reads[number]>;
}

function unsupported(value: unknown, path: PropertyPath, { owner, secretAt }: Sources): StackstepError {
  const kind = typeof value === "number" ? String(value) : `a ${(value as object).constructor?.name ?? typeof value}`;
  const message = `${owner}: ${formatPath(secretAt ?? path)} ${secretAt ? "holds" : "is"} ${kind}, and a property holds only JSON, outputs, assets and resources`;
  return new StackstepError("invalid-program", message);
}

async function toWire(value: unknown, path: PropertyPath, sources: Sources): Promise<Value | undefined> {
  if (value === undefined || value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (Number.isFinite(value)) return value as number;
  if (value instanceof OutputCell) {
    const resolution = await value.resolution;
    for (const dependency of resolution.dependencies) sources.dependencies.add(dependency);
    for (const read of resolution.reads ?? []) sources.reads.add(read);
    const within = resolution.secret ? { secretAt: path, ...sources } : sources;
    const inner = resolution.known ? await toWire(resolution.value, path, within) : UNKNOWN;
    return resolution.secret && inner !== undefined ? secret(reveal(inner)) : inner;
  }
  const node = nodes.get(value as object);
  if (node) {
    sources.dependencies.add(node);
    const { urn, id } = await node.identity;
    return { [SIGNATURE]: RESOURCE_REFERENCE, urn, ...(node.kind === "custom" ? { id } : {}) };
  }
  if (isPromise(value)) return toWire(await value, path, sources);
  if (!isContainer(value)) throw unsupported(value, path, sources);
  checkDepth(path);
  if (Array.isArray(value)) {
    const items: Value[] = [];
    for (const [index, item] of value.entries()) items.push((await toWire(item, [...path, index], sources)) ?? null);
    return items;
  }
  const fields: Record<string, Value> = {};
  for (const [key, child] of Object.entries(value)) {
    const field = await toWire(child, [...path, key], sources);
    if (field !== undefined) setOwn(fields, key, field);
  }
  return fields;
}

export interface Serialized {
  readonly values: Properties;
  /** URNs, by top-level property. */
  readonly dependencies: Readonly<Record<string, readonly string[]>>;
  readonly reads: Readonly<Record<string, Reads>>;
}

/** Waits for all that is in `properties`. `order` is that of the declaration that they are for. */
export async function serialize(properties: unknown, owner: string, order: number): Promise<Serialized> {
  if (!isContainer(properties) || Array.isArray(properties)) {
    throw new StackstepError("invalid-program", `${owner}: expected an object of properties, by name`);
  }
  const result = { values: {}, dependencies: {}, reads: {} };
  for (const [key, property] of Object.entries(snapshot(properties) as object)) {
    const sources: Sources = { owner, dependencies: new Set(), reads: new Set() };
    const value = await toWire(property, [key], sources);
    if (value === undefined) continue;
    setOwn<Value>(result.values, key, value);
    setOwn(result.dependencies, key, await dependencyUrns(sources.dependencies, order));
    if (sources.reads.size > 0) setOwn(result.reads, key, [...sources.reads]);
  }
  return result;
}

export function fromWire(value: Value | undefined, dependencies: ReadonlySet<Dependency>): Resolution {
  const known = !containsUnknown(value);
  // A copy, since the engine may share this object and the program may change it.
  const plain = known && value !== undefined ? structuredClone(reveal(value)) : undefined;
  return { value: plain, known, secret: containsSecret(value), dependencies };
}
