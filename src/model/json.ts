// JSON that is read without quoting it in errors, and written as Pulumi writes it.
import { compareNames } from "./bytes.ts";
import { isArray, type Value } from "./values.ts";

/** `undefined` if the text is not JSON. The parser's message would quote the text, which may be a secret. */
export function parseJson(text: string): Value | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const GO_ESCAPES = Array.from(
  "<>&\u2028\u2029",
  (character) => [new RegExp(character, "g"), `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`] as const,
);

/** With sorted keys and Go's escapes, so that text made here equals Pulumi's. `replace` sees each part first. */
export function toGoJson(given: Value, replace = (value: Value) => value): string {
  const value = replace(given);
  if (typeof value !== "object" || value === null)
    return GO_ESCAPES.reduce((text, [character, escaped]) => text.replace(character, escaped), JSON.stringify(value));
  if (isArray(value)) return `[${value.map((item) => toGoJson(item, replace)).join(",")}]`;
  const keys = Object.keys(value).sort(compareNames);
  return `{${keys.map((key) => `${toGoJson(key)}:${toGoJson(value[key] ?? null, replace)}`).join(",")}}`;
}
