// A provider that cannot take secrets is sent their bare values, so an inspector must recognise them without envelopes.
import { Scrubber } from "../../engine/scrubber.ts";
import type { ResourceState } from "../../model/resource.ts";
import { isUrn, parseUrn } from "../../model/urn.ts";
import {
  BLINDED,
  blind,
  containsSecret,
  isObject,
  isOutputValue,
  isSecret,
  mapChildren,
  mapValues,
  type Properties,
  reveal,
  secret,
  type Value,
} from "../../model/values.ts";

/** Shorter texts are too common to blind wherever they appear. They are still blinded by their property's name. */
const MIN_LENGTH = 4;
const PROPERTY_BAGS = new Set(["olds", "news", "inputs", "outputs", "oldInputs", "oldOutputs", "args"]);

type Holder = Pick<ResourceState, "type" | "additionalSecretOutputs"> & {
  readonly inputs?: Properties | undefined;
  readonly outputs?: Properties | undefined;
};

export class KnownSecrets {
  readonly #texts = new Set<string>();
  readonly #scrubber = new Scrubber();
  /** The secret properties of each resource, by its type and name. */
  readonly #properties = new Map<string, Set<string>>();

  learn(value: unknown, inside = false): void {
    if (isSecret(value)) {
      this.#scrubber.learn(value);
      this.learn(reveal(value), true);
    } else if (isOutputValue(value))
      this.learn(value.secret === true ? secret(value.value ?? null) : value.value, inside);
    else if (typeof value === "object") for (const child of Object.values(value ?? {})) this.learn(child, inside);
    else if (inside && typeof value !== "boolean" && String(value).length >= MIN_LENGTH) this.#texts.add(String(value));
  }

  learnResource(name: string, { type, inputs, outputs, additionalSecretOutputs = [] }: Holder): void {
    const marked = [inputs, outputs].flatMap((bag = {}) => Object.keys(bag).filter((key) => containsSecret(bag[key])));
    const known = this.#properties.get(`${type}::${name}`) ?? [];
    this.#properties.set(`${type}::${name}`, new Set([...known, ...marked, ...additionalSecretOutputs]));
    this.learn([inputs, outputs]);
  }

  scrub(text: string): string {
    return this.#scrubber.scrub(text);
  }

  /** A provider's request or answer about the resource `urn`, with every secret blinded. */
  hide(message: Properties, urn: string): Properties {
    this.learn(message);
    const parts = isUrn(urn) ? parseUrn(urn) : undefined;
    const names = this.#properties.get(`${parts?.type}::${parts?.name}`);
    const byValue = (value: Value): Value =>
      typeof value === "object" ? mapChildren(value, byValue) : this.#texts.has(String(value)) ? BLINDED : value;
    const scrubbed = (value: Value): Value =>
      typeof value === "string" ? this.scrub(value) : mapChildren(value, scrubbed);
    return mapValues(blind(message), (field, name) => {
      if (name === "failures") return scrubbed(field);
      if (!PROPERTY_BAGS.has(name) || !isObject(field)) return field;
      return mapValues(field, (value, key) => (names?.has(key) && !containsSecret(value) ? BLINDED : byValue(value)));
    });
  }
}
