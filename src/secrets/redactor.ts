// Keeps secrets out of all that a host is shown: events, diffs, messages and inspected provider calls.
import type { EventBody } from "../model/events.ts";
import { depthUntil, formatPath, parsePathOrKey, valueAt } from "../model/paths.ts";
import type { Reason } from "../model/reasons.ts";
import type { Instance, ResourceState } from "../model/resource.ts";
import type { DiffKind, PropertyDiff, StepReport } from "../model/steps.ts";
import { isUrn, parseUrn } from "../model/urn.ts";
import {
  BLINDED,
  blind,
  containsSecret,
  isArray,
  isMarkedSecret,
  isObject,
  isOrdinary,
  isOutputValue,
  isPlainObject,
  isResourceReference,
  mapChildren,
  mapValues,
  own,
  type Properties,
  SIGNATURE,
  setOwn,
  UNKNOWN,
  type Value,
} from "../model/values.ts";
import { TextSearch } from "./text-search.ts";

const PLACEHOLDER = "[secret]";
/** The fields of a provider's requests and answers that hold a resource's properties. */
const PROPERTY_FIELDS = new Set(["olds", "news", "inputs", "outputs", "oldInputs", "oldOutputs", "args"]);
/** Those in which a provider may quote a property. */
const TEXT_FIELDS = new Set(["id", "failures", "diffs", "replaces", "autonaming"]);

type Resource = Pick<ResourceState, "type" | "additionalSecretOutputs"> & {
  readonly inputs?: Properties | undefined;
  readonly outputs?: Properties | undefined;
};

/** A secret of one resource is looked for in the values of others only from this length, lest it be there by chance. */
const SHORTEST_ELSEWHERE = 6;
/** A secret's keys are part of it, but to look for one such as `password` would blot out an ordinary word. */
const FIELD_NAME = /^[A-Z]?[a-z_][A-Za-z_]{0,23}$/;
/** As in Pulumi. To blot out these would hide nothing, and garble every message. */
const TRUTH = /^(true|false)$/i;

/** Whether a text or a number gives a secret away. */
export type Finder = (text: string) => boolean;

/** Remembers the secrets that it is shown, to find them where nothing marks them. */
export class Redactor {
  /** Values are searched only when there is something to hide them in, which most runs never have. */
  readonly #unsearched: unknown[] = [];
  readonly #texts = new Set<string>();
  /** Every text in a secret, and each of its lines. */
  readonly #parts: TextSearch;
  /** The secrets that are one text. A secret list or map often holds what is no secret elsewhere, such as a name. */
  readonly #wholes = new TextSearch(SHORTEST_ELSEWHERE);
  /** The secret properties of each resource, by its type and name. */
  readonly #properties = new Map<string, Set<string>>();
  /** What is to take the place of each instance, by its key. */
  readonly #successors = new Map<number | undefined, ResourceState>();

  /** Secrets shorter than `shortest` are not looked for, as they would blot out ordinary words. */
  constructor(shortest = 3) {
    this.#parts = new TextSearch(shortest);
  }

  learn(value: unknown): void {
    this.#unsearched.push(value);
  }

  /** The step that deletes a replaced object has only the old state, in which a value may not be a secret yet. */
  learnGoal(goal: ResourceState, old: Instance | undefined): void {
    this.learn([goal.inputs, goal.replacementTrigger]);
    if (old) this.#successors.set(old.key, goal);
  }

  successorOf(old: Partial<Instance> | undefined): ResourceState | undefined {
    return this.#successors.get(old?.key);
  }

  /** For a provider's configuration, any part of whose secrets may come back in any answer. */
  learnConfiguration(inputs: Properties): void {
    this.#search(inputs, true);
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
    this.#catchUp();
    const hidden = new Uint8Array(text.length);
    this.#parts.find(text, (start, end) => hidden.fill(1, start, end));
    let [result, at] = ["", 0];
    for (let start = hidden.indexOf(1); start >= 0; start = hidden.indexOf(1, at)) {
      result += text.slice(at, start) + PLACEHOLDER;
      at = hidden.indexOf(0, start);
      if (at < 0) return result;
    }
    return result + text.slice(at);
  }

  /**
   * For the values of one resource or call, whose own secrets are in `values`. What `shown` has in the clear, the
   * program has chosen to show. With `everyPart`, other secrets are looked for as closely as its own. `undefined` if
   * there is nothing to look for.
   */
  finder(values: readonly (Value | undefined)[], shown?: Value, everyPart = false): Finder | undefined {
    this.#catchUp();
    const far = everyPart ? this.#parts : this.#wholes;
    if (far.isEmpty && values.every(isOrdinary)) return undefined;
    const near = new Redactor();
    near.#search(values);
    let clear: Set<string> | undefined;
    return (text) => {
      if (!near.#parts.isIn(text) && !far.isIn(text)) return false;
      clear ??= clearTexts(shown);
      return !clear.has(text);
    };
  }

  /** For a provider's request or answer about `urn`. A provider that cannot take secrets has them unmarked. */
  providerMessage(message: Properties, urn: string): Properties {
    this.learn(message);
    this.#catchUp();
    const parts = isUrn(urn) ? parseUrn(urn) : undefined;
    const names = this.#properties.get(`${parts?.type}::${parts?.name}`);
    const byValue = (value: Value) => sweep(value, (text) => this.#parts.isIn(text), blinded);
    const scrubbed = (value: Value): Value =>
      typeof value === "string" ? this.scrub(value) : mapChildren(value, scrubbed);
    return mapValues(blind(message), (field, name) => {
      if (TEXT_FIELDS.has(name)) return scrubbed(field);
      if (!isObject(field)) return field;
      if (name === "detailedDiff") return Object.fromEntries(Object.entries(field).map(([k, v]) => [this.scrub(k), v]));
      if (!PROPERTY_FIELDS.has(name)) return field;
      return mapValues(field, (value, key) => (names?.has(key) && !containsSecret(value) ? BLINDED : byValue(value)));
    });
  }

  #catchUp(): void {
    for (const value of this.#unsearched.splice(0)) if (!isOrdinary(value as Value)) this.#search(value);
  }

  #search(value: unknown, partsAreWholes = false): void {
    if (isMarkedSecret(value)) {
      eachText(value.value, true, (text, isKey) => {
        if (isKey && FIELD_NAME.test(text)) return;
        if (partsAreWholes) for (const part of partsOf(text)) this.#wholes.add(part);
        else if (isText(value.value)) this.#wholes.add(text.trim());
        this.#add(text);
      });
    } else if (typeof value === "object") {
      // Pulumi's bridge copies whole outputs there, and marks the copies secret whether or not they are.
      for (const [key, child] of Object.entries(value ?? {}))
        if (key !== "__pulumi_raw_state_delta") this.#search(child, partsAreWholes);
    }
  }

  #add(text: string): void {
    if (!text || this.#texts.has(text) || TRUTH.test(text)) return;
    this.#texts.add(text);
    for (const part of partsOf(text)) this.#parts.add(part);
  }
}

const partsOf = (text: string) => new Set([text, text.trim(), ...text.split(/[\r\n]/).map((line) => line.trim())]);
const isText = (value: unknown) => (typeof value === "string" && value !== UNKNOWN) || typeof value === "number";
const blinded = () => BLINDED;

/** The rest of a special value, such as its signature or its hash, is not the user's. */
const CONTENT = new Set<unknown>(["value", "text", "path", "uri", "assets"]);

function eachText(value: Value | undefined, inSecrets: boolean, visit: (text: string, isKey?: true) => unknown): void {
  if (isText(value)) visit(String(value));
  else if (isArray(value)) for (const item of value) eachText(item, inSecrets, visit);
  else if (isObject(value) && (inSecrets || !isMarkedSecret(value))) {
    for (const [key, child] of Object.entries(value)) {
      if (isPlainObject(value)) visit(key, true);
      else if (!CONTENT.has(key)) continue;
      eachText(child, inSecrets, visit);
    }
  }
}

function clearTexts(value: Value | undefined): Set<string> {
  const texts = new Set<string>();
  eachText(value, false, (text) => texts.add(text));
  return texts;
}

/** Passes to `hide` each smallest part that gives a secret away: a text, a number, an asset, or a map by its key. */
export function sweep(value: Value, finds: Finder, hide: (value: Value) => Value): Value {
  if (isText(value)) return finds(String(value)) ? hide(value) : value;
  if (isMarkedSecret(value) || isResourceReference(value)) return value;
  const inner = (child: Value) => sweep(child, finds, hide);
  if (!isObject(value)) return mapChildren(value, inner);
  if (value[SIGNATURE] === undefined) return Object.keys(value).some(finds) ? hide(value) : mapChildren(value, inner);
  const swept = mapChildren(value, (child, key) => (CONTENT.has(key) ? inner(child) : child));
  return swept === value || isOutputValue(value) ? swept : hide(value);
}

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
function blinderFor(versions: readonly Properties[], finds: Finder): (properties: Properties) => Properties {
  const others = versions.filter(containsSecret).map((version) => blind(version));
  return (properties) =>
    mapChildren(others.reduce(blindFieldsLike, blind(properties)), (value) => sweep(value, finds, blinded));
}

type MaybeState = ResourceState | undefined;

/** A component's outputs are the program's choice too, once it has given them. Its old ones may come from any resource. */
function finderFor(old: MaybeState, next: MaybeState, redactor: Redactor): Finder | undefined {
  const values = [next?.inputs, next?.outputs, next?.replacementTrigger];
  if (old && old !== next) values.push(old.inputs, old.outputs, old.replacementTrigger);
  const hasOwnOutputs = next && !next.custom && next.outputs !== old?.outputs;
  return redactor.finder(values, [next?.inputs ?? null, hasOwnOutputs ? next.outputs : null], hasOwnOutputs);
}

/** An ID cannot be marked, so the state keeps it in the clear. */
export function idHoldsSecret(state: ResourceState, redactor: Redactor): boolean {
  return isText(state.id) && finderFor(undefined, state, redactor)?.(state.id as string) === true;
}

const hiddenText = <T extends string | undefined>(text: T, finds: Finder) =>
  isText(text) && finds(text as string) ? PLACEHOLDER : text;

/** Blinds the two states of a step or a diff. */
export function redactStates(
  old: MaybeState,
  next: MaybeState,
  finds = finderFor(old, next, new Redactor()),
): [MaybeState, MaybeState] {
  if (!finds) return [old, next];
  const hide = blinderFor(
    [old, next].flatMap((state) => (state ? [state.inputs, state.outputs] : [])),
    finds,
  );
  const redact = (state: MaybeState, other: MaybeState): MaybeState => {
    if (!state) return undefined;
    const { id, importID, initErrors, replacementTrigger: trigger } = state;
    return {
      ...state,
      inputs: hide(state.inputs),
      outputs: hide(state.outputs),
      ...(id && { id: hiddenText(id, finds) }),
      ...(importID && { importID: hiddenText(importID, finds) }),
      ...(initErrors && { initErrors: initErrors.map((error) => hiddenText(error, finds)) }),
      ...(trigger !== undefined && {
        replacementTrigger: sweep(blindLike(blind(trigger), blind(other?.replacementTrigger ?? null)), finds, blinded),
      }),
    };
  };
  const shownOld = redact(old, next);
  return [shownOld, next === old ? shownOld : redact(next, old)];
}

function redactReason(reason: Reason, cut: (path: string) => string, finds: Finder): Reason {
  if ("causes" in reason)
    return { ...reason, causes: reason.causes.map((each) => ({ ...each, path: cut(each.path) })) };
  if ("paths" in reason) return { ...reason, paths: [...new Set(reason.paths.map(cut))] };
  if ("errors" in reason) return { ...reason, errors: reason.errors.map((error) => hiddenText(error, finds)) };
  return "id" in reason ? { ...reason, id: hiddenText(reason.id, finds) } : reason;
}

function redactStep(step: StepReport, successor: MaybeState, finds: Finder): StepReport {
  const [old, next] = redactStates(step.old, successor, finds);
  const bags = [old, next].flatMap((state) => (state ? [state.inputs, state.outputs] : []));
  // A secret's keys are part of the secret, so a path ends where one begins.
  const cut = (text: string): string => {
    const path = parsePathOrKey(text);
    const atKey = path.findIndex((key, i) => i > 0 && typeof key === "string" && finds(key));
    const depths = bags.map((bag) => depthUntil(bag, path, isMarkedSecret));
    const depth = Math.min(atKey < 0 ? path.length : atKey, ...depths);
    return depth < path.length ? formatPath(path.slice(0, depth)) : text;
  };
  const detailedDiff: Record<string, PropertyDiff> = {};
  for (const [text, change] of Object.entries(step.detailedDiff ?? {})) {
    const path = cut(text);
    const replaces = [change, own(detailedDiff, path)].some((each) => each?.kind.endsWith("-replace"));
    const has = (bag: Properties | undefined) => valueAt(bag, parsePathOrKey(path)) !== undefined;
    const kind = !has(old?.inputs) && !has(old?.outputs) ? "add" : has(next?.inputs) ? "update" : "delete";
    const merged = { ...change, kind: (replaces ? `${kind}-replace` : kind) as DiffKind };
    setOwn(detailedDiff, path, path === text && !own(detailedDiff, path) ? change : merged);
  }
  const { keys, diffs, reason } = step;
  return {
    ...step,
    old,
    new: step.new && next,
    ...(step.detailedDiff && { detailedDiff }),
    ...(keys && { keys: [...new Set(keys.map(cut))] }),
    ...(diffs && { diffs: [...new Set(diffs.map(cut))] }),
    ...(reason && { reason: redactReason(reason, cut, finds) }),
  };
}

/** Blinds an event's values, by their marks and by the secrets that `redactor` knows. Its message is for `scrub`. */
export function redactEvent<E extends EventBody>(event: E, config: Properties, redactor = new Redactor()): E {
  if ("step" in event) {
    const { old, new: successor = redactor.successorOf(old) } = event.step;
    const finds = finderFor(old, successor, redactor);
    return finds ? { ...event, step: redactStep(event.step, successor, finds) } : event;
  }
  if (event.kind === "policy-remediation") {
    const { before, after } = event;
    const hide = blinderFor([before, after], redactor.finder([before, after], after) ?? (() => false));
    return { ...event, before: hide(before), after: hide(after) };
  }
  if (event.kind !== "prelude") return event;
  const finds = redactor.finder([]);
  const isHidden = (text: string, key: string) => containsSecret(own(config, key)) || finds?.(text);
  return { ...event, config: mapValues(event.config, (text, key) => (isHidden(text, key) ? PLACEHOLDER : text)) };
}
