// Values as text, written as Pulumi YAML writes them, so that a stack plans no change when it moves between the two.

import { compareNames } from "../../model/bytes.ts";
import { toGoJson } from "../../model/json.ts";
import { isArray, isResourceReference, type Properties, type Value } from "../../model/values.ts";

const sortedEntries = (map: Properties) => Object.entries(map).sort(([a], [b]) => compareNames(a, b));

/** A value inside an interpolated string. It holds no secret or unknown. */
export function display(value: Value): string {
  if (value === null) return "<nil>";
  if (typeof value !== "object") return String(value);
  if (isArray(value)) return `[${value.map(display).join(" ")}]`;
  if (isResourceReference(value)) return String(value.id ?? value.urn);
  const members = sortedEntries(value).map(([key, member]) => `${key}:${display(member)}`);
  return `map[${members.join(" ")}]`;
}

export const toJson = (value: Value): string =>
  toGoJson(value, (part) => (isResourceReference(part) ? display(part) : part));

export const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

/** `undefined` if the bytes are not UTF-8. */
export function fromUtf8(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
