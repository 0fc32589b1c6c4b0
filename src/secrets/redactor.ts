// Keeps secrets out of all that a host is shown: events, diffs, messages and inspected provider calls.
import type { EventBody } from "../model/events.ts";
import type { ResourceState } from "../model/resource.ts";
import { isUrn, parseUrn } from "../model/urn.ts";
import {
  BLINDED,
  blind,
  containsSecret,
  isArray,
  isMarkedSecret,
  isObject,
  isOrdinary,
  isPlainObject,
  mapChildren,
  mapValues,
  own,
  type Properties,
  SIGNATURE,
  type Value,
} from "../model/values.ts";

const PLACEHOLDER = "[secret]";
/** The fields of a provider's requests and answers that hold a resource's properties. */
const PROPERTY_FIELDS = new Set(["olds", "news", "inputs", "outputs", "oldInputs", "oldOutputs", "args"]);

type Resource = Pick<ResourceState, "type" | "additionalSecretOutputs"> & {
  readonly inputs?: Properties | undefined;
  readonly outputs?: Properties | undefined;
};

/** Remembers the secrets that it is shown, to find them where nothing marks them. */
export class Redactor {
  readonly #shortest: number;
  /** Values are searched only when there is something to hide them in, which most runs never have. */
  readonly #unsearched: unknown[] = [];
  readonly #texts = new Set<string>();
  #longestFirst: string[] = [];
  /** The secret properties of each resource, by its type and name. */
  readonly #properties = new Map<string, Set<string>>();

  /** Secrets shorter than `shortest` are not looked for, as they would blot out ordinary words. */
  constructor(shortest = 3) {
    this.#shortest = shortest;
  }

  learn(value: unknown): void {
    this.#unsearched.push(value);
  }

  /** Also learns which of its properties are secret, however short their values. */
  learnResource(name: string, { type, inputs, outputs, additionalSecretOutputs = [] }: Resource): void {
    const marked = [inputs, outputs].flatMap((bag = {}) => Object.keys(bag).filter((key) => containsSecret(bag[key])));
    const known = this.#properties.get(`${type}::${name}`) ?? [];
    this.#properties.set(`${type}::${name}`, new Set([...known, ...marked, ...additionalSecretOutputs]));
    this.learn([inputs, outputs]);
  }

  /** For text that a provider, program or policy wrote. */
  scrub(text: string): string {
    const texts = this.#knownTexts();
    if (this.#longestFirst.length !== texts.size) this.#longestFirst = [...texts].sort((a, b) => b.length - a.length);
    return this.#longestFirst.reduce((result, secret) => result.replaceAll(secret, PLACEHOLDER), text);
  }

  /** For a provider's request or answer about `urn`. A provider that cannot take secrets has them unmarked. */
  providerMessage(message: Properties, urn: string): Properties {
    this.learn(message);
    const texts = this.#knownTexts();
    const parts = isUrn(urn) ? parseUrn(urn) : undefined;
    const names = this.#properties.get(`${parts?.type}::${parts?.name}`);
    const byValue = (value: Value): Value => {
      if (value === BLINDED) return value;
      return isText(value) && texts.has(String(value)) ? BLINDED : mapChildren(value, byValue);
    };
    const scrubbed = (value: Value): Value =>
      typeof value === "string" ? this.scrub(value) : mapChildren(value, scrubbed);
    return mapValues(blind(message), (field, name) => {
      if (name === "failures") return scrubbed(field);
      if (!PROPERTY_FIELDS.has(name) || !isObject(field)) return field;
      return mapValues(field, (value, key) => (names?.has(key) && !containsSecret(value) ? BLINDED : byValue(value)));
    });
  }

  #knownTexts(): ReadonlySet<string> {
    for (const value of this.#unsearched.splice(0)) this.#search(value, false);
    return this.#texts;
  }

  #search(value: unknown, isInsideSecret: boolean): void {
    if (isMarkedSecret(value)) this.#search(value.value, true);
    else if (typeof value === "object") {
      for (const child of Object.values(value ?? {})) this.#search(child, isInsideSecret);
    } else if (isInsideSecret && isText(value) && String(value).length >= this.#shortest) {
      this.#texts.add(String(value)).add(JSON.stringify(String(value)).slice(1, -1));
    }
  }
}

const isText = (value: unknown) => typeof value === "string" || typeof value === "number";

/** Blinded values that hold a secret, so that a deep one is not searched again at each level. */
const holders = new WeakSet<object>([BLINDED]);

function holdsSecret(value: Value | undefined): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (!holders.has(value) && Object.values(value).some(holdsSecret)) holders.add(value);
  return holders.has(value);
}

/**
 * Takes two versions of a value, each with its own secrets blinded, and blinds in the first what is secret in the other.
 * Items move within a list or an archive, so one with no secret of its own is blinded whole.
 */
function blindLike(value: Value, other: Value | undefined): Value {
  if (value === BLINDED || value === other || !holdsSecret(other)) return value;
  if (isPlainObject(value) && isPlainObject(other)) return blindFieldsLike(value, other);
  if (!holdsSecret(value)) return BLINDED;
  if (isArray(value) && isArray(other)) return value.map((item, i) => blindLike(item, other[i]));
  const sameKind = isObject(value) && isObject(other) && value[SIGNATURE] === other[SIGNATURE];
  return sameKind ? blindFieldsLike(value, other) : BLINDED;
}

const blindFieldsLike = (properties: Properties, other: Properties): Properties =>
  mapValues(properties, (value, key) => blindLike(value, own(other, key)));

/**
 * A value that has just become a secret is still plain in the old state, one that has ceased to be is plain in the
 * new, and an input may be plain where its output is not. So what is secret in one version is blinded in them all.
 */
function blinderFor(versions: readonly Properties[]): (properties: Properties) => Properties {
  const blinded = versions.filter(containsSecret).map((version) => blind(version));
  return (properties) => blinded.reduce(blindFieldsLike, blind(properties));
}

type MaybeState = ResourceState | undefined;

const isOrdinaryState = (state: MaybeState): boolean =>
  isOrdinary(state?.inputs) && isOrdinary(state?.outputs) && isOrdinary(state?.replacementTrigger);

/** Blinds the two states of a step or a diff. */
export function redactStates(old: MaybeState, next: MaybeState): [MaybeState, MaybeState] {
  if (isOrdinaryState(old) && isOrdinaryState(next)) return [old, next];
  const hide = blinderFor([old, next].flatMap((state) => (state ? [state.inputs, state.outputs] : [])));
  const redact = (state: MaybeState, other: MaybeState) => {
    if (!state) return undefined;
    const trigger = state.replacementTrigger;
    const replacementTrigger = trigger && blindLike(blind(trigger), blind(other?.replacementTrigger ?? null));
    return { ...state, inputs: hide(state.inputs), outputs: hide(state.outputs), replacementTrigger };
  };
  const shownOld = redact(old, next);
  return [shownOld, next === old ? shownOld : redact(next, old)];
}

/** Blinds an event's values. Its text is for a `Redactor`, which knows the run's secrets. */
export function redactEvent<Event extends EventBody>(event: Event, config: Properties): Event {
  if ("step" in event) {
    const { step } = event;
    const [old, next] = redactStates(step.old, step.new);
    return old === step.old && next === step.new ? event : { ...event, step: { ...step, old, new: next } };
  }
  if (event.kind === "policy-remediation") {
    const hide = blinderFor([event.before, event.after]);
    return { ...event, before: hide(event.before), after: hide(event.after) };
  }
  if (event.kind !== "prelude") return event;
  const shown = mapValues(event.config, (text, key) => (containsSecret(own(config, key)) ? PLACEHOLDER : text));
  return { ...event, config: shown };
}
