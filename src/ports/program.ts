import type {
  CallRequest,
  CallResult,
  InvokeRequest,
  InvokeResult,
  PluginSpec,
  ReadRequest,
  Registered,
  Registration,
} from "../model/goal.ts";
import type { Diagnostic } from "../model/source.ts";
import type { Properties } from "../model/values.ts";
import type { Callback } from "./callbacks.ts";

/**
 * The engine as a program sees it. Calls may overlap. When the run stops (a step failed, or it was cancelled),
 * waiting and later calls reject with the code "cancelled"; the engine has already reported the cause.
 */
export interface Monitor {
  supportsFeature(id: string): Promise<boolean>;
  /** Resolves to a `packageRef`. */
  registerPackage(plugin: PluginSpec): Promise<string>;
  /** Resolves once the resource's steps are done. Their outcome is durable before any dependent is changed. */
  registerResource(request: Registration): Promise<Registered>;
  registerResourceOutputs(urn: string, outputs: Properties): Promise<void>;
  readResource(request: ReadRequest): Promise<Registered>;
  invoke(request: InvokeRequest): Promise<InvokeResult>;
  call(request: CallRequest): Promise<CallResult>;
  /** An error fails the run, and nothing is deleted after it. */
  log(diagnostic: Diagnostic): void;
  /** Lends a transform or a hook until the run ends. Resolves to its name, for a registration's `transforms` or `hooks`. */
  registerCallback?(callback: Callback): Promise<string>;
  /** Says that the program has registered everything. Resolves after the deletes, so that it stays for their hooks. */
  finish?(): Promise<void>;
}

/** The feature that only a simulated stack's monitor supports. */
export const SIMULATED_FEATURE = "stackstep:simulated";
/** That of a simulated run which was asked for placeholders. */
export const PLACEHOLDERS_FEATURE = "stackstep:placeholders";

export interface RunInfo {
  readonly organization: string;
  readonly project: string;
  readonly stack: string;
  /** By full key, such as `aws:region` or `shop:size`. Secret values are in their envelopes. */
  readonly config: Properties;
  readonly preview: boolean;
  readonly parallel: number;
}

/**
 * Registers the root stack resource (`pulumi:pulumi:Stack`, named `<project>-<stack>`), then its resources, then the
 * root's outputs. If it rejects, the run fails and nothing is deleted.
 */
export type Program = (monitor: Monitor, run: RunInfo, signal: AbortSignal) => Promise<void>;
