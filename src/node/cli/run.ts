// One operation of the engine, from the flags to the saved state.
import { basename, resolve } from "node:path";
import { runDeployment } from "../../engine/deployment.ts";
import { DEFAULT_PARALLEL, type DeploymentRequest, type Operation } from "../../engine/request.ts";
import { toPulumiDeployment } from "../../formats/deployment.ts";
import { saltOf } from "../../formats/deployment-secrets.ts";
import { StackstepError } from "../../model/errors.ts";
import { isEmpty, type Snapshot } from "../../model/resource.ts";
import type { RunResult } from "../../model/run.ts";
import { deepEqual } from "../../model/values.ts";
import type { Packages } from "../../ports/packages.ts";
import { projectConfigOf, projectNameOf } from "../../program/yaml/program.ts";
import { memorySimulationStore } from "../../providers/simulation/store.ts";
import { hasOpenSecrets } from "../../secrets/crypter.ts";
import type { PassphraseKey } from "../../secrets/passphrase.ts";
import { stackOf } from "../../state/edits.ts";
import { throughLinks } from "../disk/files.ts";
import { UsageError } from "./arguments.ts";
import { openCloudFile } from "./disk/cloud-file.ts";
import { groupCommits, refusingSecrets } from "./disk/run-journal.ts";
import { dropJournal, NEW_STATE, readState, type StateFile, sealed, startJournal } from "./disk/state-file.ts";
import type { RunFlags } from "./flags.ts";
import { openKeys } from "./keys.ts";
import { runDisplay } from "./output/run-display.ts";
import type { ProgramFolder } from "./program-folder.ts";
import { isSimulated, realProviders, simulatedProviders } from "./providers.ts";
import { asStack, checkedName, checkMode, sound } from "./run-guards.ts";
import { deploymentOptions, type RunContext, readConfig, savePlan, stackLookUp } from "./run-inputs.ts";
import { openedSnapshot, saveState, withWritableState } from "./stack-state.ts";
import { say, type Terminal, warn } from "./terminal.ts";

export interface RunSpec {
  readonly command: string;
  readonly preview: boolean;
  /** Whether it makes sense on a stack that has no state yet. */
  readonly fromNothing: boolean;
  readonly program: ProgramFolder | undefined;
  operation(snapshot: Snapshot, packages: Packages): Operation & Pick<DeploymentRequest, "program">;
}

type Outcome = RunResult & { readonly snapshot: Snapshot; readonly failure?: StackstepError | undefined };

/** Stands for the state when there is no --state. */
const NO_FILE: StateFile = { path: "", exists: false, document: NEW_STATE, digest: "", gzip: false, hasJournal: false };

const noPassphrase = () =>
  new StackstepError("passphrase-required", "A real stack cannot store a secret until PULUMI_CONFIG_PASSPHRASE is set");

/** Runs with a journal beside the state, and writes the state if it changed. */
async function runRecorded(
  request: DeploymentRequest,
  state: StateFile,
  key: PassphraseKey | undefined,
  { flags, terminal }: RunContext,
): Promise<Outcome> {
  const simulated = isSimulated(flags);
  const log = startJournal(state, simulated, key);
  const journal = key ? groupCommits(log) : refusingSecrets(groupCommits(log), request.snapshot);
  const result = await runDeployment({ ...request, journal });
  const { snapshot, failure } = await journal.finish(result.snapshot);
  await log.close();
  const asJson = (each: Snapshot) => toPulumiDeployment({ snapshot: each }, { showSecrets: true });
  const unchanged = deepEqual(asJson(snapshot), asJson(request.snapshot));
  if (unchanged && !hasOpenSecrets(state.document)) await dropJournal(state.path);
  else await saveState(state, await sealed({ ...state.document, snapshot, simulated }, key), terminal);
  return { ...result, snapshot, failure };
}

async function runOn(state: StateFile, spec: RunSpec, context: RunContext, signal: AbortSignal): Promise<number> {
  const { flags, keys, terminal } = context;
  const { preview, program } = spec;
  const { path, document } = state;
  const simulated = isSimulated(flags);
  if (!state.exists && !spec.fromNothing) throw new StackstepError("not-found", `There is no state in ${path}`);
  checkMode(state, simulated, preview);
  for (const warning of document.warnings) warn(terminal, warning);

  const held = stackOf(document.snapshot);
  const folder = program?.folder ?? ".";
  const name = checkedName({
    project:
      (program && projectNameOf(program.yaml)) ?? held?.project ?? basename(resolve(folder)).replace(/[^\w.-]/g, "-"),
    stack: flags.stack ?? held?.stack ?? "dev",
  });
  const snapshot = asStack(context, path, sound(context, path, await openedSnapshot(state, keys)), name, preview);
  const stored = await readConfig(context, name, program?.folder);
  const config = { ...(program && projectConfigOf(program.yaml)), ...stored.config };

  // Pulumi expects a stack's state and its config file to share one salt.
  const salt = saltOf(document.secretsProvider) ?? stored.salt;
  const getKey = async () => {
    if (!keys.given && !simulated) throw noPassphrase();
    if (!keys.given)
      warn(terminal, "PULUMI_CONFIG_PASSPHRASE is not set, so secrets are stored under the empty passphrase.");
    return salt === undefined
      ? keys.create()
      : keys.unlock(salt, saltOf(document.secretsProvider) ? path : "the stack's config");
  };
  const records = !preview && state !== NO_FILE;
  const key =
    records && (keys.given || simulated || hasOpenSecrets([snapshot, document.carried])) ? await getKey() : undefined;

  const ownCloud = state !== NO_FILE && (document.simulated || isEmpty(snapshot));
  const providers = simulated
    ? await simulatedProviders(flags, ownCloud ? await openCloudFile(path, keys, key) : memorySimulationStore())
    : await realProviders(flags, folder, terminal);
  try {
    const operation = spec.operation(snapshot, providers.packages);
    const options = await deploymentOptions(context, state, snapshot);
    const display = runDisplay(terminal, { ...name, command: spec.command, flags, progress: !preview && !simulated });
    const run = {
      organization: "organization",
      ...name,
      config,
      preview,
      parallel: options.parallel ?? DEFAULT_PARALLEL,
    };
    const request: DeploymentRequest = {
      ...name,
      operation,
      program: operation.program,
      config,
      snapshot,
      options,
      signal,
      providers: providers.host,
      policies: operation.kind === "update" ? await providers.policies?.(run) : undefined,
      lookUpStack: stackLookUp(context),
      onEvent: display.onEvent,
      journal: preview ? undefined : { append: async () => {} },
    };
    const outcome: Outcome = records ? await runRecorded(request, state, key, context) : await runDeployment(request);
    if (flags["save-plan"] && outcome.plan && outcome.status === "succeeded") {
      await savePlan(flags["save-plan"], outcome.plan, getKey);
    }
    return display.finish(outcome) ? 0 : 1;
  } finally {
    await providers.close();
  }
}

export async function runOperation(spec: RunSpec, flags: RunFlags, terminal: Terminal): Promise<number> {
  const { command, preview } = spec;
  const simulated = isSimulated(flags);
  if (flags.state === undefined && (!spec.fromNothing || !(simulated || preview))) {
    throw new UsageError(
      `${command} needs --state FILE${spec.fromNothing ? ", to record what real providers make" : ""}`,
    );
  }
  if (simulated)
    say(
      terminal,
      "Using the simulated cloud: nothing real is read or changed. Real providers need --plugins or --provider.",
    );
  const keys = await openKeys(terminal);
  const context = { flags, keys, terminal };
  const { state } = flags;
  return terminal.interruptible(async (signal) => {
    if (state === undefined) {
      if (!preview) warn(terminal, "There is no --state FILE, so nothing is saved.");
      return runOn(NO_FILE, spec, context, signal);
    }
    if (preview) return runOn(await readState(await throughLinks(state), keys), spec, context, signal);
    const lock = { command, waitUntil: flags.wait ? signal : undefined, keys, terminal, mayBeNew: spec.fromNothing };
    return withWritableState(state, lock, async (file) => {
      if (!flags.repair) return runOn(file, spec, context, signal);
      // The journal is replayed over the file, so a repair must be in the file before the run starts.
      checkMode(file, simulated, false);
      const snapshot = sound(context, file.path, file.document.snapshot);
      if (snapshot !== file.document.snapshot) await saveState(file, { ...file.document, snapshot }, terminal);
      return runOn(await readState(file.path, keys), spec, context, signal);
    });
  });
}
