// An object's methods as a plain object, which is what can cross to the other side.
import { mapValues } from "../../src/model/values.ts";

/**
 * An object as the other side can use it: its methods, inherited ones too, and its primitive fields. Whatever else it
 * holds, such as an HTTP client, stays behind. What has no methods is data, and crosses whole.
 */
export function membersOf<T>(object: T): T {
  const members: Record<string, unknown> = {};
  if (typeof object !== "object" || Array.isArray(object)) return object;
  for (let level = object; level && level !== Object.prototype; level = Object.getPrototypeOf(level)) {
    for (const key of Object.getOwnPropertyNames(level)) {
      const value: unknown = object?.[key as keyof T];
      if (key === "constructor" || typeof value === "object") continue;
      members[key] = typeof value === "function" ? value.bind(object) : value;
    }
  }
  return Object.values(members).some((member) => typeof member === "function") ? (members as T) : object;
}

/** The same members, whose methods first pass each of their arguments through `convert`. */
export function convertingArguments<T extends object>(members: T, convert: (argument: never) => unknown): T {
  return mapValues(members as Record<string, unknown>, (member) =>
    typeof member === "function" ? async (...args: never[]) => member(...args.map(convert)) : member,
  ) as T;
}
