// What a program asks of the resource monitor.
import type { ResourceSource } from "./source.ts";
import type { Properties, Value } from "./values.ts";

/** A former identity: a whole URN, or the parts that differed. */
export interface Alias {
  readonly urn?: string | undefined;
  readonly name?: string | undefined;
  readonly type?: string | undefined;
  readonly stack?: string | undefined;
  readonly project?: string | undefined;
  /** The former parent's URN. */
  readonly parent?: string | undefined;
  readonly noParent?: boolean | undefined;
}

/** Which plugin serves a package. */
export interface PluginSpec {
  readonly name: string;
  readonly version?: string | undefined;
  readonly pluginDownloadURL?: string | undefined;
  /** The package that the plugin becomes through Parameterize. `value` is base64. */
  readonly parameterization?: { readonly name: string; readonly version: string; readonly value: string } | undefined;
}

/** How a request picks its provider: an explicit reference, or else a default provider. */
export interface ProviderChoice {
  readonly provider?: string | undefined;
  readonly version?: string | undefined;
  readonly pluginDownloadURL?: string | undefined;
  /** From `registerPackage`. */
  readonly packageRef?: string | undefined;
}

/** Which special values the caller understands in the answer. Each is true if absent. */
export interface Accepts {
  readonly acceptSecrets?: boolean | undefined;
  readonly acceptResources?: boolean | undefined;
}

/** Durations as Go writes them: `90s`, `1h30m`. */
export interface TimeoutOptions {
  readonly create?: string | undefined;
  readonly update?: string | undefined;
  readonly delete?: string | undefined;
  readonly read?: string | undefined;
}

export type HookMoment = `${"before" | "after"}${"Create" | "Update" | "Delete"}` | "onError";

/** The hooks to run at each moment, by the names that they were registered under. */
export type HookNames = { readonly [Moment in HookMoment]?: readonly string[] | undefined };

interface Declaration extends ProviderChoice, Accepts {
  readonly type: string;
  readonly name: string;
  readonly inputs?: Properties | undefined;
  readonly parent?: string | undefined;
  readonly dependencies?: readonly string[] | undefined;
  readonly additionalSecretOutputs?: readonly string[] | undefined;
  readonly source?: ResourceSource | undefined;
}

export interface Registration extends Declaration {
  readonly custom?: boolean | undefined;
  /** A component that its provider constructs. */
  readonly remote?: boolean | undefined;
  readonly propertyDependencies?: Readonly<Record<string, readonly string[]>> | undefined;
  /** Package name to provider reference, for a component's children. */
  readonly providers?: Readonly<Record<string, string>> | undefined;
  readonly protect?: boolean | undefined;
  readonly deleteBeforeReplace?: boolean | undefined;
  readonly ignoreChanges?: readonly string[] | undefined;
  readonly replaceOnChanges?: readonly string[] | undefined;
  readonly replaceWith?: readonly string[] | undefined;
  readonly replacementTrigger?: Value | undefined;
  readonly hideDiffs?: readonly string[] | undefined;
  readonly aliases?: readonly Alias[] | undefined;
  /** The ID of an existing object to import. */
  readonly import?: string | undefined;
  readonly customTimeouts?: TimeoutOptions | undefined;
  readonly retainOnDelete?: boolean | undefined;
  readonly deletedWith?: string | undefined;
  /** From `registerCallback`. They apply to the resource and to all under it. */
  readonly transforms?: readonly string[] | undefined;
  readonly hooks?: HookNames | undefined;
  /** Whether the caller can take outputs with unknowns nested in them. True if absent. */
  readonly supportsPartialValues?: boolean | undefined;
  /** Whether the caller takes `failed` for an answer under continue-on-error. True if absent. */
  readonly supportsResultReporting?: boolean | undefined;
  /** For reasons only: the outputs that each top-level property reads. */
  readonly reads?: Readonly<Record<string, readonly { readonly urn: string; readonly output: string }[]>> | undefined;
}

export interface ReadRequest extends Declaration {
  readonly id: string;
}

export interface Registered {
  readonly urn: string;
  /** Empty for a component, and while the ID is unknown. */
  readonly id: string;
  /** In a preview, an output that is absent is unknown. */
  readonly outputs: Properties;
  /** True if the object was not changed or previewed, so no further output will appear in the update. */
  readonly settled: boolean;
  /** Its outputs are unknown: its step failed or was skipped under continue-on-error, or it is new and no target. */
  readonly failed?: "failed" | "skipped" | "not-targeted" | undefined;
  /** For a remote component: what each output depends on. */
  readonly propertyDependencies?: Readonly<Record<string, readonly string[]>> | undefined;
}

export interface InvokeRequest extends ProviderChoice, Accepts {
  readonly token: string;
  readonly args?: Properties | undefined;
  /** A component whose providers it may use. */
  readonly parent?: string | undefined;
  /** The answer is unknown while one of these resources, or one in a component among them, has no ID. */
  readonly dependsOn?: readonly string[] | undefined;
}

export interface CallRequest extends Omit<InvokeRequest, "parent" | "dependsOn"> {
  readonly argDependencies?: Readonly<Record<string, readonly string[]>> | undefined;
}

export interface CheckFailure {
  readonly property: string;
  readonly reason: string;
}

export interface InvokeResult {
  readonly outputs: Properties;
  readonly failures?: readonly CheckFailure[] | undefined;
  /** Something that it needs is unknown, so the provider was not asked. */
  readonly unknown?: boolean | undefined;
}

export interface CallResult extends InvokeResult {
  readonly outputDependencies?: Readonly<Record<string, readonly string[]>> | undefined;
}
