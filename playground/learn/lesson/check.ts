// Judges a lesson's conditions against what the engine really planned and did.
import {
  isSealedSecret,
  type Properties,
  parsePath,
  type ResourceChange,
  type Snapshot,
  type Value,
  valueAt,
} from "stackstep";
import { explainer } from "stackstep/engine";
import { canonical } from "../../policies/rules.ts";
import { nameOf } from "../../session/names.ts";
import type { PastRun, Recorder } from "../stepper/recorder.ts";
import type { Condition, Guess, Lesson } from "./format.ts";
import { isEdited, says, yamlValues } from "./written.ts";

export const evidenceOf = ({ session: { view, planner, draft }, initial, initialDraft, runs, byHand }: Recorder) => ({
  snapshot: view.snapshot,
  revealed: view.revealed,
  objects: view.objects ?? [],
  preview: planner.result,
  draft,
  initial,
  initialDraft,
  runs,
  byHand,
});

export type Evidence = ReturnType<typeof evidenceOf>;
type Wanted<Kind extends keyof Condition> = NonNullable<Condition[Kind]>;

/** A field that the lesson leaves out asks for nothing. */
const agrees = <T>(wanted: T | undefined, actual: T) => wanted === undefined || wanted === actual;

export const holds = (condition: Condition, evidence: Evidence): boolean =>
  isTrue(condition, evidence) !== (condition.not ?? false);

function isTrue({ state, cloud, program, plan, ran, never, byHand, pending }: Condition, evidence: Evidence): boolean {
  if (state) return stateHolds(state, evidence);
  if (cloud) return cloudHolds(cloud, evidence);
  if (program) return programHolds(program, evidence);
  if (plan) return planHolds(plan, evidence);
  if (ran) return evidence.runs.some((run) => runMatches(ran, run, evidence));
  if (never) return !evidence.runs.some((run) => runMatches(never, run, evidence));
  if (byHand) return agrees(byHand.cloud, evidence.byHand.cloud) && agrees(byHand.state, evidence.byHand.state);
  return evidence.snapshot.pending.length === pending;
}

/** Why nothing that the learner does can make it hold any more, if that is so. */
function deadEnd({ state, never, byHand, not }: Condition, { initial, objects }: Evidence): string | undefined {
  if (not) return undefined;
  if (never) return "A run has done what the task rules out.";
  if (byHand?.cloud === false || byHand?.state === false)
    return "Something was changed by hand, which the task rules out.";
  const first = state?.object === "kept" ? live(initial, state.was ?? state.resource) : undefined;
  const isGone = first?.id && !first.type.startsWith("pulumi:") && !objects.some(({ id }) => id === first.id);
  return isGone ? `The object that \`${nameOf(first.urn)}\` had at the start is gone.` : undefined;
}

export interface Standing {
  /** For each line of the checklist. */
  readonly met: readonly boolean[];
  readonly passed: boolean;
  /** What the learner has got wrong. After a `final` one, only a reset helps. */
  readonly mistake: { readonly say: string; readonly final: boolean } | undefined;
}

/** A task that was passed, or lost for good, stays so. */
export function standingIn({ check, wrong = [] }: Lesson, evidence: Evidence, before?: Standing): Standing {
  if (before?.passed || before?.mistake?.final) return before;
  const met = check.map((condition) => holds(condition, evidence));
  const made = wrong.find(({ when }) => when.every((condition) => holds(condition, evidence)));
  const lost = check.map((condition, i) => !met[i] && deadEnd(condition, evidence)).find(Boolean);
  const say = made?.say ?? lost;
  return {
    met,
    passed: !made && met.every(Boolean),
    mistake: say ? { say, final: Boolean(made?.final || lost) } : undefined,
  };
}

const live = (snapshot: Snapshot, name: string) =>
  snapshot.resources.find(
    (resource) => !resource.delete && !resource.pendingReplacement && nameOf(resource.urn) === name,
  );

function propertiesOf(snapshot: Snapshot, name: string): Properties {
  const { inputs, outputs, id = null } = live(snapshot, name) ?? {};
  return { id, ...inputs, ...outputs };
}

/** The property depends on that resource, and has the present value of that output in it. */
function takes(snapshot: Snapshot, name: string, property: string, output: string): boolean {
  const [path, [source, ...inside]] = [parsePath(property), parsePath(output)];
  const textAt = (owner: string, at: typeof path) =>
    canonical(valueAt(propertiesOf(snapshot, owner), at))?.replace(/^"|"$/g, "");
  const sources = live(snapshot, name)?.propertyDependencies?.[String(path[0])] ?? [];
  const wanted = textAt(String(source), inside);
  return sources.some((urn) => nameOf(urn) === source) && Boolean(wanted && textAt(name, path)?.includes(wanted));
}

function stateHolds(wanted: Wanted<"state">, { snapshot, revealed = snapshot, initial }: Evidence): boolean {
  const resource = live(snapshot, wanted.resource);
  if (!resource || wanted.exists === false) return !resource && wanted.exists === false;
  const kept = live(initial, wanted.was ?? wanted.resource)?.id === resource.id;
  return (
    hasProperties(propertiesOf(revealed, wanted.resource), wanted.properties) &&
    Object.entries(wanted.takes ?? {}).every(([path, output]) => takes(revealed, wanted.resource, path, output)) &&
    (wanted.secret ?? []).every((path) => isSecretAt(propertiesOf(snapshot, wanted.resource), path)) &&
    (wanted.ignores ?? []).every((path) => resource.ignoreChanges?.includes(path)) &&
    agrees(wanted.protect, resource.protect ?? false) &&
    agrees(wanted.external, resource.external ?? false) &&
    agrees(wanted.id, resource.id) &&
    agrees(wanted.parent, nameOf(resource.parent ?? "")) &&
    agrees(wanted.provider, nameOf(resource.provider?.replace(/::[^:]*$/, "") ?? "")) &&
    agrees(wanted.object, kept ? "kept" : "new")
  );
}

function programHolds({ edited, values, has, lacks }: Wanted<"program">, { draft, initialDraft }: Evidence): boolean {
  return (
    (edited === undefined || edited === isEdited(draft, initialDraft)) &&
    (values === undefined || hasProperties(yamlValues(draft.yaml), values)) &&
    (has === undefined || says(draft, has)) &&
    (lacks === undefined || !says(draft, lacks))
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

function runMatches(
  { operation, status, error, held, edited, ...step }: Wanted<"ran">,
  run: PastRun,
  evidence: Evidence,
): boolean {
  const made = run.changes.filter((change) => change.status === "done");
  return (
    agrees(operation, run.kind) &&
    agrees(status, run.status) &&
    agrees(held, run.held) &&
    (edited === undefined || edited === isEdited(run.draft, evidence.initialDraft)) &&
    (error === undefined || run.diagnostics.some(({ code, severity }) => code === error && severity === "error")) &&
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
const hasProperties = (actual: Value, wanted: Properties = {}) =>
  Object.entries(wanted).every(
    ([path, value]) => canonical(valueAt(actual, parsePath(path)) ?? null) === canonical(value),
  );

export interface Verdict {
  readonly resource: string;
  readonly guess: Guess;
  /** What the engine plans. */
  readonly actual: ResourceChange | undefined;
  readonly right: boolean;
  /** The engine's reasons, from the resource back to the root cause. */
  readonly why: readonly string[];
}

export function judge(guesses: ReadonlyMap<string, Guess>, changes: readonly ResourceChange[]): Verdict[] {
  const explain = explainer(changes);
  return [...guesses].map(([resource, guess]) => {
    const actual = changes.find(({ name }) => name === resource);
    return {
      resource,
      guess,
      actual,
      right: actual?.op === guess,
      why: explain(actual?.urn ?? "").map(({ text }) => text),
    };
  });
}
