// How a simulated provider checks inputs, and names an object.
import { StackstepError } from "../../model/errors.ts";
import { nameOf } from "../../model/urn.ts";
import { isArray, isPlainObject, mapValues, own, type Properties, setOwn, type Value } from "../../model/values.ts";
import type { CheckRequest, CheckResult } from "../../ports/provider.ts";
import { memberName } from "../schema/tokens.ts";
import { conform } from "./conform.ts";
import type { Subject } from "./subject.ts";

const KUBERNETES_OBJECT = /^kubernetes:(?!helm\.sh|yaml|kustomize)[^:]+\/v[^:]+:(?!\w*(List|Patch)$)/;
const AUTONAMED = "pulumi.com/autonamed";

const isMissing = (properties: Properties, key: string) => (own(properties, key) ?? null) === null;
const fieldsOf = (value: Value | undefined): Properties => (isPlainObject(value) ? value : {});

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

/** The optional input that names the object: `name`, or for a Bucket, `bucketName` or `bucket`. */
export function nameProperty({ token, shape }: Subject): string | undefined {
  if (!shape || shape.component) return undefined;
  const kind = memberName(token).replace(/^./, (first) => first.toLowerCase());
  return ["name", `${kind}Name`, ...(/^bucket(V\d)?$/.test(kind) ? ["bucket"] : [])].find((key) => {
    const input = own(shape.inputs, key);
    return input?.type.kind === "string" && !input.required && input.default === undefined;
  });
}

function nameKubernetesObject(olds: Properties, news: Properties, newName: () => string): Properties {
  if (news.metadata !== undefined && !isPlainObject(news.metadata)) return news;
  const [before, metadata] = [fieldsOf(olds.metadata), fieldsOf(news.metadata)];
  // SDKs add these two, so a real state has them where a program may not.
  const implied = Object.fromEntries(Object.entries(olds).filter(([key]) => key === "apiVersion" || key === "kind"));
  if (!isMissing(metadata, "name") || !isMissing(metadata, "generateName")) return { ...implied, ...news };
  const mark = own(fieldsOf(before.annotations), AUTONAMED);
  const annotations: Properties =
    mark === undefined ? {} : { annotations: { ...fieldsOf(metadata.annotations), [AUTONAMED]: mark } };
  return { ...implied, ...news, metadata: { ...metadata, ...annotations, name: before.name ?? newName() } };
}

/** With no schema nothing is named here, but a name that a real provider chose is recognised by its form. */
function keepAutomaticNames(urn: string, olds: Properties, news: Properties): Properties {
  const name = nameOf(urn).toLowerCase();
  const kept = Object.entries(olds).filter(([key, value]) => {
    if (typeof value !== "string" || !isMissing(news, key) || !/name$|^bucket$/i.test(key)) return false;
    return value.toLowerCase().startsWith(name) && /^-?[\da-f]{7,16}$/.test(value.slice(name.length));
  });
  return { ...news, ...Object.fromEntries(kept) };
}

function named(subject: Subject, { urn, olds }: CheckRequest, news: Properties, newName: () => string): Properties {
  if (KUBERNETES_OBJECT.test(subject.token)) return nameKubernetesObject(olds, news, newName);
  if (!subject.shape) return keepAutomaticNames(urn, olds, news);
  const key = nameProperty(subject);
  if (key === undefined || !isMissing(news, key) || !isMissing(news, `${key}Prefix`)) return news;
  // An object that was made before its schema was known has no name among its inputs, and is not replaced for one.
  const name = own(olds, key) ?? (Object.keys(olds).length === 0 ? newName() : undefined);
  return name === undefined ? news : { ...news, [key]: name };
}

export function check(subject: Subject, request: CheckRequest, ownName: () => string): CheckResult {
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
  const inputs = named(subject, request, keepProviderDefaults(request.olds, request.news) as Properties, newName);
  if (unnamed) {
    const property = KUBERNETES_OBJECT.test(token) ? "metadata.name" : (nameProperty(subject) as string);
    return {
      inputs,
      failures: [{ property, reason: "it must be given, as pulumi:autonaming turns automatic names off" }],
    };
  }
  if (!schema || !shape) return { inputs };
  const checked = conform(inputs, shape.inputs, schema);
  // A default of another version of the provider is not the program's fault.
  const carried = new Set(isArray(inputs.__defaults) ? inputs.__defaults : []);
  const failures = checked.failures.filter(({ property }) => !carried.has(property));
  return { inputs: checked.inputs, failures };
}
