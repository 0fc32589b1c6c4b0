// Values for callers and providers that do not understand every special kind, or do not keep secrets marked.
import type { ResourceState } from "../../model/resource.ts";
import {
  contains,
  containsUnknown,
  deepEqual,
  isArray,
  isMarkedSecret,
  isOrdinary,
  isOutputValue,
  isPlainObject,
  isResourceReference,
  isSecret,
  mapChildren,
  own,
  type Properties,
  reveal,
  secret,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import type { Capabilities } from "../../ports/provider.ts";
import { Redactor, sweep } from "../../secrets/redactor.ts";

/** Puts a plainer value in the place of each special one that is not accepted. */
export function downgrade(properties: Properties, accepts: Capabilities): Properties {
  if (isOrdinary(properties)) return properties;
  const convert = (value: Value): Value => {
    if (typeof value !== "object" || value === null) return value;
    if (isSecret(value) && !accepts.acceptSecrets) return convert(value.value);
    if (isResourceReference(value) && !accepts.acceptResources)
      return value.id === undefined ? value.urn : value.id || UNKNOWN;
    if (!isOutputValue(value) || accepts.acceptOutputs) return mapChildren(value, convert);
    const inner = value.value === undefined ? UNKNOWN : value.value;
    return convert(value.secret ? secret(inner) : inner);
  };
  return mapChildren(properties, convert);
}

/** Leaves out each property with an unknown anywhere in it. */
export const withoutUnknowns = (properties: Properties): Properties =>
  Object.fromEntries(Object.entries(properties).filter(([, value]) => !containsUnknown(value)));

/** All but output values, which only Construct and Call are given. */
export const STORED: Capabilities = { acceptSecrets: true, acceptResources: true };

/** Adds the resources that the output values within a value depend on. */
export function withOutputDependencies(
  urns: readonly string[] | undefined,
  value: Value | undefined,
): readonly string[] {
  let all = urns ?? [];
  if (isOrdinary(value)) return all;
  contains(value, (inner) => {
    if (isOutputValue(inner) && isArray(inner.dependencies))
      all = [...new Set([...all, ...inner.dependencies.map(String)])];
    return false;
  });
  return all;
}

function countSecrets(value: Value | undefined): number {
  if (typeof value !== "object" || value === null) return 0;
  return isMarkedSecret(value) ? 1 : Object.values(value).reduce<number>((sum, child) => sum + countSecrets(child), 0);
}

/** Marks in `value` what is secret at the same place in `original`. */
function markLike(value: Value, original: Value | undefined): Value {
  if (value === null || value === original || isMarkedSecret(value)) return value;
  if (isPlainObject(value) && isPlainObject(original))
    return mapChildren(value, (child, key) => markLike(child, own(original, key as string)));
  // Items may move, so a list that has lost any of its marks is secret as a whole.
  const kept = isMarkedSecret(original) ? 0 : countSecrets(value);
  return kept < countSecrets(original) ? secret(value) : value;
}

const NO_OTHER_SECRETS: Pick<Redactor, "finder"> = new Redactor();

/**
 * The one rule for what comes back from a provider, whatever it claims to accept. A value is secret if it is at the
 * place of a secret in `sent`, or if it holds a secret of `sent`, of `earlier` or of the run.
 */
export function restoreSecrets(
  answer: Properties,
  sent: Properties | undefined,
  redactor = NO_OTHER_SECRETS,
  earlier: readonly (Properties | undefined)[] = [],
): Properties {
  const finds = redactor.finder([sent, ...earlier], sent);
  if (!finds) return answer;
  return mapChildren(answer, (value, key) => sweep(markLike(value, own(sent, key as string)), finds, secret));
}

/** Marks what is secret at the same place in `olds`. With `unchanged`, only what still has the old value. */
export function withOldMarks(answer: Properties, olds: Properties | undefined, unchanged = false): Properties {
  if (isOrdinary(olds)) return answer;
  return mapChildren(answer, (value, key) => {
    const old = own(olds, key as string) ?? null;
    return unchanged && !deepEqual(reveal(old), reveal(value)) ? value : markLike(value, old);
  });
}

/** An output is secret if the program says so, or if it shows a secret of the inputs. */
export function withSecretOutputs<T extends ResourceState>(resource: T, redactor?: Redactor): T {
  const { inputs, custom, additionalSecretOutputs } = resource;
  const named = new Set<unknown>(additionalSecretOutputs);
  const restored = custom ? restoreSecrets(resource.outputs, inputs, redactor) : resource.outputs;
  const outputs = mapChildren(restored, (value, key) =>
    isSecret(own(inputs, key as string)) || named.has(key) ? secret(value) : value,
  );
  return outputs === resource.outputs ? resource : { ...resource, outputs };
}
