// The events that history keeps, and that other tabs see.
import type { EngineEvent } from "../../model/events.ts";
import type { StepReport } from "../../model/steps.ts";
import { deepEqual, type Properties } from "../../model/values.ts";
import { redactEvent } from "../../secrets/redactor.ts";

/** For a run that showed its secrets. Its messages were not scrubbed, so none of them can be kept. */
export function withoutSecrets(event: EngineEvent, config: Properties): EngineEvent {
  if ("message" in event) return { ...event, message: "(The message is not kept, as the run showed secrets.)" };
  // The program may have declared secret what the stack keeps in the clear.
  return event.kind === "prelude" ? { ...event, config: {} } : redactEvent(event, config);
}

function changedNothing({ op, old, new: next, diffs, reason }: StepReport): boolean {
  if (op !== "same" && op !== "refresh") return false;
  if (reason?.kind !== "refresh") return reason?.kind !== "dependency-failed";
  return next !== undefined && !diffs?.length && deepEqual(old?.outputs, next.outputs);
}

/**
 * Passes on all events but the steps of objects that did not change and the policies' clean summaries, so that an
 * update's history is as large as the update and not as the stack. Components stay, since a plan's tree hangs from them.
 */
export function eventKeeper(keep: (event: EngineEvent) => void): (event: EngineEvent) => void {
  /** The start of each refresh, until its outcome shows whether it is worth keeping. */
  const refreshing = new Map<string, EngineEvent>();
  return (event) => {
    if ("failed" in event && !event.failed?.length) return;
    if (!("step" in event) || !(event.step.new ?? event.step.old)?.custom) return keep(event);
    const { kind, step } = event;
    const object = step.reason?.kind === "refresh" ? `${step.urn} ${step.old?.id}` : "";
    if (object && kind === "resource-pre") return void refreshing.set(object, event);
    const start = refreshing.get(object);
    refreshing.delete(object);
    if (kind !== "operation-failed" && changedNothing(step)) return;
    if (start) keep(start);
    keep(event);
  };
}
