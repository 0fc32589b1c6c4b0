// A resource's inputs, each with what it was computed from.
import {
  isArray,
  isObject,
  isPlainObject,
  isSecret,
  isUnknown,
  own,
  secret,
  setOwn,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import type { MemberShape } from "../../ports/packages.ts";
import { kindOfValue } from "./access.ts";
import { type Expression, literalText } from "./expressions.ts";
import { checkSize, constant, type Evaluated, type Frame, fail, settle, spend } from "./frame.ts";
import { COSTS } from "./limits.ts";

/** Pulumi sends no field of a map whose value is null. */
export function withoutNulls(value: Value): Value {
  if (isArray(value)) return value.map(withoutNulls);
  if (isSecret(value)) return secret(withoutNulls(value.value));
  if (!isObject(value)) return value;
  const kept: Record<string, Value> = {};
  for (const [key, member] of Object.entries(value)) if (member !== null) setOwn(kept, key, withoutNulls(member));
  return kept;
}

/** The maps that have a key that was computed from a secret. */
export const keyedBySecret = new WeakSet<object>();

/** Only values can be marked, so the names at the top of a resource's properties are always in the clear. */
export function refuseSecretKeys(map: Value, what: string, at: Expression, frame: Frame): void {
  if (isSecret(map) && keyedBySecret.has(map.value as object)) fail(frame, at, `${what}'s name cannot be a secret`);
}

async function evaluateEach(expression: Expression, shape: MemberShape | undefined, frame: Frame) {
  if (expression.kind === "map" && expression.members.every(({ key }) => literalText(key) !== undefined)) {
    const values = await settle(expression.members.map(({ value }) => frame.run.evaluate(value, frame)));
    return expression.members.map(({ key }, i) => [literalText(key) as string, values[i] as Evaluated] as const);
  }
  const whole = await frame.run.evaluate(expression, frame);
  refuseSecretKeys(whole.value, "A property", expression, frame);
  const bag = isSecret(whole.value) ? whole.value.value : (whole.value ?? {});
  const member = (value: Value) => ({ ...whole, value: isSecret(whole.value) ? secret(value) : value });
  // Each property has the dependencies of the whole.
  if (isPlainObject(bag)) spend(Object.keys(bag).length * (COSTS.item * whole.reads.length), expression, frame);
  if (isPlainObject(bag)) return Object.entries(bag).map(([key, value]) => [key, member(value)] as const);
  if (!isUnknown(bag)) return fail(frame, expression, `The properties must be a map, not ${kindOfValue(bag)}`);
  // Which properties it will have is not known either, so any of them may change.
  const names = shape ? Object.keys(shape.inputs) : ["properties"];
  return names.map((key) => [key, member(UNKNOWN)] as const);
}

export async function evaluateProperties(
  expression: Expression,
  shape: MemberShape | undefined,
  frame: Frame,
): Promise<Map<string, Evaluated>> {
  const entries = await evaluateEach(expression, shape, frame);
  checkSize(
    entries.map(([, { value }]) => value),
    expression,
    frame,
  );
  const properties = new Map<string, Evaluated>();
  for (const [key, evaluated] of entries) {
    const value = withoutNulls(evaluated.value);
    if (value === null && evaluated.reads.length === 0) continue;
    properties.set(key, {
      ...evaluated,
      value: value !== null && own(shape?.inputs, key)?.secret ? secret(value) : value,
    });
  }
  for (const key in shape?.inputs) {
    const fixed = shape.inputs[key]?.const ?? own(shape.outputs, key)?.const;
    if (fixed !== undefined) properties.set(key, constant(fixed));
  }
  return properties;
}
