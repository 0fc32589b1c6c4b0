// What the plan view makes of a run's events, as they arrive.
import { createChangeLog } from "../../events/changes.ts";
import type { ResourceChange } from "../../model/changes.ts";
import type { EngineEvent } from "../../model/events.ts";
import type { Diagnostic } from "../../model/source.ts";
import { STACK_TYPE } from "../../model/urn.ts";
import { groupOf } from "../wording.ts";

/** A host may push to one array and set it again. */
export const EVENTS_PROPERTY = {
  attribute: false,
  hasChanged: (next: unknown, old: unknown) => next !== old || next !== undefined,
};

export class RunLog {
  #changes = createChangeLog();
  #root = "";
  #closed = false;
  #taken = 0;
  #last: EngineEvent | undefined;
  messages: Diagnostic[] = [];
  /** What each resource's provider last said of the step that it is making, by URN. */
  readonly statuses = new Map<string, string>();
  ended = false;

  /** Folds only the new events if the list goes on from the last one. */
  follow(events: readonly EngineEvent[]): void {
    if (events[this.#taken - 1] !== this.#last) {
      this.#restart();
      this.#taken = 0;
    }
    for (; this.#taken < events.length; this.#taken++) this.#add(events[this.#taken] as EngineEvent);
    this.#last = events.at(-1);
  }

  /** The run's changes, in the order of `plan`, with those of the plan that it has not reached. */
  changes(plan: readonly ResourceChange[] = []): ResourceChange[] {
    const merged = new Map<string, ResourceChange>();
    for (const change of plan) merged.set(change.urn, this.ended ? unreached(change) : change);
    for (const change of this.#changes.changes()) {
      // A delete comes with no place in the program, and a row that is being replaced should not move.
      const source = change.source ?? merged.get(change.urn)?.source;
      merged.set(change.urn, source === change.source ? change : { ...change, source });
    }
    return [...merged.values()];
  }

  #restart(): void {
    this.#changes = createChangeLog();
    this.#closed = false;
    this.messages = [];
    this.statuses.clear();
    this.ended = false;
  }

  /** A status that names no resource is the stack's. */
  #followStatus(event: EngineEvent): void {
    if (this.ended) this.statuses.clear();
    else if (event.kind === "diagnostic" && event.ephemeral)
      this.statuses.set(event.urn ?? this.#root, event.message.trim());
    else if (event.kind === "resource-pre" && event.step.type === STACK_TYPE) this.#root = event.step.urn;
    else if (event.kind === "resource-outputs" || event.kind === "operation-failed")
      this.statuses.delete(event.step.urn);
  }

  #add(event: EngineEvent): void {
    // A preview and its update, or the runs of a watched stack, come in one stream. The newest is shown.
    if (event.kind === "prelude" ? this.ended : this.#closed && event.kind !== "cancel") this.#restart();
    this.#changes.add(event);
    this.#closed ||= event.kind === "cancel";
    this.ended ||= event.kind === "cancel" || event.kind === "summary";
    this.#followStatus(event);
    const message = messageOf(event);
    if (message?.message.trim()) this.messages.push(message);
  }
}

const unreached = (change: ResourceChange): ResourceChange =>
  change.status === "planned" && groupOf(change) !== "same" ? { ...change, status: "skipped" } : change;

function messageOf(event: EngineEvent): Diagnostic | undefined {
  switch (event.kind) {
    case "diagnostic":
      return event.severity === "debug" || event.ephemeral ? undefined : event;
    case "stdout":
      return { severity: "info", message: event.message };
    case "error":
      return { severity: "error", message: event.message };
    case "policy-violation": {
      const severity = event.level === "advisory" || event.level === "warning" ? "warning" : "error";
      return { severity, urn: event.urn, message: `Policy ${event.policy} (${event.pack}): ${event.message}` };
    }
    case "policy-remediation":
      return {
        severity: "info",
        urn: event.urn,
        message: `Policy ${event.policy} (${event.pack}) changed the inputs.`,
      };
    default:
      return undefined;
  }
}
