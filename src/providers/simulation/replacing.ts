// Which changes replace an object: by the user's word, else by a schema's marks or the catalogue, else by a guess.
import type { SimulationSettings } from "../../api/cloud.ts";
import type { Difference } from "../../model/diff.ts";
import { type PropertyPath, parsePathOrKey, pathContains } from "../../model/paths.ts";
import { packageOf } from "../../model/urn.ts";
import { isArray, isPlainObject, isUnknown, own, type Value } from "../../model/values.ts";
import type { PackageSchema, PropertyShape, TypeShape } from "../../ports/packages.ts";
import { tokenKey } from "../schema/tokens.ts";
import type { ReplacementRule, Verdict } from "./diff.ts";
import { effectsOn, sidesOf } from "./effects.ts";
import type { Subject } from "./subject.ts";

const verdict = (replaces: boolean, guessed = false): Verdict => ({ effect: replaces ? "will" : "update", guessed });

/** Properties that say what an object is called, where it is, or what it is made from. */
const IDENTIFYING =
  /^(name|region|location|zone|availabilityZone|project|bucket|key|cidrBlock|ami|engine|(?!displayName$).+(Name|Id))$/;
const KUBERNETES_IDENTITY = [
  ["metadata", "name"],
  ["metadata", "namespace"],
];
/** Their objects are values that are computed once. */
const IMMUTABLE_PACKAGES = ["random", "tls"];
/** Their schemas mark no property, although some do replace. */
const UNMARKED_PACKAGES = [...IMMUTABLE_PACKAGES, "kubernetes"];

const holds = (value: Value | undefined, [key, ...rest]: PropertyPath): boolean => {
  if (value === undefined || key === undefined || isUnknown(value)) return value !== undefined;
  if (typeof value !== "object" || value === null) return false;
  const children = key === "*" ? Object.values(value) : [own(value as Record<string, Value>, String(key))];
  return children.some((child) => holds(child, rest));
};

/** The change is at or under the pattern, or adds or removes something that holds it. */
function touches(pattern: PropertyPath, { path, before, after }: Difference): boolean {
  if (pathContains(pattern, path)) return true;
  const rest = pattern.slice(path.length);
  return pathContains(pattern.slice(0, path.length), path) && (holds(before, rest) || holds(after, rest));
}

function guess(token: string, difference: Difference): boolean {
  if (IMMUTABLE_PACKAGES.includes(packageOf(token))) return true;
  return IDENTIFYING.test(String(difference.path[0])) || KUBERNETES_IDENTITY.some((path) => touches(path, difference));
}

const isMarked = (shape: PropertyShape | undefined) => Boolean(shape?.replaces || shape?.replaceOnChanges);

/** The shapes that the child `key` of a value of this type may have. */
function childShapes(schema: PackageSchema, type: TypeShape, key: string | number): PropertyShape[] {
  if (type.kind === "array" || type.kind === "map") return [{ type: type.element }];
  if (type.kind === "union") return type.options.flatMap((option) => childShapes(schema, option, key));
  const shape = type.kind === "object" ? own(schema.objectType(type.token), String(key)) : undefined;
  return shape ? [shape] : [];
}

function holdsMarked(schema: PackageSchema, shape: PropertyShape, value: Value | undefined): boolean {
  if (isMarked(shape)) return true;
  if (!isArray(value) && !isPlainObject(value)) return false;
  return Object.entries(value).some(([key, child]) =>
    childShapes(schema, shape.type, key).some((inner) => holdsMarked(schema, inner, child)),
  );
}

function marked({ schema, shape }: Subject, { path, before, after }: Difference): boolean {
  const [top, ...rest] = path;
  const input = own(shape?.inputs, String(top));
  if (!schema || !input) return false;
  if (own(shape?.outputs, String(top))?.replaceOnChanges) return true;
  let shapes = [input];
  for (const key of rest) {
    if (shapes.some(isMarked)) return true;
    shapes = shapes.flatMap((outer) => childShapes(schema, outer.type, key));
  }
  return shapes.some((inner) => holdsMarked(schema, inner, before) || holdsMarked(schema, inner, after));
}

export function replacementRule(subject: Subject, overrides: SimulationSettings["replaceOn"]): ReplacementRule {
  const { token, schema, shape } = subject;
  const override = Object.entries(overrides ?? {}).find(([type]) => tokenKey(type) === tokenKey(token));
  if (override) {
    const patterns = override[1].map(parsePathOrKey);
    return () => (difference) => verdict(patterns.some((pattern) => touches(pattern, difference)));
  }
  if (schema?.advisory && shape) {
    return (olds, news, held) => {
      const effectAt = effectsOn(schema, shape.inputs, sidesOf(olds, news, held));
      return (difference) => {
        const effect = effectAt(difference.path);
        return effect === "unasked" ? verdict(guess(token, difference), true) : { effect };
      };
    };
  }
  const isSilent =
    !shape || (UNMARKED_PACKAGES.includes(packageOf(token)) && !Object.values(shape.inputs).some(isMarked));
  return () => (difference) => verdict(isSilent ? guess(token, difference) : marked(subject, difference), isSilent);
}
