// Sums up the steps of one resource.
import { cached } from "../model/cached.ts";
import type { ChangeOp, ResourceChange } from "../model/changes.ts";
import { isSkip } from "../model/reasons.ts";
import type { ResourceState } from "../model/resource.ts";
import { removesReplaced, type StepOp, type StepReport } from "../model/steps.ts";
import { isUrn, nameOf, providerUrnOf, STACK_TYPE } from "../model/urn.ts";
import { propertyChangesOfStep } from "./property-changes.ts";
import { optionChanges, outputChanges } from "./state-changes.ts";

export interface StepRecord {
  /** The step as it was announced. */
  readonly step: StepReport;
  readonly planning: boolean;
  /** The step as its resource-outputs event reported it. */
  outcome?: StepReport;
  failed?: boolean;
}

/** What each step says of its resource. The earlier in this list, the more a step decides. */
const MEANINGS: readonly (readonly [StepOp, ChangeOp])[] = [
  ["create-replacement", "replace"],
  ["import-replacement", "replace"],
  ["read-replacement", "replace"],
  ["replace", "replace"],
  ["create", "create"],
  ["update", "update"],
  ["import", "import"],
  ["read", "read"],
  ["delete", "delete"],
  ["discard", "discard"],
  ["same", "same"],
  ["remove-pending-replace", "delete"],
  ["delete-replaced", "delete"],
  ["discard-replaced", "discard"],
  ["refresh", "refresh"],
];
const RANKS = new Map(MEANINGS.map(([op], rank) => [op, rank]));

/** Of two instances with one URN, the live one speaks for the resource. */
const rankOf = ({ step }: StepRecord): number => (RANKS.get(step.op) ?? 0) + (step.old?.delete ? 0.5 : 0);

export function resourceChange(urn: string, records: readonly StepRecord[], ended: boolean): ResourceChange {
  const main = records.reduce((best, record) => (rankOf(record) < rankOf(best) ? record : best));
  const { step } = main;
  const steps = records.map((record) => record.step.op);
  const state = step.new ?? step.old;
  const removal = records.find((record) => removesReplaced(record.step.op))?.step;
  // A replaced object that waits for its delete is marked. One that goes before its replacement is not.
  const goesFirst = records.findIndex(({ step }) => step.op === "delete-replaced" && !step.old?.delete);
  const awaitsReplacement = goesFirst >= 0 && records[goesFirst] === main;

  let op = awaitsReplacement ? "replace" : (MEANINGS[RANKS.get(step.op) ?? 0]?.[1] as ChangeOp);
  let diff = awaitsReplacement || op === "refresh" ? [] : propertyChangesOfStep(step);
  if (op === "refresh" && main.outcome) {
    const { outcome } = main;
    diff = propertyChangesOfStep({ ...outcome, op: "refresh" });
    // Pulumi's refresh command reports the outcome as the step's op.
    if (!outcome.new || outcome.op === "delete") op = "delete";
    else op = outcome.op === "update" || diff.length > 0 ? "update" : "same";
  }

  const reason =
    step.reason?.kind === "unchanged"
      ? (removal?.reason ?? step.reason)
      : (step.reason ?? records.find((record) => record.step.op === "replace")?.step.reason ?? removal?.reason);
  const provider = step.provider || state?.provider;
  const change: ResourceChange = {
    urn,
    type: step.type,
    name: isUrn(urn) ? nameOf(urn) : urn,
    parent: state?.parent || undefined,
    custom: state?.custom ?? false,
    protect: Boolean(state?.protect || (main.failed && step.old?.protect)),
    op,
    steps,
    status: isSkip(reason)
      ? "skipped"
      : statusOf(records, op === "replace" && (awaitsReplacement || step.op === "replace"), ended),
    diff,
    reason,
    ignored: step.ignored,
    dependencies: state ? dependenciesOf(state) : [],
    provider: provider ? providerUrnOf(provider) : undefined,
    source: step.source,
  };
  if (op !== "replace") {
    const stateDiff = isSkip(reason) ? [] : stateChanges(main);
    return stateDiff.length > 0 ? { ...change, stateDiff } : change;
  }
  const deleteFirst = reason?.deleteFirst !== undefined || (goesFirst >= 0 && goesFirst <= records.indexOf(main));
  return { ...change, certainty: reason?.uncertain ? "may" : "will", deleteFirst };
}

function stateChanges({ step: { op, type, old, new: next }, outcome }: StepRecord) {
  if (type === STACK_TYPE) return outcome?.new && op !== "refresh" ? outputChanges(outcome) : [];
  if (!old || !next || old === next) return [];
  // An update's own diff explains the rest, but says nothing of what guards the object.
  if (op === "update") return optionChanges(old, next, ["protect", "retainOnDelete"]);
  return op === "same" ? optionChanges(old, next) : [];
}

/** `incomplete` is a replacement whose new object has no step yet. */
function statusOf(records: readonly StepRecord[], incomplete: boolean, ended: boolean): ResourceChange["status"] {
  if (records.some((record) => record.failed)) return "failed";
  if (records.at(-1)?.planning) return "planned";
  if (incomplete) return ended ? "failed" : "running";
  const busy = ({ step, outcome }: StepRecord) => {
    if (outcome || step.op === "same" || step.op === "replace") return false;
    // A component has an outputs event only if its program registers outputs.
    return !ended || (step.new ?? step.old)?.custom === true;
  };
  return records.some(busy) ? "running" : "done";
}

export function dependenciesOf(state: ResourceState): ResourceChange["dependencies"] {
  const byUrn = new Map<string, { urn: string; properties: string[] }>();
  const entryFor = (urn: string) => cached(byUrn, urn, () => ({ urn, properties: [] as string[] }));
  const { dependencies, propertyDependencies } = state;
  for (const urn of dependencies ?? []) entryFor(urn);
  for (const property in propertyDependencies)
    for (const urn of propertyDependencies[property] ?? []) entryFor(urn).properties.push(property);
  return [...byUrn.values()];
}
