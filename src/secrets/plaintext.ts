// The text inside a secret, as Pulumi encrypts it or shows it: the value as JSON.
import { StackstepError } from "../model/errors.ts";
import {
  isOutputValue,
  isSealedSecret,
  isSecret,
  MAX_DEPTH,
  mapChildren,
  type Properties,
  SECRET,
  type Secret,
  SIGNATURE,
  secret,
  UNKNOWN,
  type Value,
} from "../model/values.ts";

/** Each secret inside another doubles the escapes, so deeper ones lose their own envelope and keep the outer ones. */
const MAX_NESTED_SECRETS = 6;

/** Files have no output values: one stands as its value, as unknown, or as a secret. */
export function collapseOutput(value: Value): Value {
  if (!isOutputValue(value)) return value;
  const inner = value.value === undefined ? UNKNOWN : collapseOutput(value.value);
  return value.secret === true ? secret(inner) : inner;
}

/** An inner secret is never encrypted again: its `field` holds its own plaintext. */
export function toPlaintext(outer: Secret, field: "ciphertext" | "plaintext", nesting = 0): string {
  const encode = (raw: Value): Value => {
    const value = collapseOutput(raw);
    if (!isSecret(value)) return mapChildren(value, encode);
    if (nesting >= MAX_NESTED_SECRETS) return encode(value.value);
    return { [SIGNATURE]: SECRET, [field]: toPlaintext(value, field, nesting + 1) };
  };
  // Go escapes these characters, so the same value gives the same text in both.
  return JSON.stringify(encode(outer.value)).replace(
    /[<>&\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function fromPlaintext(plaintext: string, depth = 0): Secret {
  const decode = (value: Value, level: number): Value => {
    if (typeof value !== "object" || value === null) return value;
    if (isSealedSecret(value)) return fromPlaintext(String((value as Properties).plaintext ?? value.ciphertext), level);
    if (level >= MAX_DEPTH)
      throw new StackstepError("limit-exceeded", `a secret nests deeper than ${MAX_DEPTH} levels`);
    return mapChildren(value, (child) => decode(child, level + 1));
  };
  let json: Value;
  try {
    json = JSON.parse(plaintext);
  } catch {
    // The parser's own message would quote the secret.
    throw new StackstepError("invalid-file", "a secret's plaintext is not JSON; a string needs its own quotes inside");
  }
  return { [SIGNATURE]: SECRET, value: decode(json, depth) };
}
