// Refreshes an object or imports one, and works out the inputs that would have made it.
import { deepEqual, isObject, mapValues, own, type Properties, type Value } from "../../model/values.ts";
import type { CloudObject, ReadObjectRequest } from "../../ports/provider.ts";
import { type Instance, NO_INSTANCE } from "./client.ts";
import { toConfig } from "./config.ts";
import { errorsIn, refuse } from "./problems.ts";
import { childType, fieldAt, toProperties } from "./properties.ts";
import { type Field, fieldOf, isInput, type Type } from "./schema.ts";
import { toOutputs } from "./stored.ts";
import { priorOf, type Subject, sound, withId } from "./subject.ts";
import { instanceWithTimeout, withTimeoutsOf } from "./timeouts.ts";
import { keepingUnset } from "./unset.ts";
import { isAbsent, isBlank } from "./values.ts";

export function idOf(state: Value): string | undefined {
  const id = isObject(state) ? state.id : undefined;
  return typeof id === "number" || (typeof id === "string" && id) ? String(id) : undefined;
}

/** Providers declare these as optional, and mean them as outputs. */
const NOT_FOR_PROGRAMS = ["id", "tags_all"];

const isWritten = (field: Field, value: Value) =>
  field.required
    ? value !== null
    : isInput(field) && !isBlank(value) && !(field.computed && NOT_FOR_PROGRAMS.includes(field.name));

/** Only the inputs that drifted follow the object. The others keep the program's spelling. */
function driftedInputs({ member }: Subject, inputs: Properties, before: Value, after: Value): Properties {
  const keeps = (field: Field, value: Value) => isInput(field) && value !== null;
  const [olds, news] = [before, after].map((state) => toProperties(state, member.type, keeps));
  return mapValues(inputs, (value, key) =>
    deepEqual(own(olds, key), own(news, key)) ? value : (own(news, key) ?? null),
  );
}

/**
 * An object has values that cannot be set together, and blank ones that may or may not be the default. So this starts
 * from what is not blank, drops what the provider refuses, and adds the blank values that its plan would change.
 */
async function importedInputs({ client, member }: Subject, instance: Instance): Promise<Properties> {
  const dropped = new Set<Field>();
  const added = new Set<Field>();
  const keeps = (field: Field, value: Value) =>
    !dropped.has(field) && (isWritten(field, value) || (added.has(field) && value !== null));
  const inputs = () => toProperties(instance.state, member.type, keeps);
  const config = () => toConfig(inputs(), member.type, "state").config;

  for (;;) {
    const refused = errorsIn(await client.validate(member.name, config()))
      .map(({ path }) => fieldAt(member.type, path))
      .filter((field) => field?.optional && !dropped.has(field)) as Field[];
    // Of two that conflict, one can stay. One that the provider computes is not missed.
    const next = refused.findLast(({ computed }) => computed) ?? refused.at(-1);
    if (!next) break;
    dropped.add(next);
  }
  const planned = await client.plan(member.name, instance, config());
  if (planned.state !== null)
    for (const field of changedFields(member.type, instance.state, planned.state)) added.add(field);
  return inputs();
}

/** The inputs that a plan would set to a default other than their value. */
function changedFields(type: Type, before: Value | undefined, after: Value | undefined): Field[] {
  if (isAbsent(before) || isAbsent(after) || typeof before !== "object") return [];
  return Object.entries(before).flatMap(([key, part]) => {
    const [field, inner, next] = [fieldOf(type, key), childType(type, key), own(after as Properties, key)];
    if (!inner || deepEqual(part, next)) return [];
    return [...(field && isInput(field) && !isAbsent(next) ? [field] : []), ...changedFields(inner, part, next)];
  });
}

/** A type with no importer can still be read, if the program says enough about the object. */
async function lookUp(subject: Subject, id: string, known: Properties = {}): Promise<Instance> {
  const { client, member } = subject;
  const imported = await client.import(member.name, id);
  if (errorsIn(imported.problems).length === 0 || Object.keys(known).length === 0) return sound(subject, imported);
  const { config, failures } = toConfig(known, member.type, "state");
  refuse(failures, "check-failed");
  return { ...NO_INSTANCE, state: withId(member, config, id) };
}

export async function read(subject: Subject, request: ReadObjectRequest): Promise<CloudObject | undefined> {
  const { id, inputs, outputs, timeout } = request;
  const { client, member } = subject;
  // A program's read sends what it knows of the object as both.
  const isRefresh = outputs !== undefined && Object.keys(outputs).length > 0 && !deepEqual(outputs, inputs);
  const prior = isRefresh ? await priorOf(subject, id, outputs) : await lookUp(subject, id, inputs);
  if (prior.state === null) return undefined;
  const answer = await sound(subject, client.read(member.name, instanceWithTimeout(subject, prior, "read", timeout)));
  if (answer.state === null) return undefined;
  const state = isRefresh ? keepingUnset(member.type, prior.state, answer.state) : answer.state;
  const found = withTimeoutsOf(prior.state, { ...answer, state }, timeout);
  return {
    id: idOf(found.state) ?? id,
    outputs: toOutputs(found, member, inputs),
    inputs: inputs
      ? driftedInputs(subject, inputs, isRefresh ? prior.state : found.state, found.state)
      : await importedInputs(subject, found),
  };
}
