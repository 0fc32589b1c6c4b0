// Runs one step: its events, its intent, its provider call and its outcome.

import { sameValue } from "../model/diff.ts";
import { hasCode, StackstepError } from "../model/errors.ts";
import type { Instance } from "../model/resource.ts";
import type { Step } from "../plan/steps.ts";
import { compact } from "../state/records.ts";
import { type Change, type Effect, effectOf } from "./effects.ts";
import { randomUuid } from "./environment.ts";
import type { Run } from "./run.ts";

export interface StepResult {
  readonly ok: boolean;
  readonly result?: Instance | undefined;
}

/** Pulumi's statuses of a failed operation. */
const [UNCHANGED, UNHEALTHY, UNKNOWN_STATUS] = [0, 1, 2];

/** The caller holds a slot. Never rejects. */
export async function runStep(run: Run, step: Step): Promise<StepResult> {
  if (run.stopped) return { ok: false };
  const { reporter, recorder } = run;
  let operationId: string | undefined;
  const change: Change = async (type, call) => {
    const resource = (step.new ?? step.old) as Instance;
    const session = await run.providers.session(resource.provider);
    if (run.preview) return call(session, "");
    run.throwIfStopped();
    operationId = randomUuid(run.environment);
    const { key: _, ...intended } = compact(resource);
    await recorder.intent({ id: operationId, type, resource: intended, key: step.old?.key });
    run.throwIfStopped();
    return call(session, operationId);
  };
  const settle = (edits: Effect["edits"]) => {
    const durable = recorder.outcome(edits, operationId);
    const { providers } = run.request;
    if (operationId && providers.acknowledge)
      durable.then((saved) => saved && providers.acknowledge?.(operationId as string));
  };

  // Pulumi announces no step for a record whose object is gone already.
  if (step.op !== "remove-pending-replace") reporter.begin(step);
  try {
    const { edits, result, initErrors } = await effectOf(run, step, change);
    settle(edits);
    const done = result && result !== step.new ? { ...step, new: result } : step;
    if (initErrors)
      return { ...fail(run, done, new StackstepError("init-failed", initErrors.join("; ")), UNHEALTHY), result };
    if (isCounted(done)) reporter.count(step.op, step.urn);
    reporter.end(done);
    return { ok: true, result };
  } catch (error) {
    const lost = operationId !== undefined && hasCode(error, "outcome-unknown");
    if (!lost) settle([]);
    run.maybeCorrupt ||= lost;
    return fail(run, step, error, lost ? UNKNOWN_STATUS : UNCHANGED);
  }
}

/** As in Pulumi, a read counts only if it found something new. */
const isCounted = ({ op, logical, old, new: next }: Step) =>
  op === "read" ? old && !sameValue(old.outputs, next?.outputs) : logical;

function fail(run: Run, step: Step, error: unknown, status: number): StepResult {
  if (run.stopped && hasCode(error, "cancelled")) return { ok: false };
  run.reportError(error, "provider-failed", step.urn);
  run.stepFailed = true;
  run.reporter.fail(step, status);
  // A refused delete changed nothing, so the run goes on to name every protected resource.
  if (!run.options.continueOnError && !hasCode(error, "protected")) run.stop();
  spareNeeds(run, step.old);
  return { ok: false };
}

/** The resource stays as it was, so what it needed stays too. */
export function spareNeeds({ ledger: { olds }, spared }: Run, old: Instance | undefined): void {
  if (old) olds.addNeeds(spared, old, olds.position(old));
}
