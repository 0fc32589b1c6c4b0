import type { OperationOptions } from "../../api/operations.ts";
import { RunError } from "../../api/run-error.ts";
import { saltOf } from "../../formats/deployment-secrets.ts";
import { StackstepError } from "../../model/errors.ts";
import type { Snapshot } from "../../model/resource.ts";
import type { RunResult, UpdatePlan } from "../../model/run.ts";
import type { Crypter } from "../../secrets/crypter.ts";
import { hasSealedSecrets, openSecrets, sealSecrets } from "../../secrets/crypter.ts";
import { checkIntegrity } from "../../state/integrity.ts";
import type { State } from "../../store/state-log.ts";
import { currentSettings } from "../config.ts";
import type { Cancellation } from "../lifetime.ts";
import { fileKey, type Origin } from "../state/export.ts";
import { labelOf, type Selection } from "../workspace.ts";
import { deploy } from "./deploy.ts";
import type { Task } from "./prepare.ts";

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

/** With a passphrase, a plan is sealed as the stack's exports are, so that Pulumi can read it too. */
async function planCrypters(selection: Selection): Promise<[Crypter, ...Crypter[]]> {
  const { carried } = await selection.open.state();
  const key = await fileKey(selection, undefined, saltOf((carried as Origin | undefined)?.secretsProvider));
  return key ? [key.crypter, selection.open.crypter] : [selection.open.crypter];
}

export async function openPlan(selection: Selection, plan: UpdatePlan | undefined): Promise<UpdatePlan | undefined> {
  if (!hasSealedSecrets(plan)) return plan;
  for (const crypter of await planCrypters(selection)) {
    const opened = await openSecrets(plan, crypter).catch(() => undefined);
    if (opened) return opened;
  }
  throw new StackstepError(
    "invalid-file",
    `The plan's secrets were not sealed by the stack ${labelOf(selection.options)}`,
  );
}

/** A preview's result as its caller may see it. */
export async function shownResult(selection: Selection, result: RunResult, options: OperationOptions) {
  const { plan, ...rest } = result;
  if (!plan || !options.savePlan) return rest;
  return options.showSecrets ? result : { ...rest, plan: await sealSecrets(plan, (await planCrypters(selection))[0]) };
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
      const [settings, state] = await Promise.all([currentSettings(selection), selection.open.state()]);
      const snapshot = await runnableSnapshot(selection, state);
      const plan = await openPlan(selection, options.plan);
      cancel.stopper.check();
      const result = await deploy(selection, { task, settings, snapshot, cancel, options: { ...options, plan } });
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
