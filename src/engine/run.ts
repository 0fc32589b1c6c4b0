// What a phase of a run works with. Each part names the few of these that it needs.
import { StackstepError } from "../model/errors.ts";
import type { PluginSpec } from "../model/goal.ts";
import { Ledger } from "../plan/ledger.ts";
import type { PlanGuard } from "../plan/plan-guard.ts";
import type { PlanWriter } from "../plan/saved-plan.ts";
import type { Environment } from "../ports/environment.ts";
import type { PolicyPack } from "../ports/policy.ts";
import type { RunInfo } from "../ports/program.ts";
import type { ProviderHost } from "../ports/provider.ts";
import { randomUuid, systemEnvironment } from "./environment.ts";
import type { Naming } from "./naming.ts";
import type { Callbacks } from "./on-demand/callbacks.ts";
import { Outcome } from "./outcome.ts";
import { ProviderRegistry } from "./providers/registry.ts";
import { Recorder } from "./recorder.ts";
import { Reporter } from "./reporter.ts";
import { DEFAULT_PARALLEL, type DeploymentRequest, type Operation } from "./request.ts";
import { Limiter } from "./scheduling/limiter.ts";
import { Pacer } from "./scheduling/pacer.ts";

/** A round trip costs more than a Check, so each carries this many times the calls that a provider takes at once. */
const LOOK_AHEAD = 8;

/** What the program that is running, or last ran, leaves with the run. */
export interface RunningProgram {
  /** Loaded at its first transform or hook. */
  callbacks?: Promise<Callbacks> | undefined;
  /** Until its hooks are needed no more. Lets it go, and waits for its end. */
  release?: (() => Promise<unknown>) | undefined;
}

export interface Run {
  readonly operation: Operation;
  readonly info: RunInfo;
  readonly environment: Environment;
  readonly host: ProviderHost;
  readonly policies: readonly PolicyPack[];
  readonly outcome: Outcome;
  readonly reporter: Reporter;
  readonly recorder: Recorder;
  readonly providers: ProviderRegistry;
  /** One for each step that is running. */
  readonly slots: Limiter;
  /** Check and Diff have their own slots, so that slow creates do not hold up planning. */
  readonly planners: Limiter;
  /** A preview may have more slots than `parallel`, which still limits its hooks. */
  readonly previewHooks: Limiter;
  readonly pacer: Pacer;
  readonly guard: PlanGuard | undefined;
  readonly writer: PlanWriter | undefined;
  readonly program: RunningProgram;
  /** In an update whose config has `pulumi:autonaming`. */
  readonly naming?: Naming | undefined;
  /** The phase's own, on the state that the phases before it left. */
  readonly ledger: Ledger;
}

/** Few runs save a plan or are held to one, so that code is loaded when one does. */
export async function openPlans({ options = {}, journal }: DeploymentRequest): Promise<Pick<Run, "guard" | "writer">> {
  const [{ PlanGuard }, { PlanWriter, readPlan }] = await Promise.all([
    import("../plan/plan-guard.ts"),
    import("../plan/saved-plan.ts"),
  ]);
  return {
    guard: options.plan && new PlanGuard(readPlan(options.plan)),
    writer: options.savePlan && !journal ? new PlanWriter() : undefined,
  };
}

/** Throws for an invalid request. `nextPhase` gives the same parts with a ledger on the recorder's latest base. */
export function openRun(
  request: DeploymentRequest,
  plans?: Pick<Run, "guard" | "writer">,
): Omit<Run, "ledger"> & { nextPhase(): Run } {
  const { operation, project, stack, config, snapshot, journal, onEvent, lookUpStack, providers: host } = request;
  const { organization = "organization", options = {}, policies = [], environment = systemEnvironment } = request;
  const parallel = options.parallel ?? DEFAULT_PARALLEL;
  const invalid = (message: string) => new StackstepError("invalid-argument", message);
  if (!(parallel >= 1)) throw invalid(`parallel must be at least 1, and is ${parallel}`);
  if (options.targets?.length && (options.exclude?.length || options.excludeProtected))
    throw invalid("A run takes targets or exclusions, and not both");
  if (options.excludeProtected && options.ignoreProtect)
    throw invalid("A run excludes protected resources or ignores protection, and not both");
  if (operation.kind === "update" && !request.program) throw invalid("An update needs a program");

  const preview = !journal;
  const info = { organization, project, stack, config, preview, parallel };
  let ledger = new Ledger(snapshot, { project, stack, preview, options });
  const reporter = new Reporter(
    { preview, showSecrets: options.showSecrets ?? false, environment, onEvent },
    request.redactor,
  );
  const outcome = new Outcome(reporter, (urn) => ledger.visits.get(urn)?.goal.source?.range);
  const recorder = new Recorder(snapshot, journal, outcome);
  const lookUpResource = (urn: string) => ledger.visits.get(urn)?.result;
  const warn = (urn: string, message: string) => outcome.report({ severity: "warning", urn, message });
  const load = async (plugin: PluginSpec) =>
    plugin.name === "pulumi"
      ? (await import("./on-demand/built-in.ts")).builtInProvider({
          lookUpStack,
          lookUpResource,
          warn,
          newId: () => randomUuid(environment),
        })
      : host.load(plugin, info, (diagnostic) => reporter.diagnostic(diagnostic));

  const { dropQueued } = request;
  // One at a time is asked for to get one order, and nothing queues the calls of a policy.
  const sendsAhead = dropQueued && parallel > 1 && policies.length === 0;
  if (sendsAhead) outcome.signal.addEventListener("abort", dropQueued);
  const ahead = sendsAhead ? parallel * LOOK_AHEAD : parallel;
  const parts = {
    ...{ operation, info, environment, host, policies, outcome, reporter, recorder },
    providers: new ProviderRegistry(load, (reference) => ledger.olds.provider(reference), reporter.redactor, warn),
    // A real step is announced and recorded, so it begins only in its turn.
    slots: new Limiter(preview ? ahead : parallel),
    planners: new Limiter(ahead),
    previewHooks: new Limiter(parallel),
    pacer: new Pacer(),
    program: {},
    guard: plans?.guard,
    writer: plans?.writer,
  };
  return {
    ...parts,
    nextPhase() {
      if (ledger.base !== recorder.base) ledger = new Ledger(recorder.base, ledger.scope);
      return { ...parts, ledger };
    },
  };
}
