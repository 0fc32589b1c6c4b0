// Pulumi reads scalars as go-yaml does: YAML 1.2, with 1.1's octals, binaries and underscores. Dates stay text.
import { isExact } from "../model/numbers.ts";

export type Scalar = null | boolean | number | string;

const WORDS = new Map<string, Scalar>([
  ...["", "~", "null", "Null", "NULL"].map((word) => [word, null] as const),
  ...["true", "True", "TRUE"].map((word) => [word, true] as const),
  ...["false", "False", "FALSE"].map((word) => [word, false] as const),
  ...[".nan", ".NaN", ".NAN"].map((word) => [word, Number.NaN] as const),
  ...[".inf", ".Inf", ".INF"].flatMap((word) => [
    [word, Infinity] as const,
    [`+${word}`, Infinity] as const,
    [`-${word}`, -Infinity] as const,
  ]),
]);

export function plainScalar(text: string): Scalar {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  const sign = text[0] === "-" ? -1 : 1;
  const digits = (text[0] === "." ? text : text.replaceAll("_", "")).replace(/^[-+]/, "");
  const prefixed = /^0[0-7]+$/.test(digits) ? `0o${digits}` : digits;
  if (/^0(x[\da-f]+|o[0-7]+|b[01]+)$/i.test(prefixed) && Number(prefixed) < 2 ** 64)
    return sign * Number(prefixed) || 0;
  if (!/^(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i.test(digits)) return text;
  return Number.isFinite(Number(digits)) ? sign * Number(digits) || 0 : text;
}

/** `undefined` if the text is not of the tag's type. A tag that is not one of YAML's own leaves the text as it is. */
export function taggedScalar(text: string, tag: string): Scalar | undefined {
  const value = plainScalar(text);
  switch (tag.replace("tag:yaml.org,2002:", "!!")) {
    case "!!null":
      return value === null ? null : undefined;
    case "!!bool":
      return typeof value === "boolean" ? value : undefined;
    case "!!int":
      return Number.isInteger(value) ? value : undefined;
    case "!!float":
      return typeof value === "number" ? value : undefined;
    default:
      return text;
  }
}

/** The number that was read from `text`, or its digits as text if the number would differ from them. */
export function exactNumber(text: string, number: number): number | string {
  const written = text.replaceAll("_", "");
  if (isExact(written, number)) return number;
  const [, sign, digits] = /^([-+]?)(\d+|0[box].*)$/i.exec(written) ?? [];
  if (!digits || !Number.isFinite(number)) return written;
  return `${sign === "-" ? sign : ""}${BigInt(/^0[0-7]+$/.test(digits) ? `0o${digits}` : digits)}`;
}
