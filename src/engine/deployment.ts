// A run from start to end: its phases in order, and its result.
import { StackstepError } from "../model/errors.ts";
import { outputsOf, type Snapshot } from "../model/resource.ts";
import type { RunResult } from "../model/run.ts";
import { isProviderType } from "../model/urn.ts";
import { checkIntegrity } from "../state/integrity.ts";
import { timestamp } from "./environment.ts";
import { lacksProvider } from "./provider-choice.ts";
import type { DeploymentRequest } from "./request.ts";
import { openPlans, openRun, type Run } from "./run.ts";
import { hasHooks, loadHooks } from "./step-runner.ts";
import { update } from "./update.ts";

/** Begins only if the run has neither failed nor stopped. */
type Phase = (run: Run) => void | Promise<void>;

function phasesOf({ operation, program, options = {}, signal, snapshot }: DeploymentRequest): Phase[] {
  const { kind } = operation;
  const decisions = kind === "recover" ? operation.decisions : [];
  const phases: Phase[] = [];
  if (snapshot.resources.some(lacksProvider))
    phases.push(async (run) => (await import("./on-demand/old-formats.ts")).assignDefaultProviders(run));
  const first = options.runProgram ? program : undefined;
  const refreshes = kind === "refresh" || Boolean(options.refresh);
  if (kind === "destroy" && !first && snapshot.resources.some(hasHooks))
    phases.unshift(async (run) => (await loadHooks()).refuseDeleteHooks(run));
  if (snapshot.pending.length + decisions.length > 0)
    phases.push(async (run) => (await import("./on-demand/recovery.ts")).recover(run, decisions));
  if (kind === "recover") return phases;
  if (kind === "import")
    return [...phases, async (run) => (await import("./on-demand/imports.ts")).importResources(run, operation.imports)];

  if (first && (refreshes || kind === "destroy"))
    phases.push(async (run) =>
      (await import("./on-demand/program-first.ts")).runProgramFirst(run, first, refreshes, signal),
    );
  if (!first || !refreshes)
    phases.push(async (run) => {
      if (refreshes || run.ledger.olds.resources.some(({ extra }) => extra?.refreshBeforeUpdate))
        await (await import("./on-demand/refresh.ts")).refresh(run, !refreshes);
    });
  if (kind === "refresh") return phases;
  return [...phases, (run) => update(run, kind === "update" ? program : undefined, signal)];
}

/** Rejects only for an invalid request, before anything is done. Any other failure is in the result. */
export async function runDeployment(request: DeploymentRequest): Promise<RunResult & { readonly snapshot: Snapshot }> {
  const plans = request.options?.plan || request.options?.savePlan ? await openPlans(request) : undefined;
  const { info, environment, policies, outcome, reporter, recorder, providers, writer, program, nextPhase } = openRun(
    request,
    plans,
  );
  const { preview } = info;
  const started = environment.now();
  const stop = () => outcome.stop();
  request.signal?.addEventListener("abort", stop);
  if (request.signal?.aborted) stop();

  for (const { type, inputs, outputs } of request.snapshot.resources) {
    if (isProviderType(type)) reporter.redactor.learnConfiguration(inputs);
    else reporter.redactor.learn(inputs);
    reporter.redactor.learn(outputs);
  }
  reporter.redactor.learn(request.config);
  // With no program, nothing says which config is declared secret.
  reporter.prelude(request.program ? request.config : {});
  try {
    refuseBroken(request.snapshot);
    outcome.throwIfStopped();
    recorder.rebase();
    for (const phase of phasesOf(request)) if (!outcome.failed && !outcome.stopped) await phase(nextPhase());
  } catch (error) {
    outcome.reportError(error, "internal");
  }
  await program.release?.();
  await recorder.durable();
  request.signal?.removeEventListener("abort", stop);
  // A cancelled preview has nothing to record, so it need not wait for its providers.
  if (preview && outcome.status === "cancelled") void providers.close(true);
  else await providers.close(false);

  const { status } = outcome;
  reporter.emit({
    kind: "summary",
    preview,
    result: status === "cancelled" ? "canceled" : status,
    counts: reporter.counts,
    durationSeconds: Math.round((environment.now() - started) / 1000),
    maybeCorrupt: outcome.had("unknown-outcome"),
    policyPacks: Object.fromEntries(policies.map(({ name, version }) => [name, version ?? ""])),
  });
  reporter.emit({ kind: "cancel" });

  const after = recorder.state.snapshot();
  return {
    status,
    preview,
    changes: await reporter.changes(),
    counts: reporter.counts,
    diagnostics: reporter.diagnostics,
    outputs: reporter.properties(outputsOf(after)),
    plan: status === "succeeded" ? writer?.toJson(timestamp(environment)) : undefined,
    // The YAML of an import is written from what it read, in a preview too.
    snapshot: preview && request.operation.kind !== "import" ? request.snapshot : after,
  };
}

/** Snapshots that have passed the integrity check, which previewing as one types would otherwise repeat. */
const verified = new WeakSet<Snapshot>();

function refuseBroken(snapshot: Snapshot): void {
  const [fault, ...others] = verified.has(snapshot) ? [] : checkIntegrity(snapshot.resources);
  if (!fault) return void verified.add(snapshot);
  const more = others.length > 0 ? ` (and ${others.length} more)` : "";
  const message = `The state must be repaired first: ${fault.message}${more}`;
  throw new StackstepError("integrity", message, { urn: fault.urn });
}
