// Makes up the parts of a value that a program uses and nobody gave.
import type { PropertyPath } from "../../model/paths.ts";
import {
  ARCHIVE,
  ASSET,
  isArray,
  isObject,
  isPlainObject,
  isSecret,
  own,
  SIGNATURE,
  secret,
  setOwn,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import { MAX_STAND_IN_ITEMS } from "./limits.ts";
import type { Usage } from "./usage.ts";

/** Gives a value for one place. `undefined` stands for a value that is not known yet. */
export type MakeStandIn = ((path: PropertyPath, shape: "string" | "number" | "object") => Value) | undefined;

/** With nothing else to go by, a name such as `subnetIds` is taken for a list. */
const PLURAL = /(^|[a-z])(Ids|Arns|Names|Zones|Blocks|Ips|Addresses|Servers)$|^(ids|arns|names)$/;

/** The fewest items that a list needs for every index that is read. */
export function itemsNeeded(usage: Usage | undefined): number {
  let needed = 0;
  for (const key of usage?.parts?.keys() ?? []) if (typeof key === "number") needed = Math.max(needed, key + 1);
  return Math.min(Math.floor(needed), MAX_STAND_IN_ITEMS);
}

/** The value, with whatever the usage needs and it lacks. A part that cannot be used as it is gets replaced. */
export function fillIn(value: Value | undefined, usage: Usage, invent: MakeStandIn, path: PropertyPath = []): Value {
  if (isSecret(value)) return secret(fillIn(value.value, usage, invent, path));
  if (value === UNKNOWN || (isObject(value) && !isPlainObject(value))) return value;
  const given = value ?? undefined;
  const kind = usage.kind ?? (given === undefined && PLURAL.test(String(path.at(-1))) ? "list" : "string");
  if (kind === "list" && isArray(given)) {
    const length = Math.max(given.length, itemsNeeded(usage));
    return Array.from({ length }, (_, i) => fillItem(given[i], usage, invent, [...path, i]));
  }
  if (kind === "object" && isObject(given)) {
    const filled = { ...given };
    for (const [key, part] of usage.parts ?? []) {
      if (typeof key === "string") setOwn(filled, key, fillIn(own(given, key), part, invent, [...path, key]));
    }
    return filled;
  }
  if (given !== undefined && kind !== "list" && kind !== "object") return given;
  if (!invent) return UNKNOWN;
  switch (kind) {
    case "list":
      // Lists of lists stay small.
      return fillIn(
        path.some((key) => typeof key === "number") ? [null] : [null, null, null],
        { ...usage, kind },
        invent,
        path,
      );
    case "object":
      return usage.parts ? fillIn({}, usage, invent, path) : invent(path, kind);
    case "boolean":
      return false;
    case "asset":
      return { [SIGNATURE]: ASSET, text: invent(path, "string") };
    case "archive":
      return { [SIGNATURE]: ARCHIVE, assets: {} };
    default:
      return invent(path, kind);
  }
}

function fillItem(item: Value | undefined, { each, parts }: Usage, invent: MakeStandIn, path: PropertyPath): Value {
  // An item that is not read by its index looks like those that are.
  const indexed = parts?.get(path.at(-1) as number) ?? (item == null ? parts?.values().next().value : undefined);
  const usages = [indexed, each].filter((usage) => usage?.kind) as Usage[];
  return (
    usages.reduce<Value | undefined>((filled, usage) => fillIn(filled, usage, invent, path), item) ??
    fillIn(item, {}, invent, path)
  );
}
