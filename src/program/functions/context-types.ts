// The types of what a function program is given and gets back.
import type { CallbackContext } from "./callback-types.ts";
import type { Config } from "./config.ts";
import type { DynamicBinding } from "./dynamic-types.ts";
import type { AnyResource, InvokeOptions, ResourceOptions } from "./option-types.ts";
import type { Input, Output, Unwrap } from "./output-types.ts";
import type { StackReference } from "./stack-reference.ts";

// biome-ignore lint/suspicious/noExplicitAny: the outputs of a resource that was given no type can be used as anything.
type Untyped = Record<string, any>;
type Properties = Readonly<Record<string, unknown>>;

/** Each field of `Outputs` as an output, and the URN. */
export type Component<Outputs> = AnyResource & { readonly [K in keyof Outputs]-?: Output<Outputs[K]> };
export type Resource<Outputs = Untyped> = { readonly id: Output<string> } & Component<Outputs>;

export interface DynamicResourceOptions extends ResourceOptions {
  /** The resource's type is `pulumi-nodejs:dynamic/<module>:<type>`, and `pulumi-nodejs:dynamic:Resource` without. */
  readonly module?: string | undefined;
  readonly type?: string | undefined;
}

/** What a program declares with. Nothing here waits: each call returns at once, and its outputs arrive later. */
export interface ProgramContext extends CallbackContext {
  readonly organization: string;
  readonly project: string;
  readonly stack: string;
  readonly preview: boolean;
  /** Aborted when the run is cancelled. */
  readonly signal: AbortSignal;
  readonly config: Config;
  /** An error fails the run. */
  log(severity: "debug" | "info" | "warning" | "error", message: string): void;

  resource<Outputs = Untyped>(
    type: string,
    name: string,
    inputs?: Properties,
    options?: ResourceOptions,
  ): Resource<Outputs>;
  /** Reads an object that the stack does not manage. */
  read<Outputs = Untyped>(
    type: string,
    name: string,
    id: Input<string>,
    inputs?: Properties,
    options?: InvokeOptions & Pick<ResourceOptions, "additionalSecretOutputs">,
  ): Resource<Outputs>;
  /** An explicit provider of a package, for the `provider` and `providers` options. */
  provider(packageName: string, name: string, config?: Properties, options?: ResourceOptions): Resource;
  dynamic<Inputs, Outputs>(
    provider: DynamicBinding<Inputs, Outputs>,
    name: string,
    inputs: NoInfer<{ readonly [K in keyof Inputs]: Input<Inputs[K]> }>,
    options?: DynamicResourceOptions,
  ): Resource<Outputs>;
  /** Groups resources. What `body` declares through its own context are the children; what it returns, the outputs. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a function with no return statement returns `void`.
  component<Outputs extends Properties | void>(
    type: string,
    name: string,
    body: (context: ProgramContext) => Outputs,
    options?: ResourceOptions,
  ): Component<Outputs extends Properties ? { [K in keyof Outputs]: Unwrap<Outputs[K]> } : object>;
  /** A component that its package's provider constructs. */
  remoteComponent<Outputs = Untyped>(
    type: string,
    name: string,
    inputs?: Properties,
    options?: ResourceOptions,
  ): Component<Outputs>;
  /** `name` is `<organization>/<project>/<stack>`. */
  stackReference(name: string, options?: Pick<ResourceOptions, "parent" | "dependsOn">): StackReference;

  invoke<Result = Untyped>(token: string, args?: Properties, options?: InvokeOptions): Output<Result>;
  /** Calls a method of a resource, by a token such as `eks:index:Cluster/getKubeconfig`. */
  call<Result = Untyped>(resource: AnyResource, token: string, args?: Properties): Output<Result>;
}
