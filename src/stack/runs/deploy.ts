// One pass of the deployment engine over a stack, a preview or the run itself, with its program and providers.

import type {
  MaybeProgram,
  OperationOptions,
  ProgramOptions,
  ProgramSource,
  YamlProgram,
} from "../../api/operations.ts";
import type { Settings } from "../../backend/port.ts";
import { runDeployment } from "../../engine/deployment.ts";
import { DEFAULT_PARALLEL, type DeploymentRequest, type Operation } from "../../engine/request.ts";
import { StackstepError } from "../../model/errors.ts";
import type { Snapshot } from "../../model/resource.ts";
import type { RunResult } from "../../model/run.ts";
import type { Properties } from "../../model/values.ts";
import type { DynamicProvider } from "../../ports/dynamic.ts";
import type { Journal } from "../../ports/journal.ts";
import type { Packages } from "../../ports/packages.ts";
import type { Program } from "../../ports/program.ts";
import type { ProviderHost } from "../../ports/provider.ts";
import type { YamlSource } from "../../program/yaml/prepare.ts";
import type { Cancellation, Lifetime } from "../lifetime.ts";
import { connectRemote, remotePackages } from "../providers/remote.ts";
import { simulationOf } from "../providers/simulated.ts";
import type { Selection } from "../workspace.ts";
import { lookUpStack } from "./references.ts";

export type Task =
  (Exclude<Operation, { kind: "update" }> & MaybeProgram) | ({ readonly kind: "update" } & ProgramOptions);

export interface Pass {
  readonly task: Task;
  readonly settings: Settings;
  readonly snapshot: Snapshot;
  readonly options: OperationOptions;
  readonly cancel: Cancellation;
  /** Absent for a preview. */
  readonly journal?: Journal | undefined;
  readonly tracing?: YamlSource["tracing"];
  readonly redactor?: DeploymentRequest["redactor"];
}

export function yamlOf(task: Task): YamlProgram | undefined {
  if (!("program" in task)) return undefined;
  const source = task.program;
  if (typeof source === "string") return { yaml: source };
  const { gateway } = (source ?? {}) as { gateway?: unknown };
  if (typeof source === "function" || gateway === true || typeof gateway === "string") return undefined;
  const { yaml, files } = (source ?? {}) as YamlProgram;
  const isFile = (file: unknown) => typeof file === "string" || ArrayBuffer.isView(file);
  if (isFile(yaml) && Object.values(files ?? {}).every(isFile)) return source as YamlProgram;
  const forms =
    "YAML text, { yaml, files } of texts or bytes, a function made by defineProgram, or { gateway: true or a name }";
  throw new StackstepError("invalid-argument", `The program must be ${forms}`);
}

async function loadYaml(
  source: YamlProgram,
  given: Pick<YamlSource, "placeholders" | "tracing">,
  packages: Packages,
  { ended }: Lifetime,
) {
  const { yamlProgram, virtualFolder, projectConfigOf, projectSettingsOf, withDeclaredSecrets, forgetParsed } =
    await import("../../program/yaml/program.ts");
  const { yaml, fileName, files, folder = virtualFolder(files ?? {}) } = source;
  // Spreading leaves out the methods of a class.
  const [readFile, listFolder] = [(path: string) => folder.readFile(path), (path: string) => folder.listFolder(path)];
  const whole = { ...folder, readFile, listFolder, yaml, fileName, ...given };
  const run = yamlProgram(whole, packages);
  const config = projectConfigOf(yaml);
  const { refresh } = projectSettingsOf(yaml);
  ended.onStop(forgetParsed);
  // Nobody waits for a cancelled preview, so it may still parse after the engine has ended.
  const program: Program = (...args) => run(...args).finally(() => ended.onStop(forgetParsed));
  const markSecrets = (values: Properties, project: string) =>
    withDeclaredSecrets(values, whole, project, packages).finally(() => ended.onStop(forgetParsed));
  return { program, refresh, config, markSecrets, source: whole };
}

/** Even with none registered, only the simulation may stand in for a dynamic provider. */
const withDynamic = (
  host: ProviderHost,
  registered: readonly DynamicProvider[],
  { stored }: Selection,
  signal: AbortSignal,
): ProviderHost => ({
  async load(plugin, run, log) {
    if (plugin.name !== "pulumi-nodejs" || stored.mode === "simulated") return host.load(plugin, run, log);
    const { withDynamicProviders } = await import("../../providers/dynamic/provider.ts");
    return withDynamicProviders(host, registered).load(plugin, run, log);
  },
  collect: async (id) => (await stored.collect?.(id, signal)) ?? (await host.collect?.(id)) ?? { status: "unknown" },
  acknowledge: host.acknowledge?.bind(host),
});

/** Providers and their sessions live until the pass ends. */
export async function deploy(selection: Selection, pass: Pass): Promise<RunResult> {
  const { task, settings, snapshot, journal, cancel } = pass;
  const { onEvent: listener, inspect, signal: _, placeholders: wanted, ...options } = pass.options;
  const preview = !journal;
  const { project, stack, dynamicProviders = [] } = selection.options;
  const yaml = yamlOf(task);
  const facts = {
    organization: "organization",
    project,
    stack,
    preview,
    parallel: options.parallel ?? DEFAULT_PARALLEL,
  };

  const backing =
    selection.stored.mode === "simulated" ? await simulationOf(selection) : await connectRemote(selection, settings);
  const [simulation, remote] = "cloud" in backing ? [backing, undefined] : [undefined, backing];
  const placeholders = Boolean(simulation && (wanted || yaml?.placeholders));

  const packages = "cloud" in backing ? backing.packages : remotePackages(selection, backing, preview);

  /** A simulated stack's gateway, if it has one, serves only its program. */
  let hosting = remote;

  async function programOf(source: ProgramSource): Promise<Partial<Awaited<ReturnType<typeof loadYaml>>>> {
    if (yaml) return loadYaml(yaml, { placeholders, tracing: pass.tracing }, packages, selection.workspace.lifetime);
    const served = (program: Program) => simulation?.withStandIns(program, placeholders) ?? program;
    if (typeof source === "function") {
      // A Node project's Pulumi.yaml may configure its default providers.
      const { projectFile } = source as { projectFile?: string | Uint8Array };
      if (!projectFile) return { program: served(source) };
      const { projectConfigOf } = await import("../../program/yaml/program.ts");
      return { program: served(source), config: projectConfigOf(projectFile) };
    }
    const { gateway: name } = source as { gateway: true | string };
    if (simulation && !(selection.open.connection ?? settings.connection ?? selection.workspace.gateway))
      throw new StackstepError("wrong-mode", "The simulated stack has no gateway to run a program");
    const gateway = hosting ?? (await connectRemote(selection, settings));
    hosting = gateway;
    const named = name === true ? undefined : name;
    // Whatever is wrong with the program or the gateway is reported by the run.
    const config = await cancel.stopper
      .race(gateway.programConfig?.({ ...facts, config: {} }, named))
      .catch(() => undefined);
    return { program: served((...args) => gateway.program(...args, named)), config };
  }

  if (!preview) selection.open.runs++;
  try {
    const {
      program,
      refresh,
      config: defaults,
      markSecrets,
      source,
    } = task.program ? await programOf(task.program) : {};
    const given = { ...defaults, ...settings.config };
    // A run that is cancelled meanwhile does nothing, and shows no config.
    const config = markSecrets
      ? await cancel.stopper
          .race(markSecrets(given, project))
          .catch((error) => (cancel.signal.aborted ? {} : Promise.reject(error)))
      : given;
    const info = { ...facts, config };
    const hosted = task.kind !== "update" ? [] : await cancel.stopper.race(remote?.policies(info));
    const providers = withDynamic(backing.host, dynamicProviders, selection, cancel.signal);
    const importing =
      task.kind === "import"
        ? await (await import("../../program/yaml/import/operation.ts")).prepareImport({
            ...task,
            project,
            config,
            packages,
            snapshot,
            source,
          })
        : undefined;
    const request: DeploymentRequest = {
      ...info,
      operation: importing?.operation ?? task,
      program,
      snapshot,
      journal,
      redactor: pass.redactor,
      options: { ...options, refresh: options.refresh ?? refresh },
      providers: remote ? (await import("./give-up.ts")).givingUp(providers, cancel.stopper) : providers,
      // Nothing queues a dynamic provider's calls, or an inspector's pauses.
      dropQueued: dynamicProviders.length === 0 && !inspect ? remote?.dropQueued : undefined,
      policies: task.kind === "update" ? [...(task.policies ?? []), ...(hosted ?? [])] : undefined,
      lookUpStack: async (name) => (await lookUpStack(selection, name)) ?? (placeholders ? {} : undefined),
      signal: cancel.signal,
      // Nobody waits for a cancelled preview, so nobody hears of it either.
      onEvent: listener && ((event) => (preview && cancel.signal.aborted) || listener(event)),
    };
    const { snapshot: after, ...result } = await runDeployment(
      inspect ? (await import("./inspect.ts")).inspected(request, inspect, cancel.stopper) : request,
    );
    return (await importing?.finish(result, after)) ?? result;
  } finally {
    if (!preview) selection.open.runs--;
    // The run is recorded by now, and a gateway ends a session that has gone quiet by itself.
    await hosting?.close().catch(() => {});
  }
}
