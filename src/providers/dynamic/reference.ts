// The reserved `__provider` property: which registered provider a resource belongs to, and the data that it captured.
import { StackstepError } from "../../model/errors.ts";
import { parseJson } from "../../model/json.ts";
import { isObject, type Properties, type Value } from "../../model/values.ts";

export const DYNAMIC_PACKAGE = "pulumi-nodejs";
export const PROVIDER_KEY = "__provider";

const FORMAT_VERSION = 1;
const PREFIX = '{"stackstep":';

export interface ProviderReference {
  readonly name: string;
  readonly version: string;
  readonly captured?: Value | undefined;
}

const inKeyOrder = (_: string, value: unknown) =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** The same reference always gives the same text, so the property changes only when the provider does. */
export function formatReference({ name, version, captured }: ProviderReference): string {
  return `${PREFIX}${FORMAT_VERSION},${JSON.stringify({ name, version, captured }, inKeyOrder).slice(1)}`;
}

/** False for the serialised code that Pulumi keeps there. */
export const isReference = (value: Value | undefined): value is string =>
  typeof value === "string" && value.startsWith(PREFIX);

export function parseReference(text: string): ProviderReference {
  const { stackstep, name, version, captured } = (parseJson(text) ?? {}) as Properties;
  if (typeof stackstep === "number" && stackstep > FORMAT_VERSION) {
    throw new StackstepError("newer-format", `Its ${PROVIDER_KEY} property was written by a newer Stackstep`);
  }
  if (typeof name === "string" && typeof version === "string") return { name, version, captured };
  throw new StackstepError("invalid-argument", `Its ${PROVIDER_KEY} property is damaged: it names no provider`);
}
