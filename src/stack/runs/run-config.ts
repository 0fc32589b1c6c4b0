// Config that one run brings along, over the stack's.
import type { OperationOptions } from "../../api/operations.ts";
import type { Settings } from "../../backend/port.ts";
import { StackstepError } from "../../model/errors.ts";
import { isObject, isSecret, own, secret } from "../../model/values.ts";
import { checkedValue, fullKey, withEdits } from "../config.ts";
import type { Selection } from "../workspace.ts";

/** Checks and copies it at once, and returns the function that lays it over the stack's settings. */
export function runConfig({ options }: Selection, { config = {} }: OperationOptions) {
  if (!isObject(config)) throw new StackstepError("invalid-argument", "A run's config must be an object");
  const given = Object.entries(config).map(
    ([key, value]) => [fullKey(options.project, key), value === undefined ? value : checkedValue(value, key)] as const,
  );
  return (settings: Settings): Settings => {
    // A form that sends a secret's new value back as text must not have it shown.
    const edits = given.map(
      ([key, value]) =>
        [key, value !== undefined && isSecret(own(settings.config, key)) ? secret(value) : value] as const,
    );
    return { ...settings, config: withEdits(settings.config, new Map(edits)) };
  };
}
