// Runs that change nothing, and what every run starts from and ends in.
import type { OperationOptions } from "../../api/operations.ts";
import { RunError } from "../../api/run-error.ts";
import { labelOf } from "../../backend/errors.ts";
import type { State } from "../../backend/port.ts";
import { StackstepError } from "../../model/errors.ts";
import type { Snapshot } from "../../model/resource.ts";
import type { RunResult } from "../../model/run.ts";
import { checkIntegrity } from "../../state/integrity.ts";
import { currentSettings } from "../config.ts";
import type { Cancellation } from "../lifetime.ts";
import { type Selection, stateOf } from "../workspace.ts";
import { deploy, type Task, yamlOf } from "./deploy.ts";
import { openPlan, sealPlan } from "./plans.ts";
import { runConfig } from "./run-config.ts";

/** The snapshot that a run starts from. An imported one may still bear the name of another stack. */
export async function runnableSnapshot({ options }: Selection, { snapshot, sealed }: State): Promise<Snapshot> {
  if (sealed) {
    const message = `The secrets of ${labelOf(options)} were imported unopened. Import the state again with its passphrase`;
    throw new StackstepError("passphrase-required", message);
  }
  const first = snapshot.resources[0] ?? snapshot.pending[0]?.resource;
  const isOwn = !first || first.urn.startsWith(`urn:pulumi:${options.stack}::${options.project}::`);
  // The run will refuse a broken state, which must then be as it was.
  if (isOwn || checkIntegrity(snapshot.resources).length > 0) return snapshot;
  return (await import("../../state/edits.ts")).moveSnapshot(snapshot, options);
}

/** A preview's result as its caller may see it. */
export async function shownResult(selection: Selection, result: RunResult, options: OperationOptions) {
  const { plan, ...rest } = result;
  if (!plan || !options.savePlan) return rest;
  return options.showSecrets && !options.sealPlan ? result : { ...rest, plan: await sealPlan(selection, plan) };
}

/** A run that something other than its caller cancelled says what did. */
export function succeeded(result: RunResult, { stopper }: Cancellation): RunResult {
  if (result.status === "succeeded") return result;
  const reason = stopper.reason as Error | undefined;
  const why = reason?.cause ? [{ severity: "error", code: "cancelled", message: reason.message } as const] : [];
  throw new RunError({ ...result, diagnostics: [...why, ...result.diagnostics] });
}

const CANCELLED: RunResult = {
  status: "cancelled",
  preview: true,
  changes: [],
  counts: {},
  diagnostics: [],
  outputs: {},
};

/** A preview changes nothing, so once it is cancelled nobody waits for the calls that it has begun. */
export function preview(selection: Selection, task: Task, options: OperationOptions): Promise<RunResult> {
  return selection.workspace.lifetime.cancellable(options.signal, async (cancel) => {
    async function run(): Promise<RunResult> {
      const withOwnConfig = runConfig(selection, options);
      const [settings, state] = await Promise.all([currentSettings(selection).then(withOwnConfig), stateOf(selection)]);
      const snapshot = await runnableSnapshot(selection, state);
      const plan = await openPlan(selection, options.plan);
      cancel.stopper.check();
      const pass = { task, settings, snapshot, cancel, options: { ...options, plan } };
      const yaml = task.kind === "update" && selection.stored.mode === "simulated" && yamlOf(task);
      const result = await (yaml
        ? (await import("./replan/replan.ts")).replan(selection, pass, yaml)
        : deploy(selection, pass));
      return shownResult(selection, result, options);
    }
    const result = await cancel.stopper
      .race(run())
      .catch((error) =>
        error === cancel.stopper.reason && error.code === "cancelled" ? CANCELLED : Promise.reject(error),
      );
    return succeeded(result, cancel);
  });
}
