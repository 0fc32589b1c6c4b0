import { StackstepError } from "../model/errors.ts";
import type { Snapshot } from "../model/resource.ts";
import type { RunResult } from "../model/run.ts";
import { STACK_TYPE } from "../model/urn.ts";
import { isSecret, mapValues, reveal } from "../model/values.ts";
import { checkIntegrity } from "../state/integrity.ts";
import { Deployer } from "./deployer.ts";
import { importResources } from "./imports.ts";
import { assignDefaultProviders } from "./old-formats.ts";
import { configText } from "./providers/plugin-inputs.ts";
import { recover } from "./recovery.ts";
import { refresh } from "./refresh.ts";
import type { DeploymentRequest } from "./request.ts";
import { Run } from "./run.ts";
import { update } from "./update.ts";

/** Snapshots that have passed the integrity check, which previewing as one types would otherwise repeat. */
const sound = new WeakSet<Snapshot>();

/** Rejects only for invalid options, before anything is done. Any other failure is in the result. */
export async function runDeployment(request: DeploymentRequest): Promise<RunResult & { readonly snapshot: Snapshot }> {
  const run = new Run(request);
  const deployer = new Deployer(run);
  const { reporter, environment, preview } = run;
  const started = environment.now();
  const stop = () => run.stop();
  request.signal?.addEventListener("abort", stop);
  if (request.signal?.aborted) stop();

  begin(run);
  try {
    await perform(run, deployer);
  } catch (error) {
    run.reportError(error, "internal");
  }
  await run.recorder.durable();
  request.signal?.removeEventListener("abort", stop);
  const cancelled = run.stopped && !run.failed;
  const closing = run.providers.close(preview && cancelled);
  if (!(preview && cancelled)) await closing;

  const policyPacks = Object.fromEntries(request.policies?.map(({ name, version }) => [name, version ?? ""]) ?? []);
  const durationSeconds = Math.round((environment.now() - started) / 1000);
  reporter.emit({
    kind: "summary",
    counts: reporter.counts,
    durationSeconds,
    maybeCorrupt: run.maybeCorrupt,
    policyPacks,
  });
  reporter.emit({ kind: "cancel" });

  const status = run.failed ? "failed" : cancelled ? "cancelled" : "succeeded";
  const after = run.recorder.state.snapshot();
  const root = after.resources.find(({ type, parent }) => type === STACK_TYPE && !parent);
  return {
    status,
    preview,
    changes: reporter.changes(),
    counts: reporter.counts,
    diagnostics: reporter.diagnostics,
    outputs: reporter.properties(root?.outputs ?? {}),
    plan: status === "succeeded" ? deployer.writer?.toJson(run.timestamp()) : undefined,
    snapshot: preview ? request.snapshot : after,
  };
}

function begin({ reporter, request, options }: Run): void {
  reporter.scrubber.learn(request.config);
  for (const { inputs, outputs } of request.snapshot.resources) {
    reporter.scrubber.learn(inputs);
    reporter.scrubber.learn(outputs);
  }
  const config = mapValues(request.config, (value) => {
    const text = configText(value);
    return isSecret(text) && !options.showSecrets ? "[secret]" : String(reveal(text));
  });
  reporter.emit({ kind: "prelude", config });
}

async function perform(run: Run, deployer: Deployer): Promise<void> {
  const { operation, snapshot } = run.request;
  const [fault, ...others] = sound.has(snapshot) ? [] : checkIntegrity(snapshot.resources);
  if (fault) {
    const more = others.length > 0 ? ` (and ${others.length} more)` : "";
    throw new StackstepError("integrity", `The state must be repaired first: ${fault.message}${more}`, {
      urn: fault.urn,
    });
  }
  sound.add(snapshot);

  run.throwIfStopped();
  run.rebase();
  assignDefaultProviders(run);
  await recover(run, operation.kind === "recover" ? operation.decisions : []);
  if (operation.kind === "recover" || run.failed || run.stopped) return;
  if (operation.kind === "import") return importResources(run, deployer, operation.imports);
  if (operation.kind === "refresh" || run.options.refresh) await refresh(run, operation.kind === "refresh");
  if (operation.kind === "refresh" || run.failed || run.stopped) return;
  await update(run, deployer, operation.kind === "update" ? run.request.program : undefined);
}
