// What the cloud answers with: the inputs, and made-up values of the right types for the rest of a schema's outputs.
import { isInternalKey } from "../../events/property-changes.ts";
import { type PropertyPath, parsePathOrKey } from "../../model/paths.ts";
import {
  ARCHIVE,
  ASSET,
  containsSecret,
  isArray,
  isPlainObject,
  isSecret,
  mapValues,
  own,
  type Properties,
  reveal,
  SIGNATURE,
  secret,
  setOwn,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import type { PackageSchema, PropertyShapes, TypeShape } from "../../ports/packages.ts";
import type { CataloguedShape } from "../catalogue/catalogue.ts";
import { memberName } from "../schema/tokens.ts";
import { hidesMore, sameInput } from "./diff.ts";
import { digest } from "./digest.ts";
import { LIST_LENGTH, plausibleNumber, plausibleString } from "./plausible.ts";
import type { Subject } from "./subject.ts";

/** Schemas nest without end, so optional fields stop early and required ones a little later. */
const OPTIONAL_DEPTH = 3;
const REQUIRED_DEPTH = 7;
const MAX_RANDOM_LENGTH = 4096;

interface Scope {
  readonly schema: PackageSchema;
  readonly token: string;
  /** Absent for an object that does not exist yet, whose made-up values are unknown. */
  readonly owner: string | undefined;
}

function madeUp(type: TypeShape, path: PropertyPath, scope: Scope): Value {
  const { token, owner } = scope;
  if (owner === undefined) return UNKNOWN;
  const place = { token, owner, path };
  switch (type.kind) {
    case "string":
    case "any":
      return plausibleString(place);
    case "number":
    case "integer":
      return plausibleNumber(place);
    case "boolean":
      return false;
    case "enum":
      return type.values[0] ?? null;
    case "union":
      return madeUp(type.options[0] as TypeShape, path, scope);
    case "map":
      return {};
    case "array": {
      const length = path.length >= REQUIRED_DEPTH ? 0 : type.element.kind === "string" ? LIST_LENGTH : 1;
      return Array.from({ length }, (_, index) => madeUp(type.element, [...path, index], scope));
    }
    case "object": {
      const shapes = path.length < REQUIRED_DEPTH ? scope.schema.objectType(type.token) : undefined;
      return completeFields({}, shapes ?? {}, path, scope, () => path.length < OPTIONAL_DEPTH);
    }
    case "resource":
      return { id: plausibleString({ token: type.token, owner, path: [...path, "id"] }) };
    case "asset":
      return { [SIGNATURE]: ASSET, text: plausibleString(place) };
    case "archive":
      return { [SIGNATURE]: ARCHIVE, assets: {} };
  }
}

function complete(value: Value, type: TypeShape, path: PropertyPath, scope: Scope): Value {
  if (isSecret(value)) return secret(complete(value.value, type, path, scope));
  if (type.kind === "array" && isArray(value)) {
    return value.map((item, index) => complete(item, type.element, [...path, index], scope));
  }
  if (type.kind === "map" && isPlainObject(value)) {
    return mapValues(value, (item, key) => complete(item, type.element, [...path, key], scope));
  }
  if (type.kind !== "object" || !isPlainObject(value)) return value;
  return completeFields(value, scope.schema.objectType(type.token) ?? {}, path, scope, () => false);
}

function completeFields(
  given: Properties,
  shapes: PropertyShapes,
  path: PropertyPath,
  scope: Scope,
  wantsOptional: (key: string) => boolean,
): Properties {
  const result = { ...given };
  for (const [key, shape] of Object.entries(shapes)) {
    const present = own(given, key);
    if (present === undefined && !shape.required && !wantsOptional(key)) continue;
    const value =
      present === undefined
        ? (shape.const ?? shape.default ?? madeUp(shape.type, [...path, key], scope))
        : complete(present, shape.type, [...path, key], scope);
    setOwn(result, key, shape.secret ? secret(value) : value);
  }
  return result;
}

/** The result of a `random` resource, which programs rely on to fit what they asked for. */
function randomResult(token: string, owner: string, inputs: Properties): Value | undefined {
  const { length, min, max, inputs: choices, resultCount } = reveal(inputs);
  const draw = (n: number, range: number) => Number.parseInt(digest(`${owner} ${n}`).slice(0, 12), 16) % range;
  if (typeof min === "number" && typeof max === "number" && max >= min) return min + draw(0, max - min + 1);
  if (isArray(choices)) {
    const shuffled = choices.map((choice, n) => ({ choice, rank: draw(n, 2 ** 32) })).sort((a, b) => a.rank - b.rank);
    return shuffled.slice(0, typeof resultCount === "number" ? resultCount : undefined).map(({ choice }) => choice);
  }
  if (typeof length !== "number" || !/^Random(Password|String)$/.test(memberName(token))) return undefined;
  return Array.from({ length: Math.min(length, MAX_RANDOM_LENGTH) }, (_, n) => draw(n, 36).toString(36)).join("");
}

function fitted({ token }: Subject, owner: string | undefined, inputs: Properties): Properties {
  if (owner === undefined || !token.startsWith("random:")) return {};
  const result = randomResult(token, owner, inputs);
  if (result === undefined) return {};
  const isHidden = containsSecret(inputs) || memberName(token) === "RandomPassword";
  return { [isArray(result) ? "results" : "result"]: isHidden ? secret(result) : result };
}

/** `owner` is the object's ID, or a digest of an invoke's arguments. Without it, all that is made up is unknown. */
export function outputsOf(subject: Subject, owner: string | undefined, inputs: Properties): Properties {
  const { schema, shape, token } = subject;
  const given: Record<string, Value> = { ...fitted(subject, owner, inputs) };
  for (const [key, value] of Object.entries(inputs)) {
    if (!isInternalKey(key) && (!shape || schema?.advisory || Object.hasOwn(shape.outputs, key)))
      setOwn(given, key, value);
  }
  if (!schema || !shape) return given;
  for (const [key, { type, required }] of Object.entries(shape.outputs)) {
    // A list that the program could have filled, and did not, is empty.
    const isLeftOut = Object.hasOwn(shape.inputs, key) && !Object.hasOwn(given, key);
    const provided = required ? own(subject.place, key) : undefined;
    const preset = schema.advisory ? (own(shape.inputs, key)?.default ?? provided) : undefined;
    if (isLeftOut && preset !== undefined) setOwn(given, key, preset);
    if (isLeftOut && required && type.kind === "array" && owner !== undefined) setOwn(given, key, []);
  }
  return completeFields(given, shape.outputs, [], { schema, token, owner }, (key) => !Object.hasOwn(shape.inputs, key));
}

function keepAt(next: Value | undefined, old: Value | undefined, [key, ...rest]: PropertyPath): Value | undefined {
  if (key === undefined) return old;
  if (isArray(next) && isArray(old)) {
    return next.map((item, index) => (key === "*" || key === index ? (keepAt(item, old[index], rest) ?? item) : item));
  }
  if (!isPlainObject(next) || !isPlainObject(old)) return next;
  const result = { ...next };
  for (const name of key === "*" ? Object.keys({ ...next, ...old }) : [String(key)]) {
    const kept = keepAt(own(next, name), own(old, name), rest);
    if (kept === undefined) delete result[name];
    else setOwn(result, name, kept);
  }
  return result;
}

/**
 * After an update, an output stays as it was unless its input changed or it had drifted from its input. The
 * cloud keeps some values when their input is left out.
 */
export function updatedOutputs(
  subject: Subject,
  old: { readonly id: string; readonly inputs: Properties; readonly outputs: Properties },
  news: Properties,
  drifted: readonly string[],
  ignoreChanges: readonly string[],
): Properties {
  const outputs = { ...outputsOf(subject, old.id, news) };
  // An object that was made without the catalogue gains no outputs, since programs have used stand-ins for them.
  for (const key of subject.schema?.advisory ? Object.keys(outputs) : []) {
    if (!Object.hasOwn(old.outputs, key) && !Object.hasOwn(news, key)) delete outputs[key];
  }
  for (const [key, value] of Object.entries(old.outputs)) {
    const [before, after] = [own(old.inputs, key), own(news, key)];
    const input: CataloguedShape | undefined = own(subject.shape?.inputs, key);
    const isSettable = after !== undefined || input !== undefined;
    const isKept = (after ?? null) === null && input?.behaviour?.kept;
    const isSame = sameInput(before, after) && !hidesMore(before, after) && !hidesMore(after, before);
    if (isKept || (isSame && !(isSettable && drifted.includes(key)))) setOwn(outputs, key, value);
  }
  let result: Properties = outputs;
  for (const path of ignoreChanges.map(parsePathOrKey)) {
    const isDrifted = path[0] === "*" ? drifted.length > 0 : drifted.includes(String(path[0]));
    if (isDrifted) result = keepAt(result, old.outputs, path) as Properties;
  }
  return result;
}
