// The one fold from engine events, ours or those of a Pulumi log, to one entry for each resource.
import { cached } from "../model/cached.ts";
import type { ResourceChange } from "../model/changes.ts";
import type { EngineEvent } from "../model/events.ts";
import { removesReplaced, type StepReport } from "../model/steps.ts";
import { isDefaultProvider } from "../model/urn.ts";
import { resourceChange, type StepRecord } from "./resource-change.ts";

export interface ChangeLog {
  add(event: EngineEvent): void;
  /** In the order of each resource's first step. An entry is the same object until an event changes it. */
  changes(): ResourceChange[];
}

interface Entry {
  records: StepRecord[];
  cached?: ResourceChange | undefined;
}

export function createChangeLog(): ChangeLog {
  const entries = new Map<string, Entry>();
  /** The former URN of each aliased resource that is replaced, to its present one. */
  const successors = new Map<string, string>();
  let ended = false;

  function entryFor(step: StepReport): Entry {
    const urn = (removesReplaced(step.op) && successors.get(step.urn)) || step.urn;
    const entry = cached(entries, urn, (): Entry => ({ records: [] }));
    entry.cached = undefined;
    return entry;
  }

  function begin(step: StepReport, planning: boolean): StepRecord {
    const entry = entryFor(step);
    if (step.old?.urn && step.old.urn !== step.urn) adopt(entry, step, step.old.urn);
    const record = { step, planning };
    entry.records.push(record);
    return record;
  }

  /** An aliased resource is refreshed, and its old object deleted, under its former URN. */
  function adopt(entry: Entry, step: StepReport, formerUrn: string): void {
    if (step.op === "replace") successors.set(formerUrn, step.urn);
    const former = entries.get(formerUrn);
    if (former === entry || !former?.records.every(({ step }) => step.op === "refresh" || removesReplaced(step.op)))
      return;
    entry.records = former.records.concat(entry.records);
    entries.delete(formerUrn);
  }

  /** The record that an outcome belongs to. Several instances can share a URN, and a refresh ends under another op. */
  function recordOf(step: StepReport, planning: boolean): StepRecord {
    const { records } = entryFor(step);
    const open = records.filter((record) => !record.outcome && !record.failed);
    const alike = (record: StepRecord) => record.step.op === step.op || record.step.op === "refresh";
    return (
      open.findLast((record) => alike(record) && record.step.old?.id === step.old?.id) ??
      open.findLast(alike) ??
      records.findLast((record) => record.step.op === step.op) ??
      begin(step, planning)
    );
  }

  return {
    add(event) {
      if (event.kind === "resource-pre") begin(event.step, event.planning);
      else if (event.kind === "resource-outputs") recordOf(event.step, event.planning).outcome = event.step;
      else if (event.kind === "operation-failed") recordOf(event.step, false).failed = true;
      else if (!ended && (event.kind === "summary" || event.kind === "cancel")) {
        ended = true;
        for (const entry of entries.values()) if (entry.cached?.status === "running") entry.cached = undefined;
      }
    },
    changes() {
      const changes: ResourceChange[] = [];
      for (const [urn, entry] of entries) {
        entry.cached ??= resourceChange(urn, entry.records, ended);
        const { reason } = entry.cached;
        // A cascade blames a dependent by its former URN, before the program has renamed it.
        if (reason && "urn" in reason && successors.has(reason.urn)) {
          entry.cached = { ...entry.cached, reason: { ...reason, urn: successors.get(reason.urn) as string } };
        }
        const change = entry.cached;
        if (change.op === "replace" || change.status === "failed" || !isDefaultProvider(urn)) changes.push(change);
      }
      return changes;
    },
  };
}
