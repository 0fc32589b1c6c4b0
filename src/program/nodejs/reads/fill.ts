// Adds to a value what a program reads of it and nobody gave. What was given is never changed.
import type { PropertyPath } from "../../../model/paths.ts";
import { isArray, isPlainObject, isSecret, own, secret, setOwn, type Value } from "../../../model/values.ts";
import { LIST_LENGTH, shapeOf } from "../../../providers/simulation/plausible.ts";
import { ITEM, isIndex, PARSED, type Usage } from "./graph.ts";

export type Invent = (path: PropertyPath, shape: "string" | "number") => Value;

/** Code that calls itself reads without end, and `items[1000000]` is a mistake. */
const MAX_DEPTH = 8;
const MAX_ITEMS = 100;
const MAX_VALUES = 2000;

/** A loop over pages ends only when there is no next one. */
const NEXT_PAGE = /^(next|continuation)(Page)?(Token|Link|Marker)?$/;

export const fieldsOf = ({ keys }: Usage) =>
  keys.filter((key) => !isIndex(key) && key !== PARSED && !NEXT_PAGE.test(key));
const itemsNeeded = ({ keys }: Usage) =>
  keys.reduce((most, key) => (Number(key) < MAX_ITEMS ? Math.max(most, Number(key) + 1) : most), 0);

/** Serves one answer. The function that it returns gives `undefined` if nothing can stand in. */
export function filler(invent: Invent) {
  let left = MAX_VALUES;

  function complete(given: Value | undefined, usage: Usage, path: PropertyPath): Value | undefined {
    if (path.length > MAX_DEPTH || left <= 0) return given;
    if (given === undefined || given === null) {
      left--;
      return makeUp(usage, path) ?? given;
    }
    if (usage.keys.length === 0) return given;
    if (isSecret(given)) return secret(complete(given.value, usage, path) ?? null);
    if (isArray(given)) return withItems(given, given.length, usage, path);
    if (!isPlainObject(given)) return given;
    const result = { ...given };
    for (const key of fieldsOf(usage)) {
      if (left <= 0) break;
      const part = complete(own(given, key), usage.part(key), [...path, key]);
      if (part !== undefined) setOwn(result, key, part);
    }
    return result;
  }

  const withItems = (given: readonly Value[], length: number, usage: Usage, path: PropertyPath): Value =>
    Array.from({ length: Math.max(length, itemsNeeded(usage)) }, (_, index) =>
      complete(given[index], usage.part(ITEM), [...path, index]),
    ).filter((item) => item !== undefined);

  function makeUp(usage: Usage, path: PropertyPath): Value | undefined {
    const named = shapeOf(path);
    // A port that is written into a text is still a number, but `status` is no list.
    const kind = usage.kind ?? (usage.isShown && named === "list" ? "string" : named);
    switch (kind) {
      case "resource":
        return undefined;
      case "object":
        return complete({}, usage, path);
      case "list":
        // Lists of lists stay small.
        return withItems([], path.some((key) => typeof key === "number") ? 1 : LIST_LENGTH, usage, path);
      case "json":
        return JSON.stringify(usage.part(PARSED).kind ? complete(undefined, usage.part(PARSED), [...path, 0]) : {});
      case "base64":
        return btoa(encodeURI(String(invent(path, "string"))));
      default:
        return invent(path, kind);
    }
  }

  return complete;
}
