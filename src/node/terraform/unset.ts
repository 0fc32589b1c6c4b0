// An apply leaves null what was not set, and many providers then read or plan it as empty. That is no change.
import { toGoJson } from "../../model/json.ts";
import { isArray, mapChildren, own, type Properties, type Value } from "../../model/values.ts";
import { childType } from "./properties.ts";
import { fieldOf, type Type } from "./schema.ts";
import { asSet, isAbsent, isBlank } from "./values.ts";

const isEmpty = (value: Value) => isBlank(value) && value !== false && value !== 0;
const emptyAsNull = (value: Value): Value => (isEmpty(value) ? null : mapChildren(value, emptyAsNull));

/** `after`, with null where it is empty and `before` had null. */
export function keepingUnset(type: Type, before: Value | undefined, after: Value): Value {
  if (isAbsent(before) || typeof before !== "object" || type.kind === "dynamic") return after;
  if (type.kind === "set" && isArray(before) && isArray(after) && after.length > 1) {
    const keyOf = (item: Value) => toGoJson(emptyAsNull(item));
    const formers = new Map(before.map((item) => [keyOf(item), item]));
    const items = asSet(after.map((item) => keepingUnset(type.element, formers.get(keyOf(item)), item)));
    return items.length === after.length ? items : after;
  }
  return mapChildren(after, (part, key) => {
    const [field, former] = [fieldOf(type, key), own(before as Properties, String(key))];
    if (former === null && isEmpty(part) && field?.form === "attribute" && !field.computed) return null;
    return keepingUnset(childType(type, key) as Type, former, part);
  });
}
