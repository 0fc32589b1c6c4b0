// What the parts of one run share.
import { type ErrorCode, hasCode, messageOf, StackstepError } from "../model/errors.ts";
import type { PluginSpec } from "../model/goal.ts";
import type { DeploymentOptions } from "../model/run.ts";
import type { Diagnostic } from "../model/source.ts";
import { Ledger } from "../plan/ledger.ts";
import { Refusal } from "../plan/questions.ts";
import type { Environment } from "../ports/environment.ts";
import type { RunInfo } from "../ports/program.ts";
import type { Provider } from "../ports/provider.ts";
import { randomUuid, systemEnvironment } from "./environment.ts";
import { builtInProvider } from "./providers/built-in.ts";
import { ProviderRegistry } from "./providers/registry.ts";
import { Recorder } from "./recorder.ts";
import { Reporter } from "./reporter.ts";
import { DEFAULT_PARALLEL, type DeploymentRequest } from "./request.ts";
import { Limiter } from "./scheduling/limiter.ts";
import { Pacer } from "./scheduling/pacer.ts";

export class Run {
  readonly request: DeploymentRequest;
  readonly options: DeploymentOptions;
  readonly environment: Environment;
  readonly info: RunInfo;
  readonly preview: boolean;
  readonly reporter: Reporter;
  readonly recorder: Recorder;
  readonly providers: ProviderRegistry;
  /** One for each step that is running. */
  readonly slots: Limiter;
  readonly pacer = new Pacer();
  ledger: Ledger;
  /** Keys of old instances that must not be deleted, since a resource whose step failed still needs them. */
  readonly spared = new Set<number>();
  failed = false;
  stepFailed = false;
  /** A provider call ended with no known outcome. */
  maybeCorrupt = false;
  readonly #stopper = new AbortController();

  constructor(request: DeploymentRequest) {
    const {
      project,
      stack,
      config,
      snapshot,
      journal,
      onEvent,
      options = {},
      environment = systemEnvironment,
    } = request;
    const parallel = options.parallel ?? DEFAULT_PARALLEL;
    if (!(parallel >= 1))
      throw new StackstepError("invalid-argument", `parallel must be at least 1, and is ${parallel}`);
    if (options.targets?.length && options.exclude?.length)
      throw new StackstepError("invalid-argument", "A run takes targets or exclusions, and not both");
    this.request = request;
    this.options = options;
    this.environment = environment;
    this.preview = !journal;
    this.info = {
      organization: request.organization ?? "organization",
      project,
      stack,
      config,
      preview: this.preview,
      parallel,
    };
    this.slots = new Limiter(parallel);
    this.reporter = new Reporter({
      preview: this.preview,
      showSecrets: options.showSecrets ?? false,
      environment,
      onEvent,
    });
    this.recorder = new Recorder(snapshot, journal, this.#onWriteFailure);
    this.ledger = new Ledger(snapshot, { project, stack, preview: this.preview, options });
    this.providers = new ProviderRegistry(
      (plugin) => this.#load(plugin),
      (reference) => this.ledger.olds.provider(reference),
    );
  }

  /** Once true, running calls finish and are recorded, and none starts. */
  get stopped(): boolean {
    return this.signal.aborted;
  }

  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  stop(): void {
    this.#stopper.abort(stoppedError());
  }

  throwIfStopped(): void {
    if (this.stopped) throw stoppedError();
  }

  /** Makes what was recorded so far the state that the rest of the run plans against. */
  rebase(): void {
    const base = this.recorder.rebase();
    if (base.resources !== this.ledger.olds.resources || base.pending.length !== this.ledger.unsettled.size)
      this.ledger = new Ledger(base, this.ledger.scope);
  }

  report(diagnostic: Diagnostic): void {
    this.failed ||= diagnostic.severity === "error";
    const range = diagnostic.range ?? this.ledger.visits.get(diagnostic.urn ?? "")?.goal.source?.range;
    this.reporter.diagnostic({ ...diagnostic, range });
  }

  /** Fails the run with a thrown error. `subject` is what the message should name. */
  reportError(error: unknown, fallback: ErrorCode, urn?: string, subject = urn): void {
    if (this.stopped && hasCode(error, "cancelled")) return;
    this.failed = true;
    if (error instanceof Refusal) {
      for (const problem of error.problems) this.report(problem);
      return;
    }
    const known = error instanceof StackstepError ? error : undefined;
    const text = messageOf(error);
    const message = subject && !text.includes(subject) ? `${subject}: ${text}` : text;
    this.report({
      severity: "error",
      code: known?.code ?? fallback,
      urn: known?.urn ?? urn,
      range: known?.range,
      message,
    });
  }

  timestamp(): string {
    return new Date(this.environment.now()).toISOString();
  }

  #writeFailed = false;
  readonly #onWriteFailure = (error: unknown): void => {
    if (!this.#writeFailed) this.reportError(error, "storage-failed");
    this.#writeFailed = true;
    this.stop();
  };

  async #load(plugin: PluginSpec): Promise<Provider> {
    if (plugin.name !== "pulumi")
      return this.request.providers.load(plugin, this.info, (diagnostic) => this.reporter.diagnostic(diagnostic));
    return builtInProvider({
      lookUpStack: this.request.lookUpStack,
      lookUpResource: (urn) => this.ledger.visits.get(urn)?.result,
      newId: () => randomUuid(this.environment),
    });
  }
}

export const stoppedError = (): StackstepError => new StackstepError("cancelled", "The run has stopped");
