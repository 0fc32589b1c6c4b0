// Values for callers and providers that do not understand every special kind.
import type { ResourceState } from "../../model/resource.ts";
import {
  contains,
  containsSecret,
  containsUnknown,
  isArray,
  isOrdinary,
  isOutputValue,
  isPlainObject,
  isResourceReference,
  isSecret,
  mapChildren,
  mapValues,
  own,
  type Properties,
  secret,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import type { Capabilities } from "../../ports/provider.ts";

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

/** Marks again what was secret in `source`, after it passed through something that dropped the marks. */
export function restoreSecrets(properties: Properties, source: Properties | undefined): Properties {
  if (!source || !containsSecret(source)) return properties;
  return mapValues(properties, (value, key) => {
    const original = own(source, key);
    if (isPlainObject(value) && isPlainObject(original)) return restoreSecrets(value, original);
    return containsSecret(original) ? secret(value) : value;
  });
}

/** An output is secret if the program says so, or if the input of the same name is. */
export function withSecretOutputs<T extends ResourceState>(resource: T): T {
  const { inputs, outputs, additionalSecretOutputs } = resource;
  const needsMark = (key: string) =>
    !isSecret(outputs[key]) && (isSecret(own(inputs, key)) || additionalSecretOutputs?.includes(key));
  if (!Object.keys(outputs).some(needsMark)) return resource;
  return { ...resource, outputs: mapValues(outputs, (value, key) => (needsMark(key) ? secret(value) : value)) };
}
