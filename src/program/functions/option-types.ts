// The types of the options that a program gives a resource or an invoke.
import type { Alias, HookMoment, TimeoutOptions } from "../../model/goal.ts";
import type { Input, Output } from "./output-types.ts";

/** Any resource or component that a program has declared. */
export interface AnyResource {
  readonly urn: Output<string>;
}

export interface InvokeOptions {
  readonly parent?: AnyResource | undefined;
  readonly provider?: AnyResource | undefined;
  readonly version?: string | undefined;
  readonly pluginDownloadURL?: string | undefined;
  readonly dependsOn?: readonly AnyResource[] | undefined;
}

/** A former URN, or the parts of it that differed. `parent: null` is the stack itself. */
export type ResourceAlias =
  | string
  | (Pick<Alias, "name" | "type" | "stack" | "project"> & {
      readonly parent?: AnyResource | string | null | undefined;
    });

/**
 * Each has its meaning in Pulumi.
 * Children inherit providers, `transformations`, `transforms`, `protect`, `retainOnDelete` and `deletedWith`.
 */
export interface ResourceOptions extends InvokeOptions {
  readonly providers?: readonly AnyResource[] | undefined;
  readonly protect?: boolean | undefined;
  readonly deleteBeforeReplace?: boolean | undefined;
  readonly ignoreChanges?: readonly string[] | undefined;
  readonly replaceOnChanges?: readonly string[] | undefined;
  readonly replaceWith?: readonly AnyResource[] | undefined;
  readonly replacementTrigger?: unknown;
  readonly hideDiffs?: readonly string[] | undefined;
  readonly aliases?: readonly ResourceAlias[] | undefined;
  readonly import?: Input<string> | undefined;
  readonly customTimeouts?: TimeoutOptions | undefined;
  readonly retainOnDelete?: boolean | undefined;
  readonly deletedWith?: AnyResource | undefined;
  readonly additionalSecretOutputs?: readonly string[] | undefined;
  readonly transformations?: readonly Transformation[] | undefined;
  /** Unlike `transformations`, these also reach the children of a remote component. */
  readonly transforms?: readonly Transform[] | undefined;
  readonly hooks?: Hooks | undefined;
}

export interface Declared {
  readonly type: string;
  readonly name: string;
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly options: ResourceOptions;
}

/** Rewrites a resource and each one under it before they are registered. It cannot change a parent. */
export type Transformation = (resource: Declared) => Partial<Pick<Declared, "inputs" | "options">> | undefined;

// biome-ignore lint/suspicious/noExplicitAny: only the type token says what the properties are.
export type Fields = Readonly<Record<string, any>>;
// biome-ignore lint/suspicious/noConfusingVoidType: a function with no return statement returns `void`.
type Changes<T> = Partial<T> | void | PromiseLike<Partial<T> | void>;

/** In both, a value that is secret or unknown is an output, and every other is plain. */
interface Parts<Options> {
  readonly inputs: Fields;
  readonly options: Options;
}

type TransformParts = Parts<Omit<ResourceOptions, "transformations" | "transforms">>;

/**
 * Rewrites a resource as the engine receives it, whoever declared it. It cannot change a parent. A value that it makes
 * from a secret's text is kept secret.
 */
export type Transform = (
  resource: TransformParts & { readonly type: string; readonly name: string; readonly custom: boolean },
) => Changes<TransformParts>;

type InvokeParts = Parts<Pick<InvokeOptions, "provider" | "version" | "pluginDownloadURL">>;

export type InvokeTransform = (invoke: InvokeParts & { readonly token: string }) => Changes<InvokeParts>;

/** The state keeps only the name. */
export interface Hook {
  readonly name: string;
}

export type Hooks = { readonly [Moment in HookMoment]?: readonly Hook[] | undefined };
