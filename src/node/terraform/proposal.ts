// The proposed new state that a plan starts from: the configuration, with what the provider computed filled in.
import { cached } from "../../model/cached.ts";
import { toGoJson } from "../../model/json.ts";
import { deepEqual, mapValues, own, type Properties, type Value } from "../../model/values.ts";
import type { Field, Type } from "./schema.ts";
import { asSet, byField, isAbsent, omitted } from "./values.ts";

const at = (object: Value | undefined, field: Field): Value =>
  (isAbsent(object) ? undefined : own(object as Properties, field.name)) ?? omitted(field);

/** Whether any part of it can only have come from a configuration. */
function wasConfigured(value: Value, type: Type): boolean {
  if (isAbsent(value)) return false;
  if ("element" in type) return Object.values(value).some((item) => wasConfigured(item, type.element));
  if (type.kind !== "object") return false;
  return type.fields.some((field) => {
    const part = at(value, field);
    return part !== null && (!field.computed || (field.form === "nested" && wasConfigured(part, field.type)));
  });
}

function proposeField(field: Field, prior: Value, config: Value): Value {
  if (field.computed && config === null) {
    const removed = field.optional && field.form === "nested" && wasConfigured(prior, field.type);
    return removed ? null : prior;
  }
  return field.form === "attribute" ? config : propose(field.type, prior, config);
}

/** What no provider computes, so that items which could match have one key. */
function settledPart(value: Value, type: Type): string {
  const settled = type.kind === "object" ? type.fields.filter((f) => f.form === "attribute" && !f.computed) : [];
  return toGoJson(settled.map((field) => at(value, field)));
}

/** An item of a set has no identity. Its former self is one that differs only by what was computed. */
function proposeSet(element: Type, prior: readonly Value[], config: readonly Value[]): Value {
  const unmatched = new Map<string, Value[]>();
  for (const item of prior) cached(unmatched, settledPart(item, element), () => []).push(item);
  return asSet(
    config.map((item) => {
      const candidates = unmatched.get(settledPart(item, element)) ?? [];
      const index = candidates.findIndex((former) => deepEqual(propose(element, former, item), former));
      return index < 0 ? propose(element, null, item) : (candidates.splice(index, 1)[0] as Value);
    }),
  );
}

export function propose(type: Type, prior: Value | undefined, config: Value): Value {
  if (isAbsent(config)) return config;
  const former = isAbsent(prior) ? undefined : prior;
  switch (type.kind) {
    case "object":
      return byField(type, (field) => proposeField(field, at(former, field), at(config, field)));
    case "list":
      return (config as Value[]).map((item, i) => propose(type.element, (former as Value[] | undefined)?.[i], item));
    case "map":
      return mapValues(config as Properties, (item, key) =>
        propose(type.element, own(former as Properties, key), item),
      );
    case "set":
      return proposeSet(type.element, (former ?? []) as Value[], config as Value[]);
    default:
      return config;
  }
}
