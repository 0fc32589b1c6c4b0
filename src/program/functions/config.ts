// A stack's config, as a function program reads it.
import { StackstepError } from "../../model/errors.ts";
import { parseJson, toGoJson } from "../../model/json.ts";
import { roundsNumbers } from "../../model/numbers.ts";
import { containsSecret, own, type Properties, reveal, type Value } from "../../model/values.ts";
import { secret } from "./output.ts";
import type { Output } from "./output-types.ts";

/** A key with no namespace is the project's. A secret is read only as one, so it cannot leak by oversight. */
export interface Config {
  get(key: string): string | undefined;
  require(key: string): string;
  getNumber(key: string): number | undefined;
  requireNumber(key: string): number;
  getBoolean(key: string): boolean | undefined;
  requireBoolean(key: string): boolean;
  getObject<T>(key: string): T | undefined;
  requireObject<T>(key: string): T;
  getSecret(key: string): Output<string> | undefined;
  requireSecret(key: string): Output<string>;
  getSecretObject<T>(key: string): Output<T> | undefined;
  requireSecretObject<T>(key: string): Output<T>;
}

const asText = (value: Value): string => (typeof value === "string" ? value : toGoJson(value));
function parsed(value: Value): unknown {
  if (typeof value !== "string") return structuredClone(value);
  return roundsNumbers(value) ? undefined : parseJson(value);
}

export function configOf(project: string, values: Properties): Config {
  const fullKey = (key: string) => (key.includes(":") ? key : `${project}:${key}`);
  function getter<T>(kind: string, convert: (value: Value) => T | undefined, takesSecrets = false) {
    return (name: string): T | undefined => {
      const key = fullKey(name);
      const value = own(values, key);
      if (value === undefined) return undefined;
      if (containsSecret(value) && !takesSecrets) {
        throw new StackstepError("invalid-program", `The config value ${key} is a secret: read it with requireSecret`);
      }
      const converted = convert(reveal(value));
      if (converted === undefined)
        throw new StackstepError("invalid-argument", `The config value ${key} is not ${kind}`);
      return converted;
    };
  }
  function required<T>(get: (name: string) => T | undefined) {
    return (name: string): T => {
      const value = get(name);
      if (value === undefined)
        throw new StackstepError("missing-config", `The config value ${fullKey(name)} is not set`);
      return value;
    };
  }
  const ofType = (type: string) => (value: Value) => (typeof parsed(value) === type ? parsed(value) : undefined);

  const get = getter("text", asText);
  const getNumber = getter("a number that can be kept exact", ofType("number")) as Config["getNumber"];
  const getBoolean = getter("true or false", ofType("boolean")) as Config["getBoolean"];
  const getObject = getter("JSON whose numbers can be kept exact", parsed) as Config["getObject"];
  const getSecret = getter("text", (value) => secret(asText(value)), true);
  const hidden = (value: Value) => (parsed(value) === undefined ? undefined : secret(parsed(value)));
  const getSecretObject = getter("JSON whose numbers can be kept exact", hidden, true) as Config["getSecretObject"];
  return {
    get,
    getNumber,
    getBoolean,
    getObject,
    getSecret,
    getSecretObject,
    require: required(get),
    requireNumber: required(getNumber),
    requireBoolean: required(getBoolean),
    requireObject: required(getObject) as Config["requireObject"],
    requireSecret: required(getSecret),
    requireSecretObject: required(getSecretObject) as Config["requireSecretObject"],
  };
}
