// How an object is kept among a resource's outputs, in the form of Pulumi's bridge, so that either can take over.
//
// `__meta` holds the schema's version and the provider's private bytes. The delta says how to turn the other outputs
// back into Terraform's state with no schema at hand, since a later provider has another and must upgrade the old state.
import { restoreSecrets } from "../../engine/providers/conversions.ts";
import { isInternalKey } from "../../events/property-changes.ts";
import { StackstepError } from "../../model/errors.ts";
import { parseJson, toGoJson } from "../../model/json.ts";
import {
  containsSecret,
  isArray,
  isObject,
  mapValues,
  own,
  type Properties,
  reveal,
  secret,
  type Value,
} from "../../model/values.ts";
import type { Instance } from "./client.ts";
import { toConfig } from "./config.ts";
import { snakeCase } from "./names.ts";
import { childType, shownType, shownValue, toProperties } from "./properties.ts";
import type { Field, Schema, Type } from "./schema.ts";
import { isAbsent } from "./values.ts";

const META = "__meta";
const DELTA = "__pulumi_raw_state_delta";

type Deltas = Readonly<Record<string, Delta>>;
/** With none of these, the value is as Terraform has it. */
interface Delta {
  readonly obj?: { readonly ps?: Deltas; readonly renamed?: Record<string, string>; readonly ignored?: string[] };
  readonly map?: { readonly el?: Deltas };
  readonly arr?: { readonly el?: Deltas };
  /** A list of this one item, or of none. */
  readonly plu?: { readonly i?: Delta };
  readonly replace?: { readonly raw: Value };
}

/** Leaves out the entries that are undefined, and the whole if all are. */
function section(name: string, entries: readonly (readonly [string, Value | undefined])[]): Properties {
  const kept = entries.filter(([, value]) => value !== undefined) as [string, Value][];
  return kept.length > 0 ? { [name]: Object.fromEntries(kept) } : {};
}

function fieldDelta(field: Field, value: Value): Value | undefined {
  const inner = deltaOf(shownValue(field, value), shownType(field));
  return field.single && isArray(value) ? { plu: { i: inner ?? {} } } : inner;
}

/** A delta may repeat a map's keys, so that of a secret among `outputs` is secret too. */
function deltaOf(value: Value, type: Type, outputs?: Properties): Value | undefined {
  if (isAbsent(value) || typeof value !== "object") return undefined;
  if (type.kind === "dynamic") return secret({ replace: { raw: value } });
  if (type.kind !== "object") {
    const items = Object.entries(value).map(
      ([key, item]) => [key, deltaOf(item, childType(type, key) as Type)] as const,
    );
    return { [type.kind === "map" ? "map" : "arr"]: section("el", items) };
  }
  const parts = type.fields.map((field) => {
    const delta = fieldDelta(field, own(value as Properties, field.name) ?? null);
    return [field.property, delta && containsSecret(own(outputs, field.property)) ? secret(delta) : delta] as const;
  });
  const renamed = type.fields.map(
    ({ name, property }) => [property, snakeCase(property) === name ? undefined : name] as const,
  );
  return { obj: { ...section("ps", parts), ...section("renamed", renamed) } };
}

function isWhole(delta: Delta | null): boolean {
  if (!delta) return false;
  const { obj, map, arr, plu } = delta;
  return Object.values(obj?.ps ?? map?.el ?? arr?.el ?? plu ?? {}).every(isWhole);
}

function recover(value: Value, delta: Delta = {}): Value {
  if (delta.replace) return delta.replace.raw;
  if (delta.plu) return value === null ? [] : [recover(value, delta.plu.i)];
  if (isArray(value)) return value.map((item, i) => recover(item, delta.arr?.el?.[i]));
  if (!isObject(value)) return value;
  if (!delta.obj) return mapValues(value, (item, key) => recover(item, own(delta.map?.el, key)));
  const { ps = {}, renamed, ignored = [] } = delta.obj;
  const keys = Object.keys({ ...ps, ...value }).filter((key) => !isInternalKey(key) && !ignored.includes(key));
  return Object.fromEntries(
    keys.map((key) => [own(renamed, key) ?? snakeCase(key), recover(own(value, key) ?? null, own(ps, key))]),
  );
}

/** What is secret among the `inputs` is secret here too. */
export const shownOutputs = (state: Value, { type }: Schema, inputs: Properties | undefined): Properties =>
  restoreSecrets(
    toProperties(state, type, (field) => !field.writeOnly),
    inputs,
  );

export function toOutputs(instance: Instance, schema: Schema, inputs: Properties | undefined): Properties {
  const outputs = shownOutputs(instance.state, schema, inputs);
  const hasPrivate = instance.private.length > 0;
  const meta = toGoJson({
    ...(hasPrivate && { private_state: Buffer.from(instance.private).toString("base64") }),
    schema_version: String(schema.version),
  });
  // Nothing says what the private bytes hold.
  const mayHoldSecret = hasPrivate && (containsSecret(outputs) || containsSecret(inputs));
  const delta = deltaOf(instance.state, schema.type, outputs) ?? null;
  return { ...outputs, [META]: mayHoldSecret ? secret(meta) : meta, [DELTA]: delta };
}

/** Its state is as `version` of the schema had it. */
export function fromOutputs(given: Properties, schema: Schema): Instance & { readonly version: number } {
  const outputs = reveal(given);
  const delta = outputs[DELTA];
  // A stack with no key has null for each secret, and so may have lost either.
  const hasDelta = isObject(delta) && isWhole(delta);
  // The bridge leaves out version 0. What was lost, or what a person wrote, is taken to be of today's schema.
  const isFirstVersion = isObject(delta) && outputs[META] === undefined;
  const text = outputs[META] ?? JSON.stringify({ schema_version: isFirstVersion ? 0 : schema.version });
  const meta = typeof text === "string" ? parseJson(text) : undefined;
  const version = isObject(meta) ? Number(meta.schema_version ?? 0) : Number.NaN;
  if (!isObject(meta) || !Number.isInteger(version))
    throw new StackstepError("invalid-file", `The output ${META} in the state is not JSON with a schema_version`);
  return {
    version,
    private: Buffer.from(String(meta.private_state ?? ""), "base64"),
    state: hasDelta ? recover(outputs, delta) : toConfig(outputs, schema.type, "state").config,
  };
}
