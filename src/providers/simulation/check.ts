// How a simulated provider checks inputs.
import { StackstepError } from "../../model/errors.ts";
import {
  isArray,
  isPlainObject,
  isSecret,
  mapValues,
  own,
  type Properties,
  secret,
  setOwn,
  type Value,
} from "../../model/values.ts";
import type { PackageSchema, PropertyShape, PropertyShapes } from "../../ports/packages.ts";
import type { CheckRequest, CheckResult } from "../../ports/provider.ts";
import { conform } from "./conform.ts";
import { sameInput } from "./diff.ts";
import { fieldsOf, isMissing, KUBERNETES_OBJECT, named, nameProperty } from "./naming.ts";
import type { Subject } from "./subject.ts";
import type { World } from "./world.ts";

/** Keeps what a real provider's Check once added, which it lists in `__defaults`, so that it is no change. */
function keepProviderDefaults(olds: Value | undefined, news: Value): Value {
  if (isArray(olds) && isArray(news)) return news.map((item, index) => keepProviderDefaults(olds[index], item));
  if (!isPlainObject(olds) || !isPlainObject(news)) return news;
  const result = mapValues(news, (value, key) => keepProviderDefaults(own(olds, key), value));
  const listed = isArray(olds.__defaults) ? olds.__defaults : [];
  const kept = listed.filter((key) => typeof key === "string" && isMissing(news, key) && !isMissing(olds, key));
  for (const key of kept as string[]) setOwn(result, key, own(olds, key) as Value);
  if (isArray(olds.__defaults)) result.__defaults = kept;
  return result;
}

/** Marks what the catalogue calls secret, unless the state already has that value in the clear. */
function withSecrets(schema: PackageSchema, shape: PropertyShape, value: Value, old: Value | undefined): Value {
  if (shape.secret) return value === null || (!isSecret(old) && sameInput(old, value)) ? value : secret(value);
  const { type } = shape;
  if (type.kind === "array" && isArray(value)) {
    return value.map((item, i) => withSecrets(schema, { type: type.element }, item, isArray(old) ? old[i] : undefined));
  }
  const shapes = type.kind === "object" && isPlainObject(value) ? schema.objectType(type.token) : undefined;
  return shapes ? withSecretFields(schema, shapes, value as Properties, fieldsOf(old)) : value;
}

export const withSecretFields = (schema: PackageSchema, shapes: PropertyShapes, news: Properties, olds: Properties) =>
  mapValues(news, (value, key) => {
    const shape = own(shapes, key);
    return shape ? withSecrets(schema, shape, value, own(olds, key)) : value;
  });

export function check(subject: Subject, request: CheckRequest, ownName: () => string, world: World): CheckResult {
  const { schema, shape, token } = subject;
  const { autonaming } = request;
  let unnamed = false;
  const newName = () => {
    unnamed = autonaming?.mode === "disable";
    return autonaming?.proposedName ?? ownName();
  };
  if (schema && !shape) {
    throw new StackstepError("check-failed", `The schema of ${schema.name} has no resource type ${token}`);
  }
  const inputs = named(
    subject,
    request,
    keepProviderDefaults(request.olds, request.news) as Properties,
    newName,
    world,
  );
  if (unnamed) {
    const property = KUBERNETES_OBJECT.test(token) ? "metadata.name" : (nameProperty(subject) as string);
    return {
      inputs,
      failures: [{ property, reason: "it must be given, as pulumi:autonaming turns automatic names off" }],
    };
  }
  if (!schema || !shape) return { inputs };
  if (schema.advisory) return { inputs: withSecretFields(schema, shape.inputs, inputs, request.olds) };
  const checked = conform(inputs, shape.inputs, schema);
  // A default of another version of the provider is not the program's fault.
  const carried = new Set(isArray(inputs.__defaults) ? inputs.__defaults : []);
  const failures = checked.failures.filter(({ property }) => !carried.has(property));
  return { inputs: checked.inputs, failures };
}
