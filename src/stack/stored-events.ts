// The events that history keeps, and that other tabs see.
import type { EngineEvent } from "../model/events.ts";
import { blind, type Value } from "../model/values.ts";

/**
 * Leaves out the steps of objects that did not change, so that an update's history is as large as the update and not
 * as large as the stack. Components stay, since a plan's tree hangs from them.
 */
export function storedEvent(event: EngineEvent, secretsShown: boolean): EngineEvent | undefined {
  if (event.kind === "resource-pre" || event.kind === "resource-outputs") {
    const { op, new: state, reason } = event.step;
    if (op === "same" && state?.custom && reason?.kind !== "dependency-failed") return undefined;
  }
  return secretsShown ? (blind(event as unknown as Value) as unknown as EngineEvent) : event;
}
