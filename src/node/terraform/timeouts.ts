// `customTimeouts`, given to a provider as the `timeouts` that most resource types take.
import { parseJson } from "../../model/json.ts";
import { isObject, type Properties, type Value } from "../../model/values.ts";
import type { Instance } from "./client.ts";
import { fieldOf } from "./schema.ts";
import type { Subject } from "./subject.ts";

type Operation = "create" | "read" | "update" | "delete";

/** Where Terraform's older SDK keeps the limits, in nanoseconds, among its private bytes. */
const SDK_TIMEOUTS = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0";

/** A configuration or a state. A limit that it sets itself stays. */
export function withTimeout({ member, review }: Subject, value: Value, operation: Operation, seconds = 0): Value {
  if (!seconds || !isObject(value)) return value;
  const block = fieldOf(member.type, "timeouts");
  if (!block || !fieldOf(block.type, operation)) {
    const detail = `${member.name} has no ${operation} timeout to set`;
    review([{ severity: "warning", summary: "customTimeouts is not applied", detail, path: [] }]);
    return value;
  }
  const timeouts = value.timeouts ?? {};
  if (!isObject(timeouts) || timeouts[operation]) return value;
  return { ...value, timeouts: { ...timeouts, [operation]: `${seconds}s` } };
}

/** A read and a delete have no configuration, so their limit goes with the object. */
export function instanceWithTimeout(subject: Subject, instance: Instance, operation: Operation, seconds = 0): Instance {
  const state = withTimeout(subject, instance.state, operation, seconds);
  const kept = state === instance.state ? undefined : parseJson(Buffer.from(instance.private).toString());
  if (!isObject(kept) || !isObject(kept[SDK_TIMEOUTS])) return { ...instance, state };
  const limits = { ...kept[SDK_TIMEOUTS], [operation]: Math.round(seconds * 1e9) };
  return { state, private: Buffer.from(JSON.stringify({ ...kept, [SDK_TIMEOUTS]: limits })) };
}

/** Takes an added limit out again, so that the next plan sees no change. */
export function withTimeoutsOf(original: Value, instance: Instance, seconds = 0): Instance {
  const { state } = instance;
  if (!seconds || !isObject(state) || !("timeouts" in state)) return instance;
  return { ...instance, state: { ...state, timeouts: (original as Properties).timeouts ?? null } };
}
