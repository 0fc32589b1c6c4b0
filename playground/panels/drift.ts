// The properties in which an object differs from what the state remembers of it.
import { isSealedSecret, isSecret, type Properties, type Value } from "stackstep";

const hidden = (value: unknown) => isSealedSecret(value) || isSecret(value);
const field = (object: object, key: string): Value | undefined =>
  Object.hasOwn(object, key) ? (object as Properties)[key] : undefined;

/** Whether two values are seen to differ. A secret cannot be compared here, so it never does. */
function differ(a: Value | undefined = null, b: Value | undefined = null): boolean {
  if (hidden(a) || hidden(b)) return false;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a !== b;
  return driftedKeys(a, b).length > 0;
}

export function driftedKeys(actual: object, remembered: object): string[] {
  const keys = new Set([...Object.keys(actual), ...Object.keys(remembered)]);
  return [...keys].filter((key) => differ(field(actual, key), field(remembered, key)));
}
