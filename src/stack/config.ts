// A stack's config and tags. Neither waits for a run, which keeps the config that it began with.
import type { Settings } from "../backend/port.ts";
import { cached } from "../model/cached.ts";
import { StackstepError } from "../model/errors.ts";
import { isExact, TOO_MANY_DIGITS } from "../model/numbers.ts";
import {
  isArray,
  isPlainObject,
  isSecret,
  MAX_DEPTH,
  mapValues,
  type Properties,
  secret,
  setOwn,
  type Value,
} from "../model/values.ts";
import type { Selection } from "./workspace.ts";

const invalid = (message: string) => new StackstepError("invalid-argument", message);

export async function currentSettings({ stored }: Selection): Promise<Settings> {
  const reading = stored.settings();
  // Why the stack is gone says more than what its reading ran into.
  reading.catch(() => {});
  await stored.confirm();
  return reading;
}

type Edits<T> = Map<string, T | undefined>;

export function withEdits<T>(object: Readonly<Record<string, T>>, edits: Edits<T>): Record<string, T> {
  const copy = { ...object };
  for (const [key, value] of edits) {
    if (value === undefined) delete copy[key];
    else setOwn(copy, key, value);
  }
  return copy;
}

const gathering = new WeakMap<Selection, { edits: Edits<Value>; saved: Promise<void> }>();

/** The config is stored whole, so keys that are set together share one write. */
function saveWithOthers(selection: Selection, key: string, value: Value | undefined): Promise<void> {
  const batch = cached(gathering, selection, () => {
    const edits: Edits<Value> = new Map();
    const close = () => gathering.get(selection)?.edits === edits && gathering.delete(selection);
    const change = (settings: Settings) => {
      close();
      return { ...settings, config: withEdits(settings.config, edits) };
    };
    const saved = Promise.resolve().then(() => selection.stored.changeSettings(change));
    return { edits, saved: saved.finally(close) };
  });
  batch.edits.set(key, value);
  return batch.saved;
}

/** A copy that the caller can no longer change. The message never shows the value, which may be a secret. */
export function checkedValue(value: unknown, key: string, depth = 0): Value {
  if (depth > MAX_DEPTH)
    throw new StackstepError("limit-exceeded", `The value of ${key} nests deeper than ${MAX_DEPTH} levels`);
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isFinite(value)) {
    if (isExact(String(value))) return value;
    throw invalid(`The value of ${key} has ${TOO_MANY_DIGITS}: give it as text`);
  }
  if (isArray(value)) return value.map((item) => checkedValue(item, key, depth + 1));
  if (isSecret(value)) return secret(checkedValue(value.value, key, depth + 1));
  if (isPlainObject(value) && Object.prototype.toString.call(value) === "[object Object]")
    return mapValues(value, (item) => checkedValue(item, key, depth + 1));
  throw invalid(`The value of ${key} must be JSON data. A blinded secret cannot be set again`);
}

export function fullKey(project: string, key: string): string {
  if (typeof key !== "string" || !/^([^:]+:(config:)?)?[^:]+$/.test(key))
    throw invalid(`${JSON.stringify(key)} is not a config key of the form <name> or <namespace>:<name>`);
  const [name, namespace = project] = [key.split(":").at(-1), /^([^:]+):/.exec(key)?.[1]];
  return `${namespace}:${name}`;
}

export async function setConfig(selection: Selection, key: string, value: Value | undefined, isSecret: boolean) {
  const name = fullKey(selection.options.project, key);
  const checked = value === undefined ? undefined : checkedValue(value, key);
  const stored = isSecret && checked !== undefined ? secret(checked) : checked;
  await saveWithOthers(selection, name, stored);
}

/** The keys in the project's namespace follow it to its new name. */
export function movedConfig(config: Properties, from: string, to: string): Properties {
  const moved = (key: string) => (key.startsWith(`${from}:`) ? to + key.slice(from.length) : key);
  const result = Object.fromEntries(Object.entries(config).map(([key, value]) => [moved(key), value]));
  const clash = Object.keys(config).find((key) => moved(key) !== key && Object.hasOwn(config, moved(key)));
  if (clash) throw new StackstepError("conflict", `The config key ${clash} would take the place of ${moved(clash)}`);
  return result;
}

/** Pulumi's limits on tags. */
export async function setTag(selection: Selection, name: string, value: string | undefined): Promise<void> {
  if (typeof name !== "string" || !/^[\w.:-]{1,40}$/.test(name))
    throw invalid(`The tag name ${JSON.stringify(name)} must be 1 to 40 letters, digits, or any of - _ . :`);
  if (value !== undefined && (typeof value !== "string" || value.length > 256))
    throw invalid(`The tag ${name} must be text of at most 256 characters`);
  await selection.stored.changeTags((tags) => withEdits(tags, new Map([[name, value]])));
}
