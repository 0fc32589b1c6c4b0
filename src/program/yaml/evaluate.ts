import {
  isObject,
  isResourceReference,
  isSecret,
  type Properties,
  secret,
  setOwn,
  type Value,
} from "../../model/values.ts";
import { access, kindOfValue, outputOf, resourceAt } from "./access.ts";
import { callBuiltin } from "./builtins.ts";
import type { Expression, Interpolation, MapExpression } from "./expressions.ts";
import { computeFrom, constant, derive, type Evaluated, type Frame, fail, settle, spend } from "./frame.ts";
import type { Reference } from "./interpolation.ts";
import { invoke } from "./invoke.ts";
import { COSTS } from "./limits.ts";
import { measure } from "./measure.ts";
import { keyedBySecret } from "./properties.ts";
import { display } from "./text-forms.ts";

/** Every declaration that the expression refers to already has its value in the frame. */
export function evaluate(expression: Expression, frame: Frame): Evaluated | Promise<Evaluated> {
  switch (expression.kind) {
    case "literal":
      return constant(expression.value);
    case "reference":
      return follow(expression, frame);
    case "interpolation":
      return interpolate(expression, frame);
    case "list":
      return evaluateAll(expression.items, frame).then((items) => derive(valuesOf(items), items));
    case "map":
      return evaluateMap(expression, frame);
    case "call":
      return evaluateAll(expression.args, frame).then((args) => callBuiltin(expression, args, frame));
    case "invoke":
      return invoke(expression, frame);
  }
}

const valuesOf = (evaluated: readonly Evaluated[]): Value[] => evaluated.map(({ value }) => value);

const evaluateAll = (expressions: readonly Expression[], frame: Frame): Promise<Evaluated[]> =>
  settle(expressions.map((expression) => evaluate(expression, frame)));

/** One reference can stand for many resources, such as all of a component's, and each becomes a dependency. */
function follow(reference: Reference, frame: Frame): Evaluated | Promise<Evaluated> {
  const found = lookUp(reference, frame);
  if (!(found instanceof Promise) && found.reads.length < 2) return found;
  return Promise.resolve(found).then((evaluated) => {
    spend(evaluated.reads.length * COSTS.item, reference, frame);
    return evaluated;
  });
}

function lookUp(reference: Reference, frame: Frame): Evaluated | Promise<Evaluated> {
  const { name, path } = reference;
  const declaration = frame.scope.names.get(name);
  const start = (declaration && frame.values.get(declaration)) ?? constant(frame.run.pulumi);
  if (path.length === 0) return start;
  const resource =
    declaration?.kind === "resource" && frame.run.resources.get((start.value as Properties).urn as string);
  if (resource) {
    const output = outputOf(resource, String(path[0]), frame.run);
    // Pulumi YAML fetches a resource that an output refers to, which puts the built-in provider in the state.
    if (path.length === 1 && isResourceReference(output.value) && !frame.run.standIn) {
      const same = () => output;
      return Promise.resolve(resourceAt(output.value.urn, frame.run)).then(same, same);
    }
    return path.length === 1 ? output : access(output, path.slice(1), reference, frame);
  }
  // As in Pulumi, any part of a variable that holds a secret is a secret.
  const value = measure(start.value).secret ? secret(start.value) : start.value;
  return access({ ...start, value }, path, reference, frame);
}

async function interpolate(expression: Interpolation, frame: Frame): Promise<Evaluated> {
  const parts = await settle(
    expression.parts.map((part) => (typeof part === "string" ? constant(part) : follow(part, frame))),
  );
  return computeFrom(parts, expression, frame, (values) => values.map(display).join(""));
}

async function evaluateMap(map: MapExpression, frame: Frame): Promise<Evaluated> {
  const { members } = map;
  const parts = await evaluateAll([...members.map(({ key }) => key), ...members.map(({ value }) => value)], frame);
  const build = (keys: readonly Value[]): Value => {
    const result: Record<string, Value> = {};
    for (const [i, key] of keys.entries()) {
      const at = members[i]?.key ?? map;
      if (typeof key !== "string") fail(frame, at, `A key must be a string, not ${kindOfValue(key)}`);
      setOwn(result, key, (parts[members.length + i] as Evaluated).value);
    }
    return result;
  };
  const keys = parts.slice(0, members.length);
  if (members.every(({ key }) => key.kind === "literal")) return derive(build(valuesOf(keys)), parts);
  const { value } = await computeFrom(keys, map, frame, build);
  if (isSecret(value) && isObject(value.value)) keyedBySecret.add(value.value);
  return derive(value, parts);
}
