import { StackstepError } from "../model/errors.ts";
import type { CallResult, CheckFailure, InvokeResult, PluginSpec, Registration } from "../model/goal.ts";
import type { ResourceState } from "../model/resource.ts";
import type { Diagnostic } from "../model/source.ts";
import type { DetailedDiff } from "../model/steps.ts";
import type { Properties } from "../model/values.ts";
import type { Monitor, RunInfo } from "./program.ts";

/** What the stack's `pulumi:autonaming` asks of the name that a provider gives a new object. */
export interface Autonaming {
  /** A proposed name may be changed to suit the cloud. With "disable", the program must give a name. */
  readonly mode: "propose" | "enforce" | "disable";
  readonly proposedName: string;
}

export interface CheckRequest {
  readonly urn: string;
  readonly olds: Properties;
  readonly news: Properties;
  /** Base64 of 32 bytes, for automatic names. Empty for a provider's own configuration. */
  readonly randomSeed: string;
  /** Only for a provider with `supportsAutonaming`. */
  readonly autonaming?: Autonaming | undefined;
}

export interface CheckResult {
  readonly inputs: Properties;
  readonly failures?: readonly CheckFailure[] | undefined;
}

export interface DiffRequest {
  readonly urn: string;
  readonly id: string;
  readonly oldInputs: Properties;
  readonly oldOutputs: Properties;
  readonly news: Properties;
  readonly ignoreChanges: readonly string[];
}

export interface DiffResult {
  readonly changes: "none" | "some" | "unknown";
  readonly diffs?: readonly string[] | undefined;
  readonly replaces?: readonly string[] | undefined;
  readonly stables?: readonly string[] | undefined;
  readonly deleteBeforeReplace?: boolean | undefined;
  readonly detailedDiff?: DetailedDiff | undefined;
  /** A simulation's answer that rests on no schema. */
  readonly guessed?: boolean | undefined;
}

/** It never crosses to a gateway, whose protocol has the plain result. */
export interface SimulatedDiff extends DiffResult {
  /** It replaces, where the real provider does so only for certain values. */
  readonly uncertain?: boolean | undefined;
}

/** What a provider understands. Each is false if absent, and the engine converts values to suit. */
export interface Capabilities {
  readonly acceptSecrets?: boolean | undefined;
  readonly acceptResources?: boolean | undefined;
  readonly acceptOutputs?: boolean | undefined;
  readonly supportsPreview?: boolean | undefined;
  readonly supportsAutonaming?: boolean | undefined;
}

interface ChangeRequest {
  readonly urn: string;
  /** Seconds, or 0 for the provider's default. */
  readonly timeout: number;
  /** The pending operation's ID. Empty in a preview. */
  readonly operationId: string;
}

export interface CreateRequest extends ChangeRequest {
  readonly inputs: Properties;
  readonly preview: boolean;
}

export interface UpdateRequest extends ChangeRequest, DiffRequest {
  readonly preview: boolean;
}

export interface DeleteRequest extends ChangeRequest {
  readonly id: string;
  readonly oldInputs: Properties;
  readonly oldOutputs: Properties;
}

export interface ReadObjectRequest {
  readonly urn: string;
  readonly id: string;
  /** Absent for an import, and for a program's read. */
  readonly inputs?: Properties | undefined;
  readonly outputs?: Properties | undefined;
  /** Seconds, from `customTimeouts.read`. */
  readonly timeout?: number | undefined;
}

export interface CloudObject {
  readonly id: string;
  readonly outputs: Properties;
  readonly inputs?: Properties | undefined;
  /** Every update or destroy reads the object first, until an answer no longer asks for that. */
  readonly refreshBeforeUpdate?: boolean | undefined;
}

export interface ProviderCallRequest {
  readonly token: string;
  readonly args: Properties;
  readonly argDependencies: Readonly<Record<string, readonly string[]>>;
}

export interface ConstructResult {
  readonly urn: string;
  readonly outputs: Properties;
  readonly outputDependencies?: Readonly<Record<string, readonly string[]>> | undefined;
}

/**
 * One configured instance of a resource provider. A method that is absent, or that rejects with the code
 * "unimplemented", gets Pulumi's default. A changing call that rejects is taken to have changed nothing, unless it
 * rejects with an `InitFailedError` or the code "outcome-unknown".
 */
export interface Provider {
  /** What it understands before `configure`. Pulumi's plugins say so in Handshake, if at all. */
  readonly handshake?: Capabilities | undefined;
  /** The ID that a changing call will be journalled and made under, given a random one. It may say where to collect it. */
  nameOperation?(random: string, resource: Pick<ResourceState, "inputs" | "additionalSecretOutputs">): Promise<string>;
  checkConfig?(request: CheckRequest): Promise<CheckResult>;
  diffConfig?(request: DiffRequest): Promise<DiffResult>;
  configure(request: { readonly urn: string; readonly id: string; readonly args: Properties }): Promise<Capabilities>;
  check(request: CheckRequest): Promise<CheckResult>;
  diff(request: DiffRequest): Promise<DiffResult>;
  create(request: CreateRequest): Promise<CloudObject>;
  /** Resolves to `undefined` if the object does not exist. */
  read(request: ReadObjectRequest): Promise<CloudObject | undefined>;
  update(request: UpdateRequest): Promise<Pick<CloudObject, "outputs" | "refreshBeforeUpdate">>;
  delete(request: DeleteRequest): Promise<void>;
  invoke?(request: {
    readonly token: string;
    readonly args: Properties;
    readonly preview: boolean;
  }): Promise<InvokeResult>;
  call?(request: ProviderCallRequest, monitor: Monitor, run: RunInfo): Promise<CallResult>;
  /** Registers the component and its children with `monitor`. */
  construct?(request: Registration, monitor: Monitor, run: RunInfo): Promise<ConstructResult>;
  /** The package's schema, as JSON text. */
  getSchema?(): Promise<string>;
  /** Asks running calls to end early. */
  cancel?(): Promise<void>;
  close?(): Promise<void>;
}

/** What became of a changing call that the engine lost sight of. */
export type Collected =
  | {
      readonly status: "succeeded";
      readonly id?: string | undefined;
      readonly outputs?: Properties | undefined;
      readonly refreshBeforeUpdate?: boolean | undefined;
    }
  | { readonly status: "init-failed"; readonly object: CloudObject; readonly reasons: readonly string[] }
  /** It failed, or certainly never ran and never will. */
  | { readonly status: "failed"; readonly message: string }
  | { readonly status: "unknown" };

/** A record in a shared stack's bucket, in which a gateway keeps a run's changing calls for whoever recovers the stack. */
export interface CallRecord {
  readonly project: string;
  readonly stack: string;
  readonly name: string;
  /** For its outcomes, in base64. Absent if the stack has no key, and so keeps no secrets. */
  readonly key?: string | undefined;
}

/** Where providers come from. The engine loads one instance for each provider resource, and closes it after the run. */
export interface ProviderHost {
  load(plugin: PluginSpec, run: RunInfo, log: (diagnostic: Diagnostic) => void): Promise<Provider>;
  /** Waits for the outcome of an earlier run's call, if the host keeps outcomes. */
  collect?(operationId: string): Promise<Collected>;
  /** The outcome is in the journal, so the host may forget it. */
  acknowledge?(operationId: string): void;
}

/** The object exists, but did not become healthy. The engine records it, and updates it on the next run. */
export class InitFailedError extends StackstepError {
  readonly object: CloudObject;
  readonly reasons: readonly string[];

  constructor(object: CloudObject, reasons: readonly string[]) {
    super("init-failed", reasons.join("; "));
    this.object = object;
    this.reasons = reasons;
  }
}
