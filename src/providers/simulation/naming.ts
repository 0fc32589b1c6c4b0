import { nameOf } from "../../model/urn.ts";
import { isArray, isPlainObject, own, type Properties, reveal, type Value } from "../../model/values.ts";
import type { CheckRequest, DiffRequest } from "../../ports/provider.ts";
import { memberName } from "../schema/tokens.ts";
import { isAutomaticName } from "./identity.ts";
import type { Subject } from "./subject.ts";
import type { World } from "./world.ts";

export const KUBERNETES_OBJECT = /^kubernetes:(?!helm\.sh|yaml|kustomize)[^:]+\/v[^:]+:(?!\w*(List|Patch)$)/;
const AUTONAMED = "pulumi.com/autonamed";

export const isMissing = (properties: Properties, key: string) => (own(properties, key) ?? null) === null;
export const fieldsOf = (value: Value | undefined): Properties => (isPlainObject(value) ? value : {});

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
  const name = before.name ?? newName();
  // A name from a pattern cannot be told from one that the program gave, so it is marked as the real provider marks it.
  const isFromPattern = name !== before.name && !isAutomaticName(name);
  const mark = isFromPattern ? "true" : own(fieldsOf(before.annotations), AUTONAMED);
  const annotations: Properties =
    mark === undefined ? {} : { annotations: { ...fieldsOf(metadata.annotations), [AUTONAMED]: mark } };
  return { ...implied, ...news, metadata: { ...metadata, ...annotations, name } };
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

/** The catalogue's types had objects before they had names, and an object is not replaced to get one. */
function namedByCatalogue(
  subject: Subject,
  request: CheckRequest,
  news: Properties,
  newName: () => string,
  world: World,
) {
  const key = nameProperty(subject);
  if (key === undefined || !isMissing(news, key) || !isMissing(news, `${key}Prefix`)) return news;
  const old = own(request.olds, key);
  if (isAutomaticName(old)) return { ...news, [key]: old as Value };
  const isNameless = [...world.madeFor(request.urn)].some(({ inputs }) => isMissing(inputs, key));
  if (old === undefined && (isNameless || Object.keys(request.olds).length > 0)) return news;
  const name = newName();
  // A name from a pattern cannot be told from one that the program gave, so it is listed as a real provider lists it.
  return { ...news, [key]: name, ...(!isAutomaticName(name) && { __defaults: [key] }) };
}

export function named(
  subject: Subject,
  request: CheckRequest,
  news: Properties,
  newName: () => string,
  world: World,
): Properties {
  const { urn, olds } = request;
  if (KUBERNETES_OBJECT.test(subject.token)) return nameKubernetesObject(olds, news, newName);
  if (!subject.shape) return keepAutomaticNames(urn, olds, news);
  if (subject.schema?.advisory)
    return namedByCatalogue(subject, request, keepAutomaticNames(urn, olds, news), newName, world);
  const key = nameProperty(subject);
  if (key === undefined || !isMissing(news, key) || !isMissing(news, `${key}Prefix`)) return news;
  // An object that was made before its schema was known has no name among its inputs, and is not replaced for one.
  const name = own(olds, key) ?? (Object.keys(olds).length === 0 ? newName() : undefined);
  return name === undefined ? news : { ...news, [key]: name };
}

/** An object whose name the program chose cannot exist twice. */
export function keepsItsName(subject: Subject, { oldInputs, news }: DiffRequest): boolean {
  if (!subject.schema?.advisory) return false;
  if (!KUBERNETES_OBJECT.test(subject.token)) {
    const key = nameProperty(subject);
    if (key === undefined || (isArray(news.__defaults) && news.__defaults.includes(key))) return false;
    const [before, after] = [oldInputs, news].map((inputs) => reveal(own(inputs, key) ?? null));
    return after !== null && after === before && !isAutomaticName(after);
  }
  const [before, after] = [fieldsOf(oldInputs.metadata), fieldsOf(news.metadata)];
  const isChosen = !isAutomaticName(after.name) && own(fieldsOf(after.annotations), AUTONAMED) === undefined;
  return isChosen && after.name !== undefined && after.name === before.name && after.namespace === before.namespace;
}
