// Property values in files differ from the model's only in their secrets: an open one is `{ plaintext: <JSON> }`.
import { StackstepError } from "../model/errors.ts";
import {
  BLINDED,
  isArray,
  isSecret,
  MAX_DEPTH,
  mapChildren,
  type Properties,
  SECRET,
  SIGNATURE,
  type Value,
} from "../model/values.ts";
import { collapseOutput, fromPlaintext, toPlaintext } from "../secrets/plaintext.ts";
import { Malformed, within } from "./codec.ts";

function decodeSecret(envelope: Properties, depth: number): Value {
  const { ciphertext, plaintext, value } = envelope;
  if (value === undefined && typeof ciphertext === "string" && ciphertext && !plaintext) return envelope;
  if (value !== undefined || ciphertext || typeof plaintext !== "string") {
    throw new Malformed('a secret needs either a "ciphertext" or a "plaintext" string');
  }
  try {
    return fromPlaintext(plaintext, depth);
  } catch (error) {
    throw error instanceof StackstepError ? new Malformed(error.message, error.code) : error;
  }
}

/**
 * Checks secrets, numbers and depth, and opens plaintext secrets. `depth` is negative for data around property
 * values, so that the limit counts from the values. What needs no change is shared with `value`.
 */
export function decodeValues(value: Value, depth: number): Value {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Malformed("the number is too large");
  if (typeof value !== "object" || value === null) return value;
  if (!isArray(value) && value[SIGNATURE] === SECRET) return decodeSecret(value, Math.max(depth, 0));
  if (depth >= MAX_DEPTH) throw new Malformed(`values nest deeper than ${MAX_DEPTH} levels`, "limit-exceeded");
  return mapChildren(value, (child, key) => within(key, () => decodeValues(child, depth + 1)));
}

/** What becomes of an open secret. Sealed ones are written as they are. */
export type OpenSecrets = "show" | "blind" | "refuse";

export function encodeValues(data: Value, secrets: OpenSecrets): Value {
  const encode = (raw: Value): Value => {
    if (typeof raw !== "object") return raw;
    const value = collapseOutput(raw);
    if (!isSecret(value)) return mapChildren(value, encode);
    if (secrets === "refuse") throw new StackstepError("passphrase-required", "Writing a secret needs a passphrase");
    return secrets === "blind" ? BLINDED : { [SIGNATURE]: SECRET, plaintext: toPlaintext(value, "plaintext") };
  };
  return encode(data);
}
