// The simulated cloud's own console: the way to its objects that does not pass through the engine.
import type { SimulatedCloud } from "../../api/cloud.ts";
import { StackstepError } from "../../model/errors.ts";
import { isUrn, packageOf } from "../../model/urn.ts";
import {
  blind,
  containsSecret,
  deepEqual,
  isPlainObject,
  isSealedSecret,
  isUnknown,
  MAX_DEPTH,
  mapValues,
  own,
  type Properties,
  secret,
  setOwn,
  type Value,
} from "../../model/values.ts";
import type { Packages } from "../../ports/packages.ts";
import { conform } from "./conform.ts";
import { sameInput } from "./diff.ts";
import { freshOutputs } from "./lifecycle.ts";
import { nameProperty } from "./naming.ts";
import { checkedSettings } from "./settings.ts";
import { heldTo, resourceSubject } from "./subject.ts";
import type { StoredObject, World } from "./world.ts";

const invalid = (message: string) => new StackstepError("invalid-argument", message);

/** A copy of a caller's value. A blinded secret, as `list` gives it, stays what it was in `held`. */
function copied(value: unknown, held: unknown, depth: number): Value {
  if (depth > MAX_DEPTH) throw new StackstepError("limit-exceeded", `A value is nested over ${MAX_DEPTH} levels deep`);
  if (isSealedSecret(value)) return secret((held as Value | undefined) ?? "[secret]");
  if (isUnknown(value)) throw invalid("An object in the cloud cannot hold an unknown value");
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) {
    return value as Value;
  }
  if (typeof value !== "object") throw invalid("An object in the cloud holds only JSON values");
  const inner = (child: unknown, key: string | number) =>
    copied(
      child,
      typeof held === "object" && held !== null ? own(held as Properties, String(key)) : undefined,
      depth + 1,
    );
  return Array.isArray(value) ? value.map(inner) : mapValues(value as Properties, inner);
}

function copiedProperties(properties: unknown, what: string, held: Properties | undefined): Properties {
  if (!isPlainObject(properties)) throw invalid(`The ${what} of a simulated object must be an object`);
  return copied(properties, held, 0) as Properties;
}

function withDrift(old: StoredObject | undefined, next: StoredObject): StoredObject {
  if (!old) return next;
  const keys = Object.keys({ ...old.outputs, ...next.outputs });
  const changed = keys.filter((key) => !sameInput(own(old.outputs, key), own(next.outputs, key)));
  return { ...next, drifted: [...new Set([...(old.drifted ?? []), ...changed])] };
}

export function simulatedCloud(world: World, packages: Packages): SimulatedCloud {
  const subjectOf = async (type: string) => resourceSubject(await packages.schema(packageOf(type)), type);

  function existing(id: string): StoredObject[] {
    const objects = world.withId(id);
    if (objects.length > 0) return objects;
    throw new StackstepError("not-found", `The simulated cloud has no object with the ID ${JSON.stringify(id)}`);
  }

  async function changeOne(id: string, type: string, properties: Properties): Promise<void> {
    const { shape } = await subjectOf(type);
    const object = world.find(type, id);
    if (!object) return;
    const [inputs, outputs] = [{ ...object.inputs }, { ...object.outputs }];
    for (const [key, given] of Object.entries(copiedProperties(properties, "properties", object.outputs))) {
      const old = own(object.outputs, key);
      const isHidden = own(shape?.outputs, key)?.secret || (containsSecret(old) && !containsSecret(given));
      const isInput = Object.hasOwn(object.inputs, key) || own(shape?.inputs, key) !== undefined;
      for (const target of isInput ? [inputs, outputs] : [outputs]) {
        if (given === null) delete target[key];
        else setOwn(target, key, isHidden ? secret(given) : given);
      }
    }
    if (!deepEqual(outputs, object.outputs)) await world.save(withDrift(object, { ...object, inputs, outputs }));
  }

  return {
    async list({ showSecrets = false } = {}) {
      const shown = (properties: Properties) => (showSecrets ? properties : blind(properties));
      const objects = world.all().map(({ id, type, urn, inputs, outputs }) => {
        return { id, type, ...(urn === undefined ? {} : { urn }), inputs: shown(inputs), outputs: shown(outputs) };
      });
      return structuredClone(objects.sort((a, b) => (a.id < b.id ? -1 : a.id > b.id ? 1 : 0)));
    },
    async put(given) {
      const { id, type, urn } = given ?? {};
      if (typeof id !== "string" || id === "") throw invalid("A simulated object needs an id");
      if (typeof type !== "string" || !/^[^:]+:.+/.test(type)) throw invalid(`The object ${id} needs a type token`);
      if (urn !== undefined && (typeof urn !== "string" || !isUrn(urn))) throw invalid(`The urn of ${id} is not a URN`);
      const subject = await subjectOf(type);
      const old = world.find(subject.token, id);
      let inputs = copiedProperties(given.inputs ?? {}, "inputs", old?.inputs);
      const held = heldTo(subject);
      const name = held && nameProperty(subject);
      if (name !== undefined) inputs = { [name]: own(old?.inputs, name) ?? id, ...inputs };
      // What is made by hand is not held to the schema, but gets its defaults.
      if (held) inputs = conform(inputs, held.shape.inputs, held.schema).inputs;
      const extra = copiedProperties(given.outputs ?? {}, "outputs", old?.outputs);
      const outputs = { ...freshOutputs(subject, id, inputs), ...extra };
      const maker = urn ?? old?.urn;
      await world.save(withDrift(old, { id, type: subject.token, ...(maker ? { urn: maker } : {}), inputs, outputs }));
    },
    async change(id, properties) {
      await Promise.all(existing(id).map(({ type }) => changeOne(id, type, properties)));
    },
    async remove(id) {
      await Promise.all(existing(id).map((object) => world.remove(object)));
    },
    settings: async () => structuredClone(world.settings()),
    configure: async (settings) => world.saveSettings({ ...world.settings(), ...checkedSettings(settings) }),
  };
}
