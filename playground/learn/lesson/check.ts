// Judges a lesson's conditions against what the engine really planned and did.
import { isSealedSecret, type Properties, parsePath, type ResourceChange, type Snapshot, valueAt } from "stackstep";
import { canonical } from "../../policies/rules.ts";
import { nameOf } from "../../session/names.ts";
import type { PastRun, Recorder } from "../stepper/recorder.ts";
import type { Condition, Guess } from "./format.ts";

export const evidenceOf = ({ session: { view, planner }, initial, runs }: Recorder) => ({
  snapshot: view.snapshot,
  objects: view.objects ?? [],
  preview: planner.result,
  initial,
  runs,
});

type Evidence = ReturnType<typeof evidenceOf>;
type Wanted<Kind extends keyof Condition> = NonNullable<Condition[Kind]>;

/** A field that the lesson leaves out asks for nothing. */
const agrees = <T>(wanted: T | undefined, actual: T) => wanted === undefined || wanted === actual;

export function holds({ state, cloud, plan, ran, never, pending }: Condition, evidence: Evidence): boolean {
  if (state) return stateHolds(state, evidence);
  if (cloud) return cloudHolds(cloud, evidence);
  if (plan) return planHolds(plan, evidence);
  if (ran) return evidence.runs.some((run) => runMatches(ran, run));
  if (never) return !evidence.runs.some((run) => runMatches(never, run));
  return evidence.snapshot.pending.length === pending;
}

const live = (snapshot: Snapshot, name: string) =>
  snapshot.resources.find(
    (resource) => !resource.delete && !resource.pendingReplacement && nameOf(resource.urn) === name,
  );

function stateHolds(wanted: Wanted<"state">, { snapshot, initial }: Evidence): boolean {
  const resource = live(snapshot, wanted.resource);
  if (!resource || wanted.exists === false) return !resource && wanted.exists === false;
  const properties = { ...resource.inputs, ...resource.outputs };
  const kept = live(initial, wanted.was ?? wanted.resource)?.id === resource.id;
  return (
    hasProperties(properties, wanted.properties) &&
    (wanted.secret ?? []).every((path) => isSecretAt(properties, path)) &&
    (wanted.ignores ?? []).every((path) => resource.ignoreChanges?.includes(path)) &&
    agrees(wanted.protect, resource.protect ?? false) &&
    agrees(wanted.external, resource.external ?? false) &&
    agrees(wanted.id, resource.id) &&
    agrees(wanted.object, kept ? "kept" : "new")
  );
}

function isSecretAt(properties: Properties, text: string): boolean {
  const path = parsePath(text);
  return path.some((_, i) => isSealedSecret(valueAt(properties, path.slice(0, i + 1))));
}

function cloudHolds(wanted: Wanted<"cloud">, { objects }: Evidence): boolean {
  const found = objects.filter(
    ({ id, type, urn, outputs }) =>
      agrees(wanted.resource, urn ? nameOf(urn) : "") &&
      agrees(wanted.id, id) &&
      agrees(wanted.type, type) &&
      hasProperties(outputs, wanted.properties),
  );
  return wanted.count === undefined ? found.length > 0 : found.length === wanted.count;
}

function planHolds({ empty, ...step }: Wanted<"plan">, { preview }: Evidence): boolean {
  if (preview?.status !== "succeeded") return false;
  // A resource that the targets leave out may well have changes.
  const quiet = ({ op, steps, status }: ResourceChange) =>
    (op === "same" || op === "read") && steps.length === 1 && status !== "skipped";
  return agrees(empty, preview.changes.every(quiet)) && hasStep(step, preview.changes);
}

function runMatches({ operation, status, error, held, ...step }: Wanted<"ran">, run: PastRun): boolean {
  const made = run.changes.filter((change) => change.status === "done");
  return (
    agrees(operation, run.kind) &&
    agrees(status, run.status) &&
    agrees(held, run.held) &&
    (error === undefined || run.diagnostics.some(({ code }) => code === error)) &&
    hasStep(step, made)
  );
}

function hasStep(wanted: Omit<Wanted<"plan">, "empty">, changes: readonly ResourceChange[]): boolean {
  const matches = (change: ResourceChange) =>
    agrees(wanted.resource, change.name) &&
    agrees(wanted.op, change.op) &&
    agrees(wanted.certainty, change.certainty) &&
    agrees(wanted.deleteFirst, change.deleteFirst);
  return Object.keys(wanted).length === 0 || changes.some(matches);
}

/** `null` asks that a property be absent. */
const hasProperties = (actual: Properties, wanted: Properties = {}) =>
  Object.entries(wanted).every(
    ([path, value]) => canonical(valueAt(actual, parsePath(path)) ?? null) === canonical(value),
  );

export interface Verdict {
  readonly resource: string;
  readonly guess: Guess;
  /** What the engine plans. */
  readonly actual: ResourceChange | undefined;
  readonly right: boolean;
}

export const judge = (guesses: ReadonlyMap<string, Guess>, changes: readonly ResourceChange[]): Verdict[] =>
  [...guesses].map(([resource, guess]) => {
    const actual = changes.find(({ name }) => name === resource);
    return { resource, guess, actual, right: actual?.op === guess };
  });
