// The events that history keeps, and that other tabs see.

import { hideSecretPaths } from "../engine/secret-paths.ts";
import type { EngineEvent } from "../model/events.ts";
import { blind, containsSecret, mapValues, own, type Properties, type Value } from "../model/values.ts";

/** For a run that showed its secrets. Its messages were not scrubbed, so none of them can be kept. */
function hidden(shown: EngineEvent, config: Properties): EngineEvent {
  const event = blind(shown as unknown as Value) as unknown as EngineEvent;
  if ("step" in event) return { ...event, step: hideSecretPaths(event.step) };
  if ("message" in event) return { ...event, message: "(The message is not kept, as the run showed secrets.)" };
  if (event.kind !== "prelude") return event;
  return {
    ...event,
    config: mapValues(event.config, (text, key) => (containsSecret(own(config, key)) ? "[secret]" : text)),
  };
}

/**
 * Leaves out the steps of objects that did not change, so that an update's history is as large as the update and not
 * as large as the stack. Components stay, since a plan's tree hangs from them.
 */
export function storedEvent(event: EngineEvent, secretsShown: boolean, config: Properties): EngineEvent | undefined {
  if (event.kind === "resource-pre" || event.kind === "resource-outputs") {
    const { op, new: state, reason } = event.step;
    if (op === "same" && state?.custom && reason?.kind !== "dependency-failed") return undefined;
  }
  return secretsShown ? hidden(event, config) : event;
}
