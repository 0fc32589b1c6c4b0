// Runs the hooks that a resource names around its step, and makes a failed call again when an error hook asks.
import { hasCode, messageOf, StackstepError } from "../../model/errors.ts";
import type { HookMoment, HookNames } from "../../model/goal.ts";
import type { ResourceState } from "../../model/resource.ts";
import type { StepOp, StepReport } from "../../model/steps.ts";
import { nameOf } from "../../model/urn.ts";
import { isArray, isObject, isUnknown, mapValues } from "../../model/values.ts";
import { problem } from "../../plan/questions.ts";
import { type Goal, type Step, subjectOf } from "../../plan/steps.ts";
import type { ErrorHookRequest, HookOptions, HookRequest } from "../../ports/callbacks.ts";
import type { Effect } from "../effects.ts";
import type { Run } from "../run.ts";
import type { Hook } from "./callbacks.ts";

type Needs = Pick<
  Run,
  "info" | "ledger" | "outcome" | "previewHooks" | "program" | "providers" | "recorder" | "reporter"
>;
type Operation = ErrorHookRequest["failedOperation"];

const MAX_ATTEMPTS = 100;
const WITHOUT_HOOKS = `If there is no such program, export the state, remove "resourceHooks" and import it`;

/** A discard has no hooks: its object lives on, and a delete hook might empty it. */
const OPERATIONS: Partial<Record<StepOp, Operation>> = {
  create: "create",
  "create-replacement": "create",
  update: "update",
  delete: "delete",
  "delete-replaced": "delete",
};

const MOMENTS = {
  create: { before: "beforeCreate", after: "afterCreate" },
  update: { before: "beforeUpdate", after: "afterUpdate" },
  delete: { before: "beforeDelete", after: "afterDelete" },
} as const;

/** The state spells each moment with a capital, as Pulumi's does. */
function namesIn({ extra }: ResourceState): HookNames {
  const bound = Object.entries(isObject(extra?.resourceHooks) ? extra.resourceHooks : {});
  const lowered = (moment: string) => moment.charAt(0).toLowerCase() + moment.slice(1);
  return Object.fromEntries(bound.map(([moment, names]) => [lowered(moment), isArray(names) ? names.map(String) : []]));
}

function optionsOf(state: ResourceState): HookOptions {
  const { parent, provider, dependencies, deletedWith, replaceWith, protect = false, retainOnDelete = false } = state;
  const { ignoreChanges, replaceOnChanges, additionalSecretOutputs, customTimeouts: timeouts } = state;
  return {
    ...{ parent, provider, dependencies, deletedWith, replaceWith, protect, retainOnDelete },
    ...{ ignoreChanges, replaceOnChanges, additionalSecretOutputs },
    import: state.importID,
    hideDiffs: state.hideDiff,
    aliases: state.aliases?.map((urn) => ({ urn })),
    customTimeouts: timeouts && mapValues({ ...timeouts }, (seconds) => `${seconds}s`),
    hooks: namesIn(state),
  };
}

function requestOf(step: StepReport, afterwards = false): HookRequest {
  const next = step.new;
  // To its hooks, a replacement is a create and a delete.
  const old = OPERATIONS[step.op] === "create" ? undefined : step.old;
  const { urn, type, id = "" } = (next ?? old) as ResourceState;
  return {
    ...{ urn, type, name: nameOf(urn), id: isUnknown(id) ? "" : id },
    ...(old && { oldInputs: old.inputs, oldOutputs: old.outputs, oldOptions: optionsOf(old) }),
    ...(next && { newInputs: next.inputs, newOptions: optionsOf(next) }),
    ...(next && afterwards && { newOutputs: next.outputs }),
  };
}

/** Calls the hooks of a moment in turn, and gives their answers. */
async function callHooks(run: Needs, step: StepReport, moment: HookMoment, request: HookRequest): Promise<unknown[]> {
  const callbacks = await run.program.callbacks;
  const answers: unknown[] = [];
  for (const name of namesIn((step.new ?? step.old) as ResourceState)[moment] ?? []) {
    const hook: Hook | undefined = callbacks?.hooks.get(name);
    const label = `${moment} hook ${JSON.stringify(name)}`;
    if (!callbacks || hook?.kind !== (moment === "onError" ? "error-hook" : "hook")) {
      const advice = step.new ? "" : `. Keep it in the program until the resource is deleted. ${WITHOUT_HOOKS}`;
      throw new StackstepError("hook-missing", `The program has not registered the ${label}${advice}`);
    }
    if (hook.kind === "hook" && run.info.preview && !hook.onDryRun) continue;
    const call = () => callbacks.wait(Promise.resolve(hook.run(request as ErrorHookRequest)));
    const inTurn = () => {
      run.outcome.throwIfStopped();
      return call();
    };
    const holdsSlot = run.info.preview && (step.new ?? step.old)?.custom;
    try {
      answers.push(await (holdsSlot ? run.previewHooks.run(inTurn) : call()));
    } catch (error) {
      if (holdsSlot && run.outcome.isStop(error)) throw error;
      const message = `The ${label} failed: ${messageOf(error)}`;
      if (hook.kind !== "hook" || !hook.ignoreErrors) throw new StackstepError("hook-failed", message);
      warn(run, step, message, "hook-failed");
    }
  }
  return answers;
}

const warn = ({ outcome }: Needs, { urn }: StepReport, message: string, code?: "hook-failed") =>
  outcome.report({ severity: "warning", code, urn, message: `${urn}: ${message}` });

/** A delete that is refused changes nothing, and one of an object that is gone has had its hooks. */
const runsHooks = (run: Needs, step: Step): boolean =>
  Boolean(step.new || !((step.logical && run.ledger.protects(step.old)) || step.old.pendingReplacement));

/**
 * Takes the place of a step's effect. `attempt` makes the step's call under an intent of its own, and `settle` records
 * what the latest attempt did.
 */
export async function withHooks(
  run: Needs,
  step: Step,
  attempt: (step: Step) => Effect | Promise<Effect>,
  settle: (edits: Effect["edits"]) => void,
): Promise<Effect> {
  const operation = OPERATIONS[step.op];
  if (!operation || !runsHooks(run, step)) return attempt(step);
  await callHooks(run, step, MOMENTS[operation].before, requestOf(step));
  if (!namesIn(subjectOf(step)).onError?.length) return attempt(step);

  const errors: string[] = [];
  const retries = (message: string, lost = false) => {
    errors.unshift(run.reporter.text(message));
    return shouldRetry(run, step, { ...requestOf(step), failedOperation: operation, errors: [...errors] }, lost);
  };
  let unhealthy: Effect["result"];
  for (;;) {
    let effect: Effect;
    try {
      effect = await attempt(unhealthy && step.new ? mending(step, step.new, unhealthy) : step);
    } catch (error) {
      if (run.outcome.stopped) throw error;
      // A provider that could not be configured was never called.
      await run.providers.session(subjectOf(step).provider);
      const lost = hasCode(error, "outcome-unknown");
      if (!lost) settle([]);
      if (await retries(messageOf(error), lost)) continue;
      if (lost || !unhealthy) throw error;
      return { edits: [], result: unhealthy, initErrors: [messageOf(error)] };
    }
    if (!effect.initErrors) return effect;
    settle(effect.edits);
    if (!(await retries(effect.initErrors.join("; ")))) return { ...effect, edits: [] };
    unhealthy = effect.result;
  }
}

/** An unhealthy object exists, so a second Create would orphan it. It is updated, as the next run would. */
function mending(step: Step, next: NonNullable<Step["new"]>, old: NonNullable<Step["old"]>): Step {
  return { ...step, op: "update", old, new: { ...next, id: old.id, outputs: old.outputs, created: old.created } };
}

async function shouldRetry(run: Needs, step: Step, request: ErrorHookRequest, lost: boolean): Promise<boolean> {
  const { errors, failedOperation } = request;
  if (run.outcome.stopped) return false;
  if (errors.length >= MAX_ATTEMPTS) {
    warn(run, step, `The ${failedOperation} has failed ${MAX_ATTEMPTS} times, and is not tried again`);
    return false;
  }
  try {
    await run.recorder.durable();
    if (!(await callHooks(run, step, "onError", request)).includes(true)) return false;
  } catch (error) {
    run.outcome.reportError(error, "hook-failed", step.urn);
    return false;
  }
  const message = lost
    ? `The ${failedOperation} is not tried again as an error hook asks, because it may have taken effect`
    : `The ${failedOperation} is tried again as an error hook asks (${errors.length}/${MAX_ATTEMPTS}): ${errors[0]}`;
  warn(run, step, message);
  return !lost;
}

/** `last` is a step that has succeeded, so a hook that fails now fails the run and not the step. Never rejects. */
export async function afterHooks(run: Needs, last: StepReport): Promise<void> {
  // A component gives its outputs under its last step, which follows the create if it was replaced.
  const done = last.op === "replace" && !last.new?.custom ? { ...last, op: "create-replacement" as const } : last;
  const operation = OPERATIONS[done.op];
  if (!operation || (!done.new && done.old?.pendingReplacement)) return;
  try {
    // A hook can take long, and the tab may not outlive it.
    await run.recorder.durable();
    await callHooks(run, done, MOMENTS[operation].after, requestOf(done, true));
  } catch (error) {
    run.outcome.reportError(error, "hook-failed", done.urn);
    if (!run.ledger.scope.options.continueOnError) run.outcome.stop();
  }
}

/** A destroy that runs no program cannot run delete hooks, so it does not begin. */
export function refuseDeleteHooks({ ledger, outcome }: Needs): void {
  for (const resource of ledger.olds.resources) {
    const { beforeDelete = [], afterDelete = [] } = namesIn(resource);
    const names = [...new Set([...beforeDelete, ...afterDelete])].map((name) => JSON.stringify(name)).join(", ");
    const advice = "so the destroy must run its program: give program and runProgram, or --run-program";
    const message = `${resource.urn} has delete hooks (${names}), ${advice}. ${WITHOUT_HOOKS}`;
    if (names) outcome.report(problem("hook-missing", resource.urn, message));
  }
}

/** A default provider that a hook is the first to use, once the program has ended. It is not recorded. */
export async function providerForHooks({ providers }: Pick<Run, "providers">, { state }: Goal) {
  const { inputs, failures = [] } = await providers.checkConfig(state, {}, state.inputs);
  if (failures.length > 0)
    throw new StackstepError(
      "check-failed",
      failures.map(({ property, reason }) => `${property} ${reason}`.trim()).join("; "),
    );
  const result = { ...state, inputs, id: "for-hooks" };
  providers.register(result);
  return { result };
}
