// Runs one step: its events, its intent, its provider call and its outcome.
import { sameValue } from "../model/diff.ts";
import { hasCode, StackstepError } from "../model/errors.ts";
import type { Instance, ResourceState } from "../model/resource.ts";
import type { StepReport } from "../model/steps.ts";
import { type Step, subjectOf } from "../plan/steps.ts";
import { compact } from "../state/records.ts";
import { type Change, type Effect, type EffectNeeds, effectOf } from "./effects.ts";
import { randomUuid } from "./environment.ts";
import type { Run } from "./run.ts";

export type StepNeeds = EffectNeeds & Pick<Run, "host" | "program" | "previewHooks">;

export interface StepResult {
  readonly ok: boolean;
  readonly result?: Instance | undefined;
}

/** Pulumi's statuses of a failed operation. */
const [UNCHANGED, UNHEALTHY, UNKNOWN_STATUS] = [0, 1, 2];

export const hasHooks = ({ extra }: ResourceState) => extra?.resourceHooks;
export const loadHooks = () => import("./on-demand/hooks.ts");

/** The caller holds a slot. Never rejects. */
export async function runStep(run: StepNeeds, step: Step, perform = effectOf): Promise<StepResult> {
  const { reporter, recorder, outcome, host } = run;
  if (outcome.stopped) return { ok: false };
  let operationId: string | undefined;
  const changeFor =
    (step: Step): Change =>
    async (type, call) => {
      const resource = subjectOf(step);
      const session = await run.providers.session(resource.provider);
      if (run.info.preview) return call(session, "");
      outcome.throwIfStopped();
      const random = randomUuid(run.environment);
      const naming = session.nameOperation(random, resource);
      operationId = naming ? await naming : random;
      // Recovery must know that a delete was to be followed by a create.
      const { key: _, ...intended } = compact({ ...resource, pendingReplacement: !step.new && step.awaitsReplacement });
      await recorder.intent({ id: operationId, type, resource: intended, key: step.old?.key });
      outcome.throwIfStopped();
      return call(session, operationId);
    };
  const attempt = (step: Step) => perform(run, step, changeFor(step));
  const settle = (edits: Effect["edits"]) => {
    const id = operationId;
    operationId = undefined;
    const durable = recorder.outcome(edits, id);
    if (id && host.acknowledge) durable.then((saved) => saved && host.acknowledge?.(id));
  };

  // Pulumi announces no step for a record whose object is gone already.
  if (step.op !== "remove-pending-replace") reporter.begin(step);
  try {
    const hooks = hasHooks(subjectOf(step)) ? await loadHooks() : undefined;
    const { edits, result, initErrors, found } = await (hooks?.withHooks(run, step, attempt, settle) ?? attempt(step));
    settle(edits);
    const done = found || (result && result !== step.new) ? { ...step, new: result, ...found } : step;
    if (initErrors) {
      fail(run, done, new StackstepError("init-failed", initErrors.join("; ")), UNHEALTHY);
      return { ok: false, result };
    }
    if (isCounted(step, done)) reporter.count(done.op, step.urn);
    reporter.end(done);
    // A component is done when it has given its outputs.
    if (hooks && (!step.new || step.new.custom)) await hooks.afterHooks(run, done);
    return { ok: true, result };
  } catch (error) {
    const lost = operationId !== undefined && hasCode(error, "outcome-unknown");
    if (lost) outcome.fail("unknown-outcome");
    else settle([]);
    fail(run, step, error, lost ? UNKNOWN_STATUS : UNCHANGED);
    return { ok: false };
  }
}

/** As in Pulumi, a read counts only if it found something new, and a refresh counts as what it found. */
function isCounted({ op, logical, old }: Step, done: StepReport): boolean | undefined {
  if (op === "read") return old && !sameValue(old.outputs, done.new?.outputs);
  return op === "refresh" ? done.op !== "refresh" : logical;
}

function fail(
  { outcome, reporter, ledger, operation, info }: StepNeeds,
  step: StepReport & Pick<Step, "old">,
  error: unknown,
  status: number,
): void {
  if ((step.op !== "refresh" || info.preview) && outcome.isStop(error)) return;
  outcome.reportError(error, "provider-failed", step.urn);
  reporter.fail(step, status);
  // A refresh and an import only read, so the others go on.
  if (step.op === "refresh" || operation.kind === "import") return;
  outcome.fail("step");
  // A refused delete changed nothing, so the run goes on to name every protected resource.
  if (!ledger.scope.options.continueOnError && !hasCode(error, "protected")) outcome.stop();
  ledger.spareNeeds(step.old);
}
